/*
 * match-collectives: for trace-collectives, join the ranks' parts of each collective.
 *
 * The records of place-collectives come sorted by group, step and index, so that the parts of one
 * collective are adjacent. Each also says how many `members` of its group were given, and whether
 * the group is `stepped`: whether any of its collectives lies in a step.
 *
 * All ranks leave a collective together, and the one that came last waited for nobody. So the
 * shortest part is the transfer, and what the others took longer is waiting.
 */
#include "base/arena.h"
#include "base/number.h"
#include "cli.h"
#include "mem.h"
#include "record/columns.h"
#include "record/records.h"

/* One rank's part in a collective. Its text lies in the collective's arena. */
struct part {
	struct str rank, kind, bytes;
	int64_t of, dur;
	bool ended;
};

struct collective {
	struct buf place; /* group, step and index */
	int64_t members;
	bool outside_steps;
	double stated_size; /* of the group, or 0 */
	struct part *parts;
	size_t count, cap;
	struct arena arena;
};

struct part_columns {
	int step, rank, kind, bytes, size, of, dur, members, stepped;
};

static bool
is_kind(const struct part *part, const char *kind)
{
	return strstr(part->kind.ptr, kind) != NULL;
}

/* Why the parts cannot be taken for one collective, or NULL if they can. */
static const char *
mismatch(const struct collective *collective)
{
	const struct part *first = collective->parts;

	if (collective->members < 2)
		return "one rank only";
	if (collective->outside_steps)
		return "outside the steps";
	if ((int64_t)collective->count < collective->members)
		return "not on every rank";
	for (const struct part *part = first; part < first + collective->count; part++) {
		if (part->of != first->of)
			return "counts differ";
		/* In an all-to-all, each rank may send another amount. */
		bool same_size =
			is_kind(first, "all_to_all") || str_eq(number_without_point(part->bytes),
		                                               number_without_point(first->bytes));

		if (!str_eq(part->kind, first->kind) || !same_size)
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
	if (is_kind(part, "all_gather") || is_kind(part, "reduce_scatter") ||
	    is_kind(part, "all_to_all"))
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

static void
put_collective(const struct collective *collective)
{
	const char *fault = mismatch(collective);
	const struct part *last = fault ? collective->parts : last_to_come(collective);
	double given = (double)collective->count;

	out_str(buf_str(&collective->place));
	out_field(last->kind);
	out_field(str_from(fault                             ? fault
	                   : collective->stated_size > given ? "partial"
	                                                     : "matched"));
	out_int_field((int64_t)collective->count);
	out_field(last->bytes);
	if (fault) {
		out_str(STR("\t\t\t\t\t"));
	} else {
		int128 wait = total_wait(collective, last);

		out_int_field(last->dur);
		put_wait(wait);
		out_field(wait ? last->rank : STR(""));
		put_bandwidths(last, MAX(collective->stated_size, given));
	}
	out_line();
}

static void
put_parts(const struct collective *collective)
{
	if (mismatch(collective))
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
	part.ended = rec_int(in, cols->dur, &part.dur);
	MEM_ROOM(collective->parts, collective->count, collective->cap);
	collective->parts[collective->count++] = part;

	rec_int(in, cols->members, &collective->members);
	collective->outside_steps =
		!rec_get(in, cols->step).len && str_is(rec_get(in, cols->stepped), "1");
	collective->stated_size =
		number_parse(rec_get(in, cols->size), &size) ? number_double(size) : 0;
}

static void
start_collective(struct collective *collective, struct str place)
{
	collective->count = collective->place.len = 0;
	buf_add(&collective->place, place);
	arena_free(&collective->arena);
}

int
main(int argc, char **argv)
{
	bool by_rank = false;
	const struct cli_option options[] = {
		{0, "parts", cli_flag, &by_rank, "write each rank's part in those that match"},
		{0},
	};
	struct rec *in = records_open(cli_parse(argc, argv, "[--parts] [file ...]", options));
	struct columns place_cols = columns_named(in, "group,step,index");
	const struct part_columns cols = {
		.step = rec_need(in, "step"),
		.rank = rec_need(in, "rank"),
		.kind = rec_need(in, "collective"),
		.bytes = rec_need(in, "bytes"),
		.size = rec_need(in, "size"),
		.of = rec_need(in, "of"),
		.dur = rec_need(in, "dur"),
		.members = rec_need(in, "members"),
		.stepped = rec_need(in, "stepped"),
	};
	void (*put)(const struct collective *) = by_rank ? put_parts : put_collective;
	struct collective collective = {0};

	out_str(by_rank ? STR("rank\tlast\tcaused\twait")
	                : STR("group\tstep\tindex\tcollective\tstatus\tranks\tbytes\t"
	                      "transfer\twait\tlast_rank\talgbw\tbusbw"));
	out_line();
	while (rec_next(in)) {
		struct str place = columns_key(&place_cols, in);

		if (!str_eq(place, buf_str(&collective.place))) {
			if (collective.count)
				put(&collective);
			start_collective(&collective, place);
		}
		add_part(&collective, in, &cols);
	}
	if (collective.count)
		put(&collective);
	return rec_close(in);
}
