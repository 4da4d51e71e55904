/* Exact percentiles, by nearest rank: every value is sorted, on disk if need be. */
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "spill/sortkey.h"
#include "stat.h"

#define ALL_PARTS 100000000

void
stat_want_percentiles(struct stat_job *job, const char *list, size_t memory)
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
	job->values = sorter_new(memory);
}

/* The key is the group and series, and the tie the value; the value itself follows. */
void
stat_hold_value(struct stat_job *job, const struct group *group, size_t series, struct number value)
{
	struct buf *bytes = &job->value_bytes;

	bytes->len = 0;
	sortkey_put_number(bytes, value);
	size_t tie = bytes->len;

	number_put(bytes, value);
	memcpy(sorter_add(job->values, group->index * job->series_count + series, tie,
	                  bytes->len - tie),
	       bytes->ptr, bytes->len);
}

void
stat_find_percentiles(struct stat_job *job)
{
	uint64_t key = UINT64_MAX;
	int128 seen = 0, count = 0;
	struct sorted item;

	while (sorter_next(job->values, &item)) {
		struct group *group = job->groups.values[item.key / job->series_count];
		size_t series = item.key % job->series_count;

		if (item.key != key) {
			key = item.key;
			seen = 0;
			count = figures_summary(&group->figures[series]).count;
		}
		if (!group->percentiles)
			group->percentiles =
				arena_alloc(&job->arena, job->series_count * job->percentile_count *
			                                         sizeof(struct number));
		for (size_t i = 0; i < job->percentile_count; i++) {
			int128 wanted = MAX(job->percentiles[i].parts * count, 1);

			if (seen * ALL_PARTS < wanted && (seen + 1) * ALL_PARTS >= wanted)
				number_parse(
					item.data,
					&group->percentiles[series * job->percentile_count + i]);
		}
		seen++;
	}
	sorter_free(job->values);
}
