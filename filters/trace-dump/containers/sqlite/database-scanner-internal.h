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

/* A place in one table's b-tree. */
struct tree {
	struct pages *pages;
	uint32_t root;
	int depth; /* the leaf's; -1 before the first row */
	struct level {
		uint32_t number, size, cells, next;
		bool is_leaf;
		unsigned char *page;
		const unsigned char *pointers;
	} levels[MOST_LEVELS];
	uint64_t pages_read;
	bool ended;
	const char *fault;
	int64_t id;
	struct str record; /* PAGE_SLACK readable bytes follow it */
	struct buf spilled;
};

/* Both are false at a fault too. */
bool tree_next(struct tree *tree);
bool tree_seek(struct tree *tree, int64_t id);
void tree_free(struct tree *tree);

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
