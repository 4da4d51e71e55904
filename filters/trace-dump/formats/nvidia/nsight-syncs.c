/*
 * Sync rows need rows that may come later: the work that tells their context's device, and the
 * recording of the CUDA event that they wait for. They are sorted together with the recordings, by
 * event and then in the order of the calls, so that a wait follows its recording.
 */
#include "formats/nvidia/nsight-internal.h"
#include "spill/sorter.h"
#include "text/json.h"

#define SORT_MEMORY ((size_t)4 << 20)
#define TIE_BYTES (3 * sizeof(uint64_t))

/* The args of a sync follow it. */
struct held {
	int64_t ts, dur, owner, correlation, device, context, stream, cuda_event, recording;
	bool unended, is_recording;
};

static bool
names_event(int64_t cuda_event)
{
	return cuda_event != NO_NUMBER && cuda_event != NSIGHT_NONE;
}

static void
hold(struct nsight *file, const struct nsight_row *row, bool is_recording, struct str args)
{
	const struct held held = {row->event.ts,  row->event.dur,     row->owner,  row->correlation,
	                          row->device,    row->context,       row->stream, row->cuda_event,
	                          row->recording, row->event.unended, is_recording};
	bool has_event = names_event(row->cuda_event);

	if (!file->syncs)
		file->syncs = sorter_new(SORT_MEMORY);
	char *at = sorter_add(file->syncs, has_event ? sorter_key(row->owner) : 0, TIE_BYTES,
	                      sizeof held + args.len);

	at = sorter_put_tie(at, has_event ? sorter_key(row->cuda_event) : 0);
	at = sorter_put_tie(at, has_event ? sorter_key(row->recording) : 0);
	at = sorter_put_tie(at, has_event ? sorter_key(row->correlation) : 0);
	memcpy(at, &held, sizeof held);
	memcpy(at + sizeof held, args.ptr, args.len);
}

void
nsight_hold_sync(struct nsight *file, const struct nsight_row *row)
{
	hold(file, row, false, buf_str(&file->args));
}

void
nsight_hold_recording(struct nsight *file, const struct nsight_row *row)
{
	if (names_event(row->cuda_event))
		hold(file, row, true, STR(""));
}

static void
add_event_args(struct buf *args, const struct held *sync, const struct held *last_recording)
{
	if (sync->cuda_event != NO_NUMBER)
		json_add_int(args, "eventId", sync->cuda_event);
	if (sync->recording != NO_NUMBER)
		json_add_int(args, "eventSyncId", sync->recording);
	if (!last_recording->is_recording || last_recording->owner != sync->owner ||
	    last_recording->cuda_event != sync->cuda_event ||
	    last_recording->recording != sync->recording)
		return;
	json_add_int(args, "wait_on_stream", last_recording->stream);
	if (last_recording->correlation > 0)
		json_add_int(args, "wait_on_cuda_event_record_corr_id",
		             last_recording->correlation);
}

/* A sync row may state device 0 wherever it ran, so it takes that of its context's work. */
static struct track *
track_of(struct nsight *file, const struct held *sync)
{
	const int64_t context[] = {sync->owner, sync->context};
	const int64_t *device = table_find(&file->contexts, KEY_OF(context));

	return nsight_track(file,
	                    (struct nsight_place){NSIGHT_SYNC, sync->owner,
	                                          device ? *device : sync->device, sync->stream});
}

static void
put_sync(struct nsight *file, const struct held *sync, struct str args,
         const struct held *last_recording)
{
	struct nsight_row row;

	nsight_start_row(file, &row, STR("SYNCHRONIZATION"));
	row.event.name = STR("Sync");
	row.event.class = CLASS_SYNC;
	row.event.ts = sync->ts;
	row.event.dur = sync->dur;
	row.event.unended = sync->unended;
	row.event.track = track_of(file, sync);
	row.correlation = sync->correlation;
	nsight_link(file, &row, false);
	buf_add(&file->args, args);
	add_event_args(&file->args, sync, last_recording);
	nsight_put(file, &row);
}

void
nsight_put_syncs(struct nsight *file)
{
	struct held held, last_recording = {0};
	struct sorted item;

	if (!file->syncs)
		return;
	while (sorter_next(file->syncs, &item)) {
		memcpy(&held, item.data.ptr, sizeof held);
		if (held.is_recording)
			last_recording = held;
		else
			put_sync(file, &held, str_after(item.data, sizeof held), &last_recording);
	}
	sorter_free(file->syncs);
	file->syncs = NULL;
}
