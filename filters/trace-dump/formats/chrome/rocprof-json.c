/*
 * The results.json of AMD's rocprof v1. A pid is a section of the picture, such as "CPU HIP API",
 * "COPY" or "GPU0", and args has the real one. Flows come last, each start just before its end.
 */
#include <inttypes.h>

#include "base/units.h"
#include "formats/chrome/chrome.h"
#include "sink/words.h"
#include "text/json.h"

struct rocprof {
	struct table threads; /* the tracks of calls, by tid */
	struct track *caller; /* of the flow that has just started */
	int64_t call_ts;
};

static bool
recognises(struct chrome *chrome)
{
	return chrome_arg(&chrome->event, "BeginNs").len &&
	       str_is(chrome_stated_name(chrome, STR("1"), (struct str){0}), "COPY");
}

/* `ts` and `dur` were cut to whole microseconds. */
static void
restore_nanoseconds(const struct chrome_event *source, struct event *event)
{
	int64_t begin, end, dur;

	if (chrome_whole_arg(source, "BeginNs", &begin) && begin / 1000 == event->ts / 1000 &&
	    chrome_whole_arg(source, "EndNs", &end) && !__builtin_sub_overflow(end, begin, &dur)) {
		event->ts = begin;
		event->dur = dur;
	}
}

/* Work has no id, so its place and microsecond serve as one, for the end of its flow too. */
static struct str
launch_id(struct chrome *chrome, int64_t ts)
{
	chrome->text.len = 0;
	buf_printf(&chrome->text, "%.*s.%.*s.%" PRId64, STR_SHOWN(chrome_pid(chrome)),
	           STR_SHOWN(chrome_tid(chrome)), ts / 1000);
	return buf_str(&chrome->text);
}

static void
classify_work(struct chrome *chrome, struct event *event, struct str section)
{
	bool is_copy = str_is(section, "COPY"), is_barrier = str_starts(section, "GPU Barriers");
	int64_t device = 0;

	chrome->link.len = 0;
	link_add(&chrome->link, LINK_LAUNCH, false, launch_id(chrome, event->ts));
	event->link = buf_str(&chrome->link);
	if (is_copy)
		chrome_whole_arg(&chrome->event, "dev-id", &device);
	else
		units_decimal(str_after(section, strlen(is_barrier ? "GPU Barriers" : "GPU")), 0,
		              &device);
	/* Copies then share a stream's track with its kernels. */
	chrome->text.len = 0;
	buf_printf(&chrome->text, "GPU%" PRId64, device);
	chrome->event.fields[KEY_PID] = buf_str(&chrome->text);
	event->track =
		chrome_device_track(chrome, is_barrier ? LANE_STREAM_SYNC : LANE_STREAM, device);
	event->class = is_barrier ? CLASS_SYNC
	               : is_copy || str_is(event->name, "FillBuffer")
	                       ? CLASS_MEMORY
	                       : sink_kernel_class(chrome->out, event->name);
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	struct rocprof *file = state;
	struct str section = chrome_process_name(chrome);
	struct str pid = json_text(chrome_arg(&chrome->event, "pid"), &chrome->value);

	restore_nanoseconds(&chrome->event, event);
	if (pid.len)
		chrome_enter_host(chrome, pid);
	if (str_is(section, "COPY") || str_starts(section, "GPU")) {
		classify_work(chrome, event, section);
		return true;
	}
	if (pid.len)
		chrome->event.fields[KEY_PID] = pid;
	event->track = chrome_track(chrome, LANE_THREAD);
	if (str_is(section, "Markers and Ranges")) {
		event->class = words_step_or(event->name, CLASS_RANGE);
	} else if (str_ends(section, " API")) {
		event->class = CLASS_API;
		file->threads.value_size = sizeof(struct track *);
		*(struct track **)table_get(&file->threads, event->track->tid, NULL) = event->track;
	}
	return true;
}

static bool
keeps_flow(struct chrome *chrome, void *state, struct chrome_flow *flow)
{
	struct rocprof *file = state;
	int64_t ts;

	(void)flow;
	if (!str_is(chrome->event.fields[KEY_CAT], "DataFlow"))
		return true;
	if (!chrome_time(chrome, KEY_TS, &ts))
		return false;
	if (str_is(chrome->event.fields[KEY_PH], "s")) {
		struct track **thread = table_find(&file->threads, chrome_tid(chrome));

		/* The call may have started late in that microsecond. */
		file->caller = thread && ts < INT64_MAX - 999 ? *thread : NULL;
		file->call_ts = file->caller ? ts + 999 : 0;
	} else if (file->caller) {
		struct flow start = flow_named(LINK_LAUNCH, FLOW_START, launch_id(chrome, ts));

		sink_flow(chrome->out, file->caller, file->call_ts, &start, false);
		file->caller = NULL;
	}
	return false;
}

static bool
finish(struct chrome *chrome, void *state)
{
	(void)chrome;
	table_free(&((struct rocprof *)state)->threads);
	return false;
}

const struct chrome_dialect rocprof_dialect = {.state_size = sizeof(struct rocprof),
                                               .recognises = recognises,
                                               .classify = classify,
                                               .keeps_flow = keeps_flow,
                                               .finish = finish};
