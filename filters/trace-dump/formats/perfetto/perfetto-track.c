/* Track descriptors. They may repeat, and follow their children or their events. */
#include <inttypes.h>

#include "formats/perfetto/perfetto-internal.h"
#include "formats/process-ranks.h"
#include "text/text.h"

#define MOST_ANCESTORS 256

/* The first byte of a track's key. */
enum { BY_UUID = 'u', BY_THREAD = 't', BY_KEY = 'k', BY_DEVICE = 'd', BY_DEVICE_ALONE = 'a' };

static struct track *
find_track(struct perfetto *perfetto, char tag, struct str key, int64_t pid, int64_t tid)
{
	bool fresh;

	perfetto->key.len = 0;
	buf_add_char(&perfetto->key, tag);
	buf_add(&perfetto->key, KEY_OF(perfetto->machine));
	buf_add(&perfetto->key, key);
	struct track *track = sink_track(perfetto->out, buf_str(&perfetto->key), &fresh);

	if (fresh) {
		track->note = sink_alloc(perfetto->out, sizeof(struct descriptor));
		*(struct descriptor *)track->note =
			(struct descriptor){.machine = perfetto->machine,
		                            .pid = pid,
		                            .tid = tid,
		                            .multiplier = 1,
		                            .perfetto = perfetto};
	}
	return track;
}

struct track *
perfetto_track(struct perfetto *perfetto, uint64_t uuid)
{
	struct recent_track *recent = &perfetto->recent_tracks[uuid % RECENT_TRACKS];

	if (!recent->track || recent->uuid != uuid)
		*recent = (struct recent_track){
			uuid, find_track(perfetto, BY_UUID, KEY_OF(uuid), NO_NUMBER, NO_NUMBER)};
	return recent->track;
}

void
perfetto_set_machine(struct perfetto *perfetto, uint32_t machine)
{
	if (machine != perfetto->machine)
		memset(perfetto->recent_tracks, 0, sizeof perfetto->recent_tracks);
	perfetto->machine = machine;
}

struct track *
perfetto_thread_track(struct perfetto *perfetto, int64_t pid, int64_t tid)
{
	const int64_t key[] = {pid, tid};

	return find_track(perfetto, BY_THREAD, KEY_OF(key), pid, tid);
}

struct track *
perfetto_keyed_track(struct perfetto *perfetto, struct str key, int64_t pid, int64_t tid,
                     struct str name)
{
	struct track *track = find_track(perfetto, BY_KEY, key, pid, tid);
	struct descriptor *descriptor = track->note;

	if (descriptor->pid == NO_NUMBER)
		descriptor->pid = pid;
	if (!track->name.len && name.len)
		track->name = sink_keep(perfetto->out, name);
	descriptor->named = track->name.len > 0;
	return track;
}

struct track *
perfetto_device_track(struct perfetto *perfetto, struct track *track, int64_t device, bool whole)
{
	const int64_t key[] = {track->index, device};
	struct track *part = find_track(perfetto, whole ? BY_DEVICE_ALONE : BY_DEVICE, KEY_OF(key),
	                                NO_NUMBER, NO_NUMBER);

	part->nests_with = track;
	part->device = device;
	return part;
}

/* Processes are named by pid alone, and threads by pid and tid. */
static void
set_name(struct perfetto *perfetto, int64_t pid, int64_t tid, struct str name)
{
	const int64_t key[] = {perfetto->machine, pid, tid};
	struct str *known = name.len ? table_get(&perfetto->names, KEY_OF(key), NULL) : NULL;

	if (known && !str_eq(*known, name))
		*known = sink_keep(perfetto->out, name);
}

static struct str
get_name(const struct perfetto *perfetto, int64_t pid, int64_t tid)
{
	const int64_t key[] = {perfetto->machine, pid, tid};
	const struct str *name = table_find(&perfetto->names, KEY_OF(key));

	return name ? *name : STR("");
}

static int64_t
id_in(struct perfetto *perfetto, struct str message, uint32_t number)
{
	return (int64_t)proto_find(message, number, &perfetto->corrupt).value;
}

void
perfetto_take_process(struct perfetto *perfetto, struct str process, struct descriptor *descriptor)
{
	descriptor->pid = id_in(perfetto, process, 1);
	set_name(perfetto, descriptor->pid, NO_NUMBER,
	         proto_find(process, 6, &perfetto->corrupt).bytes);
}

void
perfetto_take_thread(struct perfetto *perfetto, struct str thread, struct descriptor *descriptor)
{
	struct sequence *sequence = perfetto->sequence;
	struct field reference = proto_find(thread, 6, &perfetto->corrupt);

	sequence->has_thread = true;
	sequence->pid = descriptor->pid = id_in(perfetto, thread, 1);
	sequence->tid = descriptor->tid = id_in(perfetto, thread, 2);
	if (reference.number)
		sequence->time_us = reference.value;
	set_name(perfetto, descriptor->pid, descriptor->tid,
	         proto_find(thread, 5, &perfetto->corrupt).bytes);
}

/* It also holds command lines, which are never printed. */
void
perfetto_take_process_tree(struct perfetto *perfetto, struct str tree)
{
	struct proto message = proto_open(tree, &perfetto->corrupt);

	for (struct field field; proto_next(&message, &field);)
		if (field.number == 2)
			set_name(perfetto, id_in(perfetto, field.bytes, 3),
			         id_in(perfetto, field.bytes, 1),
			         proto_find(field.bytes, 2, &perfetto->corrupt).bytes);
}

static struct str
take_counter(struct perfetto *perfetto, struct str counter, struct descriptor *descriptor)
{
	int64_t type = id_in(perfetto, counter, 1), multiplier = id_in(perfetto, counter, 4);

	descriptor->is_counter = true;
	descriptor->multiplier = multiplier ? multiplier : 1;
	descriptor->incremental = id_in(perfetto, counter, 5);
	return type == 1   ? STR("thread_time")
	       : type == 2 ? STR("thread_instruction_count")
	                   : STR("");
}

void
perfetto_take_descriptor(struct perfetto *perfetto, struct str bytes)
{
	struct track *track =
		perfetto_track(perfetto, proto_find(bytes, 1, &perfetto->corrupt).value);
	struct descriptor *descriptor = track->note;
	struct proto message = proto_open(bytes, &perfetto->corrupt);
	struct str name = {0}, other_name = {0};
	bool owns_thread = false;

	for (struct field field; proto_next(&message, &field);) {
		if (field.number == 5)
			descriptor->parent = field.value;
		else if (field.number == 2)
			name = field.bytes;
		else if (field.number == 10 || field.number == 13)
			other_name = field.bytes;
		else if (field.number == 3)
			perfetto_take_process(perfetto, field.bytes, descriptor);
		else if (field.number == 4)
			perfetto_take_thread(perfetto, field.bytes, descriptor);
		owns_thread |= field.number == 3 || field.number == 4;
	}
	struct field counter = proto_find(bytes, 8, &perfetto->corrupt);
	struct str type_name =
		counter.number ? take_counter(perfetto, counter.bytes, descriptor) : STR("");

	name = name.len ? name : other_name.len ? other_name : type_name;
	if (name.len && !str_eq(track->name, name))
		track->name = sink_keep(perfetto->out, name);
	descriptor->named |= name.len > 0;
	/* Field 9 keeps the track apart from the thread's own, which has the legacy events. */
	if (owns_thread && !proto_find(bytes, 9, &perfetto->corrupt).value) {
		struct track *thread =
			perfetto_thread_track(perfetto, descriptor->pid, descriptor->tid);

		if (!thread->nests_with)
			thread->nests_with = track;
	}
}

/* The number that follows the first `opening` in a name, up to `closing`. */
static int64_t
number_in(struct str name, const char *opening, const char *closing)
{
	const char *start = text_find(name, str_from(opening));
	int64_t number;

	if (!start)
		return NO_NUMBER;
	struct str rest = str_between(start + strlen(opening), name.ptr + name.len);
	const char *end = text_find(rest, str_from(closing));

	return end && num_int(str_between(rest.ptr, end), &number) ? number : NO_NUMBER;
}

static struct str
id_text(struct perfetto *perfetto, int64_t id)
{
	return id == NO_NUMBER ? STR("") : sink_keepf(perfetto->out, "%" PRId64, id);
}

static void
name_track(struct perfetto *perfetto, struct track *track)
{
	const struct descriptor *own = track->note, *owner = own;

	perfetto_set_machine(perfetto, own->machine);
	for (int i = 0; i < MOST_ANCESTORS && owner->pid == NO_NUMBER && owner->parent; i++)
		owner = perfetto_track(perfetto, owner->parent)->note;
	int64_t pid = owner->pid, tid = owner->tid;

	if (!own->named && own->tid != NO_NUMBER) {
		track->name = get_name(perfetto, pid, tid);
		if (!track->name.len)
			track->name = sink_keepf(perfetto->out, "thread %" PRId64, tid);
	} else if (!own->named && own->pid != NO_NUMBER) {
		track->name = STR("process");
	} else if (tid == NO_NUMBER && str_starts(track->name, "THREAD ")) {
		/* rocprofv3 gives its other threads plain tracks. */
		tid = number_in(track->name, "(", ")");
	}
	track->pid = id_text(perfetto, pid);
	track->tid = id_text(perfetto, tid);
	track->process = get_name(perfetto, pid, NO_NUMBER);
}

static void
copy_names(struct track *track, bool on_device)
{
	const struct track *owner = track->nests_with;

	track->pid = owner->pid;
	track->process = owner->process;
	track->name = owner->name;
	track->tid = on_device ? STR("") : owner->tid;
	/* A stream's number is no device's. */
	if (on_device && track->device == NO_NUMBER && !str_starts(track->name, "STREAM"))
		track->device = number_in(track->name, "[", "]");
	if (on_device && track->device == NO_NUMBER)
		track->device = 0;
	if (owner->nests_with)
		track->nests_with = owner->nests_with;
}

static struct track_owner
owner_of(const struct sink *out, const struct track *track)
{
	const struct descriptor *descriptor = track->note;
	struct track_owner owner = {NO_NUMBER, descriptor->machine, descriptor->communicates};

	(void)out;
	num_int(track->pid, &owner.pid);
	return owner;
}

void
perfetto_finish_tracks(struct perfetto *perfetto)
{
	const struct table *tracks = sink_tracks(perfetto->out);

	for (size_t i = 0; i < tracks->count; i++)
		if (!((struct track *)tracks->values[i])->nests_with)
			name_track(perfetto, tracks->values[i]);
	/* A device's part comes after the track that it is part of. */
	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		char tag = table_key(tracks, track).ptr[0];

		if (track->nests_with)
			copy_names(track, tag == BY_DEVICE || tag == BY_DEVICE_ALONE);
		if (tag == BY_DEVICE_ALONE)
			track->nests_with = NULL;
	}
	process_ranks_assign(perfetto->out, perfetto->in->name, owner_of);
}
