/* trace-union: merge slices that touch, or nearly do. */
#include "base/bytes16.h"
#include "base/table.h"
#include "base/units.h"
#include "mem.h"
#include "record/columns.h"
#include "record/held-records.h"
#include "record/span.h"

/* Of a line, when its dur and count gain digits. */
#define MOST_GROWTH 36

/* A merged slice in the making. It has a place in the queue, so that the output is in order. */
struct run {
	int64_t start, end, count; /* no run is open while `count` is 0 */
	uint64_t place;
	uint32_t alone_len;
	struct buf line;  /* of its first record */
	uint32_t *starts; /* of that record's fields */
	int *alike;       /* the compared columns in which all its records agree so far */
	int alike_count;
};

struct job {
	struct rec *in;
	struct span_columns span;
	int count_col;
	int *compared, compared_count; /* the columns in which merged records may differ */
	int64_t gap;
	struct table runs;
	struct spool *queue; /* a length, 0 while the run is open, and room for the line */
	struct buf merged;
	struct arena arena;
};

/* The current record with its count, behind its length. */
static struct str
format_run(struct job *job, int64_t count)
{
	struct buf *merged = &job->merged;
	uint32_t len;

	rec_set_int(job->in, job->count_col, count);
	buf_room(merged, sizeof len);
	merged->len = sizeof len;
	rec_format(job->in, merged, -1);
	len = (uint32_t)(merged->len - sizeof len);
	memcpy(merged->ptr, &len, sizeof len);
	return buf_str(merged);
}

/* Most slices stay alone, so the line is queued as it would then be, and only its length waits. */
static void
open_run(struct job *job, struct run *run, struct span span)
{
	const struct rec *in = job->in;
	size_t starts_size = ((size_t)in->width + 1) * sizeof *run->starts;

	if (!run->starts) {
		run->starts = arena_alloc(&job->arena, starts_size);
		run->alike = arena_alloc(&job->arena, (size_t)in->width * sizeof *run->alike);
	}
	memcpy(run->starts, in->starts, starts_size);
	run->line.len = 0;
	buf_add(&run->line, in->line);
	buf_add_char(&run->line, '\n');
	run->start = span.start;
	run->end = span.end;
	run->count = 1;
	struct str alone = format_run(job, 1);
	char *item = spool_add(job->queue, alone.len + MOST_GROWTH, &run->place);

	memcpy(item, alone.ptr, alone.len);
	memcpy(&run->alone_len, item, sizeof run->alone_len);
	memset(item, 0, sizeof run->alone_len);
}

static void
extend_run(const struct job *job, struct run *run, struct span span)
{
	const uint32_t *first = run->starts, *now = job->in->starts;
	const char *first_line = run->line.ptr, *line = job->in->line.ptr;
	const int *cols = run->count == 1 ? job->compared : run->alike;
	int kept = 0, count = run->count == 1 ? job->compared_count : run->alike_count;
	int *alike = run->alike;

	for (int i = 0; i < count; i++) {
		int col = cols[i];
		uint32_t len = first[col + 1] - first[col];

		alike[kept] = col;
		kept += len == now[col + 1] - now[col] &&
		        bytes16_equal(first_line + first[col], line + now[col], len - 1);
	}
	run->alike_count = kept;
	run->end = MAX(run->end, span.end);
	run->count++;
}

static void
close_run(struct job *job, struct run *run)
{
	struct rec *in = job->in;
	struct str patch = KEY_OF(run->alone_len);

	if (run->count > 1) {
		rec_replay(in, run->line.ptr);
		for (int i = 0, same = 0; i < job->compared_count; i++) {
			if (same < run->alike_count && run->alike[same] == job->compared[i])
				same++;
			else
				rec_edit(in, job->compared[i]);
		}
		rec_set_int(in, job->span.dur, span_difference(in, run->end, run->start));
		patch = format_run(job, run->count);
	}
	spool_patch(job->queue, run->place, patch.ptr, patch.len);
	run->count = 0;
}

static void
write_closed(struct spool *queue)
{
	struct str item;
	uint32_t len;

	while (spool_peek(queue, &item)) {
		memcpy(&len, item.ptr, sizeof len);
		if (!len)
			return;
		buf_add_bytes(&out_buf, item.ptr + sizeof len, len);
		out_line();
		spool_pop(queue, item);
	}
}

static bool
has_ended(const struct job *job, const struct run *run, int64_t now)
{
	return run->count && now > run->end &&
	       (uint64_t)now - (uint64_t)run->end > (uint64_t)job->gap;
}

static void
close_runs(struct job *job, int64_t now, bool all)
{
	for (size_t i = 0; i < job->runs.count; i++) {
		struct run *run = job->runs.values[i];

		if (all ? run->count > 0 : has_ended(job, run, now))
			close_run(job, run);
	}
	write_closed(job->queue);
}

static void
take_slice(struct job *job, struct run *run, struct span span)
{
	if (has_ended(job, run, span.start)) {
		const char *line = job->in->line.ptr;

		close_run(job, run);
		write_closed(job->queue);
		if (job->in->line.ptr != line)
			rec_replay(job->in, line);
	}
	if (run->count)
		extend_run(job, run, span);
	else
		open_run(job, run, span);
}

static void
choose_compared(struct job *job, const struct columns *keys)
{
	job->compared = arena_alloc(&job->arena, (size_t)job->in->width * sizeof *job->compared);
	for (int col = 0; col < job->in->width; col++) {
		bool settled = col == job->span.ts || col == job->span.dur;

		for (int i = 0; i < keys->count; i++)
			settled |= keys->cols[i] == col;
		if (!settled)
			job->compared[job->compared_count++] = col;
	}
}

int
main(int argc, char **argv)
{
	struct job job = {.runs = TABLE_OF(struct run)};
	const char *group = NULL;
	size_t memory = SMALL_MEMORY, since_sweep = 0;
	const struct cli_option options[] = {
		{'g', "group=cols", cli_text, &group,
	         "merge within these groups, not on each timeline"},
		{0, "gap=time", units_duration, &job.gap,
	         "merge slices that are at most this far apart"},
		MEMORY_OPTION(&memory),
		{0},
	};
	struct rec *in = job.in =
		rec_open(cli_parse(argc, argv, "[-g cols] [--gap time] [file ...]", options));
	struct columns keys = columns_on_one_clock(in, group);
	uint64_t unended = 0;

	job.span = span_columns(in, true);
	rec_need(in, "dur");
	job.count_col = rec_add(in, "count");
	job.queue = spool_new(memory);
	columns_want_all(in);
	choose_compared(&job, &keys);
	rec_pass_header(in);
	while (rec_next(in)) {
		struct span span = span_of(&job.span, in);

		unended += span.unended;
		if (span.kind == KIND_SLICE && !span.unended)
			take_slice(&job, table_get(&job.runs, columns_key(&keys, in), NULL), span);
		if (backlog_sweep_due(&since_sweep, job.runs.count))
			close_runs(&job, span.start, false);
	}
	close_runs(&job, 0, true);
	span_warn_unended(unended);
	return rec_close(in);
}
