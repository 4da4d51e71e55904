/* What the files of the database module share. */
#ifndef DATABASE_INTERNAL_H
#define DATABASE_INTERNAL_H

#include <sqlite3.h>

#include "containers/sqlite/database-record-internal.h"
#include "containers/sqlite/database-scanner-internal.h"
#include "containers/sqlite/database.h"

struct schema_column {
	const char *name;
	bool has_default;
};

/* A table or a view. */
struct schema_table {
	const char *name, *unit;
	uint32_t root; /* 0 for a view or a virtual table */
	bool described, opened;
	struct schema_column *columns;
	size_t column_count;
	int rowid_column;  /* or -1 */
	const char *rowid; /* what SQL calls it; NULL if there is none to be had */
	bool generated;    /* it has such a column */
	unsigned copy;     /* the number of its temporary copy, once that is made */
	const char *fault; /* why its columns or its copy cannot be had */
};

/* What is freed with the database unless it is closed earlier. */
struct owned {
	struct owned *next;
	void (*release)(struct owned *owned);
};

struct database {
	struct input *in;
	struct pages pages; /* of the input, or of its temporary copy */
	struct files *files;
	sqlite3 *sqlite;
	bool scannable;
	struct table tables, views; /* of schema_table, by name in lower case */
	const char *unreadable;     /* why there is no schema */
	bool cut_off, unfinished;   /* the latter by its journal */
	int64_t spent_ns;           /* on views and generated columns */
	unsigned copies;
	struct owned *owned;
	struct arena arena;
	struct buf scratch;
};

/* Fills `tables` and `views`. Returns SQLite's code. */
int database_list_tables(struct database *db);
void database_forget_tables(struct database *db);
/* NULL if there is no such table or view. */
struct schema_table *database_describe(struct database *db, const char *name);
/* -1 if there is no such column. */
int database_column_index(const struct schema_table *table, struct str name);
/* Lasts as long as the database. */
const char *database_text(struct database *db, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The files of one database, as SQLite gets to see them. */
struct files;

/* With a NULL path, there are no logs and no locks. */
struct files *files_new(struct pages *pages, const char *path);
void files_free(struct files *files);
int files_connect(struct files *files, sqlite3 **sqlite);
bool files_have_wal(const struct files *files);
/* The size of the database with its -wal file. */
uint64_t files_size(const struct files *files);
/* Why a read failed, or NULL. */
const char *files_fault(const struct files *files);
/* True if a writer that no lock could hold off has changed the database. */
bool files_changed(const struct files *files);

/* Opens the database, and holds one committed state of it from then on. Returns SQLite's code. */
int database_connect(struct database *db, const char *path);
void database_disconnect(struct database *db);
/* What SQLite's failure means. */
const char *query_fault(struct database *db, int result);
/* Takes sqlite3_mprintf's formats. NULL on failure, which sqlite3_step takes as no rows. */
sqlite3_stmt *query_prepare(struct database *db, const char *format, ...);
/* Between these two, what the file's own SQL may spend is limited. The second sets the fault. */
void query_limit(struct database *db);
void query_unlimit(struct database *db, struct schema_table *table, int result);

struct wanted {
	int stored;       /* its place in the table, or -1 */
	const char *name; /* as the table has it */
	struct buf text;  /* a number for rows_text, or text from SQLite */
	struct buf key;   /* `,"KEY":`, for rows_add_arg */
};

/* What lies behind a `struct rows`. */
struct cursor {
	struct rows rows;
	struct owned owned;
	struct database *db;
	struct schema_table *table; /* NULL if there are no rows to be had */
	struct wanted *wanted;
	size_t count;
	struct cell *cells; /* of a row that no job has decoded, and then one that stays NULL */
	struct row_index *index;
	const char *fault; /* of the last move */

	bool scanned; /* by `tree`; else by `query` */
	struct tree tree;
	struct layout layout;

	sqlite3_stmt *query;
	bool ended;
};

/* Both move a cursor through SQLite, and are false at a fault too. */
bool query_next(struct cursor *cursor);
bool query_seek(struct cursor *cursor, int64_t id);

/* Row ids by the value of one column. */
struct row_index;

/* Indexes a table's column. */
struct row_index *row_index_new(struct database *db, const char *table, const char *column);
void row_index_seek(struct row_index *index, int64_t key);
/* The next row with the key that was sought. */
bool row_index_next(struct row_index *index, int64_t *id);
bool row_index_incomplete(const struct row_index *index);
void row_index_free(struct row_index *index);

static inline struct cursor *
cursor_of(struct rows *rows)
{
	return (struct cursor *)rows;
}

/* True if its rows are stored as they are read, and can be found by rowid. */
static inline bool
table_is_plain(const struct schema_table *table)
{
	return table->rowid && !table->generated;
}

#endif
