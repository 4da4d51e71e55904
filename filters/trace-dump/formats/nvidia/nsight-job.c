/* One capture may hold all the processes of a job. This gives each its rank and its devices. */
#include <inttypes.h>

#include "formats/nvidia/nsight-internal.h"
#include "formats/process-ranks.h"
#include "input/warning.h"

/* Notes that `key` stands for `value`; false if it already stands for another. */
static bool
pair_up(struct table *pairs, int64_t key, int64_t value)
{
	bool fresh;
	int64_t *known = table_get(pairs, KEY_OF(key), &fresh);

	*known = fresh ? value : *known;
	return *known == value;
}

static bool
is_member(const struct nsight_process *process)
{
	return process->has_work && process->communicates;
}

/*
 * True if no process states a rank, and several are distinct ranks of one communicator. Ranks in
 * different ones, such as pairs for sending, say nothing of the whole job.
 */
static bool
communicator_gives_ranks(const struct nsight *file)
{
	struct table owners = TABLE_OF(int64_t);
	const struct nsight_process *first = NULL;
	bool gives = true;

	for (size_t i = 0; gives && i < file->processes.count; i++) {
		const struct nsight_process *process = file->processes.values[i];

		gives = !process->has_events || process->rank == NO_NUMBER;
		if (!gives || !is_member(process))
			continue;
		first = first ? first : process;
		gives = process->communicator_size && process->communicator_rank >= 0 &&
		        process->communicator == first->communicator &&
		        pair_up(&owners, process->communicator_rank, process->key);
	}
	gives &= owners.count > 1;
	table_free(&owners);
	return gives;
}

/* While ranks are given, a track's note is its process, if that is a member of the job. */
static struct track_owner
owner_of(const struct sink *out, const struct track *track)
{
	const struct nsight_process *member = track->note;

	(void)out;
	return (struct track_owner){member ? member->key : NO_NUMBER, 0, member};
}

void
nsight_give_ranks(struct nsight *file)
{
	const struct table *tracks = sink_tracks(file->out);
	bool by_communicator = communicator_gives_ranks(file);

	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		struct nsight_place place = nsight_place_of(file, track);

		if (place.lane == NSIGHT_METRIC)
			continue;
		struct nsight_process *process = nsight_process(file, place.id);

		track->note = is_member(process) ? process : NULL;
		track->rank =
			by_communicator && track->note ? process->communicator_rank : process->rank;
	}
	process_ranks_assign(file->out, file->in->name, owner_of);
}

void
nsight_note_gpu(struct nsight *file, int64_t pid, int64_t cuda_number, int64_t gpu)
{
	const int64_t key[] = {pid, cuda_number};

	*(int64_t *)table_get(&file->gpus, KEY_OF(key), NULL) = gpu;
}

/*
 * Fills in CUDA's number for each GPU. False if the processes with work disagree on one, as they
 * do when CUDA_VISIBLE_DEVICES makes each one's GPU its device 0.
 */
static bool
find_cuda_numbers(const struct nsight *file, struct table *by_gpu)
{
	struct table workers = TABLE_OF(int64_t), by_number = TABLE_OF(int64_t);
	bool agree = true;

	for (size_t i = 0; i < file->processes.count; i++) {
		const struct nsight_process *process = file->processes.values[i];

		if (process->has_work)
			pair_up(&workers, process->key & NSIGHT_ID_BITS, 0);
	}
	for (size_t i = 0; agree && i < file->gpus.count; i++) {
		const int64_t *gpu = file->gpus.values[i];
		int64_t key[2];

		memcpy(key, table_key(&file->gpus, gpu).ptr, sizeof key);
		if (key[0] == NO_NUMBER || table_find(&workers, KEY_OF(key[0])))
			agree = pair_up(by_gpu, *gpu, key[1]) && pair_up(&by_number, key[1], *gpu);
	}
	table_free(&workers);
	table_free(&by_number);
	return agree;
}

static const int64_t *
gpu_of(const struct nsight *file, struct nsight_place place)
{
	const int64_t key[] = {nsight_process_key(place.id) & NSIGHT_ID_BITS, place.device};

	return table_find(&file->gpus, KEY_OF(key));
}

/* Ranks keep the figures of processes apart. Without them, one number is taken for one GPU. */
static void
doubt_shared_devices(struct nsight *file)
{
	const struct table *tracks = sink_tracks(file->out);
	struct table owners = TABLE_OF(int64_t);

	for (size_t i = 0; i < tracks->count; i++) {
		const struct track *track = tracks->values[i];
		struct nsight_place place = nsight_place_of(file, track);

		if (place.lane != NSIGHT_STREAM || !track->used || track->rank != NO_NUMBER ||
		    gpu_of(file, place) ||
		    pair_up(&owners, place.device, nsight_process_key(place.id)))
			continue;
		warning_tell((struct warning){.kind = WARNING_DOUBTFUL, .file = file->in->name},
		             "several processes work on their device %" PRId64
		             ", which is taken for one GPU; if it is not, group by pid too",
		             place.device);
		break;
	}
	table_free(&owners);
}

/* A GPU that no process can see has no CUDA number, so only its tracks' names tell which it is. */
static void
give_metric_device(struct nsight *file, struct track *track, const struct table *cuda_numbers)
{
	int64_t gpu = track->device;
	const int64_t *number = table_find(cuda_numbers, KEY_OF(gpu));

	track->device = number ? *number : NO_NUMBER;
	if (!number)
		track->name = sink_keepf(file->out, "GPU %" PRId64 " %s", gpu, track->name.ptr);
}

void
nsight_give_devices(struct nsight *file)
{
	const struct table *tracks = sink_tracks(file->out);
	struct table cuda_numbers = TABLE_OF(int64_t);
	bool keeps_cuda_numbers = find_cuda_numbers(file, &cuda_numbers);

	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		struct nsight_place place = nsight_place_of(file, track);
		const int64_t *gpu =
			place.lane == NSIGHT_METRIC ? &place.device : gpu_of(file, place);
		const struct str *model = gpu ? table_find(&file->models, KEY_OF(*gpu)) : NULL;

		track->model = model ? *model : STR("");
		track->device = place.device;
		if (place.lane == NSIGHT_METRIC && keeps_cuda_numbers && cuda_numbers.count)
			give_metric_device(file, track, &cuda_numbers);
		else if (place.lane != NSIGHT_METRIC && !keeps_cuda_numbers && gpu_of(file, place))
			track->device = *gpu_of(file, place);
	}
	table_free(&cuda_numbers);
	doubt_shared_devices(file);
}
