#include "plan/shares.h"

#include <sys/stat.h>

#include "base/job.h"
#include "input/pieces.h"
#include "input/warning.h"
#include "mem.h"

/* These follow the memory that the user allows, so a small one makes small inputs divide too. */
#define LEAST_SHARE(memory) ((memory) / 32)
#define OUTGROWING(memory) (2 * (uint64_t)(memory))
#define PIECE_LEN(memory) MAX(16, MIN((memory) / 128, (size_t)128 * 1024))
#define PIECES_A_THREAD 3

/* Consecutive items of the plan. */
struct share {
	struct sources sources;
	struct plan plan;
	uint64_t weight; /* of the first share alone */
	struct warnings warnings;
	struct job job;
};

static void
read_later_share(void *argument)
{
	struct share *share = argument;
	struct warnings others = warnings_kept;

	warnings_kept = (struct warnings){0};
	sources_read(&share->sources, &share->plan);
	sink_end_sources(share->sources.out);
	share->warnings = warnings_kept;
	warnings_kept = others;
}

/* 0 for what must wait its turn: a pipe, and a database, whose reader needs memory of its own. */
static uint64_t
weigh(const struct plan_item *item)
{
	const struct reader *likely = reader_by_ending(item->path, false);
	struct stat status;

	if (strcmp(item->path, "-") == 0 || stat(item->path, &status) != 0 ||
	    !S_ISREG(status.st_mode) || (likely && likely->reads_database))
		return 0;
	return (uint64_t)status.st_size + 1;
}

/*
 * Where the last of `count` shares of the first `end` items starts, between two runs; `end` if it
 * would be too small. `total` is the weight of those items, and then of those before that share.
 */
static size_t
find_last_share(const struct plan *plan, const uint64_t *weights, size_t end, size_t count,
                uint64_t least, uint64_t *total)
{
	uint64_t whole = *total, later = 0, best = least;
	size_t start = end;

	for (size_t i = end; i-- > 1;) {
		later += weights[i];
		if (!weights[i] || later > whole || (whole - later) / (count - 1) <= best)
			break;
		if (plan->items[i].run != plan->items[i - 1].run && later > best) {
			best = MIN(later, (whole - later) / (count - 1));
			start = i;
			*total = whole - later;
		}
	}
	return start;
}

/* Fills in the plans of the shares from the last one back, and returns the first. */
static struct share *
divide(const struct plan *plan, uint64_t least, struct share *share)
{
	uint64_t *weights = mem_alloc((plan->count + 1) * sizeof *weights), total = 0;
	size_t end = plan->count;

	for (size_t i = 0; job_threads() > 1 && i < plan->count; i++)
		total += weights[i] = weigh(&plan->items[i]);
	for (size_t count = MIN(job_threads(), plan->count); count > 1; count--) {
		size_t start = find_last_share(plan, weights, end, count, least, &total);

		share->plan = (struct plan){.items = plan->items + start, .count = end - start};
		share -= start < end;
		end = start;
	}
	share->plan = (struct plan){.items = plan->items, .count = end};
	share->weight = total;
	mem_free(weights);
	return share;
}

static void
join_share(struct sources *sources, struct share *share)
{
	job_wait(&share->job);
	sink_match_header(sources->out, share->sources.out);
	job_finish(&share->job);
	warning_take_over(&share->warnings);
	sources->failed |= share->sources.failed;
	sources->traces += share->sources.traces;
}

size_t
shares_read(struct sources *sources, const struct plan *plan, struct sink_options options,
            struct sink *sinks[MOST_THREADS])
{
	size_t threads = job_threads(), memory = options.memory;
	struct share *room = mem_alloc(threads * sizeof *room);
	struct share *shares = divide(plan, LEAST_SHARE(memory), room + threads - 1);
	size_t count = (size_t)(room + threads - shares);

	options.memory = memory / MIN(count, 4);
	pieces_configure(PIECE_LEN(memory), threads > 1 ? PIECES_A_THREAD * threads / count : 0);
	for (size_t i = 0; i < count; i++) {
		shares[i].sources = *sources;
		shares[i].sources.out = sinks[i] = sink_new(&options, (uint8_t)i);
		if (i)
			job_start(&shares[i].job, JOB_LASTING, read_later_share, &shares[i]);
	}
	if (count == 1 && shares->weight > OUTGROWING(memory))
		sink_expect_many(sinks[0]);
	sources->out = sinks[0];
	sources_read(sources, &shares[0].plan);
	sink_end_sources(sources->out);
	for (size_t i = 1; i < count; i++)
		join_share(sources, &shares[i]);
	mem_free(room);
	return count;
}
