/* Ascend's conventions for Chrome JSON. An event's category and args say what it is. */
#include "formats/ascend/ascend-json-internal.h"

#include "base/units.h"
#include "formats/ascend/ascend-internal.h"
#include "mem.h"
#include "sink/words.h"
#include "text/json.h"
#include "text/text.h"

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

void
ascend_json_notice(struct chrome *chrome)
{
	static const char *const processes[] = {"\"Ascend Hardware\"", "\"CANN\"",
	                                        "\"Overlap Analysis\"", NULL};
	const struct str *fields = chrome->event.fields;
	bool certain = str_is(fields[KEY_NAME], "process_name") &&
	               words_any(chrome_arg(&chrome->event, "name"), str_is, processes);

	if (str_is(fields[KEY_NAME], "process_labels") && fields[KEY_PID].len &&
	    str_starts(chrome_arg(&chrome->event, "labels"), "\"NPU"))
		table_get(&chrome->npu_pids, fields[KEY_PID], NULL);
	if (!chrome->ascend && (certain || suggests_ascend(chrome))) {
		chrome->ascend = mem_alloc(sizeof *chrome->ascend);
		chrome->ascend->facts = sink_alloc(chrome->out, sizeof *chrome->ascend->facts);
		chrome->ascend->collectives = TABLE_OF(struct ascend_ids);
	}
	if (certain)
		chrome->ascend->certain = true;
}

struct ascend_note *
ascend_json_note(struct chrome *chrome, struct track *track)
{
	if (!track->note) {
		track->note = sink_alloc(chrome->out, sizeof(struct ascend_note));
		((struct ascend_note *)track->note)->facts = chrome->ascend->facts;
	}
	return track->note;
}

/* A track beside the thread's own, called `title` and then `detail`. */
static struct track *
track_beside(struct chrome *chrome, enum ascend_role role, const char *title, struct str detail)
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
		ascend_json_note(chrome, track)->role = role;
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
add_launch(struct chrome *chrome, struct event *event, bool origin)
{
	int64_t connection;

	if (!number_arg(chrome, "connection_id", &connection) || connection < 0 ||
	    connection == UINT32_MAX)
		return NO_NUMBER;
	chrome->ascend->certain = true;
	chrome->link.len = 0;
	link_add_number(&chrome->link, LINK_LAUNCH, origin, (uint64_t)connection);
	event->link = buf_str(&chrome->link);
	return connection;
}

static void
classify_task(struct chrome *chrome, struct event *event, struct str type)
{
	static const char *const cores[] = {"AI_VECTOR_CORE", "AI_CORE", "MIX_AIC", "MIX_AIV",
	                                    "AI_CPU",         "DSA_SQE", NULL};

	event->category = json_text(type, &chrome->ascend->text);
	event->class = words_any(event->category, str_is, cores)
	                       ? sink_user_kernel_class(chrome->out, event->name)
	                       : ascend_task_class(event->name);
	ascend_json_note(chrome, event->track)->role = ROLE_STREAM;
	add_launch(chrome, event, false);
}

static void
classify_collective(struct chrome *chrome, struct event *event)
{
	struct chrome_event *source = &chrome->event;
	int64_t connection = add_launch(chrome, event, false), block = connection / 64,
		count = NO_NUMBER;
	struct buf *data_type = &chrome->ascend->text;

	if (connection != NO_NUMBER) {
		struct ascend_ids *ids =
			table_get(&chrome->ascend->collectives, KEY_OF(block), NULL);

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

void
ascend_json_classify(struct chrome *chrome, struct event *event)
{
	const struct chrome_event *source = &chrome->event;
	struct str detail;

	event->track = chrome_track(chrome, LANE_THREAD);
	if (is_pytorch(event->category)) {
		ascend_json_note(chrome, event->track)->role = ROLE_PYTORCH;
		if (str_is(event->category, "cpu_op"))
			event->class = words_step_or(event->name, CLASS_OP);
	} else if (str_is(event->category, "python_function")) {
		event->track = track_beside(chrome, ROLE_PYTHON, "Python stack", STR(""));
	} else if (!event->category.len && (detail = chrome_arg(source, "level")).len) {
		event->category = json_text(detail, &chrome->ascend->text);
		event->class = CLASS_API;
		event->track = track_beside(chrome, ROLE_CANN, "CANN ", event->category);
		chrome->ascend->facts->has_calls |= add_launch(chrome, event, true) != NO_NUMBER;
	} else if ((detail = chrome_arg(source, "Task Type")).len && !str_is(detail, "\"MsTx\"")) {
		classify_task(chrome, event, detail);
	} else if (chrome_arg(source, "Physic Stream Id").len) {
		event->class = CLASS_RANGE;
		event->track = chrome_track(chrome, LANE_STREAM_RANGES);
	} else if (chrome_arg(source, "alg_type").len || str_starts(event->name, "hcom_")) {
		classify_collective(chrome, event);
	} else if (chrome_arg(source, "event_type").len) {
		event->class = CLASS_RANGE;
	} else {
		kineto_classify(chrome, event);
	}
	event->args = buf_str(&source->args);
}

bool
ascend_json_flow(struct chrome *chrome, enum link_type *type, enum lane *lane, struct str *id)
{
	const struct str *fields = chrome->event.fields;

	if (str_is(fields[KEY_CAT], "async_task_queue"))
		*type = LINK_QUEUE;
	if (str_is(fields[KEY_CAT], "MsTx")) {
		chrome->ascend->text.len = 0;
		buf_add(&chrome->ascend->text, STR(ASCEND_MARK_PREFIX));
		buf_add(&chrome->ascend->text, *id);
		*id = buf_str(&chrome->ascend->text);
		*type = LINK_LAUNCH;
		*lane = str_is(fields[KEY_PH], "s") ? LANE_THREAD : LANE_STREAM_RANGES;
	}
	return !str_is(fields[KEY_CAT], "HostToDevice");
}

bool
ascend_json_counter(struct chrome *chrome, struct event *event)
{
	const struct chrome_event *source = &chrome->event;
	struct str value = chrome_arg(source, "value"), accelerator = chrome_arg(source, "acc_id");
	struct buf *name = &chrome->ascend->text, *args = &chrome->link;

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
	event->track = track_beside(chrome, ROLE_COUNTER, "", event->name);
	sink_put(chrome->out, event);
	return true;
}
