/*
 * SQLite: a database with the table `records`. A column's type is known only after the last record,
 * and SQLite cannot write to a pipe, so the records and then the database wait in $TMPDIR.
 */
#include <errno.h>
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "spill/disk-list.h"
#include "spill/scratch.h"
#include "text/json.h"
#include "text/text.h"
#include "writer.h"

#define LARGEST_EXACT_DOUBLE ((int64_t)1 << 53)

/* What a column's fields have held so far. */
enum { WHOLE = 1, WIDE_WHOLE = 2, FRACTION = 4, TEXT = 8 };

struct sqlite_column {
	unsigned held;
	bool is_args;
	struct buf scratch;
};

struct database {
	sqlite3 *sqlite;
	const char *folder;
	int fd;
};

/* As in JSON, 007 is text. So is a whole number past 64 bits, which would lose digits. */
static unsigned
kind_of(struct str field, struct number *number)
{
	if (!number_of_field(field, number))
		return TEXT;
	if (!json_is_number(field) && !(number->is_real && isinf(number->real)))
		return TEXT;
	if (number->is_real)
		return FRACTION;
	if (number->whole != (int64_t)number->whole)
		return TEXT;
	return number->whole > LARGEST_EXACT_DOUBLE || number->whole < -LARGEST_EXACT_DOUBLE
	               ? WIDE_WHOLE
	               : WHOLE;
}

static const char *
type_of(const struct sqlite_column *column, struct str name)
{
	if (column->held & TEXT)
		return "TEXT";
	if (column->held & FRACTION)
		return column->held & WIDE_WHOLE ? "NUMERIC" : "REAL";
	return column->held || columns_is_whole(name) ? "INTEGER" : "TEXT";
}

static struct disk_list *
hold_records(struct rec *in, struct sqlite_column *columns, size_t memory)
{
	struct disk_list *held = disk_list_new(memory);
	struct number number;

	for (int col = 0; col < in->width; col++) {
		columns[col] = (struct sqlite_column){0};
		columns[col].is_args = str_is(in->columns[col].name, "args");
		if (columns[col].is_args || columns_is_text(in->columns[col].name))
			columns[col].held = TEXT;
	}
	while (rec_next(in)) {
		for (int col = 0; col < in->width; col++)
			if (!(columns[col].held & TEXT) && rec_get(in, col).len)
				columns[col].held |= kind_of(rec_get(in, col), &number);
		disk_list_add_line(held, in->line);
	}
	return held;
}

static void
check(const struct database *database, int result)
{
	if (result == SQLITE_FULL || result == SQLITE_IOERR || result == SQLITE_CANTOPEN)
		msg_fail("%s: cannot write a temporary file: %s; set TMPDIR to another folder",
		         database->folder, sqlite3_errmsg(database->sqlite));
	if (result != SQLITE_OK && result != SQLITE_DONE)
		msg_fail("-t sqlite: %s", sqlite3_errmsg(database->sqlite));
}

/* SQLite needs the file's name only to open it, as long as it keeps no journal. */
static struct database
open_database(void)
{
	const char *folder = getenv("TMPDIR");
	struct database database = {.folder = folder && *folder ? folder : "/var/tmp"};
	struct buf path = {0};

	buf_printf(&path, "%s%s/tracepipe.XXXXXX", *database.folder == '/' ? "" : "./",
	           database.folder);
	database.fd = mkstemp(buf_cstr(&path));
	if (database.fd < 0)
		msg_fail("%s: cannot create a temporary file: %s; set TMPDIR to another folder",
		         database.folder, strerror(errno));
	int result = sqlite3_open_v2(path.ptr, &database.sqlite,
	                             SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");

	unlink(path.ptr);
	buf_free(&path);
	check(&database, result);
	check(&database, sqlite3_exec(database.sqlite,
	                              "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN",
	                              NULL, NULL, NULL));
	return database;
}

/* Returns the statement that adds a row. */
static sqlite3_stmt *
create_table(const struct database *database, const struct rec *in, struct sqlite_column *columns)
{
	struct buf create = {0}, insert = {0};
	sqlite3_stmt *statement;

	buf_add(&create, STR("CREATE TABLE records"));
	buf_add(&insert, STR("INSERT INTO records VALUES"));
	for (int col = 0; col < in->width; col++) {
		struct str name = text_of_field(in->columns[col].name, &columns[col].scratch);

		buf_add(&create, col ? STR(", \"") : STR(" (\""));
		for (size_t i = 0; i < name.len; i++) {
			if (name.ptr[i] == '"')
				buf_add_char(&create, '"');
			buf_add_char(&create, name.ptr[i]);
		}
		buf_printf(&create, "\" %s", type_of(&columns[col], name));
		buf_add(&insert, col ? STR(", ?") : STR(" (?"));
	}
	buf_add_char(&create, ')');
	buf_add_char(&insert, ')');
	check(database, sqlite3_exec(database->sqlite, buf_cstr(&create), NULL, NULL, NULL));
	check(database,
	      sqlite3_prepare_v2(database->sqlite, buf_cstr(&insert), -1, &statement, NULL));
	buf_free(&create);
	buf_free(&insert);
	return statement;
}

static int
bind_field(sqlite3_stmt *insert, int place, struct str field, struct sqlite_column *column)
{
	struct number number;

	if (!field.len)
		return sqlite3_bind_null(insert, place);
	if (!(column->held & TEXT) && number_of_field(field, &number))
		return number.is_real ? sqlite3_bind_double(insert, place, number.real)
		                      : sqlite3_bind_int64(insert, place, (int64_t)number.whole);
	struct str text = column->is_args ? field : text_of_field(field, &column->scratch);

	return sqlite3_bind_text(insert, place, text.ptr, (int)text.len, SQLITE_STATIC);
}

static void
put_file(int fd)
{
	static char block[OUT_BLOCK];
	uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);

	for (uint64_t at = 0; at < size; at += sizeof block) {
		size_t len = (size_t)MIN(size - at, sizeof block);

		scratch_read(fd, block, len, at);
		out_str((struct str){block, len});
		out_spill();
	}
}

static void
write_sqlite(struct rec *in, const struct format_options *options)
{
	if (out_is_terminal())
		msg_fail("-t sqlite is binary; send it to a file, as in > trace.db");
	struct sqlite_column *columns = mem_alloc((size_t)in->width * sizeof *columns);
	struct disk_list *held = hold_records(in, columns, options->memory);
	struct database database = open_database();
	sqlite3_stmt *insert = create_table(&database, in, columns);
	struct str line;

	while (disk_list_next(held, &line)) {
		rec_replay(in, line.ptr);
		for (int col = 0; col < in->width; col++)
			check(&database,
			      bind_field(insert, col + 1, rec_get(in, col), &columns[col]));
		check(&database, sqlite3_step(insert));
		sqlite3_reset(insert);
	}
	sqlite3_finalize(insert);
	disk_list_free(held);
	check(&database, sqlite3_exec(database.sqlite, "COMMIT", NULL, NULL, NULL));
	check(&database, sqlite3_close(database.sqlite));
	put_file(database.fd);
	close(database.fd);
	for (int col = 0; col < in->width; col++)
		buf_free(&columns[col].scratch);
	mem_free(columns);
}

const struct writer sqlite_writer = {"sqlite", write_sqlite};
