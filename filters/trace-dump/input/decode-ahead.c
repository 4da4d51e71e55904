/* Decompresses the next block in a job while the reader parses this one. */
#include "base/job.h"
#include "input/decode.h"
#include "mem.h"

#define WORTH_A_JOB ((size_t)1 << 20)
#define BLOCK_SIZE ((size_t)1 << 20)

struct ahead {
	size_t given;
	struct job job;
	struct buf current, next;
	size_t taken; /* from `current` */
	bool running;
};

static void
fill_next(void *argument)
{
	struct input *in = argument;
	struct buf *next = &((struct ahead *)in->state)->next;

	next->len = 0;
	buf_room(next, BLOCK_SIZE);
	for (size_t len = 1; len && next->len < BLOCK_SIZE; next->len += len)
		len = input_read(in->below, next->ptr + next->len, BLOCK_SIZE - next->len);
}

static size_t
take_filled(struct input *in, char *to, size_t len)
{
	struct ahead *ahead = in->state;

	if (ahead->taken == ahead->current.len) {
		struct buf emptied = ahead->current;

		job_finish(&ahead->job);
		ahead->current = ahead->next;
		ahead->next = (struct buf){emptied.ptr, 0, emptied.cap};
		ahead->taken = 0;
		if (!ahead->current.len)
			return 0;
		job_start(&ahead->job, JOB_BRIEF, fill_next, in);
	}
	len = MIN(len, ahead->current.len - ahead->taken);
	memcpy(to, ahead->current.ptr + ahead->taken, len);
	ahead->taken += len;
	return len;
}

static size_t
pull_ahead(struct input *in, char *to, size_t len)
{
	struct ahead *ahead = in->state;

	/* A job that waits on a pipe could not be stopped. */
	if (!ahead->running && ahead->given >= WORTH_A_JOB && in->regular && job_threads() > 1) {
		ahead->running = true;
		job_start(&ahead->job, JOB_BRIEF, fill_next, in);
	}
	len = ahead->running ? take_filled(in, to, len) : input_read(in->below, to, len);
	ahead->given += len;
	if (!len && !*in->error)
		memcpy(in->error, in->below->error, sizeof in->error);
	return len;
}

static void
release_ahead(struct input *in)
{
	struct ahead *ahead = in->state;

	job_finish(&ahead->job);
	buf_free(&ahead->current);
	buf_free(&ahead->next);
}

struct input *
decode_ahead(struct input *below)
{
	struct input *in = input_layer(below, sizeof(struct ahead));

	in->pull = pull_ahead;
	in->release = release_ahead;
	return in;
}
