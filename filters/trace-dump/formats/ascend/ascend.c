#include "formats/ascend/ascend-internal.h"

#include "mem.h"
#include "sink/comm.h"
#include "text/json.h"
#include "text/text.h"

/* In the order of HCCL's own numbers. */
static const struct {
	const char *name;
	int64_t size;
} data_types[] = {
	{"INT8", 1},  {"INT16", 2},  {"INT32", 4},   {"FP16", 2},   {"FP32", 4},
	{"INT64", 8}, {"UINT64", 8}, {"UINT8", 1},   {"UINT16", 2}, {"UINT32", 4},
	{"FP64", 8},  {"BFP16", 2},  {"INT128", 16},
};

enum event_class
ascend_task_class(struct str type)
{
	if (str_is(type, "MEMCPY_ASYNC"))
		return CLASS_MEMORY;
	return str_is(type, "EVENT_WAIT") || str_is(type, "EVENT_RECORD") ? CLASS_SYNC : CLASS_NONE;
}

struct str
ascend_data_type(int64_t number)
{
	return (uint64_t)number < LENGTH(data_types) ? str_from(data_types[number].name) : STR("");
}

struct str
ascend_mstx_type(int64_t number)
{
	static const char *const types[] = {"marker", "push/pop", "start/end", "marker_ex"};

	return (uint64_t)number < LENGTH(types) ? str_from(types[number]) : STR("");
}

void
ascend_add_collective(struct buf *args, struct str name, struct str data_type, int64_t count)
{
	const char *collective = comm_collective(name);
	int64_t bytes;

	if (collective)
		json_add_text(args, "collective", str_from(collective));
	for (size_t i = 0; i < LENGTH(data_types) && count >= 0; i++)
		if (str_is(data_type, data_types[i].name) &&
		    !__builtin_mul_overflow(count, data_types[i].size, &bytes))
			json_add_int(args, "bytes", bytes);
}

void
ascend_add_group_of_name(struct buf *args, struct str name)
{
	const char *at = text_find(name, STR("__"));
	struct str rest = at ? str_between(at + 2, name.ptr + name.len) : (struct str){0}, group;

	if (str_split(&rest, '_', &group) && rest.ptr && group.len)
		comm_add_group(args, group);
}
