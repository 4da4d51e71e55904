/*
 * ONNX Runtime's profile. A node's run is "NAME_kernel_time". The device's work follows its node in
 * the file, with a pid and tid of -1, its stream in args, and no word of which device it is on.
 */
#include "formats/chrome/chrome.h"
#include "sink/words.h"
#include "text/json.h"

/* The latest node. */
struct node {
	struct track *track;
	int64_t ts;
	uint64_t number, op_hash;
	bool launched;
};

static bool
recognises(struct chrome *chrome)
{
	struct str category = chrome->event.fields[KEY_CAT];

	return str_is(category, "Session") ||
	       (str_is(category, "Node") && chrome_arg(&chrome->event, "op_name").len);
}

static void
link_to_node(struct chrome *chrome, struct node *node, struct event *event)
{
	struct flow start = flow_numbered(LINK_LAUNCH, FLOW_START, node->number);

	if (!node->track || table_hash(chrome_arg(&chrome->event, "op_name")) != node->op_hash)
		return;
	if (!node->launched)
		sink_flow(chrome->out, node->track, node->ts, &start, false);
	node->launched = true;
	chrome->link.len = 0;
	link_add_number(&chrome->link, LINK_LAUNCH, false, node->number);
	event->link = buf_str(&chrome->link);
}

static void
classify_work(struct chrome *chrome, struct node *node, struct event *event)
{
	struct str stream = json_text(chrome_arg(&chrome->event, "stream"), &chrome->text);

	chrome->value.len = 0;
	buf_printf(&chrome->value, "stream %.*s", STR_SHOWN(stream.len ? stream : STR("0")));
	chrome->event.fields[KEY_TID] = buf_str(&chrome->value);
	event->track = chrome_device_track(chrome, LANE_STREAM, 0);
	event->class = words_any(event->name, str_starts,
	                         LIST("Memcpy", "Memset", "hipMemcpy", "hipMemset", "CopyHostTo",
	                              "CopyDeviceTo", "FillBuffer"))
	                       ? CLASS_MEMORY
	                       : sink_kernel_class(chrome->out, event->name);
	link_to_node(chrome, node, event);
}

static bool
classify(struct chrome *chrome, void *state, struct event *event)
{
	struct node *node = state;

	if (str_is(event->category, "Kernel")) {
		classify_work(chrome, node, event);
		return true;
	}
	event->track = chrome_track(chrome, LANE_THREAD);
	if (str_is(event->category, "Session")) {
		chrome_enter_host(chrome, event->track->pid);
		event->class = CLASS_RANGE;
	} else if (str_is(event->category, "Api")) {
		event->class = CLASS_API;
	} else if (str_ends(event->name, "_kernel_time")) {
		chrome_enter_host(chrome, event->track->pid);
		event->class = CLASS_OP;
		*node = (struct node){event->track, event->ts, node->number + 1,
		                      table_hash(chrome_arg(&chrome->event, "op_name")), false};
	}
	return true;
}

const struct chrome_dialect onnxruntime_dialect = {
	.state_size = sizeof(struct node), .recognises = recognises, .classify = classify};
