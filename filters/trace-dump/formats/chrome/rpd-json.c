/*
 * What rocmProfileData's rpd2tracing writes. Each GPU is a process, "GPU0". `args.desc` is the type
 * of an event there; on the host it is a call's arguments, or a marker's name again.
 */
#include "base/units.h"
#include "formats/chrome/chrome.h"
#include "sink/words.h"
#include "text/json.h"

struct rpd_json {
	const struct track *caller; /* of the flow that has just started */
};

static bool
recognises(struct chrome *chrome)
{
	struct str name = json_text(chrome_arg(&chrome->event, "name"), &chrome->text);

	return str_is(chrome->event.fields[KEY_NAME], "thread_name") && str_starts(name, "Hip ") &&
	       str_eq(str_after(name, strlen("Hip ")), chrome_tid(chrome));
}

static bool
find_gpu(struct chrome *chrome, int64_t *device)
{
	struct str process = chrome_process_name(chrome);

	return str_starts(process, "GPU") &&
	       units_decimal(str_after(process, strlen("GPU")), 0, device);
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	struct str desc = json_text(chrome_arg(&chrome->event, "desc"), &chrome->text);
	int64_t device;

	(void)state;
	if (!find_gpu(chrome, &device)) {
		if (str_eq(desc, event->name))
			event->class = words_step_or(event->name, CLASS_RANGE);
		/* The tracer logs its own work as calls too. */
		else if (words_any(event->name, str_starts,
		                   LIST("hip", "__hip", "hsa_", "cu", "nccl")))
			event->class = CLASS_API;
		return true;
	}
	/* A marker's frame and a graph are drawn around the work that they started. */
	if (str_starts(desc, "UserMarker frame") || chrome_arg(&chrome->event, "kernels").len) {
		event->class = CLASS_RANGE;
		event->track = chrome_device_track(chrome, LANE_STREAM_RANGES, device);
		return true;
	}
	if (words_any(desc, str_starts, LIST("Copy", "Fill", "Memcpy", "Memset", "MEMORY_COPY")))
		event->class = CLASS_MEMORY;
	else if (!str_eq(desc, event->name) || str_starts(desc, "Kernel"))
		event->class = sink_kernel_class(chrome->out, event->name);
	event->track = chrome_device_track(chrome, LANE_STREAM, device);
	return true;
}

/* Only the flows show which process uses a stream. Each start comes just before its end. */
static bool
keeps_flow(struct chrome *chrome, void *state, struct chrome_flow *flow)
{
	struct rpd_json *file = state;

	if (!str_is(chrome->event.fields[KEY_CAT], "api_op"))
		return true;
	flow->type = LINK_LAUNCH;
	if (str_is(chrome->event.fields[KEY_PH], "s")) {
		file->caller = chrome_track(chrome, LANE_THREAD);
		return true;
	}
	flow->lane = LANE_STREAM;
	for (enum lane lane = LANE_STREAM; file->caller && lane <= LANE_STREAM_RANGES; lane++) {
		const struct track *stream = chrome_track(chrome, lane);

		if (chrome_owner(chrome, stream)->pid.ptr)
			break;
		struct chrome_process *owner = sink_alloc(chrome->out, sizeof *owner);

		*owner = (struct chrome_process){.pid = file->caller->pid, .rank = NO_NUMBER};
		chrome_give_track(chrome, stream, owner);
	}
	return true;
}

static bool
put_counter(struct chrome *chrome, void *state, struct event *event)
{
	int64_t device;

	(void)state;
	chrome_put_counters(chrome, event, find_gpu(chrome, &device) ? device : NO_NUMBER);
	return true;
}

const struct chrome_dialect rpd_dialect = {.state_size = sizeof(struct rpd_json),
                                           .recognises = recognises,
                                           .classify = classify,
                                           .keeps_flow = keeps_flow,
                                           .put_counter = put_counter};
