/* Lists of columns, and what a column's name says about its values. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include "base/table.h"
#include "rec.h"

struct columns {
	int count;
	int *cols;
	struct buf joined;

	/* For columns_entry: the last one, and its record from the first column to the last. */
	void *entry;
	struct buf stretch;
	int first_col, last_col;
};

/* The columns in a comma-separated list, each of which must exist. "" is none. */
struct columns columns_named(struct rec *in, const char *list);
/* Those in the list that exist. */
struct columns columns_present(struct rec *in, const char *list);
/* The first `count`: the keys of a summary are those before its `count`. */
struct columns columns_first(struct rec *in, int count);
/* Those that tell timelines apart, as far as the input has them. */
struct columns columns_of_timeline(struct rec *in);
/*
 * Those in the list, or with NULL the timeline's, and `source`, since each has its own clock. With
 * `device` comes `rank`, since each rank numbers its own.
 */
struct columns columns_on_one_clock(struct rec *in, const char *list);
bool columns_hold(const struct columns *columns, int col);
/* The current record's fields joined by tabs: a key for a table, and the start of a summary. */
struct str columns_key(struct columns *columns, const struct rec *in);
/*
 * As table_get with that key, for one table that is never emptied. It is quicker for columns that
 * lie close together and seldom change, as those of a thread do.
 */
void *columns_entry(struct columns *columns, struct table *table, const struct rec *in);
/* Writes the names, each followed by a tab. */
void columns_put_names(const struct columns *columns, const struct rec *in);
/* Writes a key's fields, each followed by a tab. */
void columns_put_key(const struct columns *columns, struct str key);
/* A key may not have the name of a column that the filter makes; `made` has tabs between them. */
void columns_refuse(const struct columns *columns, const struct rec *in, struct str made);
void columns_free(struct columns *columns);

/* True for a column of nanoseconds; tracepipe(5) has the rule. */
bool columns_is_time(struct str name);
/* True for a time that is a moment, not a length. */
bool columns_is_moment(struct str name);
bool columns_is_percent(struct str name);
/* True for a time, a count or an id: a column that trace-dump and trace-stat fill with integers. */
bool columns_is_whole(struct str name);
/* True for a column of names, which are text even where they look like numbers. */
bool columns_is_text(struct str name);
/* For a field that is no plain integer: a time whose digits are grouped is fatal. */
void columns_check_time(const struct rec *in, int col);
/* For text where a number is wanted: a figure written as 1,234 or 1,5 is fatal. */
void columns_check_figure(const struct rec *in, int col);
/* Makes every column readable. */
void columns_want_all(struct rec *in);

#endif
