/*
 * The outlines of whole slices, in the order of the file. Pairing needs only those on a track with
 * begins and those near a flow, which are mostly few, so the others are never sorted.
 */
#include <unistd.h>

#include "base/job.h"
#include "mem.h"
#include "sink/sink-internal.h"
#include "spill/scratch.h"

/* Flows are noted in stretches of time of several lengths, each eight times the one before. */
#define SHORTEST_STRETCH_BITS 10
#define LEVELS 5
#define NOTE_BITS 22
#define OUTLINES_A_SIEVE 8192
#define MOST_SIEVES 8

struct outlines {
	/* A job writes the one while the other is filled. */
	struct buf filling, writing;
	int fd;
	uint64_t written;
	struct job job;
	uint8_t *flow_notes; /* a bit for each hash of a track and a stretch that has a flow */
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

void
outlines_add(struct sink *out, const struct event *event, uint64_t serial)
{
	struct outlines *outlines = outlines_of(out);

	if (outlines->filling.len > out->options.memory / 12) {
		struct buf full = outlines->filling;

		job_finish(&outlines->job);
		outlines->filling = outlines->writing;
		outlines->writing = full;
		job_start(&outlines->job, JOB_LASTING, write_block, outlines);
	}
	struct outline *outline = (struct outline *)buf_room(&outlines->filling, sizeof *outline);

	__builtin_prefetch(outline + 32, 1);
	*outline = (struct outline){event->ts, MAX(event->dur, 0), serial, event->track->index, 0};
	outlines->filling.len += sizeof *outline;
}

static inline uint64_t
note_of(uint32_t track, int64_t ts, int level)
{
	uint64_t stretch = (uint64_t)ts >> (SHORTEST_STRETCH_BITS + 3 * level);

	/* Neighbouring stretches get neighbouring bits, which share a cache line. */
	return (stretch + ((uint64_t)track * LEVELS + (uint64_t)level) * 0x9e3779b1) %
	       (1 << NOTE_BITS);
}

void
outlines_note_flow(struct sink *out, const struct track *track, int64_t ts)
{
	struct outlines *outlines = outlines_of(out);

	if (!outlines->flow_notes)
		outlines->flow_notes = mem_alloc((1 << NOTE_BITS) / 8);
	for (int level = 0; level < LEVELS; level++) {
		uint64_t note = note_of(track->index, ts, level);

		outlines->flow_notes[note / 8] |= (uint8_t)(1 << note % 8);
	}
}

/* A slice lies in at most two stretches that are longer than it is. */
static inline bool
may_hold_flow(const uint8_t *notes, const struct outline *outline)
{
	int bits = 64 - __builtin_clzll((uint64_t)outline->dur | 1 << (SHORTEST_STRETCH_BITS - 1));
	int level = (bits - SHORTEST_STRETCH_BITS + 2) / 3;

	if (level >= LEVELS)
		return true;
	uint64_t first = note_of(outline->track, outline->ts, level);
	uint64_t last = note_of(outline->track, outline->ts + outline->dur, level);

	return (notes[first / 8] >> first % 8 | notes[last / 8] >> last % 8) & 1;
}

static void
keep_needed(const struct sink *out, struct buf *list)
{
	const uint8_t *notes = out->source.outlines->flow_notes;
	struct outline *all = (struct outline *)list->ptr;
	size_t kept = 0;

	for (size_t i = 0; i < list->len / sizeof *all; i++)
		if (out->tracks[all[i].track]->needs_outlines ||
		    (notes && may_hold_flow(notes, &all[i])))
			all[kept++] = all[i];
	list->len = kept * sizeof *all;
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

void
outlines_finish(struct sink *out, outline_taker *take)
{
	struct outlines *outlines = out->source.outlines;

	if (!outlines)
		return;
	job_finish(&outlines->job);
	buf_free(&outlines->writing);
	if (out->source.edges) {
		take_written(out, take);
		keep_needed(out, &outlines->filling);
		hand_over(out, &outlines->filling, take);
	}
	if (outlines->fd)
		close(outlines->fd);
	buf_free(&outlines->filling);
	mem_free(outlines->flow_notes);
	mem_free(outlines);
}
