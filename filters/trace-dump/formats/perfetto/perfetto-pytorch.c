/* The host's events in PyTorch's Perfetto export, and any event that says what GPU work it began.
 */
#include "formats/perfetto/perfetto-internal.h"
#include "sink/words.h"
#include "text/json.h"

static enum event_class
class_of(const struct event *event)
{
	if (str_is(event->category, "cpu_op"))
		return words_step_or(event->name, CLASS_OP);
	if (str_is(event->category, "user_annotation"))
		return words_step_or(event->name, CLASS_RANGE);
	if (str_is(event->category, "cuda_runtime") || str_is(event->category, "cuda_driver"))
		return CLASS_API;
	return CLASS_NONE;
}

static void
link_to_stages(struct perfetto *perfetto, struct event *event)
{
	struct proto message = proto_open(perfetto->launched_stages, &perfetto->corrupt);
	struct numbers *ids = &perfetto->flow_ids; /* whose flows are made already */

	ids->count = 0;
	for (struct field field; proto_next(&message, &field);)
		if (field.number == 1)
			perfetto_add_numbers(perfetto, ids, &field, WIRE_VARINT);
	if (ids->count)
		event->class = CLASS_API;
	for (size_t i = 0; i < ids->count; i++)
		perfetto_link(perfetto, event, ids->values[i]);
}

/* The filters look for these of an operator under their own names. */
bool
perfetto_wants_whole(struct str annotation_name)
{
	return words_any(annotation_name, str_is,
	                 LIST("Input Dims", "Input type", "Input Strides", "Concrete Inputs",
	                      "Sequence number", "Fwd thread id"));
}

void
perfetto_classify_pytorch(struct perfetto *perfetto, struct event *event)
{
	int64_t correlation;

	if (event->category.len && !event->class)
		event->class = class_of(event);
	if (event->class == CLASS_OP)
		perfetto_add_whole_annotations(perfetto);
	/* A graph's launch lists only its first stages, but they all have its correlation. */
	if (event->class == CLASS_API &&
	    num_int(json_get(buf_str(&perfetto->args), STR("debug.correlation")), &correlation))
		perfetto_link(perfetto, event, (uint64_t)correlation);
	else if (perfetto->launched_stages.len)
		link_to_stages(perfetto, event);
}
