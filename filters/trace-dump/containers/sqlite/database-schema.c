/* A database's tables and columns, as SQLite parses them. */
#include <sqlite3.h>
#include <strings.h>

#include "containers/sqlite/database-file.h"
#include "mem.h"
#include "text/text.h"

static struct str
column_text(sqlite3_stmt *query, int column)
{
	const char *text = (const char *)sqlite3_column_text(query, column);

	return text ? str_from(text) : STR("");
}

static struct str
lower_case(struct database *db, struct str name)
{
	db->scratch.len = 0;
	text_put_lower(&db->scratch, name);
	return buf_str(&db->scratch);
}

static void
add_table(struct database *db, struct str name, uint32_t root)
{
	struct schema_table *table = table_get(&db->tables, lower_case(db, name), NULL);

	table->name = arena_keep(&db->arena, name).ptr;
	table->root = root;
	db->scratch.len = 0;
	buf_printf(&db->scratch, "%.*s row ", STR_SHOWN(name));
	table->unit = arena_keep(&db->arena, buf_str(&db->scratch)).ptr;
}

void
database_list_tables(struct database *db)
{
	const char *sql =
		"SELECT name, rootpage FROM sqlite_master WHERE type = 'table' AND rootpage > 0";
	sqlite3_stmt *query = NULL;
	int result = database_connect(db);

	if (result == SQLITE_OK)
		result = sqlite3_prepare_v2(db->sqlite, sql, -1, &query, NULL);
	while (query && (result = sqlite3_step(query)) == SQLITE_ROW)
		add_table(db, column_text(query, 0), (uint32_t)sqlite3_column_int64(query, 1));
	if (result != SQLITE_DONE && !db->unreadable) {
		db->scratch.len = 0;
		buf_printf(&db->scratch, "the database is corrupt: %.200s",
		           sqlite3_errmsg(db->sqlite));
		db->unreadable = arena_keep(&db->arena, buf_str(&db->scratch)).ptr;
	}
	if (result != SQLITE_DONE)
		table_free(&db->tables);
	sqlite3_finalize(query);
}

bool
database_has(struct database *db, const char *table)
{
	return db && table_find(&db->tables, lower_case(db, str_from(table)));
}

const char *
database_table(struct database *db, size_t index)
{
	return db && index < db->tables.count
	               ? ((struct schema_table *)db->tables.values[index])->name
	               : NULL;
}

/* The inside of an SQL string, whose quotes are doubled. */
static struct str
unquote(struct database *db, struct str literal)
{
	char *text = arena_alloc(&db->arena, literal.len + PAGE_SLACK);
	size_t len = 0;

	for (size_t i = 1; i < literal.len - 1; i += literal.ptr[i] == '\'' ? 2 : 1)
		text[len++] = literal.ptr[i];
	return (struct str){text, len};
}

static struct cell
default_value(struct database *db, struct str literal)
{
	struct number number;
	int64_t whole;

	if (num_int(literal, &whole))
		return (struct cell){.type = CELL_INT, .whole = whole};
	if (number_parse(literal, &number))
		return (struct cell){.type = CELL_REAL, .real = number_double(number)};
	if (literal.len >= 2 && literal.ptr[0] == '\'')
		return (struct cell){.type = CELL_TEXT, .text = unquote(db, literal)};
	return (struct cell){.type = CELL_NULL};
}

/* NULL on failure, which sqlite3_step takes as no rows. */
static sqlite3_stmt *
ask_about(struct database *db, const char *pragma, const char *table)
{
	char *sql = sqlite3_mprintf("PRAGMA main.%s(%Q)", pragma, table);
	sqlite3_stmt *query = NULL;

	if (sql)
		sqlite3_prepare_v2(db->sqlite, sql, -1, &query, NULL);
	sqlite3_free(sql);
	return query;
}

/* A primary key is the rowid exactly when it needs no index. */
static bool
key_has_index(struct database *db, const char *table)
{
	sqlite3_stmt *query = ask_about(db, "index_list", table);
	bool found = false;

	while (!found && sqlite3_step(query) == SQLITE_ROW)
		found = str_is(column_text(query, 3), "pk");
	sqlite3_finalize(query);
	return found;
}

struct schema_table *
database_describe(struct database *db, const char *name)
{
	enum { NAME = 1, DEFAULT = 4, KEY = 5, HIDDEN = 6, NOT_STORED = 2 };
	struct schema_table *table = table_find(&db->tables, lower_case(db, str_from(name)));
	size_t cap = 0;

	if (!table || table->described)
		return table;
	sqlite3_stmt *query = ask_about(db, "table_xinfo", table->name);

	table->described = true;
	table->rowid_column = -1;
	while (sqlite3_step(query) == SQLITE_ROW) {
		if (sqlite3_column_int(query, HIDDEN) == NOT_STORED)
			continue;
		if (sqlite3_column_int(query, KEY) && !key_has_index(db, table->name))
			table->rowid_column = (int)table->column_count;
		MEM_ROOM(table->columns, table->column_count, cap);
		table->columns[table->column_count++] = (struct schema_column){
			arena_keep(&db->arena, column_text(query, NAME)).ptr,
			default_value(db, column_text(query, DEFAULT)),
		};
	}
	sqlite3_finalize(query);
	return table;
}

int
database_column_index(const struct schema_table *table, struct str name)
{
	for (size_t i = 0; table && i < table->column_count; i++)
		if (strlen(table->columns[i].name) == name.len &&
		    strncasecmp(table->columns[i].name, name.ptr, name.len) == 0)
			return (int)i;
	return -1;
}

bool
database_has_column(struct database *db, const char *table, const char *column)
{
	return db && database_column_index(database_describe(db, table), str_from(column)) >= 0;
}

const char *
database_column(struct database *db, const char *table, size_t index)
{
	const struct schema_table *schema = database_describe(db, table);

	return schema && index < schema->column_count ? schema->columns[index].name : NULL;
}
