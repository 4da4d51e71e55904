/* What -t chrome and -t perfetto share: records as events on tracks whose ids do not collide. */
#ifndef EXPORT_H
#define EXPORT_H

#include "base/number.h"
#include "record/link-list.h"
#include "viewers/lanes-internal.h"
#include "viewers/tracks.h"

/* A group's `own`. */
struct export_group {
	int32_t pid;
	bool declared; /* the writer's */
};

/* A track's `own`. */
struct export_track {
	struct lanes lanes;
	int64_t latest_ts;
};

/* One item of `link`. */
struct arrow_end {
	struct link_end link;
	uint64_t id; /* unique across sources */
};

struct exporter {
	struct rec *in;
	struct tracks tracks;
	struct span_columns span_cols;
	int name_col, category_col, value_col, link_col, args_col;
	struct columns added_cols; /* those that trace-dump does not write */
	struct table ids, counters;
	int32_t last_free_id;
	struct buf key, args, text;

	/* The current record's. */
	struct span span;
	struct track *track;
};

struct exporter export_start(struct rec *in);
/* Moves to the next record. A timeline that is not in `ts` order is fatal. */
bool export_next(struct exporter *exporter);

static inline struct lanes *
export_lanes(const struct track *track)
{
	return &((struct export_track *)track->own)->lanes;
}

/* Gives the current slice or instant its lane. */
static inline struct lane *
export_place(const struct exporter *exporter)
{
	struct lanes *lanes = export_lanes(exporter->track);

	return exporter->span.kind == KIND_INSTANT ? lanes_first(lanes, exporter->span.start)
	                                           : lanes_place(lanes, exporter->span);
}

static inline struct export_group *
export_group_of(const struct track *track)
{
	return track->group->own;
}

/* A pid or tid that nothing else has: the stated one if it is free. A tid may be its `pid`. */
int32_t export_claim_id(struct exporter *exporter, struct str stated, int32_t pid);
/* The writer's id for the current counter, which is 0 until the writer sets it. */
uint64_t *export_counter(struct exporter *exporter);
/* The current counter's value; NaN if it has none. */
struct number export_value(const struct exporter *exporter);
/* The record's `args` with its added columns, as a valid JSON object; empty for none. */
struct str export_args(struct exporter *exporter);
/* Takes the next item off a record's `link`. */
bool export_next_link(const struct exporter *exporter, struct str *rest, struct arrow_end *end);
/* Names, as plain text that lasts until the next call. */
struct str export_group_name(struct exporter *exporter, const struct group *group);
struct str export_lane_name(struct exporter *exporter, const struct track *track,
                            const struct lane *lane);
/* Closes all lanes too. */
void export_free(struct exporter *exporter);

#endif
