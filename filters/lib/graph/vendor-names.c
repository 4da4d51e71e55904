/*
 * What the names of calls, copies and operators say about waiting. They are judged here, not in
 * the readers, so that records which an earlier release stored give the same graph.
 */
#include "graph/graph-internal.h"
#include "mem.h"
#include "text/json.h"
#include "text/text.h"

/* CUDA's and HIP's spellings, and CANN's. The first that a name holds counts. */
static const struct {
	const char *part;
	enum call_kind kind;
} calls[] = {
	{"StreamWaitEvent", CALL_STREAM_WAITS},  {"EventRecord", CALL_RECORDS_EVENT},
	{"RecordEvent", CALL_RECORDS_EVENT},     {"StreamSynchronize", CALL_STREAM_SYNC},
	{"SynchronizeStream", CALL_STREAM_SYNC}, {"EventSynchronize", CALL_EVENT_SYNC},
	{"SynchronizeEvent", CALL_EVENT_SYNC},   {"DeviceSynchronize", CALL_DEVICE_SYNC},
	{"SynchronizeDevice", CALL_DEVICE_SYNC}, {"CtxSynchronize", CALL_DEVICE_SYNC},
	{"ThreadSynchronize", CALL_DEVICE_SYNC}, {"Memcpy", CALL_COPY},
};

static const char *const frees[] = {"cudaFree", "hipFree", "cuMemFree", "cuMemFree_v2"};

static bool
holds(struct str text, const char *part)
{
	return text_find(text, str_from(part));
}

enum call_kind
vendor_call_kind(struct str name)
{
	for (size_t i = 0; i < LENGTH(frees); i++)
		if (str_is(name, frees[i]))
			return CALL_DEVICE_SYNC;
	for (size_t i = 0; i < LENGTH(calls); i++)
		if (holds(name, calls[i].part))
			return calls[i].kind == CALL_COPY && holds(name, "Async") ? CALL_ASYNC_COPY
			                                                          : calls[i].kind;
	return CALL_OTHER;
}

enum copy_kind
vendor_copy_kind(struct str name, struct str args)
{
	if (holds(name, "DtoD") || holds(name, "DEVICE_TO_DEVICE") || holds(name, "Memset"))
		return COPY_NONE;
	return holds(name, "Pageable") || str_is(json_get(args, STR("srcKind")), "0") ||
	                       str_is(json_get(args, STR("dstKind")), "0")
	               ? COPY_PAGEABLE
	               : COPY_PINNED;
}

bool
vendor_is_backward(struct str operator_name)
{
	return str_starts(operator_name, "autograd::engine") ||
	       str_ends(operator_name, "Backward") || str_ends(operator_name, "Backward0");
}
