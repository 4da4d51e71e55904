/* Opens and closes a database, and says what is wrong with it as a whole. */
#include "containers/sqlite/database-file.h"
#include "mem.h"

static void
close_database(void *opened)
{
	struct database *db = opened;

	while (db->owned)
		db->owned->release(db->owned);
	for (size_t i = 0; i < db->tables.count; i++)
		mem_free(((struct schema_table *)db->tables.values[i])->columns);
	db->in->unit = NULL;
	database_disconnect(db);
	pages_close(&db->pages);
	table_free(&db->tables);
	arena_free(&db->arena);
	buf_free(&db->scratch);
	mem_free(db);
}

struct database *
database_open(struct input *in)
{
	if (in->opened)
		return in->close_opened == close_database ? in->opened : NULL;
	struct str head = input_peek(in, 16);

	if (head.len < 16 || memcmp(head.ptr, "SQLite format 3", 16) != 0)
		return NULL;
	struct database *db = mem_alloc(sizeof *db);

	db->in = in;
	db->tables = TABLE_OF(struct schema_table);
	in->opened = db;
	in->close_opened = close_database;
	pages_open(&db->pages, in);
	db->unreadable = db->pages.unusable;
	if (!db->unreadable)
		database_list_tables(db);
	return db;
}

struct database *
database_need(struct input *in)
{
	struct database *db = database_open(in);

	if (!db)
		database_fail(in, "is not an SQLite database");
	else if (db->unreadable)
		database_status(db);
	return db && !db->unreadable ? db : NULL;
}

struct database *
database_need_table(struct input *in, const char *table)
{
	struct database *db = database_need(in);

	if (database_has(db, table))
		return db;
	database_fail(in, "the table %s is missing", table);
	return NULL;
}

int
database_fail(struct input *in, const char *format, ...)
{
	struct buf cause = {0};
	va_list args;

	if (*in->error)
		return -1;
	va_start(args, format);
	buf_vprintf(&cause, format, args);
	va_end(args);
	input_refuse(in, "%s", buf_cstr(&cause));
	in->foreign = false;
	buf_free(&cause);
	return -1;
}

int
database_status(struct database *db)
{
	if (db->pages.unsound || db->unreadable)
		database_fail(db->in, "%s", db->pages.unsound ? db->pages.unsound : db->unreadable);
	return *db->in->error ? -1 : 0;
}
