/* Whole collectives. Their steps are among the tasks. */
#include "formats/ascend/ascend-db-internal.h"
#include "sink/comm.h"
#include "text/json.h"

enum {
	START,
	END,
	OP_NAME,
	OP_GROUP,
	OP_CONNECTION,
	OP_DEVICE,
	OP_DATA_TYPE,
	OP_ALGORITHM,
	OP_TYPE,
	OP_ID,
	OP_COUNT,
	OP_RANKS
};
static const char *const collective_columns[] = {
	"startNs",  "endNs",   "opName", "groupName", "connectionId?", "deviceId?", "dataType?",
	"algType?", "opType?", "opId?",  "count?",    "rankSize?",     NULL,
};

static struct ascend_place
place_collective(struct ascend_db *file, struct rows *op, struct rows *tasks)
{
	struct ascend_place place = {ASCEND_GROUP,
	                             NO_NUMBER,
	                             NO_NUMBER,
	                             ascend_id(op, OP_DEVICE),
	                             ascend_id(op, OP_GROUP),
	                             NO_NUMBER};
	const struct table *devices = &file->pid_of_device;

	if (place.device == NO_NUMBER && rows_find(tasks, ascend_id(op, OP_CONNECTION)))
		place.device = rows_int(tasks, 1);
	if (place.device == NO_NUMBER && devices->count == 1)
		memcpy(&place.device, table_key(devices, devices->values[0]).ptr,
		       sizeof place.device);
	if (place.device == NO_NUMBER) {
		sink_repair(file->out,
		            "nothing says which device a collective ran on; it is on device 0");
		place.device = 0;
	}
	return place;
}

static struct str
read_stated_groups(struct ascend_db *file)
{
	struct rows *rows = rows_open(file->db, "META_DATA", LIST("name?", "value?"));
	struct str groups = STR("");

	while (rows_next(rows))
		if (str_is(rows_text(rows, 0), ASCEND_GROUPS))
			groups = sink_keep(file->out, rows_text(rows, 1));
	rows_close(rows);
	return groups;
}

static struct ascend_group
find_group(struct ascend_db *file, struct rows *op, struct str stated_groups)
{
	int64_t id = ascend_id(op, OP_GROUP);
	struct ascend_group *group = table_get(&file->group_facts, KEY_OF(id), NULL);

	if (!group->looked_up)
		group->stated_size =
			ascend_stated_size(stated_groups, ascend_string(file, op, OP_GROUP)->text);
	group->looked_up = true;
	return *group;
}

static void
describe_collective(struct ascend_db *file, struct rows *op, struct str name,
                    struct str stated_groups)
{
	struct str data_type = ascend_data_type(rows_int(op, OP_DATA_TYPE));
	struct str group = ascend_string(file, op, OP_GROUP)->text;

	ascend_add_collective(&file->args,
	                      &(struct ascend_collective){
				      .name = name,
				      .data_type = data_type,
				      .algorithm = ascend_string(file, op, OP_ALGORITHM)->text,
				      .count = rows_int(op, OP_COUNT),
				      .rank_size = rows_int(op, OP_RANKS),
				      .group = find_group(file, op, stated_groups),
			      });
	if (group.len)
		comm_add_group(&file->args, group);
	if (data_type.len)
		json_add_text(&file->args, "dataType", data_type);
	ascend_add_strings(file, op, OP_ALGORITHM, OP_TYPE);
	ascend_add_numbers(file, op, OP_ID, OP_RANKS);
}

void
ascend_read_collectives(struct ascend_db *file)
{
	struct rows *ops = rows_open(file->db, "COMMUNICATION_OP", collective_columns);
	struct rows *tasks = rows_open(file->db, "TASK", LIST("connectionId?", "deviceId"));
	bool has_operators = database_has(file->db, "PYTORCH_API");
	struct str stated_groups = read_stated_groups(file);

	while (rows_next(ops)) {
		struct event event = ascend_event(file);
		int64_t connection = ascend_id(ops, OP_CONNECTION);

		event.class = CLASS_COMM;
		event.category = STR("HCCL");
		event.name = ascend_string(file, ops, OP_NAME)->text;
		event.track = ascend_track(file, place_collective(file, ops, tasks));
		rows_span(ops, START, END, &event);
		ascend_link(file, LINK_LAUNCH, false, connection);
		ascend_link(file, LINK_FLOW, false, has_operators ? connection : NO_NUMBER);
		if (file->wants_args)
			describe_collective(file, ops, event.name, stated_groups);
		ascend_put(file, ops, &event);
	}
	rows_close(tasks);
}
