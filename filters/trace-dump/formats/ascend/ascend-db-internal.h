/* Ascend's profiler database: ascend-db.c has the tracks, and its siblings a kind of row each. */
#ifndef ASCEND_DB_INTERNAL_H
#define ASCEND_DB_INTERNAL_H

#include "containers/sqlite/database.h"
#include "formats/ascend/ascend-internal.h"

enum ascend_lane {
	ASCEND_PYTORCH,
	ASCEND_PYTHON,
	ASCEND_CANN,
	ASCEND_MSTX,
	ASCEND_OS,
	ASCEND_GC,
	ASCEND_STEPS,
	ASCEND_STREAM,
	ASCEND_STREAM_MSTX,
	ASCEND_GROUP,
	ASCEND_PLANE,
	ASCEND_OVERLAP,
	ASCEND_MEMORY,
	ASCEND_COUNTER, /* and on, one for each series */
};

/* A track's key. What does not apply is NO_NUMBER; `first` and `second` depend on the lane. */
struct ascend_place {
	int64_t lane, pid, tid, device, first, second;
};

struct ascend_db {
	struct database *db;
	struct sink *out;
	struct strings *strings;
	struct string none;
	struct table device_of_pid, pid_of_device, groups; /* all of int64_t, by int64_t */
	struct table group_facts;                          /* ascend_group, by the id of its name */
	struct ascend_place last_place;
	struct track *last_track;
	bool wants_args;
	struct buf args, link, text;
};

/* The caller names a fresh track, unless its lane is a group's or a plane's. */
struct track *ascend_track(struct ascend_db *file, struct ascend_place place);
/* Starts the next event's args and link. */
struct event ascend_event(struct ascend_db *file);
/* Puts the event with those args and that link, unless its row is bad. */
void ascend_put(struct ascend_db *file, const struct rows *rows, struct event *event);
void ascend_link(struct ascend_db *file, enum link_type type, bool origin, int64_t connection);

/* NO_NUMBER for none. */
static inline int64_t
ascend_id(struct rows *rows, int column)
{
	int64_t id = rows_int(rows, column);

	return id == ASCEND_NONE ? NO_NUMBER : id;
}

static inline struct string *
ascend_string(struct ascend_db *file, struct rows *rows, int column)
{
	return ascend_id(rows, column) == NO_NUMBER ? &file->none
	                                            : rows_string(rows, column, file->strings);
}

/* Call it once the event has its category, which must last. */
static inline void
ascend_name(struct event *event, struct string *name)
{
	event->name = name->text;
	event->label_memo = string_label_memo(name, event->category);
}

/* Each adds the columns from `first` to `last` to the args, but not those that say "none". */
void ascend_add_numbers(struct ascend_db *file, struct rows *rows, int first, int last);
void ascend_add_strings(struct ascend_db *file, struct rows *rows, int first, int last);

void ascend_read_device(struct ascend_db *file);
void ascend_read_collectives(struct ascend_db *file);
void ascend_read_host(struct ascend_db *file);
void ascend_read_memory(struct ascend_db *file);
void ascend_read_counters(struct ascend_db *file);

#endif
