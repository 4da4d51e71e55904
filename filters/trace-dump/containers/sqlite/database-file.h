/* The inside of the database module. The layout of pages is SQLite's documented file format. */
#ifndef DATABASE_FILE_H
#define DATABASE_FILE_H

#include "containers/sqlite/database.h"

#define PAGE_SLACK 32 /* readable bytes after a page or a row, for varints and wide loads */
#define MOST_LEVELS 20

/* A database's pages as of its last commit. */
struct pages {
	int fd, wal_fd; /* -1 if there is none */
	uint32_t size, usable, count;
	uint64_t file_size;
	struct table in_wal;  /* page number to its offset there */
	const char *unusable; /* why no page can be read */
	const char *unsound;  /* why the pages may not be the whole database */
	struct cached_page {
		uint32_t number;
		uint64_t last_used;
	} * cached;
	uint64_t uses;
	unsigned char *cache;
};

void pages_open(struct pages *pages, struct input *in);
void pages_close(struct pages *pages);
/* Takes in the -wal and -journal files beside the file `name`. */
void pages_read_logs(struct pages *pages, const char *name);
/* False if the bytes are not all there; errno is 0 if the file just ended. */
bool pages_read_at(int fd, void *to, size_t len, uint64_t offset);
/* The page, until the next call; NULL, with the cause in `why`, if it cannot be had. */
const unsigned char *pages_get(struct pages *pages, uint32_t number, const char **why);

struct schema_column {
	const char *name;
	struct cell absent; /* its value in rows that are older than the column */
};

struct schema_table {
	const char *name, *unit;
	uint32_t root;
	bool described;
	struct schema_column *columns; /* in the order of storage */
	size_t column_count;
	int rowid_column; /* or -1 */
};

/* What is freed with the database unless it is closed earlier. */
struct owned {
	struct owned *next;
	void (*release)(struct owned *owned);
};

struct database {
	struct input *in;
	struct pages pages;
	struct sqlite3 *sqlite;
	struct sqlite3_vfs *vfs;
	struct table tables;    /* of schema_table, by name in lower case */
	const char *unreadable; /* why there is no schema */
	struct owned *owned;
	struct arena arena;
	struct buf scratch;
};

/* Lets SQLite see `db->pages`. Returns its result code. */
int database_connect(struct database *db);
void database_disconnect(struct database *db);
/* Connects, and fills `tables`; or sets `unreadable`. */
void database_list_tables(struct database *db);
/* NULL if there is no such table. */
struct schema_table *database_describe(struct database *db, const char *name);
/* -1 if there is no such column. */
int database_column_index(const struct schema_table *table, struct str name);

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

/* Row ids by the value of one column. */
struct row_index;

/* Indexes a table's column. */
struct row_index *row_index_new(struct database *db, const char *table, const char *column);
void row_index_seek(struct row_index *index, int64_t key);
/* The next row with the key that was sought. */
bool row_index_next(struct row_index *index, int64_t *id);
bool row_index_incomplete(const struct row_index *index);
void row_index_free(struct row_index *index);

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
