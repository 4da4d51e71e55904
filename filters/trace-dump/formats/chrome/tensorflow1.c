/*
 * TensorFlow 1's timeline. Each stream is a process, "/device:GPU:0/stream:7 Compute", whose
 * threads are mere rows. "stream:all" and "memcpy" show the same work again. A process with no
 * stream in its name has the operators that the host ran for that device.
 */
#include "base/units.h"
#include "formats/chrome/chrome.h"
#include "sink/words.h"
#include "text/json.h"

#define SUFFIX " Compute"

struct timeline {
	bool has_streams; /* else the summaries are all that there is */
};

struct place {
	struct str task; /* "/job:worker/replica:0/task:1", or empty */
	int64_t device;
	struct str lane; /* "stream:7", "stream:all", "memcpy", or empty for the host */
};

/* False if the name is not that of a process with operators. */
static bool
parse_place(struct str name, struct place *place)
{
	*place = (struct place){0};
	if (!str_starts(name, "/") || !str_ends(name, SUFFIX))
		return false;
	struct str rest = {name.ptr, name.len - strlen(SUFFIX)};

	for (struct str part; str_split(&rest, '/', &part);) {
		struct str unit =
			str_after(part, str_starts(part, "device:") ? strlen("device:") : 0);

		if (!words_any(unit, str_starts, LIST("GPU:", "gpu:", "CPU:", "cpu:")))
			continue;
		place->task = str_between(name.ptr, part.ptr - 1);
		place->lane = rest;
		return units_decimal(str_after(unit, strlen("GPU:")), 0, &place->device);
	}
	return false;
}

static bool
is_stream(struct str lane)
{
	return str_starts(lane, "stream") && !str_is(lane, "stream:all");
}

static bool
names_place(struct chrome *chrome, struct place *place)
{
	return str_is(chrome->event.fields[KEY_NAME], "process_name") &&
	       parse_place(json_text(chrome_arg(&chrome->event, "name"), &chrome->text), place);
}

static bool
recognises(struct chrome *chrome)
{
	return names_place(chrome, &(struct place){0});
}

static void
notice(struct chrome *chrome, void *state)
{
	struct place place;

	((struct timeline *)state)->has_streams |=
		names_place(chrome, &place) && is_stream(place.lane);
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	const struct timeline *timeline = state;
	struct place place;

	if (!parse_place(chrome_process_name(chrome), &place))
		return true;
	if (!place.lane.len) {
		event->class = CLASS_OP;
		return true;
	}
	bool is_summary = str_is(place.lane, "stream:all") || str_is(place.lane, "memcpy");

	if (is_stream(place.lane) || (is_summary && !timeline->has_streams))
		event->class = str_is(place.lane, "memcpy") ||
		                               words_any(event->name, str_starts,
		                                         LIST("MEMCPY", "Memcpy", "Memset"))
		                       ? CLASS_MEMORY
		                       : sink_kernel_class(chrome->out, event->name);
	/* The tasks of a cluster each have their own GPU 0. */
	chrome_enter_host(chrome, place.task);
	chrome->event.fields[KEY_TID] = place.lane;
	event->track = chrome_device_track(chrome, LANE_STREAM, place.device);
	return true;
}

const struct chrome_dialect tensorflow1_dialect = {.state_size = sizeof(struct timeline),
                                                   .recognises = recognises,
                                                   .notice = notice,
                                                   .classify = classify};
