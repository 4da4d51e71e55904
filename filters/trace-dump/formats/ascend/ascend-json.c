/* Ascend's conventions for Chrome JSON. An event's category and args say what it is. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "formats/ascend/ascend-internal.h"
#include "formats/chrome/chrome.h"
#include "mem.h"
#include "sink/words.h"
#include "text/json.h"
#include "text/text.h"

#define MOST_PLANES 256
#define DEVICE_BITS 31

/* Precedes the id of an MsTx flow, which could equal a connection's. */
#define ASCEND_MARK_PREFIX "tx"

/* What a track's events have shown it to be. A process's name may come after its events. */
enum ascend_role {
	ROLE_UNKNOWN,
	ROLE_PYTORCH,
	ROLE_PYTHON,
	ROLE_CANN,
	ROLE_COUNTER,
	ROLE_STREAM, /* this and what follows are on a device */
	ROLE_COLLECTIVES,
	ROLE_DERIVED, /* planes and overlap lanes, which show work a second time */
};

/* 64 connection ids, from 64 * `block` on. */
struct ascend_ids {
	int64_t block;
	uint64_t bits;
};

struct ascend_json {
	bool suspected;           /* the first slice, or a name, looks like Ascend's */
	bool certain;             /* a name or a connection id has borne that out */
	struct table npu_pids;    /* those that a label puts on an NPU */
	struct table collectives; /* of ascend_ids, by block */
	struct buf text;

	/* For amending, as the records are written. */
	struct ascend_ids *sorted_collectives;
	size_t collective_blocks;
	bool has_calls; /* false at profiling level 0 */
	char link[512]; /* an amended record's */
};

struct ascend_note {
	enum ascend_role role;
	struct ascend_json *file;
};

static bool
is_pytorch(struct str category)
{
	return str_is(category, "cpu_op") || str_is(category, "enqueue") ||
	       str_is(category, "dequeue");
}

/* Python's events come first, long before any name. Unlike Kineto's, their times are strings. */
static bool
suggests_ascend(const struct chrome *chrome)
{
	const struct str *fields = chrome->event.fields;
	uintptr_t ts = (uintptr_t)fields[KEY_TS].ptr;

	if (ts <= (uintptr_t)chrome->in->pos || ts >= (uintptr_t)chrome->in->end ||
	    fields[KEY_TS].ptr[-1] != '"')
		return false;
	return is_pytorch(fields[KEY_CAT]) || str_is(fields[KEY_CAT], "python_function") ||
	       chrome_arg(&chrome->event, "connection_id").len;
}

static void
notice(struct chrome *chrome, void *state)
{
	struct ascend_json *file = state;
	static const char *const processes[] = {"\"Ascend Hardware\"", "\"CANN\"",
	                                        "\"Overlap Analysis\"", NULL};
	const struct str *fields = chrome->event.fields;
	bool certain = str_is(fields[KEY_NAME], "process_name") &&
	               words_any(chrome_arg(&chrome->event, "name"), str_is, processes);

	file->collectives.value_size = sizeof(struct ascend_ids);
	file->npu_pids.value_size = sizeof(char);
	if (str_is(fields[KEY_NAME], "process_labels") && fields[KEY_PID].len &&
	    str_starts(chrome_arg(&chrome->event, "labels"), "\"NPU"))
		table_get(&file->npu_pids, fields[KEY_PID], NULL);
	file->suspected |= certain || suggests_ascend(chrome);
	file->certain |= certain;
}

static struct ascend_note *
note_of(struct chrome *chrome, struct ascend_json *file, struct track *track)
{
	if (!track->note) {
		track->note = sink_alloc(chrome->out, sizeof(struct ascend_note));
		((struct ascend_note *)track->note)->file = file;
	}
	return track->note;
}

/* A track beside the thread's own, called `title` and then `detail`. */
static struct track *
track_beside(struct chrome *chrome, struct ascend_json *file, enum ascend_role role,
             const char *title, struct str detail)
{
	const struct track *thread = chrome_track(chrome, LANE_THREAD);
	bool fresh;

	chrome->key.len = 0;
	buf_add_char(&chrome->key, LANE_NAMED);
	buf_add_char(&chrome->key, (char)role);
	buf_add(&chrome->key, KEY_OF(thread->index));
	buf_add(&chrome->key, detail);
	struct track *track = sink_track(chrome->out, buf_str(&chrome->key), &fresh);

	if (fresh) {
		track->pid = thread->pid;
		track->tid = role == ROLE_COUNTER ? STR("") : thread->tid;
		track->name = sink_keepf(chrome->out, "%s%.*s", title, (int)detail.len, detail.ptr);
		note_of(chrome, file, track)->role = role;
	}
	return track;
}

static bool
number_arg(struct chrome *chrome, const char *key, int64_t *value)
{
	return units_decimal(json_text(chrome_arg(&chrome->event, key), &chrome->text), 0, value);
}

/* Links by `connection_id`, which is surer than the HostToDevice flows. NO_NUMBER without one. */
static int64_t
add_launch(struct chrome *chrome, struct ascend_json *file, struct event *event, bool origin)
{
	int64_t connection;

	if (!number_arg(chrome, "connection_id", &connection) || connection < 0 ||
	    connection == UINT32_MAX)
		return NO_NUMBER;
	file->certain = true;
	chrome->link.len = 0;
	link_add_number(&chrome->link, LINK_LAUNCH, origin, (uint64_t)connection);
	event->link = buf_str(&chrome->link);
	return connection;
}

static void
classify_task(struct chrome *chrome, struct ascend_json *file, struct event *event, struct str type)
{
	static const char *const cores[] = {"AI_VECTOR_CORE", "AI_CORE", "MIX_AIC", "MIX_AIV",
	                                    "AI_CPU",         "DSA_SQE", NULL};

	event->category = json_text(type, &file->text);
	event->class = words_any(event->category, str_is, cores)
	                       ? sink_user_kernel_class(chrome->out, event->name)
	                       : ascend_task_class(event->name);
	note_of(chrome, file, event->track)->role = ROLE_STREAM;
	add_launch(chrome, file, event, false);
}

static void
classify_collective(struct chrome *chrome, struct ascend_json *file, struct event *event)
{
	struct chrome_event *source = &chrome->event;
	int64_t connection = add_launch(chrome, file, event, false), block = connection / 64,
		count = NO_NUMBER;
	struct buf *data_type = &file->text;

	if (connection != NO_NUMBER) {
		struct ascend_ids *ids = table_get(&file->collectives, KEY_OF(block), NULL);

		ids->block = block;
		ids->bits |= 1ULL << connection % 64;
	}
	event->class = CLASS_COMM;
	event->category = STR("HCCL");
	if (chrome_arg(source, "collective").len)
		return;
	number_arg(chrome, "count", &count);
	data_type->len = 0;
	buf_add(data_type, json_text(chrome_arg(source, "data_type"), &chrome->text));
	json_reopen(&source->args);
	ascend_add_collective(&source->args, event->name, buf_str(data_type), count);
	ascend_add_group_of_name(&source->args, event->name);
	json_close(&source->args);
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	struct ascend_json *file = state;
	const struct chrome_event *source = &chrome->event;
	struct str detail;

	if (!file->suspected)
		return false;
	event->track = chrome_track(chrome, LANE_THREAD);
	if (is_pytorch(event->category)) {
		note_of(chrome, file, event->track)->role = ROLE_PYTORCH;
		if (str_is(event->category, "cpu_op"))
			event->class = words_step_or(event->name, CLASS_OP);
	} else if (str_is(event->category, "python_function")) {
		event->track = track_beside(chrome, file, ROLE_PYTHON, "Python stack", STR(""));
	} else if (!event->category.len && (detail = chrome_arg(source, "level")).len) {
		event->category = json_text(detail, &file->text);
		event->class = CLASS_API;
		event->track = track_beside(chrome, file, ROLE_CANN, "CANN ", event->category);
		file->has_calls |= add_launch(chrome, file, event, true) != NO_NUMBER;
	} else if ((detail = chrome_arg(source, "Task Type")).len && !str_is(detail, "\"MsTx\"")) {
		classify_task(chrome, file, event, detail);
	} else if (chrome_arg(source, "Physic Stream Id").len) {
		event->class = CLASS_RANGE;
		event->track = chrome_track(chrome, LANE_STREAM_RANGES);
	} else if (chrome_arg(source, "alg_type").len || str_starts(event->name, "hcom_")) {
		classify_collective(chrome, file, event);
	} else if (chrome_arg(source, "event_type").len) {
		event->class = CLASS_RANGE;
	} else {
		return false;
	}
	return true;
}

/* The HostToDevice flows only repeat `connection_id`. */
static bool
keeps_flow(struct chrome *chrome, void *state, struct chrome_flow *flow)
{
	struct ascend_json *file = state;
	const struct str *fields = chrome->event.fields;

	if (!file->suspected)
		return true;
	if (str_is(fields[KEY_CAT], "async_task_queue"))
		flow->type = LINK_QUEUE;
	if (str_is(fields[KEY_CAT], "MsTx")) {
		file->text.len = 0;
		buf_add(&file->text, STR(ASCEND_MARK_PREFIX));
		buf_add(&file->text, flow->id);
		flow->id = buf_str(&file->text);
		flow->type = LINK_LAUNCH;
		flow->lane = str_is(fields[KEY_PH], "s") ? LANE_THREAD : LANE_STREAM_RANGES;
	}
	return !str_is(fields[KEY_CAT], "HostToDevice");
}

/* False for a counter that has several values. */
static bool
put_counter(struct chrome *chrome, void *state, struct event *event)
{
	struct ascend_json *file = state;
	const struct chrome_event *source = &chrome->event;
	struct str value = chrome_arg(source, "value"), accelerator = chrome_arg(source, "acc_id");
	struct buf *name = &file->text, *args = &chrome->link;

	if (!file->suspected)
		return false;
	args->len = name->len = 0;
	if (!value.len && source->arg_count == 1) {
		struct str key = json_member_key(&source->args, &source->scan.members[0]);

		value = json_member_value(&source->args, &source->scan.members[0]);
		if (!str_eq(key, event->name))
			json_add_text(args, "unit", text_of_json(key, &chrome->text));
	}
	if (!value.len || !chrome_counter_value(chrome, value))
		return false;
	accelerator = json_text(accelerator, &chrome->text);
	if (accelerator.len)
		buf_printf(name, "Accelerator %.*s/", STR_SHOWN(accelerator));
	buf_add(name, event->name);
	event->name = buf_str(name);
	event->value = buf_str(&chrome->value);
	event->args = json_close(args);
	event->track = track_beside(chrome, file, ROLE_COUNTER, "", event->name);
	sink_put(chrome->out, event);
	return true;
}

static int
compare_blocks(const void *a, const void *b)
{
	int64_t left = ((const struct ascend_ids *)a)->block,
		right = ((const struct ascend_ids *)b)->block;

	return (left > right) - (left < right);
}

static void
keep_collectives(struct chrome *chrome, struct ascend_json *file)
{
	const struct table *blocks = &file->collectives;

	file->sorted_collectives =
		sink_alloc(chrome->out, (blocks->count + 1) * sizeof *file->sorted_collectives);
	file->collective_blocks = blocks->count;
	for (size_t i = 0; i < blocks->count; i++)
		file->sorted_collectives[i] = *(struct ascend_ids *)blocks->values[i];
	qsort(file->sorted_collectives, blocks->count, sizeof *file->sorted_collectives,
	      compare_blocks);
}

static bool
is_connection(struct str link, int64_t *connection)
{
	return str_starts(link, "launch<") &&
	       num_int(str_after(link, strlen("launch<")), connection);
}

static bool
serves_collective(const struct ascend_json *file, struct str links)
{
	int64_t connection;

	for (struct str link; str_split(&links, ',', &link);) {
		if (!is_connection(link, &connection) || connection < 0)
			continue;
		const struct ascend_ids *ids =
			bsearch(&(struct ascend_ids){connection / 64, 0}, file->sorted_collectives,
		                file->collective_blocks, sizeof *ids, compare_blocks);

		return ids && ids->bits >> connection % 64 & 1;
	}
	return false;
}

/* Level 0 has no calls, so the flow from the operator is the launch. */
static struct str
launch_by_flow(struct ascend_json *file, struct str links)
{
	size_t len = 0;
	int64_t connection;

	for (struct str rest = links, link; links.len && str_split(&rest, ',', &link);) {
		bool is_flow = str_starts(link, "flow");

		if (is_connection(link, &connection))
			continue;
		link = str_after(link, is_flow ? strlen("flow") : 0);
		size_t room = sizeof file->link - len;
		size_t added = (size_t)snprintf(file->link + len, room, "%s%s%.*s", len ? "," : "",
		                                is_flow ? "launch" : "", STR_SHOWN(link));

		if (added >= room)
			return links;
		len += added;
	}
	return (struct str){file->link, len};
}

static bool
amend(struct event *event)
{
	const struct ascend_note *note = event->track->note;

	if (note->role == ROLE_COLLECTIVES || note->role == ROLE_DERIVED)
		event->class = note->role == ROLE_COLLECTIVES ? CLASS_COMM : CLASS_NONE;
	else if (event->class == CLASS_COMPUTE && serves_collective(note->file, event->link))
		event->class = CLASS_NONE;
	if (!note->file->has_calls)
		event->link = launch_by_flow(note->file, event->link);
	return true;
}

/* Newer files put the group's name, which holds an address, where older ones have its number. */
static int64_t
group_number(struct table *groups, struct str thread)
{
	struct str rest = str_after(thread, strlen("Group ")), word;
	int64_t number;
	bool fresh;

	if (str_split(&rest, ' ', &word) && word.len < 4 && num_int(word, &number))
		return number;
	int64_t *known = table_get(groups, word, &fresh);

	if (fresh)
		*known = (int64_t)groups->count - 1;
	return *known;
}

/* A group's planes are the threads that follow its own. */
static struct str
name_communication(struct chrome *chrome, struct table *groups, const struct track *track,
                   struct str stated)
{
	char text[NUM_ROOM];
	int64_t tid;

	if (str_starts(stated, "Group "))
		return sink_keepf(chrome->out, "Group %" PRId64 " Communication",
		                  group_number(groups, stated));
	for (int i = 1; i <= MOST_PLANES && num_int(track->tid, &tid) && tid >= i; i++) {
		struct str thread = chrome_stated_name(chrome, track->pid,
		                                       str_between(text, num_put(text, tid - i)));

		if (str_starts(thread, "Group "))
			return sink_keepf(chrome->out, "Group %" PRId64 " %.*s",
			                  group_number(groups, thread), STR_SHOWN(stated));
	}
	return stated;
}

static struct str
name_thread(struct chrome *chrome, struct table *groups, struct track *track, struct str process)
{
	struct str stated = chrome_stated_name(chrome, track->pid, track->tid);
	struct ascend_note *note = track->note;
	bool has_ranges = chrome_lane(chrome, track) == LANE_STREAM_RANGES;

	if (note->role == ROLE_PYTORCH)
		return STR("PyTorch");
	if (note->role == ROLE_STREAM || has_ranges) {
		note->role = ROLE_STREAM;
		return sink_keepf(chrome->out, "Stream %.*s%s", STR_SHOWN(track->tid),
		                  has_ranges ? " MSTX" : "");
	}
	if (str_is(process, "HCCL") || str_is(process, "Communication")) {
		note->role = str_starts(stated, "Group ") || str_is(stated, "Communication")
		                     ? ROLE_COLLECTIVES
		                     : ROLE_DERIVED;
		return name_communication(chrome, groups, track, stated);
	}
	if (str_is(process, "Overlap Analysis")) {
		note->role = ROLE_DERIVED;
		return sink_keepf(chrome->out, "Overlap %.*s",
		                  STR_SHOWN(stated.len ? stated : track->tid));
	}
	if (process.len && !str_is(process, "Python"))
		return sink_keepf(chrome->out, "%.*s %.*s", STR_SHOWN(process),
		                  STR_SHOWN(stated.len ? stated : track->tid));
	return stated.len ? stated : sink_keepf(chrome->out, "Thread %.*s", STR_SHOWN(track->tid));
}

/* Every pid but Python's is packed: the real one, then 5 bits of sort index and 5 of device. */
static void
finish_track(struct chrome *chrome, struct ascend_json *file, struct table *groups,
             struct track *track)
{
	struct str process = chrome_stated_name(chrome, track->pid, (struct str){0});
	const struct ascend_note *note = note_of(chrome, file, track);
	int64_t pid;

	if (chrome_lane(chrome, track) != LANE_NAMED)
		track->name = name_thread(chrome, groups, track, process);
	bool on_device = note->role >= ROLE_STREAM || table_find(&file->npu_pids, track->pid);
	bool is_python = note->role == ROLE_PYTORCH || note->role == ROLE_PYTHON ||
	                 str_is(process, "Python");

	if (note->role >= ROLE_STREAM || (note->role == ROLE_PYTORCH && !note->file->has_calls))
		track->amend = amend;
	if (on_device) {
		track->device = 0;
		track->tid = STR("");
	}
	if (is_python || !num_int(track->pid, &pid) || pid < 1024)
		return;
	track->pid = sink_keepf(chrome->out, "%" PRId64, pid >> 10);
	if (on_device)
		track->device = pid & DEVICE_BITS;
}

/* Gives the tracks the names and ids that they have in the database. */
static void
finish_tracks(struct chrome *chrome, struct ascend_json *file)
{
	const struct table *tracks = sink_tracks(chrome->out);
	struct table groups = TABLE_OF(int64_t);

	keep_collectives(chrome, file);
	for (size_t i = 0; i < tracks->count; i++)
		finish_track(chrome, file, &groups, tracks->values[i]);
	table_free(&groups);
	sink_set_epoch(chrome->out, 0);
	ascend_find_rank(chrome->in->name, chrome->out);
}

static bool
finish(struct chrome *chrome, void *state)
{
	struct ascend_json *file = state;

	if (file->certain)
		finish_tracks(chrome, file);
	table_free(&file->npu_pids);
	table_free(&file->collectives);
	buf_free(&file->text);
	return file->certain;
}

const struct chrome_dialect ascend_dialect = {.state_size = sizeof(struct ascend_json),
                                              .notice = notice,
                                              .classify = classify,
                                              .keeps_flow = keeps_flow,
                                              .put_counter = put_counter,
                                              .finish = finish};
