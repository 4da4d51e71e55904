/*
 * The outlines of whole slices, in the order of the file. Pairing needs only those on a track with
 * begins and the innermost around each flow, which are mostly few, so the others are never sorted.
 */
#include <stdlib.h>
#include <unistd.h>

#include "base/huge-pages.h"
#include "base/job.h"
#include "mem.h"
#include "sink/sink-internal.h"
#include "spill/scratch.h"

#define OUTLINES_A_SIEVE 8192
#define MOST_SIEVES 8
#define RECENT_FLOWS 256

struct outlines {
	/* A job writes the one while the other is filled. */
	struct buf filling, writing;
	int fd;
	uint64_t written;
	struct job job;
	size_t flow_bytes;
};

struct sieve {
	const struct sink *out;
	uint64_t offset;
	struct buf outlines;
	struct job job;
};

static struct outlines *
outlines_of(struct sink *out)
{
	if (!out->source.outlines)
		out->source.outlines = mem_alloc(sizeof(struct outlines));
	return out->source.outlines;
}

static void
write_block(void *argument)
{
	struct outlines *outlines = argument;

	if (!outlines->fd)
		outlines->fd = scratch_open();
	scratch_write(outlines->fd, outlines->writing.ptr, outlines->writing.len,
	              outlines->written);
	outlines->written += outlines->writing.len;
	outlines->writing.len = 0;
}

__attribute__((noinline)) static void
make_room(struct outlines *outlines, size_t block)
{
	struct buf *filling = &outlines->filling;

	if (filling->len && filling->cap >= block) {
		struct buf full = *filling;

		job_finish(&outlines->job);
		*filling = outlines->writing;
		outlines->writing = full;
		job_start(&outlines->job, JOB_LASTING, write_block, outlines);
	}
	if (block >= HUGE_PAGE && filling->cap < block &&
	    MAX(filling->len, outlines->writing.cap) >= WORTH_A_HUGE_PAGE)
		huge_pages_grow(filling, block);
}

void
outlines_add(struct sink *out, const struct event *event, uint64_t serial)
{
	struct outlines *outlines = outlines_of(out);

	if (outlines->filling.cap - outlines->filling.len <= sizeof(struct outline))
		make_room(outlines, out->options.memory / 16);
	struct outline *outline = (struct outline *)buf_room(&outlines->filling, sizeof *outline);

	__builtin_prefetch(outline + 32, 1);
	*outline = (struct outline){event->ts, MAX(event->dur, 0), serial, event->track->index, 0};
	outlines->filling.len += sizeof *outline;
}

void
outlines_note_flow(struct sink *out, struct track *track, int64_t ts)
{
	struct outlines *outlines = outlines_of(out);

	track->needs_outlines |= outlines->flow_bytes > out->options.memory / 8;
	if (track->needs_outlines)
		return;
	outlines->flow_bytes += sizeof ts;
	buf_add(&track->flow_times, KEY_OF(ts));
}

static int
compare_times(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

static void
sort_times(struct buf *list)
{
	int64_t *times = (int64_t *)list->ptr;
	size_t count = list->len / sizeof *times, sorted = 1;

	while (sorted < count && times[sorted - 1] <= times[sorted])
		sorted++;
	if (sorted < count)
		qsort(times, count, sizeof *times, compare_times);
}

/* The place of the first time that is not before `ts`. It is mostly near the last one found. */
static inline size_t
first_from(const int64_t *all, size_t total, size_t last, int64_t ts)
{
	const size_t near = 4;
	bool is_near = last >= near && last + near < total && all[last - near] < ts &&
	               ts <= all[last + near];
	const int64_t *times = is_near ? all + last - near : all;

	for (size_t count = is_near ? 2 * near : total; count;) {
		size_t half = count / 2;

		times += times[half] < ts ? count - half : 0;
		count = half;
	}
	return (size_t)(times - all);
}

static inline bool
holds(const struct outline *outline, const int64_t *flow, const int64_t *end)
{
	return flow < end && (*flow < outline->ts + outline->dur || *flow == outline->ts);
}

/* Of the outlines that hold one flow alone, only the innermost can get it. */
static void
keep_needed(const struct sink *out, struct buf *list)
{
	struct outline *all = (struct outline *)list->ptr, *kept = all;
	struct rival {
		const int64_t *flow;
		struct outline *outline;
	} rivals[RECENT_FLOWS] = {0};

	for (size_t i = 0, place = 0; i < list->len / sizeof *all; i++) {
		const struct outline outline = all[i];
		const struct track *track = out->tracks[outline.track];

		if (track->needs_outlines)
			*kept++ = outline;
		if (track->needs_outlines || !track->flow_times.len)
			continue;
		const int64_t *times = (const int64_t *)track->flow_times.ptr;
		size_t count = track->flow_times.len / sizeof *times;

		place = first_from(times, count, place, outline.ts);
		const int64_t *flow = times + place, *end = times + count;
		struct rival *rival = &rivals[place % RECENT_FLOWS];

		if (!holds(&outline, flow, end))
			continue;
		if (holds(&outline, flow + 1, end)) {
			*kept++ = outline;
		} else if (rival->flow != flow) {
			*rival = (struct rival){flow, kept};
			*kept++ = outline;
		} else if (outline.ts > rival->outline->ts ||
		           (outline.ts == rival->outline->ts &&
		            outline.dur <= rival->outline->dur)) {
			*rival->outline = outline;
		}
	}
	list->len = (size_t)(kept - all) * sizeof *all;
}

static void
sift(void *argument)
{
	struct sieve *sieve = argument;
	const struct outlines *outlines = sieve->out->source.outlines;
	size_t len = (size_t)MIN(OUTLINES_A_SIEVE * sizeof(struct outline),
	                         outlines->written - sieve->offset);

	scratch_read(outlines->fd, buf_room(&sieve->outlines, len), len, sieve->offset);
	sieve->outlines.len = len;
	keep_needed(sieve->out, &sieve->outlines);
}

static void
hand_over(struct sink *out, struct buf *list, outline_taker *take)
{
	for (size_t at = 0; at < list->len; at += sizeof(struct outline))
		take(out, (const struct outline *)(list->ptr + at));
	list->len = 0;
}

static void
take_written(struct sink *out, outline_taker *take)
{
	const uint64_t step = OUTLINES_A_SIEVE * sizeof(struct outline);
	uint64_t written = out->source.outlines->written;
	size_t count = MIN(2 * job_threads(), MOST_SIEVES);
	struct sieve *sieves = mem_alloc(count * sizeof *sieves);

	for (uint64_t offset = 0; offset < written + count * step; offset += step) {
		struct sieve *sieve = &sieves[offset / step % count];

		job_finish(&sieve->job);
		hand_over(out, &sieve->outlines, take);
		sieve->out = out;
		sieve->offset = offset;
		if (offset < written)
			job_start(&sieve->job, JOB_BRIEF, sift, sieve);
		else
			buf_free(&sieve->outlines);
	}
	mem_free(sieves);
}

/* To give back a large file's pages takes time, which pairing need not wait for. */
static void
close_file(void *argument)
{
	struct outlines *outlines = argument;

	buf_free(&outlines->filling);
	buf_free(&outlines->writing);
	close(outlines->fd);
}

void
outlines_finish(struct sink *out, outline_taker *take)
{
	struct outlines *outlines = out->source.outlines;
	const struct table *tracks = &out->source.tracks;

	if (!outlines)
		return;
	job_finish(&outlines->job);
	for (size_t i = 0; i < tracks->count; i++)
		sort_times(&((struct track *)tracks->values[i])->flow_times);
	if (out->source.edges) {
		take_written(out, take);
		keep_needed(out, &outlines->filling);
		hand_over(out, &outlines->filling, take);
	}
	for (size_t i = 0; i < tracks->count; i++)
		buf_free(&((struct track *)tracks->values[i])->flow_times);
	if (outlines->fd)
		job_start(&outlines->job, JOB_LASTING, close_file, outlines);
	else
		buf_free(&outlines->filling);
}

void
outlines_free(struct outlines *outlines)
{
	if (outlines)
		job_finish(&outlines->job);
	mem_free(outlines);
}
