/*
 * Pairs a track's begins with its ends while the file is read, as long as they come in order
 * of time. Such a slice is sorted once, and not three times. If the track then proves to be of
 * another kind, all slices that were paired here are taken apart again, and pairing.c gets them.
 */
#include "mem.h"
#include "sink/pairing-internal.h"

/* A file may hold all its begins before its ends. */
#define MOST_OPEN_BYTES ((size_t)2 << 20)
#define POSITION_TIE 16

/*
 * What it takes to part a record into its begin and end again. In the record's tie, this follows
 * the position. The end's text follows, and then the begin's, if the end has added to that.
 */
struct ending {
	uint64_t serial;
	uint32_t label, text_len;
	bool has_name, has_category;
} __attribute__((packed));

struct begun {
	struct begun *below;
	int64_t start;
	struct sortable sortable;
	uint64_t serial;
	struct buf text;
};

struct lane {
	enum { LANE_UNTRIED, LANE_EARLY, LANE_SORTED } way;
	int32_t height;
	int64_t latest;
	struct begun *top;
};

struct early_pairs {
	bool given_up;
	uint32_t first_track;
	struct lane *lanes; /* by the index of a track, from the source's first */
	size_t lane_count, lane_cap;
	struct begun *spare;
	size_t open_bytes;
	struct buf texts; /* for the tie of the slice that is being closed */
};

static struct early_pairs *
start(struct sink *out)
{
	struct early_pairs *pairs = out->source.early_pairs = sink_alloc(out, sizeof *pairs);
	const struct track *first = out->source.tracks.values[0];

	pairs->first_track = first->index;
	/* Giving up sorts earlier sources again too, so none of them may have needed sorting. */
	pairs->given_up = !out->options.epoch && first->index != out->tracks_paired_early;
	return pairs;
}

static inline struct lane *
lane_of(struct early_pairs *pairs, uint32_t track)
{
	while (pairs->lane_count <= track - pairs->first_track) {
		MEM_ROOM(pairs->lanes, pairs->lane_count, pairs->lane_cap);
		pairs->lanes[pairs->lane_count++] = (struct lane){.latest = INT64_MIN};
	}
	return &pairs->lanes[track - pairs->first_track];
}

static void
sort_edge(struct sink *out, int64_t ts, const struct edge *edge, struct str text)
{
	sortable_put_piece(pairing_add_edge(out, ts, edge, NULL, text.len), text);
}

/* False for a record of another source, or one that was never paired. */
static bool
take_apart(struct sink *out, const struct sorted *record)
{
	struct edge begin = {0};
	int64_t ts = sorter_value(record->key);

	memcpy(&begin.sortable, record->data.ptr, sizeof begin.sortable);
	if (record->tie.len == POSITION_TIE ||
	    begin.sortable.track < out->source.early_pairs->first_track)
		return false;
	struct ending ending;

	memcpy(&ending, record->tie.ptr + POSITION_TIE, sizeof ending);
	const struct edge end = {.sortable = {.track = begin.sortable.track, .label = ending.label},
	                         .serial = ending.serial,
	                         .action = EDGE_END,
	                         .has_name = ending.has_name,
	                         .has_category = ending.has_category};

	struct str texts = str_after(record->tie, POSITION_TIE + sizeof ending);
	struct str end_text = {texts.ptr, ending.text_len};

	begin.serial = sorter_get_tie(record->tie.ptr + 8);
	begin.action = begin.sortable.kind == KIND_SLICE ? EDGE_BEGIN : EDGE_WHOLE;
	sort_edge(out, ts, &begin,
	          end_has_fields(end_text) ? str_after(texts, end_text.len)
	                                   : str_after(record->data, sizeof begin.sortable));
	if (begin.action == EDGE_BEGIN)
		sort_edge(out, ts + begin.sortable.dur, &end, end_text);
	return true;
}

static void
copy_item(struct sorter *to, const struct sorted *item)
{
	memcpy(sorter_add(to, item->key, item->tie.len, item->data.len), item->tie.ptr,
	       item->tie.len + item->data.len);
}

/* The other records wait in a small sorter, so that no two large ones exist at once. */
static void
take_records_apart(struct sink *out)
{
	struct source *source = &out->source;
	struct sorter *others = sorter_new(out->options.memory / 8);
	bool shared = source->records == out->records;
	struct sorted item;

	while (sorter_next(source->records, &item))
		if (!take_apart(out, &item))
			copy_item(others, &item);
	sorter_free(source->records);
	source->records = sorter_new(source_records_memory(&out->options));
	if (shared)
		out->records = source->records;
	while (sorter_next(others, &item))
		copy_item(source->records, &item);
	sorter_free(others);
}

static inline struct begun *
pop(struct early_pairs *pairs, struct lane *lane)
{
	struct begun *begun = lane->top;

	lane->top = begun->below;
	lane->height--;
	begun->below = pairs->spare;
	return pairs->spare = begun;
}

/* Slices that are still open go on as sorted begins. */
static void
release(struct sink *out, struct early_pairs *pairs)
{
	for (struct lane *lane = pairs->lanes; lane != pairs->lanes + pairs->lane_count; lane++) {
		while (lane->top) {
			const struct begun *begun = pop(pairs, lane);

			sort_edge(out, begun->start,
			          &(struct edge){.sortable = begun->sortable,
			                         .serial = begun->serial,
			                         .action = EDGE_BEGIN},
			          buf_str(&begun->text));
		}
	}
	for (struct begun *begun = pairs->spare; begun; begun = begun->below)
		buf_free(&begun->text);
	mem_free(pairs->lanes);
	buf_free(&pairs->texts);
}

static void
give_up(struct sink *out, struct early_pairs *pairs)
{
	take_records_apart(out);
	release(out, pairs);
	pairs->given_up = true;
}

/* Returns where the text goes. */
static inline char *
add_record(struct sink *out, struct position position, const struct sortable *sortable,
           struct ending ending, struct str texts, size_t text_len)
{
	char *at =
		sorter_add(out->source.records, sorter_key(position.ts),
	                   POSITION_TIE + sizeof ending + texts.len, sizeof *sortable + text_len);

	at = sorter_put_tie(sorter_put_tie(at, position.order), position.serial);
	*(struct ending *)at = ending;
	at = sortable_put_piece(at + sizeof ending, texts);
	return (char *)memcpy(at, sortable, sizeof *sortable) + sizeof *sortable;
}

static inline void
open_slice(struct sink *out, struct lane *lane, int64_t ts, const struct edge *edge,
           const struct sortable_text *text)
{
	struct early_pairs *pairs = out->source.early_pairs;
	struct begun *begun = pairs->spare;

	if (!begun) {
		begun = sink_alloc(out, sizeof *begun);
		pairs->open_bytes += sizeof *begun + BUF_SLACK;
	}
	size_t cap = begun->text.cap;

	pairs->spare = begun->below;
	begun->below = lane->top;
	begun->start = ts;
	begun->serial = edge->serial;
	begun->text.len = 0;
	sortable_put_text(buf_room(&begun->text, text->len), text);
	begun->text.len = text->len;
	begun->sortable = edge->sortable;
	begun->sortable.depth = lane->height++;
	pairs->open_bytes += begun->text.cap - cap;
	lane->top = begun;
}

/* False if the end is not that of the innermost slice. */
static inline bool
close_slice(struct sink *out, struct lane *lane, int64_t ts, const struct edge *end,
            const struct sortable_text *text)
{
	struct early_pairs *pairs = out->source.early_pairs;
	struct begun *begun = lane->top;
	struct sortable sortable = begun->sortable;
	struct ending ending = {end->serial, end->sortable.label, 0, end->has_name,
	                        end->has_category};
	struct buf *texts = &pairs->texts;

	texts->len = 0;
	if (text) {
		sortable_put_text(buf_room(texts, text->len), text);
		texts->len = ending.text_len = (uint32_t)text->len;
		if (!pairing_end_matches(out, &sortable, buf_str(&begun->text), end,
		                         buf_str(texts)))
			return false;
	}
	if (end_has_fields(buf_str(texts))) {
		size_t cap = begun->text.cap;

		buf_add(texts, buf_str(&begun->text));
		pairing_merge_end(out, &sortable, &begun->text, end,
		                  (struct str){texts->ptr, ending.text_len});
		pairs->open_bytes += begun->text.cap - cap;
	}
	sortable.dur = ts - begun->start;
	memcpy(add_record(out, (struct position){begun->start, 0, begun->serial}, &sortable, ending,
	                  buf_str(texts), begun->text.len),
	       begun->text.ptr, begun->text.len);
	pop(pairs, lane);
	return true;
}

static inline void
put_instant(struct sink *out, const struct lane *lane, int64_t ts, const struct edge *edge,
            const struct sortable_text *text)
{
	struct sortable sortable = edge->sortable;

	sortable.depth = lane->height;
	sortable_put_text(add_record(out, (struct position){ts, 0, edge->serial}, &sortable,
	                             (struct ending){0}, STR(""), text->len),
	                  text);
}

/* Times are not negative here, so that every length fits. */
static inline bool
is_simple(const struct sink *out, const struct lane *lane, int64_t ts, const struct edge *edge)
{
	if (ts < MAX(lane->latest, 0) || edge->sortable.form != FORM_RECORD ||
	    out->tracks[edge->sortable.track]->nests_with)
		return false;
	if (edge->action == EDGE_END)
		return !edge->flow_count;
	return edge->action == EDGE_BEGIN
	               ? edge->sortable.kind == KIND_SLICE
	               : edge->action == EDGE_WHOLE && edge->sortable.kind == KIND_INSTANT;
}

bool
early_pairs_take(struct sink *out, int64_t ts, const struct edge *edge, const struct flow *flows,
                 const struct sortable_text *text)
{
	struct early_pairs *pairs = out->source.early_pairs ? out->source.early_pairs : start(out);

	if (pairs->given_up)
		return false;
	struct lane *lane = lane_of(pairs, edge->sortable.track);

	if (lane->way == LANE_SORTED || pairs->open_bytes > MOST_OPEN_BYTES ||
	    !is_simple(out, lane, ts, edge)) {
		if (lane->way == LANE_EARLY)
			give_up(out, pairs);
		else
			lane->way = LANE_SORTED;
		return false;
	}
	lane->latest = ts;
	if (edge->action == EDGE_END) {
		/* One that closes nothing is sorted: it is harmless there, and may be needed. */
		if (!lane->top)
			return false;
		if (!close_slice(out, lane, ts, edge, text))
			give_up(out, pairs);
		return !pairs->given_up;
	}
	lane->way = LANE_EARLY;
	if (edge->action == EDGE_BEGIN)
		open_slice(out, lane, ts, edge, text);
	else
		put_instant(out, lane, ts, edge, text);
	for (size_t i = 0; i < edge->flow_count; i++)
		flows_add(out, &flows[i], ts, (struct position){ts, 0, edge->serial});
	return true;
}

/* A reader may say at any time that two tracks have one stack. */
static bool
shares_a_stack(const struct sink *out, struct early_pairs *pairs)
{
	for (uint32_t i = 0; i < pairs->lane_count; i++) {
		const struct track *track = out->tracks[pairs->first_track + i];
		const struct lane lane = pairs->lanes[i];
		bool has_edges = lane.way != LANE_UNTRIED || lane.latest != INT64_MIN;

		if (track->nests_with && has_edges &&
		    (lane.way == LANE_EARLY ||
		     lane_of(pairs, track->nests_with->index)->way == LANE_EARLY))
			return true;
	}
	return false;
}

void
early_pairs_finish(struct sink *out)
{
	struct early_pairs *pairs = out->source.early_pairs;

	if (!pairs || pairs->given_up)
		return;
	if (shares_a_stack(out, pairs)) {
		give_up(out, pairs);
		return;
	}
	for (struct lane *lane = pairs->lanes; lane != pairs->lanes + pairs->lane_count; lane++) {
		while (lane->top) {
			struct begun *begun = pop(pairs, lane);

			begun->sortable.form = FORM_UNENDED;
			begun->sortable.dur = 0;
			sortable_add(out, (struct position){begun->start, 0, begun->serial},
			             &begun->sortable, buf_str(&begun->text));
		}
	}
	release(out, pairs);
	out->tracks_paired_early = out->track_count;
}
