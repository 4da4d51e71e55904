/* Whose a timeline's tracks are: their names, processes, devices and ranks. */
#include <inttypes.h>

#include "formats/ascend/ascend-json-internal.h"
#include "formats/process-ranks.h"
#include "input/path.h"
#include "mem.h"
#include "text/text.h"

#define MOST_PLANES 256
#define DEVICE_BITS 31
#define PID_SHIFT 10

struct layout {
	struct chrome *chrome;
	struct ascend_json *file;
	struct table group_numbers; /* int64_t, by name */
	struct table groups;        /* ascend_group, by group_key */
	struct buf key, metadata;
	struct str stated_groups;
	bool packed;         /* pids are; in 2023 they were not */
	int64_t only_device; /* where they are not, and nothing else tells */
};

struct ascend_process
ascend_process_named(struct str stated)
{
	struct str name = stated;
	int64_t rank;

	while (name.len && (unsigned)(name.ptr[name.len - 1] - '0') < 10)
		name.len--;
	bool in_pid = str_ends(name, " rank");

	if ((!in_pid && !str_ends(name, "_")) || !num_int(str_after(stated, name.len), &rank))
		return (struct ascend_process){stated, NO_NUMBER, false};
	name.len -= strlen(in_pid ? " rank" : "_");
	return (struct ascend_process){name, rank, in_pid};
}

static struct ascend_process
process_of(const struct layout *layout, const struct track *track)
{
	return ascend_process_named(
		chrome_stated_name(layout->chrome, track->pid, (struct str){0}));
}

/* NO_NUMBER for a pid that is no number. */
static int64_t
pid_of(const struct layout *layout, const struct track *track)
{
	struct ascend_process process = process_of(layout, track);
	int64_t pid;

	if (!num_int(track->pid, &pid))
		return NO_NUMBER;
	for (int64_t rank = process.rank; process.rank_in_pid; rank /= 10) {
		pid /= 10;
		if (rank < 10)
			break;
	}
	return pid;
}

/* The number that follows `title` in `text`, up to a slash or the end; else NO_NUMBER. */
static int64_t
number_after(struct str text, const char *title)
{
	const char *at = text_find(text, str_from(title));
	struct str rest = at ? str_between(at + strlen(title), text.ptr + text.len) : STR(""), word;
	int64_t number;

	return str_split(&rest, '/', &word) && num_int(word, &number) && number >= 0 ? number
	                                                                             : NO_NUMBER;
}

/* Newer files put the group's name, which holds an address, where older ones have its number. */
static struct str
group_name(struct str thread)
{
	struct str rest = str_after(thread, strlen("Group ")), word = STR("");

	str_split(&rest, ' ', &word);
	return word;
}

static int64_t
group_number(struct layout *layout, struct str thread)
{
	struct str name = group_name(thread);
	int64_t number;
	bool fresh;

	if (name.len < 4 && num_int(name, &number))
		return number;
	int64_t *known = table_get(&layout->group_numbers, name, &fresh);

	if (fresh)
		*known = (int64_t)layout->group_numbers.count - 1;
	return *known;
}

static bool
has_collectives(struct str thread)
{
	return str_starts(thread, "Group ") ||
	       words_any(thread, str_is,
	                 LIST("Communication", "Aicpu Communication", "Communication Kernel",
	                      "Communication OP"));
}

/* The name of a group's thread, which its planes follow; empty if the track has none. */
static struct str
group_thread(const struct layout *layout, const struct track *track)
{
	struct str thread = chrome_stated_name(layout->chrome, track->pid, track->tid);
	char text[NUM_ROOM];
	int64_t tid;

	for (int i = 1; !has_collectives(thread); i++) {
		if (i > MOST_PLANES || !num_int(track->tid, &tid) || tid < i)
			return STR("");
		thread = chrome_stated_name(layout->chrome, track->pid,
		                            str_between(text, num_put(text, tid - i)));
	}
	return thread;
}

static struct ascend_group *
group_of(struct layout *layout, const struct track *track)
{
	layout->key.len = 0;
	buf_add(&layout->key, track->pid);
	buf_add_char(&layout->key, '\0');
	buf_add(&layout->key, group_thread(layout, track));
	return table_get(&layout->groups, buf_str(&layout->key), NULL);
}

static struct str
name_communication(struct layout *layout, const struct track *track, struct str stated)
{
	struct ascend_note *note = track->note;
	struct ascend_group *group = group_of(layout, track);
	struct str thread = group_thread(layout, track);

	note->role = has_collectives(stated) ? ROLE_COLLECTIVES : ROLE_DERIVED;
	layout->file->has_collectives |= note->role == ROLE_COLLECTIVES;
	group->peers |= note->group.peers;
	group->spans_servers |= note->group.spans_servers;
	if (!str_starts(thread, "Group "))
		return stated;
	if (note->role == ROLE_COLLECTIVES) {
		group->stated_size = ascend_stated_size(layout->stated_groups, group_name(thread));
		stated = STR("Communication");
	}
	return sink_keepf(layout->chrome->out, "Group %" PRId64 " %.*s",
	                  group_number(layout, thread), STR_SHOWN(stated));
}

static struct str
name_thread(struct layout *layout, struct track *track)
{
	struct sink *out = layout->chrome->out;
	struct str process = process_of(layout, track).name,
		   stated = chrome_stated_name(layout->chrome, track->pid, track->tid);
	struct ascend_note *note = track->note;
	bool has_ranges = chrome_lane(layout->chrome, track) == LANE_STREAM_RANGES;

	if (note->role == ROLE_PYTORCH)
		return STR("PyTorch");
	if (note->role == ROLE_STREAM || has_ranges) {
		note->role = ROLE_STREAM;
		return sink_keepf(out, "Stream %.*s%s", STR_SHOWN(track->tid),
		                  has_ranges ? " MSTX" : "");
	}
	if (str_is(process, "HCCL") || str_is(process, "Communication"))
		return name_communication(layout, track, stated);
	if (str_is(process, "Overlap Analysis")) {
		note->role = ROLE_DERIVED;
		process = STR("Overlap");
	} else if (words_any(process, str_is, LIST("CANN", "AscendCL", "GE", "Runtime"))) {
		note->role = ROLE_UNMARKED_CALLS;
	}
	if (process.len && !str_is(process, "Python"))
		return sink_keepf(out, "%s%.*s %.*s",
		                  note->role == ROLE_UNMARKED_CALLS && !str_is(process, "CANN")
		                          ? "CANN "
		                          : "",
		                  STR_SHOWN(process), STR_SHOWN(stated.len ? stated : track->tid));
	return stated.len ? stated : sink_keepf(out, "Thread %.*s", STR_SHOWN(track->tid));
}

/* In 2023 a pid was a small number, a real one, or "INDEX_N", where N is a real one or a device. */
static void
place_unpacked(struct layout *layout, struct track *track, const int64_t *labelled, bool on_device)
{
	int64_t number = number_after(track->pid, "_");
	const struct ascend_note *note = track->note;

	if (on_device) {
		track->device = labelled && *labelled != NO_NUMBER ? *labelled
		                : note->role == ROLE_STREAM && number != NO_NUMBER
		                        ? number
		                        : layout->only_device;
		track->pid = STR("");
	} else if (number != NO_NUMBER) {
		track->pid = sink_keepf(layout->chrome->out, "%" PRId64, number);
	}
}

/* Every pid but Python's is packed: the real one, then 5 bits of sort index and 5 of device. */
static void
place_track(struct layout *layout, struct track *track)
{
	struct ascend_process process = process_of(layout, track);
	struct ascend_note *note = track->note;
	const int64_t *labelled = table_find(&layout->file->npu_pids, track->pid);
	int64_t pid = pid_of(layout, track);
	bool on_device = note->role >= ROLE_STREAM || labelled;
	bool is_python = note->role == ROLE_PYTORCH || note->role == ROLE_PYTHON ||
	                 str_is(process.name, "Python");

	if (note->role == ROLE_COLLECTIVES)
		note->group = *group_of(layout, track);
	if (layout->file->has_ranks)
		track->rank = process.rank;
	if (on_device)
		track->tid = STR("");
	if (!layout->packed || pid < 0 || (!is_python && pid < 1 << PID_SHIFT)) {
		place_unpacked(layout, track, labelled, on_device);
		return;
	}
	if (on_device)
		track->device = is_python ? 0 : pid & DEVICE_BITS;
	track->pid =
		sink_keepf(layout->chrome->out, "%" PRId64, is_python ? pid : pid >> PID_SHIFT);
}

/* Only the streams' process tells, since HCCL's had a real pid, which can be as large. */
static void
find_packing(struct layout *layout, const struct table *tracks)
{
	int64_t device = number_after(path_folder(layout->chrome->in->name), "device_");

	layout->packed = true;
	for (size_t i = 0; i < tracks->count; i++) {
		const struct track *track = tracks->values[i];

		if (((const struct ascend_note *)track->note)->role != ROLE_STREAM ||
		    pid_of(layout, track) >= 1 << PID_SHIFT)
			continue;
		const int64_t *labelled = table_find(&layout->file->npu_pids, track->pid);

		layout->packed = false;
		if (labelled && *labelled != NO_NUMBER)
			device = *labelled;
		else if (number_after(track->pid, "_") != NO_NUMBER)
			device = number_after(track->pid, "_");
	}
	layout->only_device = MAX(device, 0);
}

/* Each process with a device counts, since links must be kept apart even with no collective. */
static struct track_owner
owner_of(const struct sink *out, const struct track *track)
{
	int64_t pid;

	(void)out;
	if (!num_int(track->pid, &pid))
		return (struct track_owner){.pid = NO_NUMBER};
	return (struct track_owner){
		.pid = pid,
		.communicates = ((const struct ascend_note *)track->note)->role >= ROLE_STREAM};
}

static void
find_ranks(struct layout *layout, const struct table *tracks)
{
	struct ascend_json *file = layout->file;

	process_ranks_assign(layout->chrome->out, layout->chrome->in->name, owner_of);
	for (size_t i = 0; i < tracks->count; i++) {
		const struct track *track = tracks->values[i];

		((struct ascend_note *)track->note)->owner = MAX(track->rank, 0);
		file->has_ranks |= track->rank != NO_NUMBER;
	}
	if (!file->has_ranks)
		ascend_find_rank(layout->chrome->in->name, layout->chrome->out);
}

void
ascend_finish_tracks(struct chrome *chrome, struct ascend_json *file)
{
	const struct table *tracks = sink_tracks(chrome->out);
	struct layout layout = {.chrome = chrome,
	                        .file = file,
	                        .group_numbers = TABLE_OF(int64_t),
	                        .groups = TABLE_OF(struct ascend_group)};

	layout.stated_groups = ascend_find_groups(chrome->in->name, &layout.metadata);
	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];

		ascend_note_of(chrome, file, track);
		if (chrome_lane(chrome, track) != LANE_NAMED)
			track->name = name_thread(&layout, track);
	}
	find_packing(&layout, tracks);
	for (size_t i = 0; i < tracks->count; i++)
		place_track(&layout, tracks->values[i]);
	find_ranks(&layout, tracks);
	table_free(&layout.group_numbers);
	table_free(&layout.groups);
	buf_free(&layout.key);
	buf_free(&layout.metadata);
}
