/* The inside of the rocpd reader: rocpd.c and the files named after it. */
#ifndef ROCPD_INTERNAL_H
#define ROCPD_INTERNAL_H

#include "formats/amd/rocm-rows-internal.h"

/* Every table of events is opened with these columns, and then its own. */
enum {
	COL_START,
	COL_END,
	COL_EVENT,
	COL_NAME,
	COL_TRACK,
	COL_PID,
	COL_TID,
	COL_AGENT,
	COL_QUEUE,
	COL_STREAM,
	COL_OWN
};
enum { EVENT_CATEGORY = 1, EVENT_STACK, EVENT_CORRELATION, EVENT_EXTDATA };
enum { ARG_NAME = 1, ARG_VALUE, ARG_TYPE };
enum { PMC_COUNTER = 1, PMC_VALUE, PMC_SAMPLE, PMC_XCC, PMC_ENGINE, PMC_INSTANCE };

/* The numbers of a row of `track`, and the like columns of version 3's events: all row ids. */
enum { ID_PROCESS, ID_THREAD, ID_AGENT, ID_QUEUE, ID_STREAM, ID_NAME };

/* The tables of one process. A merged file has several such sets. */
struct rocpd {
	struct input *in;
	struct database *db;
	struct rocm *rocm;
	const char *suffix;
	int64_t scope;
	struct buf version, table_name, key, text, mended, sums;

	/* Version 4's shapes: places are in `track`, and times may be in `timestamp`. */
	bool tracked, timestamped;
	bool unknown_shape;

	struct rows *events, *args, *times, *readings_by_event, *readings_by_sample;
	struct row_cache names, categories, processes, threads, agents, queues, streams, tracks,
		symbols, mangled_symbols, counters;
};

/* A row of any table of events, as far as they are alike. */
struct rocpd_row {
	struct rows *rows;
	struct event event; /* its `ts`, `category`, and the `name` that a marker's text gives */
	int64_t end, event_id, stack_id, category_id;
	int64_t ids[ROW_CACHE_NUMBERS];
	enum event_class host_class;
};

#define MOST_OWN_COLUMNS 14
#define ROCPD_TABLES 7

/* A table of events, and what turns each of its rows into records. */
extern const struct rocpd_table {
	const char *name;
	void (*put)(struct rocpd *rocpd, struct rocpd_row *row);
	const char *name_column, *own[MOST_OWN_COLUMNS];
} rocpd_tables[ROCPD_TABLES];

/* Opens "rocpd_" `table` of this set. One that lacks a column makes the shape unknown. */
struct rows *rocpd_open(struct rocpd *rocpd, const char *table, const char *const *columns);

/* Fills `row` and starts its args with what `event` says of it; false if it is not sound. */
bool rocpd_start_row(struct rocpd *rocpd, struct rocpd_row *row, struct rows *rows);
/* Names the event by the row's string, which lasts until another is looked up. */
void rocpd_name(struct rocpd *rocpd, struct rocpd_row *row);
/* NO_NUMBER unless the agent is a GPU. */
int64_t rocpd_device(struct rocpd *rocpd, struct rocpd_row *row, int64_t agent);
int64_t rocpd_pid(struct rocpd *rocpd, const struct rocpd_row *row);
int64_t rocpd_tid(struct rocpd *rocpd, const struct rocpd_row *row);
struct track *rocpd_thread_track(struct rocpd *rocpd, const struct rocpd_row *row);
struct track *rocpd_device_track(struct rocpd *rocpd, const struct rocpd_row *row, enum lane lane,
                                 int64_t device);

#endif
