#include "containers/sqlite/database-scanner-internal.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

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
static const unsigned char *
get_page(struct tree *tree, uint32_t number)
{
	struct pages *pages = tree->pages;

	if (++tree->pages_read <= pages->file_size / pages->size + 1)
		return pages_get(pages, number, &tree->fault);
	fail(tree, CORRUPT "its pages form a loop");
	return NULL;
}

static bool
load(struct tree *tree, struct level *level, uint32_t number)
{
	const unsigned char *page = get_page(tree, number);
	uint32_t size = tree->pages->size;

	level->number = 0;
	if (!page)
		return false;
	if (!level->page)
		level->page = mem_alloc(size + PAGE_SLACK);
	page = memcpy(level->page, page, size);
	if (page[0] != LEAF_PAGE && page[0] != INTERIOR_PAGE)
		return fail(tree, CORRUPT "a page is not part of a table");
	level->is_leaf = page[0] == LEAF_PAGE;
	level->cells = big16(page + 3);
	level->pointers = page + (level->is_leaf ? 8 : 12);
	if (12 + 2 * level->cells > size || (!level->cells && number != tree->root))
		return fail(tree, CORRUPT "a page has an impossible number of rows");
	level->size = size;
	level->number = number;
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

static inline int64_t
id_at(const struct level *level, uint32_t index)
{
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
		if (!(at = get_page(tree, big32(at))))
			return false;
		buf_add_bytes(&tree->spilled, at + 4, MIN(usable - 4, len - tree->spilled.len));
	}
	tree->record = buf_str(&tree->spilled);
	return true;
}

static inline bool
take_row(struct tree *tree, struct level *leaf, uint32_t index)
{
	uint64_t len, id;
	const unsigned char *at = big_varint(big_varint(cell_at(leaf, index), &len), &id);
	size_t usable = tree->pages->usable, used = (size_t)(at - leaf->page);

	leaf->next = index + 1;
	tree->id = (int64_t)id;
	if (used <= usable && len > usable - 35)
		return gather(tree, at, usable - used, len);
	if (used > usable || len > usable - used)
		return fail(tree, CORRUPT "a row lies outside its page");
	tree->record = (struct str){(const char *)at, len};
	return true;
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
	return false;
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
		const struct level *level = &tree->levels[tree->depth];

		if (level->is_leaf)
			return true;
		number = child_at(level, search(level, id));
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
	for (size_t i = 0; i < MOST_LEVELS; i++)
		mem_free(tree->levels[i].page);
	buf_free(&tree->spilled);
}
