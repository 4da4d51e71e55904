/* PyTorch's emit_nvtx writes each operator as a range: "aten::mul, seq = 7, op_id = 322567". */
#include "json.h"
#include "mem.h"
#include "nsight.h"

/* Moves `, KEY = NUMBER` from the start of `rest` to the args. */
static bool
take_number(struct str *rest, const char *prefix, const char *key, struct buf *args)
{
	if (!str_starts(*rest, prefix))
		return false;
	struct str after = str_after(*rest, strlen(prefix));
	const char *comma = memchr(after.ptr, ',', after.len);
	size_t len = comma ? (size_t)(comma - after.ptr) : after.len;
	int64_t number;

	if (!num_int((struct str){after.ptr, len}, &number))
		return false;
	json_add_int(args, key, number);
	*rest = str_after(after, len);
	return true;
}

void
nsight_classify_range(struct event *event, struct buf *args)
{
	const char *end = event->name.ptr + event->name.len;

	event->class = CLASS_RANGE;
	for (const char *at = event->name.ptr; (at = memchr(at, ',', (size_t)(end - at))); at++) {
		struct str rest = str_between(at, end);
		bool has_sequence = take_number(&rest, ", seq = ", "seq", args);

		if (!take_number(&rest, ", op_id = ", "op_id", args) && !has_sequence)
			continue;
		if (rest.len)
			json_add_text(args, "inputs", str_after(rest, MIN(rest.len, 2)));
		event->name = str_between(event->name.ptr, at);
		event->class = CLASS_OP;
		break;
	}
	if (str_starts(event->name, "ProfilerStep#"))
		event->class = CLASS_STEP;
}
