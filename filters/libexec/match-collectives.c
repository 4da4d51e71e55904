/*
 * match-collectives: for trace-collectives, join the ranks' parts of each collective.
 *
 * The records of place-collectives come sorted by group, seq, period and turn, so that the parts of
 * one collective are adjacent. Each also says how many `members` of its group were given, and
 * whether the group is `stepped`: whether any of its collectives lies in a step.
 *
 * All ranks leave a collective together, and the one that came last waited for nobody. So the
 * shortest part is the transfer, and what the others took longer is waiting.
 *
 * The file is read twice: first to learn whether the clocks of each group's ranks agree.
 */
#include <stdlib.h>

#include "base/arena.h"
#include "base/number.h"
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "record/columns.h"
#include "record/records.h"

/* Two clocks part by at most one nanosecond in this many. */
#define DRIFT_PERIOD 10000

/* What a group's collectives that ended together on all ranks show about its clocks. */
struct clocks {
	bool agree;
	int128 skew;        /* the furthest apart that the ends of one of them lie */
	int128 first, last; /* when they ended */
};

/* One rank's part in a collective. Its text lies in the collective's arena. */
struct part {
	struct str rank, kind, bytes;
	int64_t of, ts, dur;
	double stated_size; /* of the group, or 0 */
	bool ended;
};

struct collective {
	struct str group, step;
	int64_t members;
	bool outside_steps;
	struct part *parts;
	size_t count, cap;
	struct arena arena;
};

/* When the ranks left a collective, and when the last of them came to it. */
struct extent {
	int128 last_start, first_end, last_end;
};

struct job {
	struct table clocks;  /* by group */
	struct table written; /* how many collectives, by group and step */
	struct buf key;
};

struct part_columns {
	int group, step, seq, rank, kind, bytes, size, of, ts, dur, members, stepped;
};

static bool
is_kind(const struct part *part, const char *kind)
{
	return strstr(part->kind.ptr, kind) != NULL;
}

/* Why the parts cannot be one collective, whatever the clocks say, or NULL if they can. */
static const char *
unlike(const struct collective *collective)
{
	const struct part *first = collective->parts;

	if (collective->members < 2)
		return "one rank only";
	if (collective->outside_steps)
		return "outside the steps";
	if ((int64_t)collective->count < collective->members)
		return "not on every rank";
	if (first->stated_size > 0 && (double)collective->count > first->stated_size)
		return "too many ranks";
	for (const struct part *part = first; part < first + collective->count; part++) {
		if (part->of != first->of)
			return "counts differ";
		/* In an all-to-all, each rank may send another amount. */
		bool same_size =
			is_kind(first, "all_to_all") || str_eq(number_without_point(part->bytes),
		                                               number_without_point(first->bytes));

		if (!str_eq(part->kind, first->kind) || !same_size ||
		    part->stated_size != first->stated_size)
			return "kinds differ";
		if (!part->ended)
			return "never ended";
	}
	return NULL;
}

static const struct part *
last_to_come(const struct collective *collective)
{
	const struct part *last = collective->parts;

	for (size_t i = 1; i < collective->count; i++)
		if (collective->parts[i].dur < last->dur)
			last = &collective->parts[i];
	return last;
}

static struct extent
extent_of(const struct collective *collective)
{
	const struct part *first = collective->parts;
	int128 first_end = (int128)first->ts + first->dur;
	struct extent extent = {first->ts, first_end, first_end};

	for (const struct part *part = first; part < first + collective->count; part++) {
		int128 end = (int128)part->ts + part->dur;

		extent.last_start = MAX(extent.last_start, part->ts);
		extent.first_end = MIN(extent.first_end, end);
		extent.last_end = MAX(extent.last_end, end);
	}
	return extent;
}

/* Ends that lie within a tenth of the transfer are no accident: the clocks agree that well. */
static void
compare_clocks(struct job *job, const struct collective *collective)
{
	if (unlike(collective))
		return;
	struct extent extent = extent_of(collective);
	int128 skew = extent.last_end - extent.first_end;

	if (10 * skew >= last_to_come(collective)->dur)
		return;
	struct clocks *clocks = table_get(&job->clocks, collective->group, NULL);

	clocks->skew = MAX(clocks->skew, skew);
	clocks->first = clocks->agree ? MIN(clocks->first, extent.last_end) : extent.last_end;
	clocks->last = clocks->agree ? MAX(clocks->last, extent.last_end) : extent.last_end;
	clocks->agree = true;
}

/* True if one rank left before another came, and the error of the clocks cannot explain it. */
static bool
at_different_times(const struct clocks *clocks, const struct collective *collective)
{
	struct extent extent = extent_of(collective);
	int128 unchecked = MAX(clocks->first - extent.last_end, extent.last_end - clocks->last);
	int128 error = 2 * clocks->skew + MAX(unchecked, 0) / DRIFT_PERIOD;

	return extent.last_start >= extent.first_end && extent.last_end - extent.first_end > error;
}

/* Why the parts cannot be taken for one collective, or NULL if they can. */
static const char *
mismatch(const struct job *job, const struct collective *collective)
{
	const struct clocks *clocks = table_find(&job->clocks, collective->group);
	const char *fault = unlike(collective);

	return !fault && clocks && at_different_times(clocks, collective) ? "times differ" : fault;
}

static int128
total_wait(const struct collective *collective, const struct part *last)
{
	int128 wait = 0;

	for (size_t i = 0; i < collective->count; i++)
		wait += (int128)collective->parts[i].dur - last->dur;
	return wait;
}

/* How often each byte of the buffer crosses a rank's link. */
static double
bus_factor(const struct part *part, double ranks)
{
	if (is_kind(part, "all_reduce"))
		return 2 * (ranks - 1) / ranks;
	if (is_kind(part, "gather") || is_kind(part, "scatter") || is_kind(part, "all_to_all"))
		return (ranks - 1) / ranks;
	return 1;
}

static void
put_wait(int128 wait)
{
	buf_add_char(&out_buf, '\t');
	number_put_whole(&out_buf, wait);
}

/* Bytes a nanosecond are GB/s. */
static void
put_bandwidths(const struct part *last, double ranks)
{
	struct number bytes;

	if (!last->dur || !number_parse(last->bytes, &bytes)) {
		out_str(STR("\t\t"));
		return;
	}
	double rate = number_double(bytes) / (double)last->dur;

	buf_printf(&out_buf, "\t%.2f\t%.2f", rate, rate * bus_factor(last, ranks));
}

/* The group, the step, and the collective's number among those that have both. */
static void
put_place(struct job *job, const struct collective *collective)
{
	job->key.len = 0;
	buf_add(&job->key, collective->group);
	buf_add_char(&job->key, '\t');
	buf_add(&job->key, collective->step);
	int64_t *written = table_get(&job->written, buf_str(&job->key), NULL);

	out_str(buf_str(&job->key));
	out_int_field(++*written);
}

static void
put_collective(struct job *job, const struct collective *collective)
{
	const char *fault = mismatch(job, collective);
	const struct part *last = fault ? collective->parts : last_to_come(collective);
	double given = (double)collective->count;

	put_place(job, collective);
	out_field(last->kind);
	out_field(str_from(fault ? fault : last->stated_size > given ? "partial" : "matched"));
	out_int_field((int64_t)collective->count);
	out_field(last->bytes);
	if (fault) {
		out_str(STR("\t\t\t\t\t"));
	} else {
		int128 wait = total_wait(collective, last);

		out_int_field(last->dur);
		put_wait(wait);
		out_field(wait ? last->rank : STR(""));
		put_bandwidths(last, MAX(last->stated_size, given));
	}
	out_line();
}

static void
put_parts(struct job *job, const struct collective *collective)
{
	if (mismatch(job, collective))
		return;
	const struct part *last = last_to_come(collective);

	for (size_t i = 0; i < collective->count; i++) {
		const struct part *part = &collective->parts[i];
		int128 caused = part == last ? total_wait(collective, last) : 0;

		out_str(part->rank);
		out_int_field(caused > 0);
		put_wait(caused);
		put_wait((int128)part->dur - last->dur);
		out_line();
	}
}

static void
add_part(struct collective *collective, const struct rec *in, const struct part_columns *cols)
{
	struct part part = {
		.rank = arena_keep(&collective->arena, rec_get(in, cols->rank)),
		.kind = arena_keep(&collective->arena, rec_get(in, cols->kind)),
		.bytes = arena_keep(&collective->arena, rec_get(in, cols->bytes)),
	};
	struct number size;

	rec_int(in, cols->of, &part.of);
	rec_int(in, cols->ts, &part.ts);
	part.ended = rec_int(in, cols->dur, &part.dur);
	part.stated_size = number_parse(rec_get(in, cols->size), &size) ? number_double(size) : 0;
	MEM_ROOM(collective->parts, collective->count, collective->cap);
	collective->parts[collective->count++] = part;
	if (!collective->step.len)
		collective->step = arena_keep(&collective->arena, rec_get(in, cols->step));
}

static void
start_collective(struct collective *collective, const struct rec *in,
                 const struct part_columns *cols)
{
	arena_free(&collective->arena);
	collective->count = 0;
	collective->group = arena_keep(&collective->arena, rec_get(in, cols->group));
	collective->step = STR("");
	rec_int(in, cols->members, &collective->members);
	collective->outside_steps = !rec_get(in, cols->seq).len && !rec_get(in, cols->step).len &&
	                            str_is(rec_get(in, cols->stepped), "1");
}

static void
each_collective(struct job *job, struct rec *in,
                void (*take)(struct job *, const struct collective *))
{
	struct columns place_cols = columns_named(in, "group,seq,period,turn");
	const struct part_columns cols = {
		.group = rec_need(in, "group"),
		.step = rec_need(in, "step"),
		.seq = rec_need(in, "seq"),
		.rank = rec_need(in, "rank"),
		.kind = rec_need(in, "collective"),
		.bytes = rec_need(in, "bytes"),
		.size = rec_need(in, "size"),
		.of = rec_need(in, "of"),
		.ts = rec_need(in, "ts"),
		.dur = rec_need(in, "dur"),
		.members = rec_need(in, "members"),
		.stepped = rec_need(in, "stepped"),
	};
	struct collective collective = {0};
	struct buf current = {0};

	while (rec_next(in)) {
		struct str place = columns_key(&place_cols, in);

		if (!str_eq(place, buf_str(&current))) {
			if (collective.count)
				take(job, &collective);
			start_collective(&collective, in, &cols);
			current.len = 0;
			buf_add(&current, place);
		}
		add_part(&collective, in, &cols);
	}
	if (collective.count)
		take(job, &collective);
	arena_free(&collective.arena);
	free(collective.parts);
	buf_free(&current);
	columns_free(&place_cols);
}

int
main(int argc, char **argv)
{
	bool by_rank = false;
	const struct cli_option options[] = {
		{0, "parts", cli_flag, &by_rank, "write each rank's part in those that match"},
		{0},
	};
	char **files = cli_parse(argc, argv, "[--parts] file", options);
	struct job job = {.clocks = TABLE_OF(struct clocks), .written = TABLE_OF(int64_t)};
	struct rec *in = records_open(files);

	each_collective(&job, in, compare_clocks);
	rec_free(in);
	in = records_open(files);
	out_str(by_rank ? STR("rank\tlast\tcaused\twait")
	                : STR("group\tstep\tindex\tcollective\tstatus\tranks\tbytes\t"
	                      "transfer\twait\tlast_rank\talgbw\tbusbw"));
	out_line();
	each_collective(&job, in, by_rank ? put_parts : put_collective);
	return rec_close(in);
}
