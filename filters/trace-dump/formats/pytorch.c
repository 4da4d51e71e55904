#include "formats/pytorch.h"

#include "base/number.h"
#include "mem.h"
#include "sink/comm.h"
#include "text/json.h"

enum {
	COLLECTIVE,
	GROUP,
	BYTES,
	STATED_NAME,
	IN,
	OUT,
	DTYPE,
	SIZE,
	SEQ,
	GROUP_NAME,
	RANKS,
	MEMBERS
};

/* One walk finds them all, since the list of ranks can be long. */
static void
find_members(struct str args, struct str values[MEMBERS])
{
	const struct str keys[MEMBERS] = {STR("collective"),
	                                  STR("group"),
	                                  STR("bytes"),
	                                  STR("Collective name"),
	                                  STR("In msg nelems"),
	                                  STR("Out msg nelems"),
	                                  STR("dtype"),
	                                  STR("Group size"),
	                                  STR("Seq"),
	                                  STR("Process Group Name"),
	                                  STR("Process Group Ranks")};

	for (size_t i = 0; i < MEMBERS; i++)
		values[i] = STR("");
	for (struct str key, value; json_next_member(&args, &key, &value);)
		for (size_t i = 0; i < MEMBERS; i++)
			if (str_eq(key, keys[i]) && !values[i].len)
				values[i] = value;
}

/* -1 if there is none. A trace that went through another program may have 5.0 or "5" for 5. */
static int64_t
count_in(struct str json, struct buf *scratch)
{
	int64_t count = -1;

	num_int(number_without_point(json_text(json, scratch)), &count);
	return count;
}

/* 0 for a type that is not known. One of under 8 bits is packed into a byte or padded to one. */
static int64_t
element_size(struct str dtype)
{
	/* A prefix stands before those that it starts with. */
	static const struct {
		const char *prefix;
		int64_t size;
	} types[] = {
		{"\"Float\"", 4},     {"\"BFloat16", 2},     {"\"Half", 2},
		{"\"Float", 1},       {"\"Double", 8},       {"\"Long", 8},
		{"\"Int\"", 4},       {"\"Int", 1},          {"\"Short", 2},
		{"\"Byte", 1},        {"\"Char", 1},         {"\"Bool", 1},
		{"\"ComplexHalf", 4}, {"\"ComplexFloat", 8}, {"\"ComplexDouble", 16},
		{"\"BComplex32", 4},  {"\"UInt16", 2},       {"\"UInt32", 4},
		{"\"UInt64", 8},      {"\"UInt", 1},         {"\"QInt32", 4},
		{"\"QInt8", 1},       {"\"QUInt", 1},        {"\"Bits16", 2},
		{"\"Bits", 1},
	};

	for (size_t i = 0; i < LENGTH(types); i++)
		if (str_starts(dtype, types[i].prefix))
			return types[i].size;
	return 0;
}

/* As NCCL's own tests count them: the larger of what goes in and what comes out. */
static int64_t
collective_bytes(const struct str *values, struct buf *scratch)
{
	int64_t in = count_in(values[IN], scratch), out = count_in(values[OUT], scratch), bytes;

	if (in < 0 || out < 0 ||
	    __builtin_mul_overflow(MAX(in, out), element_size(values[DTYPE]), &bytes))
		return 0;
	return bytes;
}

bool
pytorch_is_send_recv(struct str kernel)
{
	const char *collective = comm_collective(kernel);

	return collective && strcmp(collective, "send_recv") == 0;
}

static const char *
collective_of(struct str stated, struct str kernel)
{
	const char *collective = comm_collective(stated);

	if (collective)
		return collective;
	if (str_is(stated, "\"coalesced\"") && pytorch_is_send_recv(kernel))
		return "send_recv";
	return comm_kernel_collective(kernel);
}

bool
pytorch_add_collective(struct buf *args, struct str kernel, struct buf *scratch)
{
	struct str values[MEMBERS];

	find_members(buf_str(args), values);
	if (values[COLLECTIVE].len || values[GROUP].len)
		return true;
	const char *collective = collective_of(values[STATED_NAME], kernel);
	int64_t bytes = values[BYTES].len ? 0 : collective_bytes(values, scratch),
		size = count_in(values[SIZE], scratch), seq = count_in(values[SEQ], scratch);

	scratch->len = 0;
	buf_add(scratch, values[GROUP_NAME]);
	buf_add(scratch, values[RANKS]);
	json_reopen(args);
	if (collective)
		json_add_text(args, "collective", str_from(collective));
	if (scratch->len)
		comm_add_group(args, buf_str(scratch));
	if (bytes > 0)
		json_add_int(args, "bytes", bytes);
	if (size > 0)
		json_add_int(args, "group_size", size);
	if (seq >= 0)
		json_add_int(args, "seq", seq);
	json_close(args);
	return collective;
}
