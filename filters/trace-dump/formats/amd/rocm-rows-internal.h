/* What the readers of AMD's databases share. */
#ifndef ROCM_ROWS_INTERNAL_H
#define ROCM_ROWS_INTERNAL_H

#include "containers/sqlite/database.h"
#include "formats/amd/rocm-internal.h"

#define ROW_CACHE_SLOTS 2048
#define ROW_CACHE_NUMBERS 6
#define NO_TEXT "-?" /* as the text column of a table that has none */

struct cached_row {
	int64_t id;
	struct buf text;
	int64_t numbers[ROW_CACHE_NUMBERS];
	int note; /* the reader's own verdict on the row; 0 at first */
	bool held;
	struct rocm_kernel kernel; /* if the text names one */
	int64_t category;          /* the id of the one that `label_memo` is for */
	uint32_t label_memo;
};

/* The rows in use of a table that others point into. Even the strings can grow with the trace. */
struct row_cache {
	struct rows *rows;
	size_t number_count;
	struct cached_row *slots;
};

/* `rows` was opened with `columns`: the id, a text, and numbers. */
struct row_cache row_cache_make(struct rows *rows, const char *const *columns);
void row_cache_free(struct row_cache *cache);
struct cached_row *row_cache_load(struct row_cache *cache, int64_t id);

/* NULL if there is no such row. It lasts until the next call on this cache. */
static inline struct cached_row *
row_cache_find(struct row_cache *cache, int64_t id)
{
	struct cached_row *row = &cache->slots[(uint64_t)id % ROW_CACHE_SLOTS];

	return id == NO_NUMBER              ? NULL
	       : row->held && row->id == id ? row
	                                    : row_cache_load(cache, id);
}

/* The same for an id in a row of `from`, of which it is a fault if it leads nowhere. */
static inline struct cached_row *
row_cache_follow(struct row_cache *cache, int64_t id, struct rows *from, const char *what)
{
	struct cached_row *row = row_cache_find(cache, id);

	if (!row && id != NO_NUMBER)
		rows_fail(from, "there is no %s with id %lld", what, (long long)id);
	return row;
}

static inline struct str
cached_text(const struct cached_row *row)
{
	return row ? buf_str(&row->text) : STR("");
}

/* For an event that the row's text names. */
static inline uint32_t *
cached_label_memo(struct cached_row *row, int64_t category)
{
	if (row->category != category) {
		row->category = category;
		row->label_memo = 0;
	}
	return &row->label_memo;
}

/* A counter's value; NaN for NULL, and a fault for text that is no number. */
double rocm_rows_real(struct rows *rows, int column);
/*
 * Adds to the args the sums of the rows that `key` finds in `readings`, whose columns are that key,
 * a row of `names` and a value. `sums` is scratch.
 */
void rocm_add_counters(struct rocm *rocm, struct rows *readings, int64_t key,
                       struct row_cache *names, struct buf *sums);

/* Names each table that has rows with times and was never opened. */
void rocm_warn_unread(struct database *db);

/* As rocm_put, unless the row is bad. */
static inline void
rocm_put_row(struct rocm *rocm, const struct rows *rows, struct event *event, int64_t end)
{
	if (rows->bad)
		rocm_discard(rocm);
	else
		rocm_put(rocm, event, end);
}

#endif
