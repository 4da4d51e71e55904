/* Opens and closes a database, and says what is wrong with it as a whole. */
#define _XOPEN_SOURCE 700 /* realpath */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers/sqlite/database-internal.h"
#include "input/seekable.h"
#include "mem.h"

static void
close_database(void *opened)
{
	struct database *db = opened;

	while (db->owned)
		db->owned->release(db->owned);
	db->in->unit = NULL;
	database_disconnect(db);
	database_forget_tables(db);
	if (db->pages.fd != db->in->fd)
		close(db->pages.fd);
	pages_free(&db->pages);
	arena_free(&db->arena);
	buf_free(&db->scratch);
	mem_free(db);
}

/* The logs lie beside the file that a link, or standard input, leads to. NULL if it has no name. */
static const char *
find_path(struct database *db)
{
	char *real = realpath(strcmp(db->in->name, "-") == 0 ? "/dev/stdin" : db->in->name, NULL);
	struct stat named, opened;
	bool same = real && stat(real, &named) == 0 && fstat(db->pages.fd, &opened) == 0 &&
	            named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
	const char *path = same ? database_text(db, "%s", real) : NULL;

	free(real);
	return path;
}

/* Returns why that cannot be done, or NULL. */
static const char *
read_schema(struct database *db, const char *path)
{
	const char *fault = pages_measure(&db->pages);

	if (fault)
		return fault;
	int result = database_connect(db, path);

	/* Undoing the write would change the file, but --salvage may still have its rows. */
	if (result == SQLITE_READONLY_ROLLBACK) {
		db->unfinished = true;
		database_disconnect(db);
		result = database_connect(db, NULL);
	}
	bool logged = files_have_wal(db->files);

	db->scannable = !logged && !db->pages.utf16;
	db->cut_off = !logged && db->pages.count > db->pages.file_size / db->pages.size;
	if (result == SQLITE_OK)
		result = database_list_tables(db);
	return result == SQLITE_OK ? NULL : query_fault(db, result);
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
	db->tables = db->views = TABLE_OF(struct schema_table);
	in->opened = db;
	in->close_opened = close_database;
	db->pages.fd = seekable_open(in);
	db->unreadable = read_schema(db, db->pages.fd == in->fd ? find_path(db) : NULL);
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

/* Why the pages may be of no one state, or NULL. Any other fault may only follow from this. */
static const char *
why_torn(const struct input *in)
{
	const struct database *db = in->close_opened == close_database ? in->opened : NULL;

	if (db && db->unfinished)
		return "its -journal file shows a write that was never finished; once the "
		       "writer has ended, opening it with sqlite3 undoes that write";
	if (db && db->files && files_changed(db->files))
		return "a writer changed the database while it was read; read it again";
	return NULL;
}

int
database_fail(struct input *in, const char *format, ...)
{
	const char *torn = why_torn(in);
	struct buf cause = {0};
	va_list args;

	if (torn)
		*in->error = '\0';
	if (*in->error)
		return -1;
	va_start(args, format);
	buf_vprintf(&cause, format, args);
	va_end(args);
	input_refuse(in, "%s", torn ? torn : buf_cstr(&cause));
	in->foreign = false;
	buf_free(&cause);
	return -1;
}

int
database_status(struct database *db)
{
	const char *fault = db->cut_off ? CUT_OFF : db->unreadable;

	if (fault || (fault = why_torn(db->in)))
		database_fail(db->in, "%s", fault);
	return *db->in->error ? -1 : 0;
}

const char *
database_text(struct database *db, const char *format, ...)
{
	struct buf text = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	const char *kept = arena_keep(&db->arena, buf_str(&text)).ptr;

	buf_free(&text);
	return kept;
}
