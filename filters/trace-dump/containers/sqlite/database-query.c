/* Reads through SQLite, and keeps the SQL that a file brings with it from doing harm. */
#include <time.h>

#include "containers/sqlite/database-internal.h"
#include "mem.h"

#define LOCK_WAIT_MS 5000
#define RETRY_MS 2
/* What views and generated columns may spend. database-vfs.c limits their temporary files. */
#define LEAST_NS INT64_C(2000000000)
#define NS_PER_BYTE 500
#define MOST_MEMORY (32 << 20)
#define MOST_VALUE_BYTES (1 << 20)
#define MOST_PATTERN_BYTES 100
#define MOST_INSTRUCTIONS 25000
#define INSTRUCTIONS_PER_CHECK 1000

static int64_t
cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* While limits are on, `spent_ns` has their start taken off. */
static int
is_out_of_time(void *database)
{
	const struct database *db = database;

	return (db->spent_ns + cpu_ns() - LEAST_NS) / NS_PER_BYTE > (int64_t)files_size(db->files);
}

void
query_limit(struct database *db)
{
	db->spent_ns -= cpu_ns();
	sqlite3_progress_handler(db->sqlite, INSTRUCTIONS_PER_CHECK, is_out_of_time, db);
	sqlite3_hard_heap_limit64(sqlite3_memory_used() + MOST_MEMORY);
}

static const char *
why_not_computed(struct database *db, int result)
{
	switch (result & 0xff) {
	case SQLITE_INTERRUPT:
		return "it takes too long for a file of this size";
	case SQLITE_FULL:
		return "it takes too much temporary space for a file of this size";
	case SQLITE_NOMEM:
		return "it takes too much memory";
	case SQLITE_TOOBIG:
		return "it has a row or a value of over 1 MiB";
	case SQLITE_ERROR:
		return sqlite3_errmsg(db->sqlite);
	default:
		return query_fault(db, result);
	}
}

void
query_unlimit(struct database *db, struct schema_table *table, int result)
{
	db->spent_ns += cpu_ns();
	sqlite3_progress_handler(db->sqlite, 0, NULL, NULL);
	sqlite3_hard_heap_limit64(0);
	if (result == SQLITE_OK)
		return;
	table->fault = database_text(db, "%s%.100s cannot be read: %.200s",
	                             table->root ? "the table " : "the view or virtual table ",
	                             table->name, why_not_computed(db, result));
	database_fail(db->in, "%s", table->fault);
}

static void
refuse_call(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	char message[100];

	(void)count, (void)arguments;
	sqlite3_snprintf(sizeof message, message, "%s() is not run, as its time has no bound",
	                 (const char *)sqlite3_user_data(context));
	sqlite3_result_error(context, message, -1);
}

static void
defend(sqlite3 *sqlite)
{
	/* SQLite cannot be stopped inside a function, and one call of these can take minutes. */
	static const struct {
		const char *name;
		int arguments;
	} slow[] = {{"instr", 2},      {"replace", 3},    {"trim", 2},    {"ltrim", 2},
	            {"rtrim", 2},      {"unhex", 2},      {"printf", -1}, {"format", -1},
	            {"json_patch", 2}, {"jsonb_patch", 2}};

	for (size_t i = 0; i < LENGTH(slow); i++)
		sqlite3_create_function(sqlite, slow[i].name, slow[i].arguments,
		                        SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
		                        (void *)slow[i].name, refuse_call, NULL, NULL);
	sqlite3_db_config(sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(sqlite, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
	sqlite3_db_config(sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	sqlite3_drop_modules(sqlite, NULL);
	sqlite3_limit(sqlite, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_limit(sqlite, SQLITE_LIMIT_LENGTH, MOST_ROW_BYTES);
	sqlite3_limit(sqlite, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MOST_PATTERN_BYTES);
	sqlite3_limit(sqlite, SQLITE_LIMIT_VDBE_OP, MOST_INSTRUCTIONS);
	sqlite3_extended_result_codes(sqlite, 1);
}

/* A reader that may not write to the -shm file must also wait for a writer to set that up. */
static bool
writer_is_in_the_way(int result)
{
	return (result & 0xff) == SQLITE_BUSY || result == SQLITE_READONLY_RECOVERY ||
	       result == SQLITE_READONLY_CANTINIT;
}

/* A statement that is left unfinished keeps its lock and its state, until we disconnect. */
static int
hold_state(struct database *db)
{
	sqlite3_stmt *query = query_prepare(db, "PRAGMA main.schema_version");
	int result = query ? sqlite3_step(query) : sqlite3_extended_errcode(db->sqlite);

	for (int waited = 0; query && writer_is_in_the_way(result) && waited < LOCK_WAIT_MS;
	     waited += RETRY_MS) {
		sqlite3_reset(query);
		nanosleep(&(struct timespec){.tv_nsec = RETRY_MS * 1000000L}, NULL);
		result = sqlite3_step(query);
	}
	return result == SQLITE_ROW ? SQLITE_OK : result;
}

int
database_connect(struct database *db, const char *path)
{
	/* The file's header may ask for any size of cache. */
	const char *settings = "PRAGMA temp_store = FILE; PRAGMA cell_size_check = ON;"
			       "PRAGMA cache_size = -2000";

	db->files = files_new(&db->pages, path);
	int result = files_connect(db->files, &db->sqlite);

	if (result != SQLITE_OK)
		return result;
	defend(db->sqlite);
	result = hold_state(db);
	return result == SQLITE_OK ? sqlite3_exec(db->sqlite, settings, NULL, NULL, NULL) : result;
}

void
database_disconnect(struct database *db)
{
	for (sqlite3_stmt *query; db->sqlite && (query = sqlite3_next_stmt(db->sqlite, NULL));)
		sqlite3_finalize(query);
	sqlite3_close(db->sqlite);
	files_free(db->files);
	db->sqlite = NULL;
	db->files = NULL;
}

const char *
query_fault(struct database *db, int result)
{
	if (writer_is_in_the_way(result))
		return "a writer has kept the database locked for 5 seconds; read it once that is "
		       "done";
	if ((result & 0xff) == SQLITE_IOERR && files_fault(db->files))
		return files_fault(db->files);
	if ((result & 0xff) == SQLITE_CANTOPEN || result == SQLITE_PROTOCOL)
		return "its -wal or -journal file cannot be opened";
	if (result == SQLITE_TOOBIG)
		return "a row is longer than 256 MiB, or the database is corrupt";
	return database_text(db, "%s%.200s", (result & 0xff) == SQLITE_IOERR ? "" : CORRUPT,
	                     sqlite3_errmsg(db->sqlite));
}

sqlite3_stmt *
query_prepare(struct database *db, const char *format, ...)
{
	sqlite3_stmt *query = NULL;
	va_list args;

	va_start(args, format);
	char *sql = sqlite3_vmprintf(format, args);

	va_end(args);
	sqlite3_prepare_v2(db->sqlite, sql ? sql : "out of memory", -1, &query, NULL);
	sqlite3_free(sql);
	return query;
}

static int
run(struct database *db, sqlite3_stmt *query)
{
	sqlite3_step(query);
	return query ? sqlite3_finalize(query) : sqlite3_extended_errcode(db->sqlite);
}

/*
 * What is no plain table is copied to one, with the columns c0, c1 and so on. So the file's SQL
 * runs once, under limits, and each row has an id to be found by.
 */
static void
make_copy(struct database *db, struct schema_table *table)
{
	bool computed = !table->root || table->generated;
	struct buf columns = {0};

	table->copy = ++db->copies;
	for (size_t i = 0; i < table->column_count; i++)
		buf_printf(&columns, ", c%zu", i);
	query_limit(db);
	int result =
		run(db, query_prepare(db, "CREATE TEMP TABLE copy%u (id INTEGER PRIMARY KEY%s)",
	                              table->copy, buf_cstr(&columns)));

	sqlite3_limit(db->sqlite, SQLITE_LIMIT_LENGTH,
	              computed ? MOST_VALUE_BYTES : MOST_ROW_BYTES);
	if (result == SQLITE_OK)
		result = run(db,
		             query_prepare(db,
		                           "INSERT INTO temp.copy%u SELECT %s, * FROM main.\"%w\"",
		                           table->copy, table->rowid ? table->rowid : "NULL",
		                           table->name));
	sqlite3_limit(db->sqlite, SQLITE_LIMIT_LENGTH, MOST_ROW_BYTES);
	query_unlimit(db, table, result);
	buf_free(&columns);
}

/* Selects the row's id and then the wanted columns. `clause` has %s for the id. */
static bool
prepare_rows(struct cursor *cursor, const char *clause)
{
	struct database *db = cursor->db;
	struct schema_table *table = cursor->table;

	if (!table_is_plain(table) && !table->copy && !table->fault)
		make_copy(db, table);
	if ((cursor->fault = table->fault))
		return false;
	const char *id = table->copy ? "id" : table->rowid;
	sqlite3_str *sql = sqlite3_str_new(db->sqlite);

	sqlite3_str_appendf(sql, "SELECT %s", id);
	for (const struct wanted *at = cursor->wanted; at < cursor->wanted + cursor->count; at++) {
		if (at->stored < 0)
			sqlite3_str_appendall(sql, ", NULL");
		else if (table->copy)
			sqlite3_str_appendf(sql, ", c%d", at->stored);
		else
			sqlite3_str_appendf(sql, ", t.\"%w\"", at->name);
	}
	if (table->copy)
		sqlite3_str_appendf(sql, " FROM temp.copy%u ", table->copy);
	else
		sqlite3_str_appendf(sql, " FROM main.\"%w\" AS t NOT INDEXED ", table->name);
	sqlite3_str_appendf(sql, clause, id);
	cursor->query = query_prepare(db, "%z", sqlite3_str_finish(sql));
	if (!cursor->query)
		cursor->fault = query_fault(db, sqlite3_errcode(db->sqlite));
	return cursor->query;
}

/* Text is copied, since readers count on a buffer's slack after it. */
static void
take_value(sqlite3_value *value, struct cell *cell, struct buf *text)
{
	int type = sqlite3_value_type(value);

	if (type == SQLITE_INTEGER) {
		*cell = (struct cell){.type = CELL_INT, .whole = sqlite3_value_int64(value)};
	} else if (type == SQLITE_FLOAT) {
		*cell = (struct cell){.type = CELL_REAL, .real = sqlite3_value_double(value)};
	} else if (type == SQLITE_NULL) {
		*cell = (struct cell){.type = CELL_NULL};
	} else {
		const void *bytes =
			type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);

		text->len = 0;
		buf_add_bytes(text, bytes ? bytes : "",
		              bytes ? (size_t)sqlite3_value_bytes(value) : 0);
		*cell = cell_of_text(buf_str(text));
	}
}

static bool
step(struct cursor *cursor)
{
	int result = sqlite3_step(cursor->query);

	if (result != SQLITE_ROW) {
		cursor->fault = result == SQLITE_DONE ? NULL : query_fault(cursor->db, result);
		return false;
	}
	cursor->fault = NULL;
	cursor->rows.id = sqlite3_column_int64(cursor->query, 0);
	for (size_t i = 0; i < cursor->count; i++)
		take_value(sqlite3_column_value(cursor->query, (int)i + 1), &cursor->cells[i],
		           &cursor->wanted[i].text);
	return true;
}

bool
query_next(struct cursor *cursor)
{
	int64_t previous = cursor->rows.id;
	bool first = !cursor->query;

	if (cursor->ended || (first && !prepare_rows(cursor, "ORDER BY %s")))
		return false;
	bool found = step(cursor);

	/* SQLite would walk through the same pages of a corrupt table again and again. */
	if (found && !first && cursor->rows.id <= previous)
		cursor->fault = CORRUPT "its rows are out of order";
	cursor->ended = !found || cursor->fault;
	return !cursor->ended;
}

bool
query_seek(struct cursor *cursor, int64_t id)
{
	if (!cursor->query && !prepare_rows(cursor, "WHERE %s = ?"))
		return false;
	sqlite3_reset(cursor->query);
	sqlite3_bind_int64(cursor->query, 1, id);
	return step(cursor);
}
