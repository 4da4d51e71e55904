/*
 * sound-times: for each source that has stray times, say when its sound records start.
 * It reads the rows of sift-records --seconds, and writes: source sound_from sound_to.
 * trace-lint(1) has the rules, under zero-time and far-time.
 */
#include "base/number.h"
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "record/columns.h"
#include "record/records.h"

#define SECOND INT64_C(1000000000)
#define HOUR (3600 * SECOND)

/* The records that start in one second. All those at or before 0 are in one bin. */
struct bin {
	int64_t count, work, first, last, latest_end;
};

struct source {
	struct bin *bins;
	size_t bin_count, bin_cap;
	int64_t records;
};

static void
add_bin(struct source *source, const struct rec *in, const struct columns *figures)
{
	struct bin bin = {0};
	int64_t *members[] = {&bin.count, &bin.work, &bin.first, &bin.last, &bin.latest_end};

	for (size_t i = 0; i < LENGTH(members); i++)
		rec_int(in, figures->cols[i], members[i]);
	MEM_ROOM(source->bins, source->bin_count, source->bin_cap);
	source->bins[source->bin_count++] = bin;
	source->records += bin.count;
}

/* Whether the gap after bin `before` cuts off `beyond` records, in a trace of this length. */
static bool
is_far(const struct source *source, size_t before, int64_t beyond, int128 length)
{
	int128 gap = (int128)source->bins[before + 1].first - source->bins[before].last;

	return gap > 100 * (length - gap) &&
	       (gap > HOUR || (gap > SECOND && 10 * beyond <= source->records));
}

/* Work counts first, so that the remedy never drops it all to keep some counters. */
static bool
is_fuller(const struct bin *bin, const struct bin *other)
{
	return bin->work != other->work ? bin->work > other->work : bin->count > other->count;
}

/* The fullest second is taken for sound, and so is all that no far gap parts from it. */
static void
judge(const struct source *source, struct str name)
{
	const struct bin *bins = source->bins;
	size_t last = source->bin_count - 1, lowest = bins[0].first <= 0 && last > 0;
	size_t fullest = lowest, low = lowest, high = last;
	int64_t end = bins[last].last, earlier = 0, later = 0;

	for (size_t i = lowest; i <= last; i++) {
		end = MAX(end, bins[i].latest_end);
		if (is_fuller(&bins[i], &bins[fullest]))
			fullest = i;
	}
	int128 length = (int128)end - bins[lowest].first;

	for (size_t i = lowest; i < fullest; i++) {
		earlier += bins[i].count;
		if (is_far(source, i, earlier, length))
			low = i + 1;
	}
	for (size_t i = last; i > fullest; i--) {
		later += bins[i].count;
		if (is_far(source, i - 1, later, length))
			high = i - 1;
	}
	/* A trace may well start at 0, but then the rest follows soon. */
	if (lowest == 1 && low == 1 && bins[1].first < MAX(SECOND, bins[high].last - bins[1].first))
		low = 0;
	if (low == 0 && high == last)
		return;
	out_str(name);
	out_int_field(bins[low].first);
	out_int_field(bins[high].last);
	out_line();
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));
	struct columns figures = columns_named(in, "count,work,first,last,latest_end");
	int source_col = rec_need(in, "source");
	struct table sources = TABLE_OF(struct source);

	while (rec_next(in))
		add_bin(table_get(&sources, rec_get(in, source_col), NULL), in, &figures);
	out_str(STR("source\tsound_from\tsound_to"));
	out_line();
	for (size_t i = 0; i < sources.count; i++)
		judge(sources.values[i], table_key(&sources, sources.values[i]));
	return rec_close(in);
}
