/* Nsight's processes and tracks, and their names. */
#include <inttypes.h>

#include "formats/nvidia/nsight-internal.h"

struct nsight_process *
nsight_process(struct nsight *file, int64_t id)
{
	int64_t key = nsight_process_key(id);
	bool fresh;
	struct nsight_process *process = table_get(&file->processes, KEY_OF(key), &fresh);

	if (fresh)
		*process = (struct nsight_process){.key = key, .rank = NO_NUMBER};
	return process;
}

bool
nsight_has_events(const struct nsight *file, int64_t id)
{
	int64_t key = nsight_process_key(id);
	const struct nsight_process *process = table_find(&file->processes, KEY_OF(key));

	return process && process->has_events;
}

struct track *
nsight_track(struct nsight *file, struct nsight_place place)
{
	bool fresh;

	if (file->last_track && memcmp(&place, &file->last_place, sizeof place) == 0)
		return file->last_track;
	file->last_place = place;
	file->last_track = sink_track(file->out, KEY_OF(place), &fresh);
	if (fresh && place.lane != NSIGHT_METRIC) {
		struct nsight_process *process = nsight_process(file, place.id);

		process->has_events = true;
		process->has_work |= place.lane == NSIGHT_STREAM;
		file->last_track->pid =
			sink_keepf(file->out, "%" PRId64, process->key & NSIGHT_ID_BITS);
	}
	return file->last_track;
}

struct nsight_place
nsight_place_of(const struct nsight *file, const struct track *track)
{
	struct nsight_place place;

	memcpy(&place, table_key(sink_tracks(file->out), track).ptr, sizeof place);
	return place;
}

static void
learn_from_thread(struct nsight *file, int64_t id, struct str name)
{
	struct nsight_process *process = nsight_process(file, id);

	if ((id & NSIGHT_ID_BITS) == (process->key & NSIGHT_ID_BITS) && !process->main_thread.len)
		process->main_thread = name;
	if (process->rank == NO_NUMBER && str_starts(name, "MPI Rank "))
		num_int(str_after(name, strlen("MPI Rank ")), &process->rank);
	process->communicates |= words_any(name, str_starts, LIST("NCCL", "pt_nccl_"));
}

void
nsight_name_thread(struct nsight *file, int64_t id, struct str name)
{
	struct str *known = table_get(&file->threads, KEY_OF(id), NULL);

	name = sink_keep(file->out, name);
	*known = known->len ? *known : name;
	learn_from_thread(file, id, name);
}

static struct str
track_name(struct nsight *file, struct nsight_place place)
{
	const struct str *stated = table_find(&file->threads, KEY_OF(place.id));
	struct sink *out = file->out;

	if (place.lane == NSIGHT_MIGRATIONS)
		return STR("unified memory");
	if (place.lane == NSIGHT_SYNC && place.stream == NSIGHT_NONE)
		return STR("device (sync)");
	if (place.lane >= NSIGHT_STREAM)
		return sink_keepf(out, "stream %" PRId64 "%s", place.stream,
		                  place.lane == NSIGHT_SYNC ? " (sync)" : "");
	struct str name = stated && stated->len
	                          ? *stated
	                          : sink_keepf(out, "thread %" PRId64, place.id & NSIGHT_ID_BITS);

	return place.lane == NSIGHT_THREAD ? name : sink_keepf(out, "%s (ranges)", name.ptr);
}

void
nsight_name_tracks(struct nsight *file)
{
	const struct table *tracks = sink_tracks(file->out);

	for (size_t i = 0; i < file->threads.count; i++) {
		const struct str *name = file->threads.values[i];
		int64_t id;

		memcpy(&id, table_key(&file->threads, name).ptr, sizeof id);
		learn_from_thread(file, id, *name);
	}
	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		struct nsight_place place = nsight_place_of(file, track);

		if (place.lane == NSIGHT_METRIC)
			continue;
		const struct nsight_process *process = nsight_process(file, place.id);

		track->process = process->name.len ? process->name : process->main_thread;
		if (place.lane != NSIGHT_MEMORY)
			track->name = track_name(file, place);
		if (place.lane < NSIGHT_STREAM)
			track->tid = sink_keepf(file->out, "%" PRId64, place.id & NSIGHT_ID_BITS);
	}
}
