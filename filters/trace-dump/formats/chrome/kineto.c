/* PyTorch's conventions for Chrome JSON, on any accelerator. The category says what an event is. */
#include "base/units.h"
#include "formats/allocation.h"
#include "formats/chrome/kineto-internal.h"
#include "mem.h"
#include "sink/words.h"
#include "text/json.h"

#define CATEGORY(name, lane, class)                                                                \
	{                                                                                          \
		name, sizeof(name) - 1, lane, class                                                \
	}

struct kineto {
	struct kineto_ranks ranks;
	struct kineto_batches *batches;
	const struct track *last_thread;
	int64_t last_ts;
	bool has_events;
};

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
	CATEGORY("cuda_event", LANE_STREAM_SYNC, CLASS_SYNC),
	CATEGORY("cuda_profiler_range", LANE_STREAM_RANGES, CLASS_NONE),
	CATEGORY("mtia_ccp_events", LANE_STREAM, CLASS_COMPUTE),
	CATEGORY("mtia_runtime", LANE_THREAD, CLASS_API),
	CATEGORY("xpu_runtime", LANE_THREAD, CLASS_API),
	CATEGORY("xpu_driver", LANE_THREAD, CLASS_API),
	CATEGORY("privateuse1_runtime", LANE_THREAD, CLASS_API),
	CATEGORY("privateuse1_driver", LANE_THREAD, CLASS_API),
	CATEGORY("Operator", LANE_THREAD, CLASS_OP),
	CATEGORY("Runtime", LANE_THREAD, CLASS_API),
	CATEGORY("Kernel", LANE_STREAM, CLASS_COMPUTE),
	CATEGORY("Memcpy", LANE_STREAM, CLASS_MEMORY),
	CATEGORY("Memset", LANE_STREAM, CLASS_MEMORY),
};

__attribute__((always_inline)) static inline const struct category *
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

/* MTIA has one category for all that runs on the device, and one for all calls. */
static struct category
refine_mtia(const struct chrome *chrome, struct category category, struct str name)
{
	int64_t device, pid;
	/* A wait for a stream is written on that stream too. */
	bool waits = category.class == CLASS_API
	                     ? chrome_whole_arg(&chrome->event, "device", &device) &&
	                               units_decimal(kineto_own_pid(chrome), 0, &pid) &&
	                               pid == device
	                     : words_any(name, str_is, LIST("event_wait", "event_record"));

	if (waits)
		return (struct category){.lane = LANE_STREAM_SYNC, .class = CLASS_SYNC};
	if (str_is(name, "dma_request"))
		category.class = CLASS_MEMORY;
	return category;
}

/* 0 for none, as ROCm writes it. A merger may have added to that 0. */
static int64_t
correlation_of(const struct chrome *chrome, const struct kineto *file)
{
	int64_t correlation;

	if (file->ranks.marks && str_is(chrome_arg(&chrome->event, "correlation_raw"), "0"))
		return 0;
	return chrome_whole_arg(&chrome->event, "correlation", &correlation) ? correlation : 0;
}

/* The event's pid is the device's number, unless the file was rewritten. */
static int64_t
device_of(const struct chrome *chrome)
{
	int64_t device;

	return chrome_whole_arg(&chrome->event, "device", &device) ||
	                       units_decimal(kineto_own_pid(chrome), 0, &device)
	               ? device
	               : 0;
}

static void
notice(struct chrome *chrome, void *state)
{
	struct kineto *file = state;

	if (!file->ranks.marks && !file->has_events &&
	    (category_named(chrome->event.fields[KEY_CAT]) || str_starts(chrome_pid(chrome), "[") ||
	     chrome_arg(&chrome->event, "pid_raw").len))
		kineto_look_for_marks(chrome, &file->ranks);
}

static void
classify_on_thread(struct chrome *chrome, struct kineto *file, struct event *event)
{
	event->track = chrome_track(chrome, LANE_THREAD);
	if (event->class == CLASS_NONE)
		return;
	if (event->track != file->last_thread || chrome->process != file->ranks.host)
		kineto_enter_host(chrome, &file->ranks, event);
	file->last_thread = event->track;
	int64_t correlation = event->class == CLASS_API ? correlation_of(chrome, file) : 0;

	if (correlation)
		event->link = kineto_launch(chrome, &file->ranks, correlation, true);
	if (str_is(event->name, KINETO_BATCH_RANGE))
		kineto_watch_batches(chrome, &file->batches, event->track);
}

/* Kernels' names are long, so one that has a verdict is read only once. */
static enum event_class
kernel_class(struct chrome *chrome)
{
	struct chrome_verdict *verdict = chrome->verdict;
	struct str name = chrome->event.fields[KEY_NAME];

	if (verdict && verdict->kernel_class)
		return verdict->kernel_class;
	enum event_class class =
		is_rocm_copy(name) ? CLASS_MEMORY : sink_kernel_class(chrome->out, name);

	if (verdict)
		verdict->kernel_class = (uint8_t) class;
	return class;
}

static void
classify_on_device(struct chrome *chrome, struct kineto *file, struct event *event, enum lane lane)
{
	int64_t correlation = lane == LANE_STREAM_RANGES ? 0 : correlation_of(chrome, file);

	kineto_enter_owner(chrome, &file->ranks, correlation);
	event->track = chrome_track(chrome, lane);
	if (event->track->device == NO_NUMBER)
		event->track->device = device_of(chrome);
	if (correlation)
		event->link = kineto_launch(chrome, &file->ranks, correlation, false);
	if (event->class == CLASS_COMPUTE)
		event->class = kernel_class(chrome);
	if (event->class != CLASS_COMM)
		return;
	kineto_join_group(chrome, &file->ranks);
	kineto_add_collective(chrome, &file->batches, event);
}

__attribute__((always_inline)) static inline int64_t
number_of(const struct chrome *chrome, const char *key)
{
	int64_t number;

	return chrome_whole_arg(&chrome->event, key, &number) ? number : NO_NUMBER;
}

/* Device type 0 is the host. A trace that tx-format wrote has the member already. */
static void
add_allocation(struct chrome *chrome)
{
	struct allocation change = allocation_of(number_of(chrome, "Bytes"));

	change.device = number_of(chrome, "Device Id");
	if (change.bytes == NO_NUMBER || !change.bytes || change.device < 0 ||
	    !number_of(chrome, "Device Type") || chrome_arg(&chrome->event, "allocation").len)
		return;
	change.block = number_of(chrome, "Addr");
	change.in_use = number_of(chrome, "Total Allocated");
	change.reserved = number_of(chrome, "Total Reserved");
	json_reopen(chrome_edit_args(&chrome->event));
	allocation_add(chrome->out, chrome_edit_args(&chrome->event), &change);
	json_close(chrome_edit_args(&chrome->event));
}

static void
note_time(struct kineto *file, int64_t ts)
{
	file->ranks.went_back |= file->has_events && ts < file->last_ts;
	file->last_ts = ts;
	file->has_events = true;
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	struct kineto *file = state;
	const struct category *known = category_named(event->category);

	if (file->ranks.marks)
		kineto_follow_mark(chrome, &file->ranks);
	if (!known) {
		chrome->is_allocation = str_is(event->name, "[memory]");
		if (chrome->is_allocation &&
		    (!chrome->chooses_args || sink_keeps_arg(chrome->out, STR("allocation"))))
			add_allocation(chrome);
		return false;
	}
	struct category category = str_starts(event->category, "mtia")
	                                   ? refine_mtia(chrome, *known, event->name)
	                                   : *known;

	note_time(file, event->ts);
	chrome->may_repeat = category.lane == LANE_THREAD && category.class != CLASS_API;
	chrome->is_frame = category.lane == LANE_THREAD && category.class == CLASS_NONE;
	event->class = category.class;
	if (event->class == CLASS_RANGE || event->class == CLASS_OP)
		event->class = words_step_or(event->name, event->class);
	if (category.lane == LANE_THREAD)
		classify_on_thread(chrome, file, event);
	else
		classify_on_device(chrome, file, event, category.lane);
	return true;
}

/* Python frames and operators, which are most of a trace. */
static bool
repeats(struct chrome *chrome, void *state, const struct event *event)
{
	struct kineto *file = state;

	if (file->ranks.marks ||
	    (event->class != CLASS_NONE &&
	     (event->track != file->last_thread || chrome->process != file->ranks.host)))
		return false;
	note_time(file, event->ts);
	return true;
}

/* The flows of launches only repeat `correlation`. */
static bool
keeps_flow(struct chrome *chrome, void *state, struct chrome_flow *flow)
{
	struct str category = chrome->event.fields[KEY_CAT], name = chrome->event.fields[KEY_NAME];
	const struct kineto *file = state;

	if (str_is(category, "ac2g"))
		return false;
	if (str_is(category, "fwdbwd") || str_is(category, "forward_backward")) {
		notice(chrome, state);
		if (file->ranks.marks)
			kineto_follow_mark(chrome, &file->ranks);
		if (sink_drops_fwdbwd(chrome->out))
			return false;
		const struct chrome_process *process =
			chrome_process_of_pid(chrome, chrome_pid(chrome));

		flow->type = LINK_FWDBWD;
		flow->scope = process ? process->number : 0;
	}
	return !str_is(category, "async_cpu_to_gpu") &&
	       !(str_is(category, "async") && str_is(name, "launch"));
}

static bool
ignores_flow(const struct chrome_event *flow)
{
	return str_is(flow->fields[KEY_CAT], "ac2g") && str_is(flow->fields[KEY_NAME], "ac2g");
}

/* A device's counters have its number for a pid, or else "GPU 0 Counters". */
static bool
put_counter(struct chrome *chrome, void *state, struct event *event)
{
	struct kineto *file = state;
	struct str pid = kineto_own_pid(chrome);
	int64_t device;

	if (file->ranks.marks)
		kineto_follow_mark(chrome, &file->ranks);
	if (!words_any(event->category, str_is,
	               LIST("hardware_counters", "mtia_counters", "xpu_scope_profiler")))
		return false;
	units_take(&pid, '"');
	pid = str_after(pid, str_starts(pid, "GPU ") ? strlen("GPU ") : 0);
	chrome_put_counters(chrome, event,
	                    units_decimal(units_take_digits(&pid), 0, &device) ? device
	                                                                       : NO_NUMBER);
	return true;
}

static bool
finish(struct chrome *chrome, void *state)
{
	kineto_finish_ranks(chrome, &((struct kineto *)state)->ranks);
	return false;
}

const struct chrome_dialect kineto_dialect = {.state_size = sizeof(struct kineto),
                                              .notice = notice,
                                              .classify = classify,
                                              .repeats = repeats,
                                              .keeps_flow = keeps_flow,
                                              .ignores_flow = ignores_flow,
                                              .put_counter = put_counter,
                                              .finish = finish};
