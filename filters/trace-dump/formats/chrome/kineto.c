/* PyTorch's conventions for Chrome JSON, on CUDA and ROCm. The category says what an event is. */
#include "base/number.h"
#include "formats/chrome/chrome.h"
#include "mem.h"
#include "sink/comm.h"
#include "sink/words.h"
#include "text/json.h"

#define CATEGORY(name, lane, class)                                                                \
	{                                                                                          \
		name, sizeof(name) - 1, lane, class                                                \
	}

/* The commonest first; those with capitals are from 2021. */
static const struct category {
	const char *name;
	size_t len;
	enum lane lane;
	enum event_class class;
} categories[] = {
	CATEGORY("cpu_op", LANE_THREAD, CLASS_OP),
	CATEGORY("python_function", LANE_THREAD, CLASS_NONE),
	CATEGORY("cuda_runtime", LANE_THREAD, CLASS_API),
	CATEGORY("kernel", LANE_STREAM, CLASS_COMPUTE),
	CATEGORY("cuda_driver", LANE_THREAD, CLASS_API),
	CATEGORY("user_annotation", LANE_THREAD, CLASS_RANGE),
	CATEGORY("gpu_memcpy", LANE_STREAM, CLASS_MEMORY),
	CATEGORY("gpu_memset", LANE_STREAM, CLASS_MEMORY),
	CATEGORY("cuda_sync", LANE_STREAM_SYNC, CLASS_SYNC),
	CATEGORY("gpu_user_annotation", LANE_STREAM_RANGES, CLASS_RANGE),
	CATEGORY("mtia_ccp_events", LANE_STREAM, CLASS_NONE),
	CATEGORY("mtia_runtime", LANE_THREAD, CLASS_API),
	CATEGORY("xpu_runtime", LANE_THREAD, CLASS_API),
	CATEGORY("Operator", LANE_THREAD, CLASS_OP),
	CATEGORY("Runtime", LANE_THREAD, CLASS_API),
	CATEGORY("Kernel", LANE_STREAM, CLASS_COMPUTE),
	CATEGORY("Memcpy", LANE_STREAM, CLASS_MEMORY),
	CATEGORY("Memset", LANE_STREAM, CLASS_MEMORY),
};

static const struct category *
category_named(struct str name)
{
#pragma GCC unroll 32
	for (size_t i = 0; i < LENGTH(categories); i++)
		if (str_eq((struct str){categories[i].name, categories[i].len}, name))
			return &categories[i];
	return NULL;
}

/* Up to ROCm 7.1, copies and fills can have the category of kernels. */
static bool
is_rocm_copy(struct str name)
{
	return str_starts(name, "__amd_rocclr_copyBuffer") ||
	       str_starts(name, "__amd_rocclr_fillBuffer") || str_starts(name, "MEMORY_COPY_");
}

/* 0 for a type that is not known. */
static int64_t
element_size(struct str dtype)
{
	static const struct {
		const char *prefix;
		int64_t size;
	} types[] = {
		{"\"Float8", 1}, {"\"Float\"", 4}, {"\"BFloat16", 2}, {"\"Half", 2},
		{"\"Double", 8}, {"\"Long", 8},    {"\"Int\"", 4},    {"\"Short", 2},
		{"\"Byte", 1},   {"\"Char", 1},    {"\"Bool", 1},
	};

	for (size_t i = 0; i < LENGTH(types); i++)
		if (str_starts(dtype, types[i].prefix))
			return types[i].size;
	return 0;
}

/* A trace that went through another program may have 5.0 or "5" for 5. */
static inline bool
whole_arg(const struct chrome_event *event, const char *key, int64_t *value)
{
	struct str json = chrome_arg(event, key);

	if (num_int(json, value))
		return true;
	if (str_starts(json, "\""))
		json = (struct str){json.ptr + 1, json.len - 2};
	return num_int(number_without_point(json), value);
}

/* As NCCL's own tests count them: the larger of what goes in and what comes out. */
static int64_t
collective_bytes(const struct chrome_event *source)
{
	int64_t in = 0, out = 0, bytes;

	if (!whole_arg(source, "In msg nelems", &in) || !whole_arg(source, "Out msg nelems", &out))
		return 0;
	return __builtin_mul_overflow(MAX(in, out), element_size(chrome_arg(source, "dtype")),
	                              &bytes)
	               ? 0
	               : bytes;
}

static void
add_collective(struct chrome *chrome, struct str kernel)
{
	struct chrome_event *source = &chrome->event;
	struct str stated = chrome_arg(source, "Collective name");
	const char *collective =
		stated.len ? comm_collective(stated) : comm_kernel_collective(kernel);
	int64_t bytes = chrome_arg(source, "bytes").len ? 0 : collective_bytes(source);

	if (chrome_arg(source, "collective").len || chrome_arg(source, "group").len)
		return;
	chrome->text.len = 0;
	buf_add(&chrome->text, chrome_arg(source, "Process Group Name"));
	buf_add(&chrome->text, chrome_arg(source, "Process Group Ranks"));
	json_reopen(&source->args);
	if (collective)
		json_add_text(&source->args, "collective", str_from(collective));
	if (chrome->text.len)
		comm_add_group(&source->args, buf_str(&chrome->text));
	if (bytes > 0)
		json_add_int(&source->args, "bytes", bytes);
	json_close(&source->args);
}

static void
add_launch(struct chrome *chrome, struct event *event)
{
	int64_t correlation;

	if (!whole_arg(&chrome->event, "correlation", &correlation))
		return;
	chrome->link.len = 0;
	link_add_number(&chrome->link, LINK_LAUNCH, event->class == CLASS_API,
	                (uint64_t)correlation);
	event->link = buf_str(&chrome->link);
}

/* The event's pid is the device's number, unless the file was rewritten. */
static void
find_device(const struct chrome *chrome, struct track *track)
{
	if (!whole_arg(&chrome->event, "device", &track->device) &&
	    !num_int(track->pid, &track->device))
		track->device = 0;
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	const struct category *category = category_named(event->category);

	(void)state;
	if (!category)
		return false;
	enum event_class class = category->class;

	event->track = chrome_track(chrome, category->lane);
	if (category->lane != LANE_THREAD && event->track->device == NO_NUMBER)
		find_device(chrome, event->track);
	if (class != CLASS_NONE && category->lane == LANE_THREAD && !chrome->host_pid.ptr)
		chrome->host_pid = event->track->pid;
	if (class == CLASS_COMPUTE)
		class = is_rocm_copy(event->name) ? CLASS_MEMORY
		                                  : sink_kernel_class(chrome->out, event->name);
	else if (class == CLASS_RANGE || class == CLASS_OP)
		class = words_step_or(event->name, class);
	event->class = class;
	if (class == CLASS_API || category->lane == LANE_STREAM || class == CLASS_SYNC)
		add_launch(chrome, event);
	if (class == CLASS_COMM)
		add_collective(chrome, event->name);
	return true;
}

/* The flows of launches only repeat `correlation`. */
static bool
keeps_flow(struct chrome *chrome, void *state, struct chrome_flow *flow)
{
	struct str category = chrome->event.fields[KEY_CAT], name = chrome->event.fields[KEY_NAME];

	(void)state;
	if (str_is(category, "fwdbwd") || str_is(category, "forward_backward"))
		flow->type = LINK_FWDBWD;
	return !str_is(category, "ac2g") && !str_is(category, "async_cpu_to_gpu") &&
	       !(str_is(category, "async") && str_is(name, "launch"));
}

const struct chrome_dialect kineto_dialect = {.classify = classify, .keeps_flow = keeps_flow};
