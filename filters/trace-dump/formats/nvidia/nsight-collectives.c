/*
 * Gives a comm kernel the `group`, `group_size` and `bytes` of the NCCL range in which it was
 * launched. This is done as the records are written, since range, call and kernel then come in
 * that order, and only the launches that are still queued need to be remembered.
 */
#include "formats/nvidia/nsight-internal.h"
#include "mem.h"
#include "text/json.h"

/* CUDA queues about a thousand launches before it blocks the caller. */
#define QUEUED_LAUNCHES 2048

struct group_args {
	size_t len;
	char text[96];
};

struct launch {
	uint64_t id; /* a hash of its link */
	struct group_args args;
};

/* Of one process. */
struct queue {
	struct launch *launches; /* a ring, made when it is first needed */
	size_t count;
	struct sink *out;
	struct buf amended;
};

struct track_note {
	struct queue *queue;
	int64_t range_end; /* of the thread's last NCCL range */
	struct group_args range_args;
};

static void
note_range(struct track_note *note, const struct event *range)
{
	static const char *const keys[] = {"group", "group_size", "bytes"};
	struct buf *amended = &note->queue->amended;

	amended->len = 0;
	for (size_t i = 0; i < LENGTH(keys); i++) {
		struct str value = json_get(range->args, str_from(keys[i]));

		if (!value.len && i == 0)
			return;
		if (value.len) {
			json_key(amended, str_from(keys[i]));
			buf_add(amended, value);
		}
	}
	struct str args = json_close(amended);

	if (args.len > sizeof note->range_args.text)
		return;
	note->range_end = range->ts + range->dur;
	note->range_args.len = args.len;
	memcpy(note->range_args.text, args.ptr, args.len);
}

static uint64_t
launch_id(const struct event *event)
{
	return table_hash(str_after(event->link, strlen("launch>")));
}

static void
note_launch(const struct track_note *note, const struct event *call)
{
	struct queue *queue = note->queue;

	if (!note->range_args.len || call->ts >= note->range_end ||
	    !words_any(call->name, str_starts, LIST("cudaLaunch", "cuLaunch")))
		return;
	if (!queue->launches)
		queue->launches = sink_alloc(queue->out, QUEUED_LAUNCHES * sizeof(struct launch));
	queue->launches[queue->count++ % QUEUED_LAUNCHES] =
		(struct launch){launch_id(call), note->range_args};
}

static void
amend_kernel(struct queue *queue, struct event *kernel)
{
	struct buf *amended = &queue->amended;
	uint64_t id = launch_id(kernel);

	for (size_t back = 1; back <= MIN(queue->count, QUEUED_LAUNCHES); back++) {
		const struct launch *launch =
			&queue->launches[(queue->count - back) % QUEUED_LAUNCHES];

		if (launch->id != id)
			continue;
		amended->len = 0;
		json_add_members(amended, kernel->args);
		json_add_members(amended, (struct str){launch->args.text, launch->args.len});
		kernel->args = json_close(amended);
		return;
	}
}

static bool
amend(struct event *event)
{
	struct track_note *note = event->track->note;

	if (event->class == CLASS_RANGE && str_starts(event->name, "nccl"))
		note_range(note, event);
	else if (event->class == CLASS_API && event->link.len)
		note_launch(note, event);
	else if (event->class == CLASS_COMM && event->link.len)
		amend_kernel(note->queue, event);
	return true;
}

void
nsight_pass_groups_to_kernels(struct nsight *file)
{
	const struct table *tracks = sink_tracks(file->out);
	struct table queues = TABLE_OF(struct queue *);

	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		struct nsight_place place = nsight_place_of(file, track);
		int64_t process = nsight_process_key(place.id);

		if (place.lane != NSIGHT_THREAD && place.lane != NSIGHT_STREAM)
			continue;
		struct queue **queue = table_get(&queues, KEY_OF(process), NULL);
		struct track_note *note = sink_alloc(file->out, sizeof *note);

		*queue = *queue ? *queue : sink_alloc(file->out, sizeof **queue);
		(*queue)->out = file->out;
		note->queue = *queue;
		track->note = note;
		track->amend = amend;
	}
	table_free(&queues);
}
