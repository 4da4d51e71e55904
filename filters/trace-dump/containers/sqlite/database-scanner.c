#include "containers/sqlite/database-scanner-internal.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cache.h"
#include "containers/sqlite/database-record-internal.h"
#include "mem.h"

#define FILE_HEADER 100
#define CACHE_BYTES ((size_t)2 << 20)
#define CACHE_WAYS 8
#define INTERIOR_PAGE 5
#define LEAF_PAGE 13

bool
pages_read_at(int fd, void *to, size_t len, uint64_t offset)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = pread(fd, (char *)to + done, len - done, (off_t)(offset + done));

		if (got == 0)
			errno = 0;
		if (got <= 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(got, 0);
	}
	return true;
}

const char *
pages_measure(struct pages *pages)
{
	unsigned char header[FILE_HEADER];
	struct stat status;

	if (!pages_read_at(pages->fd, header, FILE_HEADER, 0) || fstat(pages->fd, &status) != 0)
		return errno ? strerror(errno) : CUT_OFF;
	pages->file_size = (uint64_t)status.st_size;
	pages->size = big16(header + 16) == 1 ? 65536 : big16(header + 16);
	pages->usable = pages->size - header[20];
	if (pages->size < 512 || pages->size & (pages->size - 1) || pages->usable < 480)
		return CORRUPT "its page size is impossible";
	pages->wal_mode = header[19] == 2;
	pages->utf16 = big32(header + 56) > 1;
	/* Old writers leave the count of pages stale, and then these two counters differ. */
	pages->count = big32(header + 28);
	if (!pages->count || big32(header + 24) != big32(header + 92))
		pages->count = (uint32_t)((pages->file_size + pages->size - 1) / pages->size);
	return NULL;
}

void
pages_free(struct pages *pages)
{
	mem_free(pages->cached);
	mem_free(pages->cache);
}

/* The slot that has the page, or else the one of its set that has rested longest. */
static size_t
find_slot(const struct pages *pages, uint32_t number)
{
	size_t first = (size_t)number * CACHE_WAYS & (CACHE_BYTES / pages->size - 1),
	       oldest = first;

	for (size_t slot = first; slot < first + CACHE_WAYS; slot++) {
		if (pages->cached[slot].number == number)
			return slot;
		if (pages->cached[slot].last_used < pages->cached[oldest].last_used)
			oldest = slot;
	}
	return oldest;
}

/* The page, until the next call; NULL, with the cause in `why`, if it cannot be had. */
static const unsigned char *
pages_get(struct pages *pages, uint32_t number, const char **why)
{
	if (!pages->cache) {
		pages->cached = mem_alloc(CACHE_BYTES / pages->size * sizeof *pages->cached);
		pages->cache = mem_resize(NULL, CACHE_BYTES, 1);
	}
	size_t slot = find_slot(pages, number);
	unsigned char *page = pages->cache + slot * pages->size;

	if (!number || number > pages->count) {
		*why = CORRUPT "it refers to a page that it does not have";
		return NULL;
	}
	pages->cached[slot].last_used = ++pages->uses;
	if (pages->cached[slot].number == number)
		return page;
	bool whole =
		pages_read_at(pages->fd, page, pages->size, (uint64_t)(number - 1) * pages->size);

	pages->cached[slot].number = whole ? number : 0;
	if (!whole)
		*why = errno ? strerror(errno) : CUT_OFF;
	return whole ? page : NULL;
}

static bool
fail(struct tree *tree, const char *fault)
{
	tree->fault = fault;
	return false;
}

/* No page is in a table twice, which bounds a walk through a file that has loops. */
static bool
count_page(struct tree *tree)
{
	return ++tree->pages_read <= tree->pages->file_size / tree->pages->size + 1 ||
	       fail(tree, CORRUPT "its pages form a loop");
}

/* Returns what is wrong with the page, or NULL. */
static inline const char *
enter(struct level *level, const unsigned char *page, uint32_t size, bool is_root)
{
	level->page = page;
	level->size = size;
	level->is_leaf = page[0] == LEAF_PAGE;
	level->cells = big16(page + 3);
	level->pointers = page + (level->is_leaf ? 8 : 12);
	if (page[0] != LEAF_PAGE && page[0] != INTERIOR_PAGE)
		return CORRUPT "a page is not part of a table";
	if (12 + 2 * level->cells > size || (!level->cells && !is_root))
		return CORRUPT "a page has an impossible number of rows";
	return NULL;
}

/* A pointer past the page gives its end, where take_row and the slack of zeros lead to a fault. */
static inline const unsigned char *
cell_at(const struct level *level, size_t index)
{
	return level->page + MIN(big16(level->pointers + 2 * index), level->size);
}

static uint32_t
child_at(const struct level *level, uint32_t index)
{
	return big32(index < level->cells ? cell_at(level, index) : level->page + 8);
}

static const unsigned char *
copy_page(struct tree *tree, struct level *level, uint32_t number)
{
	const unsigned char *page = pages_get(tree->pages, number, &tree->fault);

	if (!level->copy)
		level->copy = mem_alloc(tree->pages->size + PAGE_SLACK);
	return page ? memcpy(level->copy, page, tree->pages->size) : NULL;
}

/* A scan goes from each leaf to the next, and so does a search for keys that come in order. */
static void
note_leaf(struct tree *tree, uint32_t number, bool was_ahead)
{
	const struct level *parent = &tree->levels[tree->depth - 1];

	tree->leaves_in_order = was_ahead ? 0 : tree->leaves_in_order + (number == tree->following);
	tree->following = child_at(parent, parent->next);
	if (!was_ahead && ahead_pays(tree)) {
		tree->leaves_in_order = 0;
		ahead_start(tree);
	}
}

static bool
load(struct tree *tree, struct level *level, uint32_t number)
{
	level->number = 0;
	if (!count_page(tree))
		return false;
	const struct leaf *lent = tree->ahead ? ahead_lend(tree->ahead, tree->depth, number) : NULL;

	level->rows = lent ? lent->rows : NULL;
	const unsigned char *page = level->rows ? lent->page : copy_page(tree, level, number);

	if (!page || (tree->fault = enter(level, page, tree->pages->size, number == tree->root)))
		return false;
	level->number = number;
	if (level->is_leaf && tree->depth && tree->layout)
		note_leaf(tree, number, lent);
	return true;
}

static bool
descend(struct tree *tree, uint32_t number)
{
	if (tree->depth + 1 == MOST_LEVELS)
		return fail(tree, CORRUPT "its pages form a loop");
	struct level *level = &tree->levels[++tree->depth];

	level->next = 0;
	return (number && level->number == number) || load(tree, level, number);
}

static inline int64_t
id_at(const struct level *level, uint32_t index)
{
	if (level->rows)
		return level->rows[index].id;
	const unsigned char *cell = cell_at(level, index);
	uint64_t id;

	big_varint(level->is_leaf ? big_varint(cell, &id) : cell + 4, &id);
	return (int64_t)id;
}

/* A long row keeps its start in the leaf, and the rest in a chain of pages. */
static bool
gather(struct tree *tree, const unsigned char *at, size_t room, uint64_t len)
{
	size_t usable = tree->pages->usable, least = (usable - 12) * 32 / 255 - 23;
	size_t local = least + (len - least) % (usable - 4);

	if (local > usable - 35)
		local = least;
	if (local + 4 > room)
		return fail(tree, CORRUPT "a row lies outside its page");
	if (len > MOST_ROW_BYTES)
		return fail(tree, "a row is longer than 256 MiB, or the database is corrupt");
	tree->spilled.len = 0;
	buf_add_bytes(&tree->spilled, at, local);
	for (at += local; tree->spilled.len < len;) {
		if (!count_page(tree) || !(at = pages_get(tree->pages, big32(at), &tree->fault)))
			return false;
		buf_add_bytes(&tree->spilled, at + 4, MIN(usable - 4, len - tree->spilled.len));
	}
	tree->record = buf_str(&tree->spilled);
	return true;
}

/* The record is as long as the row says, which may be more than is there. */
static inline struct str
record_at(const struct level *leaf, uint32_t index, int64_t *id)
{
	uint64_t len;
	const unsigned char *at =
		big_varint(big_varint(cell_at(leaf, index), &len), (uint64_t *)id);

	return (struct str){(const char *)at, len};
}

static inline bool
lies_in_page(struct str record, const unsigned char *page, size_t usable)
{
	size_t used = (size_t)((const unsigned char *)record.ptr - page);

	return used <= usable && record.len <= usable - 35 && record.len <= usable - used;
}

static bool
take_long_row(struct tree *tree, const struct level *leaf)
{
	const unsigned char *at = (const unsigned char *)tree->record.ptr;
	size_t usable = tree->pages->usable, used = (size_t)(at - leaf->page);

	if (used > usable || tree->record.len <= usable - 35)
		return fail(tree, CORRUPT "a row lies outside its page");
	return gather(tree, at, usable - used, tree->record.len);
}

/* The text of a row is still in its page. */
__attribute__((always_inline)) static inline void
fetch_later_rows(const struct tree *tree, const struct level *leaf, uint32_t index)
{
	cache_fetch(tree->cells + CELLS_FETCHED_AHEAD,
	            (tree->layout->cell_count + 1) * sizeof *tree->cells);
	cache_fetch(&leaf->rows[index + ROWS_FETCHED_AHEAD], sizeof *leaf->rows);
	if (index + 3 < leaf->cells)
		cache_fetch(cell_at(leaf, index + 3), (size_t)2 * CACHE_LINE);
}

static inline bool
take_row(struct tree *tree, struct level *leaf, uint32_t index)
{
	leaf->next = index + 1;
	tree->cells = leaf->rows ? leaf->rows[index].cells : NULL;
	if (tree->cells) {
		tree->id = leaf->rows[index].id;
		fetch_later_rows(tree, leaf, index);
		return true;
	}
	tree->record = record_at(leaf, index, &tree->id);
	return lies_in_page(tree->record, leaf->page, tree->pages->usable) ||
	       take_long_row(tree, leaf);
}

uint32_t
leaf_row_count(const struct pages *pages, const unsigned char *page)
{
	struct level level;

	return !enter(&level, page, pages->size, false) && level.is_leaf ? level.cells : 0;
}

bool
leaf_record(const struct pages *pages, const unsigned char *page, uint32_t index, int64_t *id,
            struct str *record)
{
	const struct level leaf = {.size = pages->size, .page = page, .pointers = page + 8};

	*record = record_at(&leaf, index, id);
	return lies_in_page(*record, page, pages->usable);
}

bool
tree_next(struct tree *tree)
{
	bool first = tree->depth < 0;
	int64_t previous = tree->id;

	if (tree->ended || tree->fault || (first && !descend(tree, tree->root)))
		return false;
	while (tree->depth >= 0) {
		struct level *level = &tree->levels[tree->depth];

		if (level->is_leaf && level->next < level->cells)
			return take_row(tree, level, level->next) &&
			       (first || tree->id > previous ||
			        fail(tree, CORRUPT "its rows are out of order"));
		if (level->is_leaf || level->next > level->cells)
			tree->depth--;
		else if (!descend(tree, child_at(level, level->next++)))
			return false;
	}
	tree->ended = true;
	tree_free(tree);
	return false;
}

void
tree_go_above(struct tree *scout, const struct tree *tree)
{
	scout->depth = -1;
	scout->pages_read = 0;
	for (const struct level *level = tree->levels; level < tree->levels + tree->depth;
	     level++) {
		if (!descend(scout, level->number)) {
			scout->depth = -1;
			return;
		}
		scout->levels[scout->depth].next = level->next;
	}
}

uint32_t
tree_next_leaf(struct tree *scout, int depth)
{
	while (scout->depth >= 0 && !scout->levels[scout->depth].is_leaf) {
		struct level *level = &scout->levels[scout->depth];

		if (level->next > level->cells)
			scout->depth--;
		else if (scout->depth + 1 == depth)
			return child_at(level, level->next++);
		else if (!descend(scout, child_at(level, level->next++)))
			scout->depth = -1;
	}
	return 0;
}

/* The first cell whose id is not below `id`. */
static uint32_t
search(const struct level *level, int64_t id)
{
	uint32_t low = 0, high = level->cells;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (id_at(level, middle) < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool
find_leaf(struct tree *tree, int64_t id)
{
	tree->depth = -1;
	for (uint32_t number = tree->root; descend(tree, number);) {
		struct level *level = &tree->levels[tree->depth];

		if (level->is_leaf)
			return true;
		level->next = search(level, id);
		number = child_at(level, level->next++);
	}
	tree->depth = -1;
	return false;
}

bool
tree_seek(struct tree *tree, int64_t id)
{
	struct level *leaf = tree->depth < 0 ? NULL : &tree->levels[tree->depth];

	tree->pages_read = 0;
	tree->fault = NULL;
	if (leaf && leaf->next < leaf->cells && id_at(leaf, leaf->next) == id)
		return take_row(tree, leaf, leaf->next);
	if (!leaf || !leaf->cells || id < id_at(leaf, 0) || id > id_at(leaf, leaf->cells - 1)) {
		if (!find_leaf(tree, id))
			return false;
		leaf = &tree->levels[tree->depth];
	}
	uint32_t index = search(leaf, id);

	return index < leaf->cells && id_at(leaf, index) == id && take_row(tree, leaf, index);
}

void
tree_free(struct tree *tree)
{
	ahead_free(tree->ahead);
	tree->ahead = NULL;
	for (size_t i = 0; i < MOST_LEVELS; i++)
		mem_free(tree->levels[i].copy);
	memset(tree->levels, 0, sizeof tree->levels);
	buf_free(&tree->spilled);
}
