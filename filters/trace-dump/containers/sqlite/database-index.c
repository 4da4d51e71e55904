/* A sorted list of keys and row ids, in blocks. Those that do not fit in memory are in a file. */
#include <unistd.h>

#include "containers/sqlite/database-internal.h"
#include "mem.h"
#include "spill/scratch.h"
#include "spill/sorter.h"

#define BLOCK_ENTRIES 256
#define CACHED_BLOCKS 64
#define SORT_MEMORY ((size_t)4 << 20)

struct entry {
	int64_t key, id;
};

struct row_index {
	struct entry cache[CACHED_BLOCKS][BLOCK_ENTRIES];
	size_t cached[CACHED_BLOCKS]; /* the block in each slot */
	int64_t *last_keys;           /* of each block */
	size_t count, blocks, cap, next;
	int64_t key;
	bool incomplete;
	int fd; /* -1 while the cache holds it all */
	struct scratch_reader reader;
};

static void
save_cache(struct row_index *index)
{
	if (index->fd < 0)
		index->fd = scratch_open();
	scratch_write(index->fd, index->cache, sizeof index->cache,
	              (index->blocks - 1) / CACHED_BLOCKS * sizeof index->cache);
}

static void
append(struct row_index *index, int64_t key, int64_t id)
{
	size_t block = index->count / BLOCK_ENTRIES;

	if (block == index->blocks) {
		if (block && block % CACHED_BLOCKS == 0)
			save_cache(index);
		MEM_ROOM(index->last_keys, index->blocks, index->cap);
		index->cached[index->blocks++ % CACHED_BLOCKS] = block;
	}
	index->cache[block % CACHED_BLOCKS][index->count++ % BLOCK_ENTRIES] =
		(struct entry){key, id};
	index->last_keys[block] = key;
}

/* Most key columns rise with the rows, and need no sort. False if this one does not. */
static bool
append_in_order(struct row_index *index, struct rows *rows)
{
	while (rows_next(rows)) {
		int64_t key = rows_int(rows, 0);

		if (key == NO_NUMBER)
			continue;
		if (index->count && key < index->last_keys[index->blocks - 1])
			return false;
		append(index, key, rows->id);
	}
	return true;
}

static void
append_sorted(struct row_index *index, struct rows *rows)
{
	struct sorter *sorter = sorter_new(SORT_MEMORY);
	struct sorted item;
	int64_t id;

	while (rows_next(rows)) {
		int64_t key = rows_int(rows, 0);

		if (key != NO_NUMBER)
			memcpy(sorter_add(sorter, sorter_key(key), 0, sizeof id), &rows->id,
			       sizeof id);
	}
	while (sorter_next(sorter, &item)) {
		memcpy(&id, item.data.ptr, sizeof id);
		append(index, sorter_value(item.key), id);
	}
	sorter_free(sorter);
}

struct row_index *
row_index_new(struct database *db, const char *table, const char *column)
{
	const char *const columns[] = {column, NULL}, *unit = db->in->unit;
	uint64_t place = db->in->place;
	struct row_index *index = mem_alloc(sizeof *index);
	struct rows *rows = rows_open(db, table, columns);

	index->fd = -1;
	if (!append_in_order(index, rows)) {
		index->count = index->blocks = 0;
		rows_close(rows);
		rows = rows_open(db, table, columns);
		append_sorted(index, rows);
	}
	index->incomplete = cursor_of(rows)->fault;
	rows_close(rows);
	if (index->fd >= 0)
		save_cache(index);
	db->in->unit = unit;
	db->in->place = place;
	return index;
}

static inline const struct entry *
entry_at(struct row_index *index, size_t position)
{
	size_t block = position / BLOCK_ENTRIES, slot = block % CACHED_BLOCKS;
	size_t bytes = sizeof index->cache[0];

	if (index->cached[slot] != block) {
		index->reader.offset = block * bytes;
		index->reader.end = index->reader.offset + bytes;
		memcpy(index->cache[slot], scratch_peek(index->fd, &index->reader, bytes, bytes),
		       bytes);
		index->reader.at += bytes;
		index->cached[slot] = block;
	}
	return &index->cache[slot][position % BLOCK_ENTRIES];
}

/* True if `position` is where the entries with this key start, or would. */
static inline bool
starts_at(struct row_index *index, size_t position, int64_t key)
{
	return position <= index->count &&
	       (!position || entry_at(index, position - 1)->key < key) &&
	       (position == index->count || entry_at(index, position)->key >= key);
}

void
row_index_seek(struct row_index *index, int64_t key)
{
	size_t low = 0, high = index->blocks;

	index->key = key;
	for (size_t step = 0; step < 3; step++) {
		if (starts_at(index, index->next + step, key)) {
			index->next += step;
			return;
		}
	}
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (index->last_keys[middle] < key)
			low = middle + 1;
		else
			high = middle;
	}
	low = MIN(low * BLOCK_ENTRIES, index->count);
	for (high = MIN(low + BLOCK_ENTRIES, index->count); low < high;) {
		size_t middle = (low + high) / 2;

		if (entry_at(index, middle)->key < key)
			low = middle + 1;
		else
			high = middle;
	}
	index->next = low;
}

bool
row_index_next(struct row_index *index, int64_t *id)
{
	if (index->next == index->count || entry_at(index, index->next)->key != index->key)
		return false;
	*id = entry_at(index, index->next++)->id;
	return true;
}

bool
row_index_incomplete(const struct row_index *index)
{
	return index->incomplete;
}

void
row_index_free(struct row_index *index)
{
	if (!index)
		return;
	if (index->fd >= 0)
		close(index->fd);
	buf_free(&index->reader.buf);
	mem_free(index->last_keys);
	mem_free(index);
}
