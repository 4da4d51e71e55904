/* Exact percentiles and medians: every value is sorted, on disk if need be. */
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "spill/disk-list.h"
#include "spill/sortkey.h"
#include "stat.h"

#define ALL_PARTS 100000000

void
stat_want_percentiles(struct stat_job *job, const char *list)
{
	struct str rest = str_from(list), item;

	job->percentiles = mem_resize(NULL, rest.len + 1, sizeof *job->percentiles);
	while (str_split(&rest, ',', &item)) {
		int64_t parts;

		if (!units_decimal(item, 6, &parts) || parts < 0 || parts > ALL_PARTS)
			msg_fail("--percentiles '%s': expected numbers from 0 to 100, such as "
			         "50,99.9",
			         list);
		for (size_t i = 0; i < job->percentile_count; i++)
			if (job->percentiles[i].parts == parts)
				msg_fail("--percentiles '%s' names one twice", list);
		job->percentiles[job->percentile_count++] = (struct percentile){item, parts};
	}
}

/* A place in the sorted values, which come by group and series. */
struct ranked {
	uint64_t key;
	struct group *group;
	size_t series;
	int64_t rank, count; /* `rank` is from 0 */
	struct number lower_middle;
};

/* The first 32 bits of the value as a double, turned so that they sort as it does. */
static uint64_t
rough_order(struct number value)
{
	return sorter_real_key(value.is_real ? value.real : (double)value.whole) >> 32;
}

/*
 * `key` stands for the group and series. With the rough order beside it, few values need their tie,
 * which is the exact order. The value itself follows.
 */
static void
hold(struct sorter *sorter, struct buf *bytes, uint64_t key, struct number value)
{
	bytes->len = 0;
	sortkey_put_number(bytes, value);
	size_t tie = bytes->len;

	number_put(bytes, value);
	memcpy(sorter_add(sorter, key << 32 | rough_order(value), tie, bytes->len - tie),
	       bytes->ptr, bytes->len);
}

void
stat_hold_value(struct stat_job *job, const struct group *group, size_t series, struct number value)
{
	hold(job->values, &job->value_bytes, group->index * job->series_count + series, value);
}

static bool
next_ranked(const struct stat_job *job, struct sorter *sorter, struct ranked *at, struct str *text)
{
	struct sorted item;

	if (!sorter_next(sorter, &item))
		return false;
	*text = item.data;
	item.key >>= 32;
	at->rank++;
	if (!at->group || item.key != at->key) {
		*at = (struct ranked){.key = item.key,
		                      .group = job->groups.values[item.key / job->series_count],
		                      .series = item.key % job->series_count};
		at->count = figures_summary(&at->group->figures[at->series]).count;
	}
	return true;
}

static void
note_percentiles(struct stat_job *job, const struct ranked *at, struct str text)
{
	struct group *group = at->group;
	size_t count = job->percentile_count;
	int128 before = (int128)at->rank * ALL_PARTS;

	if (!group->percentiles)
		group->percentiles =
			arena_alloc(&job->arena, job->series_count * count * sizeof(struct number));
	for (size_t i = 0; i < count; i++) {
		int128 wanted = MAX((int128)job->percentiles[i].parts * at->count, 1);

		if (before < wanted && before + ALL_PARTS >= wanted)
			number_parse(text, &group->percentiles[at->series * count + i]);
	}
}

static struct number
halfway(struct number low, struct number high, bool is_time)
{
	struct number sum = number_add(low, high);

	if (number_compare(low, high) == 0)
		return low;
	if (!sum.is_real && (is_time || sum.whole % 2 == 0))
		return number_whole(number_divide(sum.whole, 2));
	return number_real((double)((number_value(low) + number_value(high)) / 2));
}

/* Sets `median` once the middle one or two values have passed. */
static void
note_median(const struct stat_job *job, struct ranked *at, struct str text, struct number *median)
{
	struct number upper;

	if (at->rank == (at->count - 1) / 2)
		number_parse(text, &at->lower_middle);
	if (at->rank == at->count / 2 && number_parse(text, &upper))
		*median = halfway(at->lower_middle, upper, job->series[at->series].is_time);
}

static struct number
distance(struct number a, struct number b)
{
	int order = number_compare(a, b);
	struct number high = order > 0 ? a : b, low = order > 0 ? b : a;
	int128 whole;

	if (!order)
		return number_whole(0);
	if (a.is_real || b.is_real || __builtin_sub_overflow(high.whole, low.whole, &whole))
		return number_real((double)(number_value(high) - number_value(low)));
	return number_whole(whole);
}

/* `values` holds a key and a value's text for each value; the medians are known. */
static void
find_mads(struct stat_job *job, struct disk_list *values)
{
	struct sorter *distances = sorter_new(job->memory);
	struct ranked at = {0};
	struct str text;

	while (disk_list_next(values, &text)) {
		uint64_t key = sorter_get_tie(text.ptr);
		const struct group *group = job->groups.values[key / job->series_count];
		struct number value = {0};

		number_parse(str_after(text, sizeof key), &value);
		hold(distances, &job->value_bytes, key,
		     distance(value, group->middles[key % job->series_count].median));
	}
	disk_list_free(values);
	while (next_ranked(job, distances, &at, &text))
		note_median(job, &at, text, &at.group->middles[at.series].mad);
	sorter_free(distances);
}

void
stat_rank_values(struct stat_job *job)
{
	struct disk_list *values = job->medians ? disk_list_new(job->memory / 4) : NULL;
	struct ranked at = {0};
	struct str text;

	while (next_ranked(job, job->values, &at, &text)) {
		if (job->percentile_count)
			note_percentiles(job, &at, text);
		if (!values)
			continue;
		if (!at.group->middles)
			at.group->middles =
				arena_alloc(&job->arena, job->series_count * sizeof(struct middle));
		note_median(job, &at, text, &at.group->middles[at.series].median);
		memcpy(sorter_put_tie(disk_list_add(values, sizeof at.key + text.len), at.key),
		       text.ptr, text.len);
	}
	sorter_free(job->values);
	if (values)
		find_mads(job, values);
}
