/* Begins, ends and flows, put aside in order of time, which files do not have. */
#include "sink/pairing-edges.h"

#include "mem.h"

/* At equal times: flows that want the next slice, begins and ends, outlines, other flows. */
static uint64_t
step_order(const struct step *step)
{
	if (step->action == STEP_OUTLINE)
		return 2 + (uint64_t)(INT64_MAX - step->stored.dur);
	return step->action == STEP_FLOW_NEXT ? 0 : step->action == STEP_FLOW ? UINT64_MAX : 1;
}

/* Returns where the text goes. */
static inline char *
add_step(struct sink *out, int64_t ts, const struct step *step, const struct flow *flows,
         size_t text_len)
{
	size_t tie = out->source.file_order ? 0 : 8, flow_bytes = step->flow_count * sizeof *flows;

	if (!out->source.steps)
		out->source.steps = sorter_new(out->options.memory / 4);
	out->source.needs_pairing |= step->action != STEP_OUTLINE;
	char *at = sorter_add(out->source.steps, sorter_key(ts), tie,
	                      sizeof *step + flow_bytes + text_len);

	if (tie)
		at = sorter_put_tie(at, step_order(step));
	memcpy(at, step, sizeof *step);
	if (flows)
		memcpy(at + sizeof *step, flows, flow_bytes);
	return at + sizeof *step + flow_bytes;
}

static void
add_event(struct sink *out, const struct event *event, enum action action)
{
	struct step step = {
		.serial = store_serial(out),
		.flow_count = (uint32_t)event->flow_count,
		.action = (uint8_t)action,
		.has_name = event->name.ptr != NULL,
		.has_category = event->category.ptr != NULL,
	};
	struct stored_text text;

	event->track->used |= action != STEP_END;
	if (store_encode(out, event, &step.stored, &text))
		store_put_text(add_step(out, event->ts, &step, event->flows, text.len), &text);
}

void
sink_begin(struct sink *out, const struct event *event)
{
	add_event(out, event, STEP_BEGIN);
}

void
sink_end(struct sink *out, const struct event *event)
{
	const struct step bare = {.stored.track = event->track->index, .action = STEP_END};

	if (event->name.ptr || event->category.ptr || event->args.len || event->link.len ||
	    event->flow_count)
		add_event(out, event, STEP_END);
	else
		add_step(out, event->ts, &bare, NULL, 0);
}

void
sink_nest(struct sink *out, const struct event *event)
{
	add_event(out, event, STEP_WHOLE);
}

void
sink_put_enclosing(struct sink *out, const struct event *event)
{
	struct step step = {.stored = {.dur = MAX(event->dur, 0), .track = event->track->index},
	                    .action = STEP_OUTLINE};
	struct position position;

	if (!store_event(out, event, &position) || event->unended)
		return;
	step.serial = position.serial;
	add_step(out, event->ts, &step, NULL, 0);
}

void
sink_flow(struct sink *out, struct track *track, int64_t ts, const struct flow *flow, bool next)
{
	struct step step = {.stored.track = track->index,
	                    .flow_count = 1,
	                    .action = next ? STEP_FLOW_NEXT : STEP_FLOW};

	add_step(out, ts, &step, flow, 0);
}
