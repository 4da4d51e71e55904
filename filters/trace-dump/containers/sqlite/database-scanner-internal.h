/*
 * Reads the rows of a plain table straight from its pages, as SQLite's documented file format lays
 * them out. It is for a UTF-8 file with no log, while SQLite holds the lock.
 *
 * With it, all of trace-dump is 1.9 times as fast on the Nsight export of `make bench`, and 2.7
 * times on the Ascend database, in CPU time. To measure that, put an empty -wal file beside the
 * database, which sends every row through SQLite.
 */
#ifndef DATABASE_SCANNER_INTERNAL_H
#define DATABASE_SCANNER_INTERNAL_H

#include <stdint.h>

#include "buf.h"

#define PAGE_SLACK 32 /* readable bytes after a page or a row, for varints and wide loads */
/* There is room for so many more after those of a lent leaf. */
#define CELLS_FETCHED_AHEAD 64
#define ROWS_FETCHED_AHEAD 8
#define MOST_LEVELS 20
#define MOST_ROW_BYTES (256 << 20)
#define CORRUPT "the database is corrupt: "
#define CUT_OFF "the database is cut off"

struct pages {
	int fd;
	uint32_t size, usable, count;
	uint64_t file_size;
	bool utf16, wal_mode;
	struct cached_page {
		uint32_t number;
		uint64_t last_used;
	} * cached;
	uint64_t uses;
	unsigned char *cache;
};

/* Takes the sizes from the file's header. Returns why no page can be read, or NULL. */
const char *pages_measure(struct pages *pages);
void pages_free(struct pages *pages);
/* False if the bytes are not all there; errno is 0 if the file just ended. */
bool pages_read_at(int fd, void *to, size_t len, uint64_t offset);

/* A leaf that a job has read. */
struct leaf {
	uint32_t number;
	const unsigned char *page;
	const struct leaf_row {
		int64_t id;
		const struct cell *cells; /* NULL for a row that is left to the tree */
	} * rows;                         /* NULL if the whole page is */
};

/* These two are for any thread. A page's count of rows is 0 unless it is a sound leaf. */
uint32_t leaf_row_count(const struct pages *pages, const unsigned char *page);
/* Gives any row's id; false unless its record lies wholly in the page. */
bool leaf_record(const struct pages *pages, const unsigned char *page, uint32_t index, int64_t *id,
                 struct str *record);

/* A place in one table's b-tree. */
struct tree {
	struct pages *pages;
	uint32_t root;
	const struct layout *layout;
	int depth; /* the leaf's; -1 before the first row */
	struct level {
		uint32_t number, size, cells, next;
		bool is_leaf;
		const unsigned char *page, *pointers;
		unsigned char *copy;         /* holds the page, unless that is lent */
		const struct leaf_row *rows; /* of a lent one */
	} levels[MOST_LEVELS];
	uint64_t pages_read;
	bool ended;
	const char *fault;
	int64_t id;
	const struct cell *cells; /* the row as a job has decoded it; if NULL, it is in `record` */
	struct str record;        /* PAGE_SLACK readable bytes follow it */
	struct buf spilled;

	struct ahead *ahead;
	uint32_t following;     /* the page after the last leaf */
	size_t leaves_in_order; /* that the tree has had to read itself */
};

/* Both are false at a fault too. */
bool tree_next(struct tree *tree);
bool tree_seek(struct tree *tree, int64_t id);
void tree_free(struct tree *tree);
/* Puts a scout where a tree is, without its leaf. */
void tree_go_above(struct tree *scout, const struct tree *tree);
/* The scout's next page at the depth of the leaves, which is not read; 0 at the end or a fault. */
uint32_t tree_next_leaf(struct tree *scout, int depth);

/* True if the tree has gone through enough leaves in order for jobs to read on. */
bool ahead_pays(const struct tree *tree);
/* Sets tree->ahead, and has it begin, or begin again, after the leaf that the tree has read. */
void ahead_start(struct tree *tree);
/* The leaf, until the next call of either; NULL if it is not among the next. */
const struct leaf *ahead_lend(struct ahead *ahead, int depth, uint32_t number);
void ahead_free(struct ahead *ahead);

static inline uint32_t
big16(const unsigned char *at)
{
	return (uint32_t)at[0] << 8 | at[1];
}

static inline uint32_t
big32(const unsigned char *at)
{
	return big16(at) << 16 | big16(at + 2);
}

/* Reads up to nine bytes, and returns their end. */
static inline const unsigned char *
big_varint(const unsigned char *at, uint64_t *value)
{
	uint64_t sum = 0;

	for (int i = 0; i < 8; i++) {
		sum = sum << 7 | (*at & 0x7f);
		if (*at++ < 0x80) {
			*value = sum;
			return at;
		}
	}
	*value = sum << 8 | *at;
	return at + 1;
}

#endif
