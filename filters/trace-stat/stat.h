/* What the parts of trace-stat share. */
#ifndef STAT_H
#define STAT_H

#include "base/figures.h"
#include "base/table.h"
#include "record/columns.h"

/* A column that is summarised. */
struct series {
	const char *name;
	const char *prefix; /* of its figures' columns: "self_", or "" for dur */
	int col;
	bool is_time, of_slices;
};

struct middle {
	struct number median, mad;
};

struct group {
	int64_t count; /* records with a value in any series */
	size_t index;
	struct number *percentiles; /* for each series, each of those asked for */
	struct middle *middles;     /* for each series, with --median */
	struct str fields;          /* its figures as written, with --each */
	struct figures figures[];
};

/* A percentile, in millionths of a percent. */
struct percentile {
	struct str name;
	int64_t parts;
};

struct stat_job {
	struct rec *in;
	struct columns keys;
	struct series *series;
	size_t series_count;
	struct percentile *percentiles;
	size_t percentile_count;
	struct table groups;
	bool medians;
	size_t memory;             /* for each sorter or list */
	struct sorter *values;     /* only for percentiles and medians */
	struct disk_list *records; /* only for --each */
	struct buf value_bytes;
	struct arena arena;
};

void stat_add_series(struct stat_job *job, struct str name);
/* The group of the current record. Call stat_start once all series are added. */
struct group *stat_group(struct stat_job *job);
void stat_start(struct stat_job *job);

/* merge.c: reads earlier outputs. `keys` is NULL for the columns before `count`. */
void stat_merge(struct stat_job *job, const char *keys);

/* percentiles.c */
void stat_want_percentiles(struct stat_job *job, const char *list);
void stat_hold_value(struct stat_job *job, const struct group *group, size_t series,
                     struct number value);
/* After the last value: finds the percentiles and medians that were asked for. */
void stat_rank_values(struct stat_job *job);

/* report.c */
void stat_report(struct stat_job *job, int64_t limit);
/* Writes the held records, each with the figures of its group. */
void stat_report_each(struct stat_job *job);

#endif
