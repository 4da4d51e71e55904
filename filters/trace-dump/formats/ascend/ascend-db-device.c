/* Tasks and the vendor's overlap lanes. Work that is recorded twice has one class. */
#include <inttypes.h>

#include "formats/ascend/ascend-db-internal.h"
#include "formats/hardware-counters.h"
#include "mem.h"
#include "text/json.h"

enum { START, END, DEVICE, STREAM, TYPE, CONNECTION, PID, GLOBAL_ID, TASK_ID, CONTEXT, MODEL };
static const char *const task_columns[] = {
	"startNs",    "endNs",        "deviceId", "streamId",   "taskType", "connectionId?",
	"globalPid?", "globalTaskId", "taskId?",  "contextId?", "modelId?", NULL,
};

enum {
	KERNEL_NAME = 1,
	KERNEL_OP_TYPE,
	KERNEL_LAST_STRING = 9,
	KERNEL_CORE,
	KERNEL_BLOCKS,
	KERNEL_MIX_BLOCKS
};
static const char *const kernel_columns[] = {
	"globalTaskId",
	"name",
	"opType?",
	"inputShapes?",
	"inputDataTypes?",
	"inputFormats?",
	"outputShapes?",
	"outputDataTypes?",
	"outputFormats?",
	"attrInfo?",
	"taskType?",
	"blockNum|blockDim|block_dim?",
	"mixBlockNum|mixBlockDim?",
	NULL,
};

enum {
	STEP_TYPE = 1,
	STEP_GROUP,
	STEP_PLANE,
	STEP_OP,
	STEP_FROM,
	STEP_TO,
	STEP_SIZE,
	STEP_TRANSPORT
};
enum { TRANSPORT_RDMA = 1 };
static const char *const step_columns[] = {
	"globalTaskId", "taskType", "groupName?", "planeId?",       "opId?",
	"srcRank?",     "dstRank?", "size?",      "transportType?", NULL,
};

/* The tables that say what a task is. */
struct joins {
	struct rows *kernels, *counters, *steps, *schedules, *copies, *marks;
	bool has_operators, has_collectives;
};

/* A process id of 0 stands for one that was not recorded. */
static int64_t
pid_at(struct rows *rows, int column)
{
	int64_t pid = ascend_id(rows, column);

	return pid > 0 ? pid : NO_NUMBER;
}

static void
add_hardware_counters(struct ascend_db *file, struct rows *counters, int64_t task)
{
	bool found = rows_find(counters, task);

	if (found)
		hardware_counters_begin(&file->args);
	for (; found; found = rows_find_next(counters)) {
		struct string *name = ascend_string(file, counters, 1);
		size_t before = file->args.len;

		buf_add_char(&file->args, before ? ',' : '{');
		buf_add(&file->args, name->text.len ? strings_json(file->strings, name, file->out)
		                                    : STR("\"\""));
		buf_add_char(&file->args, ':');
		size_t keyed = file->args.len;

		rows_put_number(counters, 2, &file->args, file->out);
		if (file->args.len == keyed)
			file->args.len = before;
	}
}

static void
describe_kernel(struct ascend_db *file, const struct joins *joins, int64_t task,
                struct event *event)
{
	struct rows *kernel = joins->kernels;
	struct string *name = ascend_string(file, kernel, KERNEL_NAME);
	struct str core = ascend_string(file, kernel, KERNEL_CORE)->text;

	if (!name->note)
		name->note = 1 + (int)ascend_kernel_class(file->out, name->text, core);
	event->class = (enum event_class)(name->note - 1);
	if (event->class == CLASS_COMM && joins->has_collectives &&
	    ascend_runs_collective(name->text, core))
		event->class = CLASS_NONE;
	ascend_name(event, name);
	if (!file->wants_args)
		return;
	ascend_add_strings(file, kernel, KERNEL_OP_TYPE, KERNEL_CORE);
	if (kernel->cells[KERNEL_BLOCKS].type == CELL_INT) {
		buf_add(&file->args, STR(",\"blockDim\":"));
		buf_add_int(&file->args, kernel->cells[KERNEL_BLOCKS].whole);
	}
	if (kernel->cells[KERNEL_MIX_BLOCKS].type == CELL_INT &&
	    kernel->cells[KERNEL_MIX_BLOCKS].whole)
		rows_add_arg(kernel, KERNEL_MIX_BLOCKS, &file->args, "mixBlockDim", file->out);
	add_hardware_counters(file, joins->counters, task);
}

/* A step of a collective is on its stream, and again on its plane. */
static void
put_on_plane(struct ascend_db *file, struct rows *step, struct ascend_place place,
             struct event event)
{
	place.lane = ASCEND_PLANE;
	place.first = ascend_id(step, STEP_GROUP);
	place.second = ascend_id(step, STEP_PLANE);
	event.track = ascend_track(file, place);
	ascend_name(&event, ascend_string(file, step, STEP_TYPE));
	file->link.len = 0;
	json_reopen(&file->args);
	ascend_add_numbers(file, step, STEP_OP, STEP_SIZE);
	ascend_put(file, step, &event);
	struct ascend_group *group = table_get(&file->group_facts, KEY_OF(place.first), NULL);

	ascend_note_peer(group, rows_int(step, STEP_FROM));
	ascend_note_peer(group, rows_int(step, STEP_TO));
	group->spans_servers |= rows_int(step, STEP_TRANSPORT) == TRANSPORT_RDMA;
}

static void
name_stream(struct ascend_db *file, struct track *track, int64_t stream, const struct str *domain)
{
	if (track->name.len)
		return;
	track->name = sink_keepf(file->out, "Stream %" PRId64 "%s%s", stream,
	                         !domain       ? ""
	                         : domain->len ? " MSTX "
	                                       : " MSTX",
	                         domain ? domain->ptr : "");
}

static void
put_task(struct ascend_db *file, struct rows *task, const struct joins *joins)
{
	struct event event = ascend_event(file);
	int64_t id = rows_need(task, GLOBAL_ID), connection = ascend_id(task, CONNECTION);
	struct ascend_place place = {ASCEND_STREAM,           pid_at(task, PID),       NO_NUMBER,
	                             rows_need(task, DEVICE), rows_need(task, STREAM), NO_NUMBER};
	const struct str *domain = NULL;
	struct string *type = ascend_string(file, task, TYPE);
	bool is_step = false;

	event.category = type->text;
	if (!rows_span(task, START, END, &event))
		return;
	if (file->wants_args)
		rows_add_arg(task, GLOBAL_ID, &file->args, NULL, file->out);
	ascend_add_numbers(file, task, TASK_ID, MODEL);
	ascend_link(file, LINK_LAUNCH, false, connection);
	if (rows_find(joins->kernels, id)) {
		describe_kernel(file, joins, id, &event);
		ascend_link(file, LINK_FLOW, false, joins->has_operators ? connection : NO_NUMBER);
	} else if (rows_find(joins->schedules, id)) {
		ascend_name(&event, ascend_string(file, joins->schedules, 1));
		file->link.len = 0;
	} else if (rows_find(joins->steps, id)) {
		is_step = true;
		ascend_name(&event, type);
	} else if (rows_find(joins->marks, connection)) {
		event.class = CLASS_RANGE;
		ascend_name(&event, ascend_string(file, joins->marks, 1));
		domain = &ascend_string(file, joins->marks, 2)->text;
		place.lane = ASCEND_STREAM_MSTX;
		place.second = ascend_id(joins->marks, 2);
	} else {
		ascend_name(&event, type);
		event.class = ascend_task_class(event.category);
		if (event.class == CLASS_MEMORY && rows_find(joins->copies, id)) {
			rows_add_arg(joins->copies, 1, &file->args, "bytes", file->out);
			rows_add_arg(joins->copies, 2, &file->args, NULL, file->out);
		}
	}
	event.track = ascend_track(file, place);
	name_stream(file, event.track, place.first, domain);
	ascend_put(file, task, &event);
	if (is_step)
		put_on_plane(file, joins->steps, place, event);
}

static void
read_tasks(struct ascend_db *file)
{
	struct database *db = file->db;
	struct rows *tasks = rows_open(db, "TASK", task_columns);
	const struct joins joins = {
		rows_open(db, "COMPUTE_TASK_INFO", kernel_columns),
		rows_open(db, "TASK_PMU_INFO", LIST("globalTaskId", "name", "value")),
		rows_open(db, "COMMUNICATION_TASK_INFO", step_columns),
		rows_open(db, "COMMUNICATION_SCHEDULE_TASK_INFO", LIST("globalTaskId", "name")),
		rows_open(db, "MEMCPY_INFO", LIST("globalTaskId", "size?", "memcpyOperation?")),
		rows_open(db, "MSTX_EVENTS", LIST("connectionId?", "message", "domainId?")),
		database_has(db, "PYTORCH_API"),
		rows_next(rows_open(db, "COMMUNICATION_OP", LIST("startNs"))),
	};

	while (rows_next(tasks))
		put_task(file, tasks, &joins);
	rows_close(joins.kernels);
	rows_close(joins.counters);
	rows_close(joins.steps);
	rows_close(joins.schedules);
	rows_close(joins.copies);
	rows_close(joins.marks);
}

static void
read_overlap(struct ascend_db *file)
{
	static const char *const kinds[] = {"Computing", "Communication",
	                                    "Communication(Not Overlapped)", "Free"};
	struct rows *rows = rows_open(file->db, "OVERLAP_ANALYSIS",
	                              LIST("startNs", "endNs", "deviceId", "type"));

	while (rows_next(rows)) {
		struct event event = ascend_event(file);
		int64_t device = rows_need(rows, 2), kind = rows_need(rows, 3);

		if (!rows_span(rows, START, END, &event))
			continue;
		event.name =
			(uint64_t)kind < LENGTH(kinds) ? str_from(kinds[kind]) : rows_text(rows, 3);
		event.track = ascend_track(file, (struct ascend_place){ASCEND_OVERLAP, NO_NUMBER,
		                                                       NO_NUMBER, device, kind,
		                                                       NO_NUMBER});
		if (!event.track->name.len)
			event.track->name =
				sink_keepf(file->out, "Overlap %.*s", STR_SHOWN(event.name));
		ascend_put(file, rows, &event);
	}
}

void
ascend_read_device(struct ascend_db *file)
{
	read_tasks(file);
	read_overlap(file);
}
