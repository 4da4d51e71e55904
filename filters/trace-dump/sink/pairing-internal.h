/* What the two ways of pairing share: after sorting, and early, while the file is read. */
#ifndef PAIRING_INTERNAL_H
#define PAIRING_INTERNAL_H

#include "sink/sink-internal.h"

enum action { EDGE_BEGIN, EDGE_END, EDGE_WHOLE, EDGE_OUTLINE, EDGE_FLOW, EDGE_FLOW_NEXT };

/*
 * A begin, end or flow, put aside to be played in order of time, which files do not have. In the
 * sorter, `flow_count` flows and then the stored text follow it.
 */
struct edge {
	struct sortable sortable;
	uint64_t serial;
	uint32_t flow_count;
	uint8_t action;
	bool has_name, has_category;
};

/* pairing.c. Returns where the text goes. */
char *pairing_add_edge(struct sink *out, int64_t ts, const struct edge *edge,
                       const struct flow *flows, size_t text_len);

/* The slice's own text is `begun`, and that of the end is `text`. */
bool pairing_end_matches(const struct sink *out, const struct sortable *slice, struct str begun,
                         const struct edge *end, struct str text);
/* Gives a slice, whose text is in `begun`, the links and args of its end too. */
void pairing_merge_end(struct sink *out, const struct sortable *slice, struct buf *begun,
                       const struct edge *end, struct str text);

/* False if an end has no value, link or args. */
static inline bool
end_has_fields(struct str text)
{
	return text.len && !str_ends(text, "\t\t");
}

/*
 * pairing-early.c, for a source that keeps the file's order. It is offered every edge, and false
 * means that the edge must be sorted. Only a bare end has no text.
 */
bool early_pairs_take(struct sink *out, int64_t ts, const struct edge *edge,
                      const struct flow *flows, const struct sortable_text *text);
void early_pairs_finish(struct sink *out);

#endif
