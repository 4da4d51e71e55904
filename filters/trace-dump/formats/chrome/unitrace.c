/*
 * Intel's unitrace. Its processes are named "RANK 1 HOST<node>" and
 * "RANK 1 DEVICE<node>[model] 0:3a:0:0 #2", with the rank only under MPI.
 */
#include "base/units.h"
#include "formats/chrome/chrome.h"
#include "sink/words.h"
#include "text/json.h"

/* The name that this event gives a process, after any rank; empty if it gives none. */
static struct str
take_name(struct chrome *chrome, int64_t *rank)
{
	struct str name = json_text(chrome_arg(&chrome->event, "name"), &chrome->text);

	*rank = NO_NUMBER;
	if (!str_is(chrome->event.fields[KEY_NAME], "process_name"))
		return STR("");
	if (str_starts(name, "RANK ")) {
		name = str_after(name, strlen("RANK "));
		units_decimal(units_take_digits(&name), 0, rank);
		units_take(&name, ' ');
	}
	return name;
}

static bool
recognises(struct chrome *chrome)
{
	int64_t rank;

	return words_any(take_name(chrome, &rank), str_starts, LIST("HOST<", "DEVICE<"));
}

static void
notice(struct chrome *chrome, void *state)
{
	int64_t rank;
	struct str name = take_name(chrome, &rank), pid = chrome_pid(chrome);

	(void)state;
	if (rank != NO_NUMBER)
		chrome_enter_process(chrome, KEY_OF(rank))->rank = rank;
	else if (str_starts(name, "HOST<"))
		chrome_enter_host(chrome, pid);
	if (str_starts(name, "HOST<") && !chrome->process->pid.ptr)
		chrome->process->pid = sink_keep(chrome->out, pid);
	if (name.len)
		chrome_claim_pid(chrome, pid);
}

static void
enter_owner(struct chrome *chrome)
{
	struct chrome_process *owner = chrome_process_of_pid(chrome, chrome_pid(chrome));

	if (owner)
		chrome->process = owner;
}

/* "#2" is device 2. "#2.1" is a tile of a card that has two, and is counted as Intel does: 5. */
static int64_t
device_named(struct str process)
{
	struct str number = STR(""), card;
	int64_t device, tile;

	while (str_split(&process, '#', &card))
		number = card;
	if (!str_split(&number, '.', &card) || card.len > 4 || !units_decimal(card, 0, &device))
		return 0;
	return number.len == 1 && units_decimal(number, 0, &tile) ? 2 * device + tile : device;
}

/* A command other than a kernel bears the name of its call. */
static enum event_class
class_of_command(struct chrome *chrome, struct str name)
{
	if (str_starts(name, "Tile #") && name.len > strlen("Tile #0: "))
		name = str_after(name, strlen("Tile #0: "));
	if (words_any(name, str_starts,
	              LIST("zeCommandListAppendBarrier", "zeCommandListAppendMemoryRangesBarrier",
	                   "zeCommandListAppendEventReset", "clEnqueueBarrier", "clEnqueueMarker")))
		return CLASS_SYNC;
	return words_any(name, str_starts, LIST("zeCommandListAppend", "clEnqueue"))
	               ? CLASS_MEMORY
	               : sink_kernel_class(chrome->out, name);
}

/* Calls and the program's own annotations share a category. */
static enum event_class
class_on_host(struct str name)
{
	if (name.len > 2 && words_any(name, str_starts, LIST("ze", "cl", "ur")) &&
	    name.ptr[2] >= 'A' && name.ptr[2] <= 'Z')
		return CLASS_API;
	return words_step_or(name, str_starts(name, "aten::") ? CLASS_OP : CLASS_RANGE);
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	(void)state;
	if (!str_is(event->category, "gpu_op")) {
		event->class = class_on_host(event->name);
		return true;
	}
	enter_owner(chrome);
	event->class = class_of_command(chrome, event->name);
	event->track = chrome_track(chrome, LANE_STREAM);
	if (event->track->device == NO_NUMBER)
		event->track->device = device_named(chrome_process_name(chrome));
	return true;
}

/* One flow leads from a call to its command, and another from there to the call that waited. */
static bool
keeps_flow(struct chrome *chrome, void *state, struct chrome_flow *flow)
{
	struct str category = chrome->event.fields[KEY_CAT];
	bool launches = words_any(category, str_starts, LIST("Flow_H2D", "CL_Flow_H2D"));

	(void)state;
	if (!launches && !words_any(category, str_starts, LIST("Flow_D2H", "CL_Flow_D2H")))
		return true;
	enter_owner(chrome);
	if (launches)
		flow->type = LINK_LAUNCH;
	if (launches != str_is(chrome->event.fields[KEY_PH], "s"))
		flow->lane = LANE_STREAM;
	return true;
}

const struct chrome_dialect unitrace_dialect = {
	.recognises = recognises, .notice = notice, .classify = classify, .keeps_flow = keeps_flow};
