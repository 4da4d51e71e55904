/* What a collective moved, and among how many ranks, in the words that all vendors share. */
#include "formats/ascend/ascend-internal.h"
#include "mem.h"
#include "sink/comm.h"
#include "text/json.h"
#include "text/text.h"

/* By HCCL's own numbers, which skip 13. */
static const struct {
	const char *name;
	int64_t size;
} data_types[] = {
	{"INT8", 1},    {"INT16", 2}, {"INT32", 4},  {"FP16", 2},    {"FP32", 4},    {"INT64", 8},
	{"UINT64", 8},  {"UINT8", 1}, {"UINT16", 2}, {"UINT32", 4},  {"FP64", 8},    {"BFP16", 2},
	{"INT128", 16}, {"", 0},      {"HIF8", 1},   {"FP8E4M3", 1}, {"FP8E5M2", 1}, {"FP8E8M0", 1},
};

struct str
ascend_data_type(int64_t number)
{
	return (uint64_t)number < LENGTH(data_types) ? str_from(data_types[number].name) : STR("");
}

static int64_t
size_of(struct str data_type)
{
	for (size_t i = 0; i < LENGTH(data_types); i++)
		if (str_is(data_type, data_types[i].name))
			return data_types[i].size;
	return 0;
}

void
ascend_note_peer(struct ascend_group *group, int64_t rank)
{
	if (rank >= 0 && rank < 64)
		group->peers |= 1ULL << rank;
	else if (rank >= 64 && rank != ASCEND_NONE)
		group->spans_servers = true;
}

int64_t
ascend_stated_size(struct str groups, struct str name)
{
	struct str ranks = json_get(json_get(groups, name), STR("global_ranks")), rank;
	int64_t size = 0;

	while (str_starts(ranks, size ? "" : "[") && json_next_element(&ranks, &rank))
		size++;
	return size;
}

/*
 * In a mesh within one server, a rank exchanges data with every other one. Any other algorithm
 * meets only some, whose number would be too low. 0 if the size is unknown.
 */
static int64_t
size_of_group(const struct ascend_collective *op, struct str kind)
{
	const struct ascend_group *group = &op->group;

	if (op->rank_size > 0 && op->rank_size != ASCEND_NONE)
		return op->rank_size;
	if (group->stated_size)
		return group->stated_size;
	if (group->spans_servers || !str_starts(op->algorithm, "MESH") || group->peers < 3 ||
	    group->peers & (group->peers + 1) ||
	    words_any(kind, str_is, LIST("send", "recv", "send_recv")))
		return 0;
	return __builtin_popcountll(group->peers);
}

/* How many times HCCL's count makes the whole buffer; 0 if that is unknown. */
static int64_t
shares_of(struct str name, struct str kind, int64_t group_size)
{
	if (!words_any(kind, str_is,
	               LIST("all_gather", "reduce_scatter", "all_to_all", "gather", "scatter")))
		return 1;
	const char *numbers = text_find(name, STR("__"));
	struct str call = numbers ? str_between(name.ptr, numbers) : name;

	/* Where shares differ, an all-to-all counts all that it sends, and the others one share. */
	if (words_any(call, str_ends, LIST("v", "V", "vc", "VC")))
		return str_is(kind, "all_to_all");
	return group_size;
}

void
ascend_add_collective(struct buf *args, const struct ascend_collective *op)
{
	const char *known = comm_collective(op->name);
	struct str kind = str_from(known ? known : "");
	int64_t group_size = size_of_group(op, kind), size = size_of(op->data_type),
		shares = shares_of(op->name, kind, group_size), bytes;

	if (known)
		json_add_text(args, "collective", kind);
	if (size && shares && op->count >= 0 && op->count != ASCEND_NONE &&
	    !__builtin_mul_overflow(op->count, size, &bytes) &&
	    !__builtin_mul_overflow(bytes, shares, &bytes))
		json_add_int(args, "bytes", bytes);
	if (group_size)
		json_add_int(args, "group_size", group_size);
}

void
ascend_add_group_of_name(struct buf *args, struct str name)
{
	const char *at = text_find(name, STR("__"));
	struct str rest = at ? str_between(at + 2, name.ptr + name.len) : (struct str){0}, group;

	if (str_split(&rest, '_', &group) && rest.ptr && group.len)
		comm_add_group(args, group);
}
