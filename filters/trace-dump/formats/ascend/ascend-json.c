/* Ascend's conventions for Chrome JSON. An event's category and args say what it is. */
#include "base/units.h"
#include "formats/ascend/ascend-details-internal.h"
#include "formats/ascend/ascend-json-internal.h"
#include "mem.h"
#include "sink/words.h"
#include "text/json.h"
#include "text/text.h"

/* Precedes the id of an MsTx flow, which could equal a connection's. */
#define ASCEND_MARK_PREFIX "tx"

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
notice_label(struct chrome *chrome, struct ascend_json *file)
{
	struct str label = json_text(chrome_arg(&chrome->event, "labels"), &chrome->text);
	struct str pid = chrome->event.fields[KEY_PID];

	if (!pid.len || !str_starts(label, "NPU"))
		return;
	int64_t *device = table_get(&file->npu_pids, pid, NULL);

	if (!num_int(text_trim(str_after(label, strlen("NPU"))), device) || *device < 0)
		*device = NO_NUMBER;
}

static void
notice(struct chrome *chrome, void *state)
{
	struct ascend_json *file = state;
	const struct chrome_event *source = &chrome->event;

	file->connections.value_size = sizeof(struct ascend_ids);
	file->npu_pids.value_size = sizeof(int64_t);
	if (str_is(source->fields[KEY_NAME], "process_name")) {
		struct ascend_process process =
			ascend_process_named(json_text(chrome_arg(source, "name"), &chrome->text));

		if (words_any(process.name, str_is,
		              LIST("Ascend Hardware", "CANN", "AscendCL", "Overlap Analysis"))) {
			file->certain = true;
			file->has_ranks |= process.rank != NO_NUMBER;
		}
	} else if (str_is(source->fields[KEY_NAME], "process_labels")) {
		notice_label(chrome, file);
	}
	/* The task_time file of 2023 has none of those names. */
	file->certain |= chrome_arg(source, "Task Type").len && chrome_arg(source, "Stream Id").len;
	file->suspected |= file->certain || suggests_ascend(chrome);
}

struct ascend_note *
ascend_note_of(struct chrome *chrome, struct ascend_json *file, struct track *track)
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
		ascend_note_of(chrome, file, track)->role = role;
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
	    connection == ASCEND_NONE)
		return NO_NUMBER;
	file->certain = true;
	chrome->link.len = 0;
	link_add_number(&chrome->link, LINK_LAUNCH, origin, (uint64_t)connection);
	event->link = buf_str(&chrome->link);
	return connection;
}

/* Level 0 does not know a kernel's core, and gives the type of its launch: KERNEL_AIVEC. */
static bool
is_kernel(struct str type)
{
	static const char *const cores[] = {"AI_VECTOR_CORE", "AI_CORE", "MIX_AIC", "MIX_AIV",
	                                    "AI_CPU",         "AIV_SQE", "DSA_SQE", "DVPP",
	                                    "FUSION",         NULL};

	return words_any(type, str_is, cores) || str_starts(type, "KERNEL_");
}

static void
add_details(struct chrome *chrome, struct ascend_json *file, const struct event *event)
{
	if (!file->sought_details && !sink_drops_args(chrome->out))
		file->details = ascend_details_load(chrome->in->name, chrome->out);
	file->sought_details = true;
	if (!file->details)
		return;
	json_reopen(chrome_edit_args(&chrome->event));
	json_add_members(chrome_edit_args(&chrome->event),
	                 ascend_details_find(file->details, event->ts, event->name));
	json_close(chrome_edit_args(&chrome->event));
}

static void
classify_task(struct chrome *chrome, struct ascend_json *file, struct event *event, struct str type)
{
	/* A copy, since `type` is among the args, which move as they grow. */
	file->text.len = 0;
	buf_add(&file->text, json_text(type, &chrome->text));
	event->category = buf_str(&file->text);
	event->class =
		is_kernel(event->category) || ascend_runs_collective(event->name, event->category)
			? ascend_kernel_class(chrome->out, event->name, event->category)
			: ascend_task_class(event->name);
	ascend_note_of(chrome, file, event->track)->role = ROLE_STREAM;
	add_launch(chrome, file, event, false);
	if (event->class == CLASS_COMPUTE || event->class == CLASS_COMM)
		add_details(chrome, file, event);
}

static void
classify_collective(struct chrome *chrome, struct ascend_json *file, struct event *event)
{
	struct ascend_note *note = ascend_note_of(chrome, file, event->track);
	int64_t connection = add_launch(chrome, file, event, false);

	if (connection != NO_NUMBER) {
		const int64_t key[] = {event->track->index, connection / 64};
		struct ascend_ids *ids = table_get(&file->connections, KEY_OF(key), NULL);

		*ids = (struct ascend_ids){note, key[1], ids->bits | 1ULL << connection % 64};
	}
	event->class = CLASS_COMM;
	event->category = STR("HCCL");
	file->has_collectives = file->certain = true;
	/* Set now, so that the sink keeps the args that amending reads, whatever --args says. */
	event->track->amend = ascend_amend;
}

static void
note_peers(struct chrome *chrome, struct ascend_group *group)
{
	int64_t rank;

	if (number_arg(chrome, "src rank", &rank))
		ascend_note_peer(group, rank);
	if (number_arg(chrome, "dst rank", &rank))
		ascend_note_peer(group, rank);
	group->spans_servers |= str_is(chrome_arg(&chrome->event, "transport type"), "\"RDMA\"");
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
		ascend_note_of(chrome, file, event->track)->role = ROLE_PYTORCH;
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
	} else if (chrome_arg(source, "dst rank").len) {
		note_peers(chrome, &ascend_note_of(chrome, file, event->track)->group);
	} else {
		return false;
	}
	return true;
}

static bool
repeats(struct chrome *chrome, void *state, const struct event *event)
{
	(void)chrome;
	(void)event;
	return !((const struct ascend_json *)state)->suspected;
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
	if (str_is(fields[KEY_NAME], "acl_to_npu")) {
		flow->type = LINK_LAUNCH;
		file->has_calls = true;
	}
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
		struct str key = json_member_key(chrome_args(source), &source->members[0]);

		value = json_member_value(chrome_args(source), &source->members[0]);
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

static void
add_module_memory(struct chrome *chrome)
{
	struct arena arena = {0};
	struct listing tables = ascend_find_companions(chrome->in->name, "npu_module_mem",
	                                               "npu_module_mem", &arena);

	for (size_t i = 0; i < tables.count; i++)
		ascend_read_module_memory(tables.paths[i], chrome->out);
	arena_free(&arena);
}

static bool
finish(struct chrome *chrome, void *state)
{
	struct ascend_json *file = state;

	if (file->certain) {
		ascend_finish_tracks(chrome, file);
		ascend_start_amending(chrome, file);
		add_module_memory(chrome);
		sink_set_epoch(chrome->out, 0);
	}
	ascend_details_free(file->details);
	table_free(&file->npu_pids);
	table_free(&file->connections);
	buf_free(&file->text);
	return file->certain;
}

const struct chrome_dialect ascend_dialect = {.state_size = sizeof(struct ascend_json),
                                              .notice = notice,
                                              .classify = classify,
                                              .repeats = repeats,
                                              .keeps_flow = keeps_flow,
                                              .put_counter = put_counter,
                                              .finish = finish};
