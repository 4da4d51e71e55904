/* Pairs begins with ends, and ties flows to slices, by playing edges on a stack for each track. */
#include <inttypes.h>

#include "mem.h"
#include "sink/pairing-internal.h"
#include "text/json.h"

#define LONG_SEARCH 32

/* At equal times: flows that want the next slice, begins and ends, outlines, other flows. */
static uint64_t
edge_order(const struct edge *edge)
{
	if (edge->action == EDGE_OUTLINE)
		return 2 + (uint64_t)(INT64_MAX - edge->sortable.dur);
	return edge->action == EDGE_FLOW_NEXT ? 0 : edge->action == EDGE_FLOW ? UINT64_MAX : 1;
}

char *
pairing_add_edge(struct sink *out, int64_t ts, const struct edge *edge, const struct flow *flows,
                 size_t text_len)
{
	size_t flow_bytes = edge->flow_count * sizeof *flows;

	if (!out->source.edges)
		out->source.edges = sorter_new(out->options.memory / 4);
	if (edge->action != EDGE_OUTLINE && edge->action != EDGE_FLOW)
		out->tracks[edge->sortable.track]->needs_outlines = true;
	char *at = sorter_add(out->source.edges, sorter_key(ts), 8,
	                      sizeof *edge + flow_bytes + text_len);

	at = sorter_put_tie(at, out->source.file_order ? edge->serial : edge_order(edge));
	memcpy(at, edge, sizeof *edge);
	if (flows)
		memcpy(at + sizeof *edge, flows, flow_bytes);
	return at + sizeof *edge + flow_bytes;
}

/* `text` is NULL for an edge that has none. */
static inline void
add_edge(struct sink *out, int64_t ts, const struct edge *edge, const struct flow *flows,
         const struct sortable_text *text)
{
	if (out->source.file_order && early_pairs_take(out, ts, edge, flows, text))
		return;
	char *at = pairing_add_edge(out, ts, edge, flows, text ? text->len : 0);

	if (text)
		sortable_put_text(at, text);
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
		add_edge(out, event->ts, &edge, event->flows, &text);
}

void
sink_begin(struct sink *out, const struct event *event)
{
	add_event(out, event, EDGE_BEGIN);
}

void
sink_end(struct sink *out, const struct event *event)
{
	if (event->name.ptr || event->category.ptr || event->args.len || event->link.len ||
	    event->flow_count)
		add_event(out, event, EDGE_END);
	else
		add_edge(out, event->ts,
		         &(struct edge){.sortable.track = event->track->index,
		                        .serial = sortable_serial(out),
		                        .action = EDGE_END},
		         NULL, NULL);
}

void
sink_nest(struct sink *out, const struct event *event)
{
	add_event(out, event, EDGE_WHOLE);
}

static void
add_outline(struct sink *out, const struct outline *outline)
{
	const struct edge edge = {.sortable = {.dur = outline->dur, .track = outline->track},
	                          .serial = outline->serial,
	                          .action = EDGE_OUTLINE};

	add_edge(out, outline->ts, &edge, NULL, NULL);
}

void
sink_flow(struct sink *out, struct track *track, int64_t ts, const struct flow *flow, bool next)
{
	struct edge edge = {.sortable.track = track->index,
	                    .serial = sortable_serial(out),
	                    .flow_count = 1,
	                    .action = next ? EDGE_FLOW_NEXT : EDGE_FLOW};

	if (!next && !out->source.file_order)
		outlines_note_flow(out, track, ts);
	add_edge(out, ts, &edge, flow, NULL);
}

struct timed_flow {
	struct flow flow;
	int64_t ts;
};

struct open_slice {
	struct open_slice *below, *above;
	struct sortable sortable;
	uint64_t serial, arrival;
	int64_t start, end;
	int64_t earliest_end; /* that is known, of this slice and those below it */
	int64_t rival_end; /* of the longest outline that starts with it, and may be its parent */
	bool ended;
	bool whole;   /* it stated its length */
	bool outline; /* it is stored already, and only takes up room */
	struct buf text, flows;
};

struct stack {
	struct open_slice *top;
	int32_t height;
	struct buf waiting_flows;
};

struct player {
	struct sink *out;
	struct open_slice *spare;
	uint64_t arrivals;
	/* For ends that matched nothing: the last arrival that was searched, by track and label. */
	struct table searched;
	struct buf key;
};

/* From this slice up. */
static void
reckon_earliest_ends(struct open_slice *slice)
{
	for (; slice; slice = slice->above)
		slice->earliest_end = MIN(slice->ended ? slice->end : INT64_MAX,
		                          slice->below ? slice->below->earliest_end : INT64_MAX);
}

/* Takes the slice at `link` off the stack and stores it. */
static void
close_slice(struct player *player, struct stack *stack, struct open_slice **link)
{
	struct open_slice *slice = *link;
	struct event event = {.ts = slice->start};

	if (!slice->ended || !sink_set_end(player->out, &event, slice->end))
		slice->sortable.form = FORM_UNENDED;
	slice->sortable.dur = event.dur;
	slice->sortable.depth += slice->ended && slice->end < slice->rival_end;
	struct position position =
		sortable_position(player->out, slice->start, &slice->sortable, slice->serial);

	if (!slice->outline)
		sortable_add(player->out, position, &slice->sortable, buf_str(&slice->text));
	for (size_t at = 0; at < slice->flows.len; at += sizeof(struct timed_flow)) {
		struct timed_flow timed;

		memcpy(&timed, slice->flows.ptr + at, sizeof timed);
		flows_add(player->out, &timed.flow, timed.ts, position);
	}
	*link = slice->below;
	if (slice->below)
		slice->below->above = slice->above;
	reckon_earliest_ends(slice->above);
	stack->height--;
	slice->below = player->spare;
	player->spare = slice;
}

static void
set_end(struct open_slice *slice, int64_t end)
{
	slice->ended = true;
	slice->end = end;
}

/* Closes what has ended under slices that are still open; an end out of turn cuts those short. */
static void
close_buried(struct player *player, struct stack *stack, int64_t now)
{
	struct open_slice **link = &stack->top, **first_open = NULL;

	while (*link && (*link)->earliest_end <= now) {
		struct open_slice *slice = *link;

		if (!slice->ended) {
			first_open = first_open ? first_open : link;
		} else if (slice->end <= now && (slice->whole || !first_open)) {
			close_slice(player, stack, link);
			continue;
		} else if (slice->end < now) {
			for (struct open_slice *above = *first_open; above != slice;
			     above = above->below)
				if (!above->ended)
					set_end(above, slice->end);
			link = first_open;
			first_open = NULL;
			continue;
		}
		link = &slice->below;
	}
}

static void
close_ended(struct player *player, struct stack *stack, int64_t now, enum action action)
{
	/* A flow can belong to a slice of no length. */
	while (stack->top && stack->top->ended && stack->top->end <= now &&
	       !(action == EDGE_FLOW && stack->top->start == now))
		close_slice(player, stack, &stack->top);
	if (action <= EDGE_WHOLE)
		close_buried(player, stack, now);
}

static void
attach_flows(struct buf *to, struct str flows, int64_t ts)
{
	for (struct timed_flow timed = {.ts = ts}; flows.len;
	     flows = str_after(flows, sizeof timed.flow)) {
		memcpy(&timed.flow, flows.ptr, sizeof timed.flow);
		buf_add(to, KEY_OF(timed));
	}
}

static struct open_slice *
push(struct player *player, struct stack *stack, const struct edge *edge, int64_t now,
     struct str text)
{
	struct open_slice *slice =
		player->spare ? player->spare : sink_alloc(player->out, sizeof *slice);

	player->spare = slice->below;
	slice->below = stack->top;
	slice->above = NULL;
	if (stack->top)
		stack->top->above = slice;
	slice->arrival = ++player->arrivals;
	slice->sortable = edge->sortable;
	slice->sortable.depth = stack->height++;
	slice->serial = edge->serial;
	slice->start = now;
	slice->rival_end = INT64_MIN;
	slice->ended = false;
	slice->whole = edge->action != EDGE_BEGIN;
	slice->outline = edge->action == EDGE_OUTLINE;
	slice->text.len = slice->flows.len = 0;
	buf_add(&slice->text, text);
	buf_add(&slice->flows, buf_str(&stack->waiting_flows));
	stack->waiting_flows.len = 0;
	if (edge->action != EDGE_BEGIN && edge->sortable.kind == KIND_SLICE)
		set_end(slice, now + edge->sortable.dur);
	reckon_earliest_ends(slice);
	for (struct open_slice *rival = slice->below;
	     slice->outline && rival && !rival->outline && rival->start == now;
	     rival = rival->below)
		rival->rival_end = MAX(rival->rival_end, slice->end);
	return stack->top = slice;
}

bool
pairing_end_matches(const struct sink *out, const struct sortable *slice, struct str begun,
                    const struct edge *end, struct str text)
{
	uint32_t label = end->sortable.label;

	if ((!end->has_name && !end->has_category) || (slice->label == label && label != NO_LABEL))
		return true;
	/* Each starts with "category\tname\t". */
	struct str ours = slice->label == NO_LABEL ? begun : out->labels[slice->label];
	struct str theirs = label == NO_LABEL ? text : out->labels[label], our_part, their_part;

	str_split(&ours, '\t', &our_part);
	str_split(&theirs, '\t', &their_part);
	if (end->has_category && !str_eq(our_part, their_part))
		return false;
	if (!end->has_name)
		return true;
	str_split(&ours, '\t', &our_part);
	str_split(&theirs, '\t', &their_part);
	return !our_part.len || str_eq(our_part, their_part);
}

static bool
end_matches(const struct sink *out, const struct open_slice *slice, const struct edge *edge,
            struct str text)
{
	return !slice->ended &&
	       pairing_end_matches(out, &slice->sortable, buf_str(&slice->text), edge, text);
}

void
pairing_merge_end(struct sink *out, const struct sortable *slice, struct buf *begun,
                  const struct edge *end, struct str text)
{
	struct event begin = sortable_decode(out, slice, buf_str(begun));
	struct event more = sortable_decode(out, &end->sortable, text);
	struct buf *merged = &out->args;

	merged->len = 0;
	json_add_members(merged, begin.args);
	json_add_members(merged, more.args);
	json_close(merged);
	if (begin.args.len && more.args.len)
		json_drop_repeats(merged);
	begun->len = (size_t)(begin.link.ptr + begin.link.len - begun->ptr);
	if (more.link.len && !str_eq(begin.link, more.link)) {
		if (begin.link.len)
			buf_add_char(begun, ',');
		buf_add(begun, more.link);
	}
	buf_add_char(begun, '\t');
	buf_add(begun, buf_str(merged));
}

/* Begins that never end pile up, so no end of one label looks at the same slices twice in vain. */
static struct open_slice *
search_below(struct player *player, struct open_slice *top, const struct edge *edge,
             struct str text)
{
	struct event end =
		text.len ? sortable_decode(player->out, &edge->sortable, text) : (struct event){0};
	struct buf *key = &player->key;
	size_t looks = 0;

	key->len = 0;
	buf_printf(key, "%" PRIu32 " %d %d ", edge->sortable.track, edge->has_name,
	           edge->has_category);
	buf_add(key, end.category);
	buf_add_char(key, '\t');
	buf_add(key, end.name);
	const uint64_t *searched = table_find(&player->searched, buf_str(key));

	for (struct open_slice *slice = top->below;
	     slice && (!searched || slice->arrival > *searched); slice = slice->below, looks++)
		if (end_matches(player->out, slice, edge, text))
			return slice;
	if (looks > LONG_SEARCH)
		*(uint64_t *)table_get(&player->searched, buf_str(key), NULL) = top->arrival;
	return NULL;
}

static struct open_slice *
match_end(struct player *player, struct stack *stack, const struct edge *edge, struct str text)
{
	struct open_slice *slice = stack->top;

	if (slice && !end_matches(player->out, slice, edge, text))
		slice = search_below(player, slice, edge, text);
	if (slice && end_has_fields(text))
		pairing_merge_end(player->out, &slice->sortable, &slice->text, edge, text);
	return slice;
}

static void
play(struct player *player, int64_t now, struct str item)
{
	struct edge edge;

	memcpy(&edge, item.ptr, sizeof edge);
	struct str flows = {item.ptr + sizeof edge, edge.flow_count * sizeof(struct flow)};
	struct str text = str_after(item, sizeof edge + flows.len);
	struct track *track = track_root(player->out->tracks[edge.sortable.track]);
	struct stack *stack = track->stack
	                              ? track->stack
	                              : (track->stack = sink_alloc(player->out, sizeof *stack));
	struct open_slice *slice;

	close_ended(player, stack, now, edge.action);
	if (edge.action == EDGE_FLOW_NEXT) {
		attach_flows(&stack->waiting_flows, flows, now);
		return;
	}
	if (edge.action == EDGE_END)
		slice = match_end(player, stack, &edge, text);
	else
		slice = edge.action == EDGE_FLOW ? stack->top
		                                 : push(player, stack, &edge, now, text);
	if (!slice)
		return;
	attach_flows(&slice->flows, flows, now);
	if (edge.action == EDGE_END && slice != stack->top) {
		set_end(slice, now);
		reckon_earliest_ends(slice);
	} else if (edge.action == EDGE_END || edge.sortable.kind == KIND_INSTANT) {
		slice->ended = true;
		slice->end = now;
		close_slice(player, stack, &stack->top);
	}
}

void
pairing_finish(struct sink *out)
{
	struct player player = {.out = out, .searched = TABLE_OF(uint64_t)};
	struct source *source = &out->source;
	struct sorted item;

	outlines_finish(out, add_outline);
	early_pairs_finish(out);
	if (!source->edges)
		return;
	while (sorter_next(source->edges, &item))
		play(&player, sorter_value(item.key), item.data);
	sorter_free(source->edges);
	for (size_t i = 0; i < source->tracks.count; i++) {
		struct stack *stack = ((struct track *)source->tracks.values[i])->stack;

		while (stack && stack->top)
			close_slice(&player, stack, &stack->top);
		if (stack)
			buf_free(&stack->waiting_flows);
	}
	for (struct open_slice *slice = player.spare; slice; slice = slice->below) {
		buf_free(&slice->text);
		buf_free(&slice->flows);
	}
	table_free(&player.searched);
	buf_free(&player.key);
}
