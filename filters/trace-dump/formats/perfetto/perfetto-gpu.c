/* GpuRenderStageEvent: a GPU's work, each piece whole, as PyTorch and graphics drivers write it. */
#include <inttypes.h>
#include <math.h>

#include "formats/perfetto/perfetto-internal.h"
#include "formats/pytorch.h"
#include "sink/args.h"
#include "sink/words.h"

enum { STAGE_OF_COMPUTE = 2 };
/* The fields of the older Specifications, which list names that events pick by place. */
enum { LISTED_CONTEXT = 1, LISTED_QUEUE, LISTED_STAGE };

struct stage {
	uint64_t id, dur, context, queue_id;
	int64_t gpu;
	bool is_event, has_stage, computes;
	struct str name, kernel, stage, queue;
};

static struct field
find(struct perfetto *perfetto, struct str message, uint32_t number)
{
	return proto_find(message, number, &perfetto->corrupt);
}

static struct str *
listed(struct perfetto *perfetto, uint32_t list, uint64_t place, bool add)
{
	const uint64_t key[] = {perfetto->machine, list, place};

	return add ? table_get(&perfetto->gpu_labels, KEY_OF(key), NULL)
	           : table_find(&perfetto->gpu_labels, KEY_OF(key));
}

static struct str
listed_text(struct perfetto *perfetto, uint32_t list, uint64_t place)
{
	const struct str *text = listed(perfetto, list, place, false);

	return text ? *text : STR("");
}

/* A context is kept whole, under its own number. */
static void
take_specifications(struct perfetto *perfetto, struct str bytes)
{
	struct proto message = proto_open(bytes, &perfetto->corrupt);
	uint64_t counts[LISTED_STAGE + 1] = {0};

	for (struct field field; proto_next(&message, &field);) {
		if (field.number > LISTED_STAGE)
			continue;
		bool is_context = field.number == LISTED_CONTEXT;
		struct field first = find(perfetto, field.bytes, 1);
		struct str text = is_context ? field.bytes : first.bytes;
		struct str *known = listed(perfetto, field.number,
		                           is_context ? first.value : counts[field.number]++, true);

		if (text.len && !str_eq(*known, text))
			*known = sink_keep(perfetto->out, text);
	}
}

/* Values are all text, so those written like numbers become numbers. */
static void
add_extra(struct perfetto *perfetto, struct str extra)
{
	struct str name = find(perfetto, extra, 1).bytes, value = find(perfetto, extra, 2).bytes;

	if (!name.len || !value.len)
		return;
	args_add_key(perfetto->out, &perfetto->args, name);
	if (json_is_number(value))
		buf_add(&perfetto->args, value);
	else
		args_put_text(perfetto->out, &perfetto->args, value);
}

static void
add_launch_arg(struct perfetto *perfetto, struct str arg)
{
	struct proto message = proto_open(arg, &perfetto->corrupt);
	struct buf *args = &perfetto->args;
	struct str name = STR("");
	struct field value = {0};

	for (struct field field; proto_next(&message, &field);) {
		if (field.number == 1)
			name = perfetto_interned(perfetto, INTERNED_LAUNCH_ARG_NAME, field.value);
		else if (field.number == 2)
			name = field.bytes;
		else if (field.number <= 7)
			value = field;
	}
	/* A long interned text, named many times, would multiply without end. */
	if (args->len > MAX_ARGS) {
		input_fail(perfetto->in, ARGS_TOO_LONG);
		perfetto->corrupt = true;
	}
	if (!name.len || !value.number || perfetto->corrupt)
		return;
	args_add_key(perfetto->out, args, name);
	if (value.number == 3)
		buf_add_int(args, (int64_t)value.value);
	else if (value.number == 4)
		number_put_whole(args, value.value);
	else if (value.number == 5 && isfinite(proto_double(value.value)))
		number_put_real(args, proto_double(value.value));
	else if (value.number == 5)
		buf_add(args, STR("null"));
	else
		args_put_text(perfetto->out, args,
		              value.number == 6 ? value.bytes
		                                : perfetto_interned(perfetto, INTERNED_ARG_STRING,
		                                                    value.value));
}

static void
add_launch(struct perfetto *perfetto, struct str launch)
{
	struct proto message = proto_open(launch, &perfetto->corrupt);

	for (struct field field; proto_next(&message, &field);) {
		if (field.number == 3) {
			add_launch_arg(perfetto, field.bytes);
		} else if (field.number <= 2) {
			json_key(&perfetto->args, field.number == 1 ? STR("grid") : STR("block"));
			for (uint32_t axis = 1; axis <= 3; axis++) {
				buf_add_char(&perfetto->args, axis == 1 ? '[' : ',');
				number_put_whole(&perfetto->args,
				                 find(perfetto, field.bytes, axis).value);
			}
			buf_add_char(&perfetto->args, ']');
		}
	}
}

static void
take_field(struct perfetto *perfetto, struct stage *stage, const struct field *field)
{
	struct str interned;

	switch (field->number) {
	case 1:
	case 2:
		*(field->number == 1 ? &stage->id : &stage->dur) = field->value;
		stage->is_event = true;
		break;
	case 3:
		stage->queue_id = field->value;
		stage->queue = listed_text(perfetto, LISTED_QUEUE, field->value);
		break;
	case 4:
		stage->has_stage = true;
		stage->stage = listed_text(perfetto, LISTED_STAGE, field->value);
		break;
	case 5:
		stage->context = field->value;
		break;
	case 6:
		add_extra(perfetto, field->bytes);
		break;
	case 11:
		stage->gpu = (int32_t)field->value;
		break;
	case 13:
		stage->queue_id = field->value;
		interned = perfetto_interned(perfetto, INTERNED_GPU_LABEL, field->value);
		stage->queue = find(perfetto, interned, 2).bytes;
		break;
	case 14:
		stage->has_stage = true;
		interned = perfetto_interned(perfetto, INTERNED_GPU_LABEL, field->value);
		stage->stage = find(perfetto, interned, 2).bytes;
		stage->computes |= find(perfetto, interned, 4).value == STAGE_OF_COMPUTE;
		break;
	case 17:
		stage->name = field->bytes;
		break;
	case 19:
		interned = perfetto_interned(perfetto, INTERNED_KERNEL, field->value);
		stage->kernel = find(perfetto, interned, 3).bytes;
		if (!stage->kernel.len)
			stage->kernel = find(perfetto, interned, 2).bytes;
		stage->computes = true;
		break;
	case 20:
		stage->name = perfetto_interned(perfetto, INTERNED_NAME, field->value);
		break;
	case 21:
		add_launch(perfetto, field->bytes);
		stage->computes = true;
		break;
	default:
		break;
	}
}

/* A graphics driver's stages hold one another, so counting them as work would count time twice. */
static enum event_class
class_of(struct perfetto *perfetto, const struct stage *stage, struct str name)
{
	if (str_is(stage->stage, "Memcpy") || str_is(stage->stage, "Memset"))
		return CLASS_MEMORY;
	if (str_is(stage->stage, "Annotation"))
		return words_step_or(name, CLASS_RANGE);
	if (str_is(stage->stage, "EventRecord"))
		return CLASS_SYNC;
	if (stage->computes || !stage->has_stage ||
	    words_any(stage->stage, str_is, LIST("Kernel", "Compute", "compute")))
		return sink_kernel_class(perfetto->out, name);
	return CLASS_NONE;
}

/* Older drivers write a handle, which nothing need describe. */
static int64_t
pid_of(struct perfetto *perfetto, uint64_t context)
{
	const uint64_t key[] = {INTERNED_GPU_CONTEXT, context};
	const struct interned_text *interned =
		table_find(&perfetto->sequence->interned, KEY_OF(key));
	struct field pid =
		find(perfetto,
	             interned ? interned->text : listed_text(perfetto, LISTED_CONTEXT, context), 2);

	return pid.number ? (int64_t)pid.value : NO_NUMBER;
}

/* Ranges lie beside a queue's work, not among it. */
static struct track *
find_track(struct perfetto *perfetto, const struct stage *stage, enum event_class class)
{
	int64_t pid = pid_of(perfetto, stage->context);
	const int64_t place[] = {'Q', stage->gpu, pid};
	struct buf *key = &perfetto->text;

	key->len = 0;
	buf_add(key, KEY_OF(place));
	if (stage->queue.len)
		buf_add(key, stage->queue);
	else
		buf_printf(key, "queue %" PRIu64, stage->queue_id);
	if (class == CLASS_RANGE || class == CLASS_STEP)
		buf_add(key, STR(" ranges"));
	struct track *track = perfetto_keyed_track(perfetto, buf_str(key), pid, NO_NUMBER,
	                                           str_after(buf_str(key), sizeof place));

	track->device = stage->gpu;
	((struct descriptor *)track->note)->communicates |= class == CLASS_COMM;
	return track;
}

/* PyTorch, known by its "device id", leaves out a correlation of 0; its event ids are no links. */
static uint64_t
launch_of(const struct perfetto *perfetto, const struct stage *stage)
{
	struct str args = buf_str(&perfetto->args);
	int64_t correlation;

	if (num_int(json_get(args, STR("correlation")), &correlation))
		return (uint64_t)correlation;
	return json_get(args, STR("device id")).len ? 0 : stage->id;
}

void
perfetto_take_render_stage(struct perfetto *perfetto, struct str bytes, const uint64_t *packet_ts)
{
	struct proto message = proto_open(bytes, &perfetto->corrupt);
	struct stage stage = {0};

	perfetto->args.len = perfetto->link.len = 0;
	take_specifications(perfetto, find(perfetto, bytes, 7).bytes);
	for (struct field field; proto_next(&message, &field);)
		take_field(perfetto, &stage, &field);
	if (perfetto->corrupt || !stage.is_event || !perfetto_has_time(perfetto, packet_ts))
		return;
	struct event event = {.kind = KIND_SLICE,
	                      .ts = (int64_t)*packet_ts,
	                      .dur = (int64_t)stage.dur,
	                      .category = stage.stage,
	                      .name = stage.name.len     ? stage.name
	                              : stage.kernel.len ? stage.kernel
	                                                 : stage.stage};

	json_close(&perfetto->args);
	json_drop_repeats(&perfetto->args);
	event.class = class_of(perfetto, &stage, event.name);
	event.track = find_track(perfetto, &stage, event.class);
	if (event.class != CLASS_NONE && event.class < CLASS_API)
		perfetto_link(perfetto, &event, launch_of(perfetto, &stage));
	if (event.class == CLASS_COMM)
		pytorch_add_collective(&perfetto->args, event.name, &perfetto->text);
	event.args = buf_str(&perfetto->args);
	sink_put(perfetto->out, &event);
}
