/* trace-union: merge slices that touch, or nearly do. */
#include "base/bytes16.h"
#include "base/table.h"
#include "base/units.h"
#include "mem.h"
#include "record/columns.h"
#include "record/held-records.h"
#include "record/records.h"
#include "record/span.h"

/* Of a line, when its dur and count gain digits. */
#define MOST_GROWTH 36

/* A merged slice in the making. It has a place in the queue, so that the output is in order. */
struct stretch {
	int64_t start, end, count; /* no stretch is open while `count` is 0 */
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
	struct table stretches;
	struct disk_queue *queue; /* a length, 0 while the stretch is open, and room for the line */
	struct buf merged;
	struct arena arena;
};

/* The current record with its count, behind its length. */
static struct str
format_stretch(struct job *job, int64_t count)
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
open_stretch(struct job *job, struct stretch *stretch, struct span span)
{
	const struct rec *in = job->in;
	size_t starts_size = ((size_t)in->width + 1) * sizeof *stretch->starts;

	if (!stretch->starts) {
		stretch->starts = arena_alloc(&job->arena, starts_size);
		stretch->alike =
			arena_alloc(&job->arena, (size_t)in->width * sizeof *stretch->alike);
	}
	memcpy(stretch->starts, in->starts, starts_size);
	stretch->line.len = 0;
	buf_add(&stretch->line, in->line);
	buf_add_char(&stretch->line, '\n');
	stretch->start = span.start;
	stretch->end = span.end;
	stretch->count = 1;
	struct str alone = format_stretch(job, 1);
	char *item = disk_queue_add(job->queue, alone.len + MOST_GROWTH, &stretch->place);

	memcpy(item, alone.ptr, alone.len);
	memcpy(&stretch->alone_len, item, sizeof stretch->alone_len);
	memset(item, 0, sizeof stretch->alone_len);
}

static void
extend_stretch(const struct job *job, struct stretch *stretch, struct span span)
{
	const uint32_t *first = stretch->starts, *now = job->in->starts;
	const char *first_line = stretch->line.ptr, *line = job->in->line.ptr;
	const int *cols = stretch->count == 1 ? job->compared : stretch->alike;
	int kept = 0, count = stretch->count == 1 ? job->compared_count : stretch->alike_count;
	int *alike = stretch->alike;

	for (int i = 0; i < count; i++) {
		int col = cols[i];
		uint32_t len = first[col + 1] - first[col];

		alike[kept] = col;
		kept += len == now[col + 1] - now[col] &&
		        bytes16_equal(first_line + first[col], line + now[col], len - 1);
	}
	stretch->alike_count = kept;
	stretch->end = MAX(stretch->end, span.end);
	stretch->count++;
}

static void
close_stretch(struct job *job, struct stretch *stretch)
{
	struct rec *in = job->in;
	struct str patch = KEY_OF(stretch->alone_len);

	if (stretch->count > 1) {
		rec_replay(in, stretch->line.ptr);
		for (int i = 0, same = 0; i < job->compared_count; i++) {
			if (same < stretch->alike_count && stretch->alike[same] == job->compared[i])
				same++;
			else
				rec_edit(in, job->compared[i]);
		}
		rec_set_int(in, job->span.dur, span_difference(in, stretch->end, stretch->start));
		patch = format_stretch(job, stretch->count);
	}
	disk_queue_patch(job->queue, stretch->place, patch.ptr, patch.len);
	stretch->count = 0;
}

static void
write_closed(struct disk_queue *queue)
{
	struct str item;
	uint32_t len;

	while (disk_queue_peek(queue, &item)) {
		memcpy(&len, item.ptr, sizeof len);
		if (!len)
			return;
		buf_add_bytes(&out_buf, item.ptr + sizeof len, len);
		out_line();
		disk_queue_pop(queue, item);
	}
}

static bool
has_ended(const struct job *job, const struct stretch *stretch, int64_t now)
{
	return stretch->count && now > stretch->end &&
	       (uint64_t)now - (uint64_t)stretch->end > (uint64_t)job->gap;
}

static void
close_runs(struct job *job, int64_t now, bool all)
{
	for (size_t i = 0; i < job->stretches.count; i++) {
		struct stretch *stretch = job->stretches.values[i];

		if (all ? stretch->count > 0 : has_ended(job, stretch, now))
			close_stretch(job, stretch);
	}
	write_closed(job->queue);
}

static void
take_slice(struct job *job, struct stretch *stretch, struct span span)
{
	if (has_ended(job, stretch, span.start)) {
		const char *line = job->in->line.ptr;

		close_stretch(job, stretch);
		write_closed(job->queue);
		if (job->in->line.ptr != line)
			rec_replay(job->in, line);
	}
	if (stretch->count)
		extend_stretch(job, stretch, span);
	else
		open_stretch(job, stretch, span);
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
	struct job job = {.stretches = TABLE_OF(struct stretch)};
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
		records_open(cli_parse(argc, argv, "[-g cols] [--gap time] [file ...]", options));
	struct columns keys = columns_on_one_clock(in, group);
	uint64_t unended = 0;

	job.span = span_columns(in, true);
	rec_need(in, "dur");
	job.count_col = rec_add(in, "count");
	job.queue = disk_queue_new(memory);
	columns_want_all(in);
	choose_compared(&job, &keys);
	rec_pass_header(in);
	while (rec_next(in)) {
		struct span span = span_of(&job.span, in);

		unended += span.unended;
		if (span.kind == KIND_SLICE && !span.unended)
			take_slice(&job, table_get(&job.stretches, columns_key(&keys, in), NULL),
			           span);
		if (held_sweep_due(&since_sweep, job.stretches.count))
			close_runs(&job, span.start, false);
	}
	close_runs(&job, 0, true);
	span_warn_unended(unended);
	return rec_close(in);
}
