/* PyTorch's operators, CANN's calls, mstx marks, system calls and steps. */
#include <inttypes.h>

#include "formats/ascend/ascend-db-internal.h"
#include "sink/args.h"

#define MOST_FWDBWD 8

/* Every table here is read with these columns first. */
enum { START, END, THREAD, NAME, TYPE, CONNECTION };
enum { SEQUENCE = CONNECTION + 1, FORWARD_THREAD, SHAPES, DATA_TYPES, CALLCHAIN };
enum { DOMAIN = CONNECTION + 1, CATEGORY, RANGE_ID };
enum { TYPE_OPERATOR = 50001, TYPE_QUEUE, TYPE_PYTHON, TYPE_MSTX };

struct pytorch {
	struct rows *connections, *frames, *tasks, *collectives;
	struct flow flows[MOST_FWDBWD];
};

/* Empty for a type that is not known. */
static struct str
type_name(int64_t type)
{
	switch (type) {
	case 5000:
		return STR("runtime");
	case 5500:
		return STR("hccl");
	case 10000:
		return STR("node");
	case 15000:
		return STR("model");
	case 20000:
		return STR("acl");
	case TYPE_OPERATOR:
		return STR("op");
	case TYPE_QUEUE:
		return STR("queue");
	case TYPE_PYTHON:
		return STR("trace");
	case TYPE_MSTX:
		return STR("mstx");
	default:
		return STR("");
	}
}

static void
label_call(struct ascend_db *file, struct rows *rows, struct event *event)
{
	struct string *name = ascend_string(file, rows, NAME);

	event->category = type_name(rows_int(rows, TYPE));
	if (event->category.len) {
		ascend_name(event, name);
	} else {
		event->category = rows_text(rows, TYPE);
		event->name = name->text;
	}
}

/* Sets the times and the track, whose name is `title` and then `detail`. False for a bad row. */
static bool
place_event(struct ascend_db *file, struct rows *rows, struct event *event, enum ascend_lane lane,
            int64_t variant, const char *title, struct str detail)
{
	uint64_t thread = (uint64_t)rows_need(rows, THREAD);

	if (!rows_span(rows, START, END, event))
		return false;
	event->track = ascend_track(file, (struct ascend_place){lane, (int64_t)(thread >> 32),
	                                                        (int64_t)(thread & UINT32_MAX),
	                                                        NO_NUMBER, variant, NO_NUMBER});
	if (!event->track->name.len)
		event->track->name = sink_keepf(file->out, "%s%s%.*s", title, detail.len ? " " : "",
		                                STR_SHOWN(detail));
	return true;
}

/* A connection that no device row has is shared by a forward operator and its backward one. */
static void
link_pytorch(struct ascend_db *file, struct pytorch *joins, int64_t id, int64_t type,
             struct event *event)
{
	struct rows *connections = joins->connections;

	event->flows = joins->flows;
	for (bool found = rows_find(connections, id); found; found = rows_find_next(connections)) {
		int64_t connection = ascend_id(connections, 1);

		if (connection < 0)
			continue;
		if (type == TYPE_QUEUE)
			ascend_link(file, LINK_QUEUE, !str_starts(event->name, "Dequeue"),
			            connection);
		else if (rows_contain(joins->tasks, connection) ||
		         rows_contain(joins->collectives, connection))
			ascend_link(file, LINK_FLOW, true, connection);
		else if (event->flow_count < MOST_FWDBWD)
			joins->flows[event->flow_count++] =
				flow_numbered(LINK_FWDBWD, FLOW_JOIN, (uint64_t)connection);
	}
}

static void
add_call_stack(struct ascend_db *file, struct rows *frames, int64_t chain)
{
	if (chain == NO_NUMBER || !file->wants_args || !rows_find(frames, chain))
		return;
	json_key(&file->args, STR("callStack"));
	buf_add_char(&file->args, '[');
	do {
		buf_add(&file->args,
		        strings_json(file->strings, rows_string(frames, 1, file->strings),
		                     file->out));
		buf_add_char(&file->args, ',');
	} while (rows_find_next(frames));
	file->args.ptr[file->args.len - 1] = ']';
}

/* `steps` gets the number of each step that is an operator. */
static void
put_pytorch(struct ascend_db *file, struct rows *rows, struct pytorch *joins, struct table *steps)
{
	struct event event = ascend_event(file);
	int64_t type = rows_need(rows, TYPE), id = ascend_id(rows, CONNECTION), step;
	bool is_python = type == TYPE_PYTHON;

	label_call(file, rows, &event);
	if (!place_event(file, rows, &event, is_python ? ASCEND_PYTHON : ASCEND_PYTORCH, 0,
	                 is_python ? "Python stack" : "PyTorch", STR("")))
		return;
	event.class = type == TYPE_OPERATOR ? CLASS_OP
	              : type == TYPE_MSTX   ? CLASS_RANGE
	                                    : CLASS_NONE;
	if (event.class != CLASS_NONE && str_starts(event.name, STEP_PREFIX)) {
		event.class = CLASS_STEP;
		if (num_int(str_after(event.name, strlen(STEP_PREFIX)), &step))
			table_get(steps, KEY_OF(step), NULL);
	}
	if (id != NO_NUMBER)
		link_pytorch(file, joins, id, type, &event);
	ascend_add_numbers(file, rows, SEQUENCE, FORWARD_THREAD);
	ascend_add_strings(file, rows, SHAPES, DATA_TYPES);
	add_call_stack(file, joins->frames, ascend_id(rows, CALLCHAIN));
	ascend_put(file, rows, &event);
}

static void
read_pytorch(struct ascend_db *file, struct table *steps)
{
	static const char *const columns[] = {
		"startNs",      "endNs",         "globalTid",       "name",
		"type",         "connectionId?", "sequenceNumber?", "fwdThreadId?",
		"inputShapes?", "inputDtypes?",  "callchainId?",    NULL,
	};
	struct rows *rows = rows_open(file->db, "PYTORCH_API", columns);
	struct pytorch joins = {
		.connections = rows_open(file->db, "CONNECTION_IDS", LIST("id", "connectionId")),
		.frames = rows_open(file->db, "PYTORCH_CALLCHAINS", LIST("id", "stack")),
		.tasks = rows_open(file->db, "TASK", LIST("connectionId?")),
		.collectives = rows_open(file->db, "COMMUNICATION_OP", LIST("connectionId?")),
	};

	while (rows_next(rows))
		put_pytorch(file, rows, &joins, steps);
	rows_close(joins.connections);
	rows_close(joins.frames);
	rows_close(joins.tasks);
	rows_close(joins.collectives);
}

static void
read_cann(struct ascend_db *file)
{
	static const char *const columns[] = {"startNs", "endNs",         "globalTid", "name",
	                                      "type",    "connectionId?", NULL};
	struct rows *rows = rows_open(file->db, "CANN_API", columns);

	while (rows_next(rows)) {
		struct event event = ascend_event(file);

		event.class = CLASS_API;
		label_call(file, rows, &event);
		ascend_link(file, LINK_LAUNCH, true, ascend_id(rows, CONNECTION));
		if (place_event(file, rows, &event, ASCEND_CANN, rows_int(rows, TYPE), "CANN",
		                event.category))
			ascend_put(file, rows, &event);
	}
}

static void
read_mstx(struct ascend_db *file)
{
	static const char *const columns[] = {
		"startNs",       "endNs",     "globalTid", "message",  "eventType",
		"connectionId?", "domainId?", "category?", "rangeId?", NULL,
	};
	struct rows *rows = rows_open(file->db, "MSTX_EVENTS", columns);

	while (rows_next(rows)) {
		struct event event = ascend_event(file);
		struct str domain = ascend_string(file, rows, DOMAIN)->text;
		int64_t type = rows_need(rows, TYPE);

		event.class = CLASS_RANGE;
		event.category = STR("mstx");
		event.name = ascend_string(file, rows, NAME)->text;
		if (!place_event(file, rows, &event, ASCEND_MSTX, ascend_id(rows, DOMAIN), "MSTX",
		                 domain))
			continue;
		if (type == 0 || type == 3) {
			event.kind = KIND_INSTANT;
			event.unended = false;
		}
		ascend_link(file, LINK_LAUNCH, true, ascend_id(rows, CONNECTION));
		if (ascend_mstx_type(type).len)
			json_add_text(&file->args, "event_type", ascend_mstx_type(type));
		if (domain.len)
			args_add_text(file->out, &file->args, "domain", domain);
		ascend_add_numbers(file, rows, CATEGORY, RANGE_ID);
		ascend_put(file, rows, &event);
	}
}

static void
read_plain(struct ascend_db *file, const char *table, enum ascend_lane lane, const char *title)
{
	struct rows *rows = rows_open(
		file->db, table,
		LIST("startNs", "endNs", "globalTid", lane == ASCEND_GC ? "name?" : "name"));

	while (rows_next(rows)) {
		struct event event = ascend_event(file);

		event.name =
			rows_has(rows, NAME) ? ascend_string(file, rows, NAME)->text : STR("GC");
		if (place_event(file, rows, &event, lane, 0, title, STR("")))
			ascend_put(file, rows, &event);
	}
}

/* The table names no process, so steps go to the first one that used a device. */
static void
read_steps(struct ascend_db *file, const struct table *known)
{
	struct rows *rows = rows_open(file->db, "STEP_TIME", LIST("startNs", "endNs", "id"));
	int64_t pid =
		file->pid_of_device.count ? *(int64_t *)file->pid_of_device.values[0] : NO_NUMBER;

	while (rows_next(rows)) {
		struct event event = ascend_event(file);
		int64_t id = rows_need(rows, 2);

		if (table_find(known, KEY_OF(id)) || !rows_span(rows, START, END, &event))
			continue;
		file->text.len = 0;
		buf_printf(&file->text, "Step %" PRId64, id);
		event.class = CLASS_STEP;
		event.name = buf_str(&file->text);
		event.track =
			ascend_track(file, (struct ascend_place){ASCEND_STEPS, pid, NO_NUMBER,
		                                                 NO_NUMBER, NO_NUMBER, NO_NUMBER});
		event.track->name = STR("Steps");
		ascend_put(file, rows, &event);
	}
}

void
ascend_read_host(struct ascend_db *file)
{
	struct table steps = TABLE_OF(char);

	read_pytorch(file, &steps);
	read_cann(file);
	read_mstx(file);
	read_plain(file, "OSRT_API", ASCEND_OS, "OS runtime");
	read_plain(file, "GC_RECORD", ASCEND_GC, "Python GC");
	read_steps(file, &steps);
	table_free(&steps);
}
