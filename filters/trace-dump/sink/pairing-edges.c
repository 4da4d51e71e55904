/* Begins, ends and flows, put aside in order of time, which files do not have. */
#include "sink/pairing-edges.h"

#include "mem.h"

/* At equal times: flows that want the next slice, begins and ends, outlines, other flows. */
static uint64_t
step_order(const struct edge *edge)
{
	if (edge->action == EDGE_OUTLINE)
		return 2 + (uint64_t)(INT64_MAX - edge->sortable.dur);
	return edge->action == EDGE_FLOW_NEXT ? 0 : edge->action == EDGE_FLOW ? UINT64_MAX : 1;
}

/* Returns where the text goes. */
static inline char *
add_edge(struct sink *out, int64_t ts, const struct edge *edge, const struct flow *flows,
         size_t text_len)
{
	size_t tie = out->source.file_order ? 0 : 8, flow_bytes = edge->flow_count * sizeof *flows;

	if (!out->source.edges)
		out->source.edges = sorter_new(out->options.memory / 4);
	out->source.needs_pairing |= edge->action != EDGE_OUTLINE;
	char *at = sorter_add(out->source.edges, sorter_key(ts), tie,
	                      sizeof *edge + flow_bytes + text_len);

	if (tie)
		at = sorter_put_tie(at, step_order(edge));
	memcpy(at, edge, sizeof *edge);
	if (flows)
		memcpy(at + sizeof *edge, flows, flow_bytes);
	return at + sizeof *edge + flow_bytes;
}

static void
add_event(struct sink *out, const struct event *event, enum action action)
{
	struct edge edge = {
		.serial = sortable_serial(out),
		.flow_count = (uint32_t)event->flow_count,
		.action = (uint8_t)action,
		.has_name = event->name.ptr != NULL,
		.has_category = event->category.ptr != NULL,
	};
	struct sortable_text text;

	event->track->used |= action != EDGE_END;
	if (sortable_encode(out, event, &edge.sortable, &text))
		sortable_put_text(add_edge(out, event->ts, &edge, event->flows, text.len), &text);
}

void
sink_begin(struct sink *out, const struct event *event)
{
	add_event(out, event, EDGE_BEGIN);
}

void
sink_end(struct sink *out, const struct event *event)
{
	const struct edge bare = {.sortable.track = event->track->index, .action = EDGE_END};

	if (event->name.ptr || event->category.ptr || event->args.len || event->link.len ||
	    event->flow_count)
		add_event(out, event, EDGE_END);
	else
		add_edge(out, event->ts, &bare, NULL, 0);
}

void
sink_nest(struct sink *out, const struct event *event)
{
	add_event(out, event, EDGE_WHOLE);
}

void
sink_put_enclosing(struct sink *out, const struct event *event)
{
	struct edge edge = {.sortable = {.dur = MAX(event->dur, 0), .track = event->track->index},
	                    .action = EDGE_OUTLINE};
	struct position position;

	if (!sortable_event(out, event, &position) || event->unended)
		return;
	edge.serial = position.serial;
	add_edge(out, event->ts, &edge, NULL, 0);
}

void
sink_flow(struct sink *out, struct track *track, int64_t ts, const struct flow *flow, bool next)
{
	struct edge edge = {.sortable.track = track->index,
	                    .flow_count = 1,
	                    .action = next ? EDGE_FLOW_NEXT : EDGE_FLOW};

	add_edge(out, ts, &edge, flow, 0);
}
