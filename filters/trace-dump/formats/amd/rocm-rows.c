#include "formats/amd/rocm-rows-internal.h"

#include <math.h>

#include "formats/hardware-counters.h"
#include "mem.h"

/* A longer text's memory is given back when its slot is reused. */
#define MOST_KEPT_TEXT 1024

struct row_cache
row_cache_make(struct rows *rows, const char *const *columns)
{
	struct row_cache cache = {rows, 0, mem_alloc(ROW_CACHE_SLOTS * sizeof *cache.slots)};

	while (columns[2 + cache.number_count])
		cache.number_count++;
	return cache;
}

void
row_cache_free(struct row_cache *cache)
{
	for (size_t i = 0; i < ROW_CACHE_SLOTS; i++)
		if (cache->slots[i].held)
			buf_free(&cache->slots[i].text);
	mem_free(cache->slots);
	rows_close(cache->rows);
}

struct cached_row *
row_cache_load(struct row_cache *cache, int64_t id)
{
	struct cached_row *row = &cache->slots[(uint64_t)id % ROW_CACHE_SLOTS];

	if (!rows_find(cache->rows, id))
		return NULL;
	if (row->text.cap > MOST_KEPT_TEXT)
		buf_free(&row->text);
	*row = (struct cached_row){id, {row->text.ptr, 0, row->text.cap}, .held = true};
	buf_add(&row->text, rows_text(cache->rows, 1));
	for (size_t i = 0; i < cache->number_count; i++)
		row->numbers[i] = rows_int(cache->rows, 2 + (int)i);
	return row;
}

double
rocm_rows_real(struct rows *rows, int column)
{
	struct number number;

	return rows_number(rows, column, &number) ? number_double(number) : NAN;
}

void
rocm_add_counters(struct rocm *rocm, struct rows *readings, int64_t key, struct row_cache *names,
                  struct buf *sums)
{
	if (!rocm->wants_args || !rows_find(readings, key))
		return;
	sums->len = 0;
	do
		rocm_sum_add(sums, (struct rocm_sum){rows_need(readings, 1),
		                                     rocm_rows_real(readings, 2)});
	while (rows_find_next(readings));
	const struct rocm_sum *sum = (const struct rocm_sum *)sums->ptr;

	hardware_counters_begin(&rocm->args);
	for (size_t left = sums->len / sizeof *sum; left; left--, sum++) {
		const struct cached_row *name =
			row_cache_follow(names, sum->counter, readings, "counter");

		if (name)
			rocm_add_sum(rocm, cached_text(name), sum->value);
	}
	rocm_drop_repeats(rocm);
}

/* A merged rocpd has each table once for every process, with that one's UUID after the name. */
static struct str
shown_name(const char *table)
{
	const char *end = table;

	if (str_starts(str_from(table), "rocpd_info_"))
		return STR("");
	while (*end && (*end != '_' || strspn(end + 1, "0123456789abcdef") < 8))
		end++;
	return str_between(table, end);
}

void
rocm_warn_unread(struct database *db)
{
	database_warn_of_unread(
		db, LIST("start", "start_id", "timestamp", "timestamp_id", "BeginNs"), shown_name);
}
