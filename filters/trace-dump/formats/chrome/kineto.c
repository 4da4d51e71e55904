/* PyTorch's conventions for Chrome JSON, on CUDA and ROCm. The category says what an event is. */
#include "base/number.h"
#include "formats/chrome/kineto-internal.h"
#include "mem.h"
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

/* ROCm writes a correlation of 0 where it has none. */
static void
add_launch(struct chrome *chrome, struct event *event)
{
	int64_t correlation;

	if (!chrome_whole_arg(&chrome->event, "correlation", &correlation) || !correlation)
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
	if (!chrome_whole_arg(&chrome->event, "device", &track->device) &&
	    !num_int(track->pid, &track->device))
		track->device = 0;
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	const struct category *category = category_named(event->category);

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
		kineto_add_collective(chrome, state, event);
	else if (str_is(event->name, KINETO_BATCH_RANGE) && category->lane == LANE_THREAD)
		kineto_watch_batches(chrome, state, event->track);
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

const struct chrome_dialect kineto_dialect = {.state_size = sizeof(struct kineto_batches *),
                                              .classify = classify,
                                              .keeps_flow = keeps_flow};
