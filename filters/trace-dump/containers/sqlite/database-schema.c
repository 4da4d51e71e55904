/* A database's tables, views and columns, as SQLite parses them. */
#include <strings.h>

#include "containers/sqlite/database-internal.h"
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
	struct schema_table *table =
		table_get(root ? &db->tables : &db->views, lower_case(db, name), NULL);

	table->name = arena_keep(&db->arena, name).ptr;
	table->root = root;
	table->unit = database_text(db, "%.*s row ", STR_SHOWN(name));
}

int
database_list_tables(struct database *db)
{
	sqlite3_stmt *query = query_prepare(
		db,
		"SELECT name, rootpage FROM main.sqlite_master WHERE type IN ('table', 'view')");

	while (sqlite3_step(query) == SQLITE_ROW)
		add_table(db, column_text(query, 0), (uint32_t)sqlite3_column_int64(query, 1));
	int result = query ? sqlite3_finalize(query) : sqlite3_errcode(db->sqlite);

	if (result != SQLITE_OK)
		database_forget_tables(db);
	return result;
}

static void
free_tables(struct table *tables)
{
	for (size_t i = 0; i < tables->count; i++)
		mem_free(((struct schema_table *)tables->values[i])->columns);
	table_free(tables);
}

void
database_forget_tables(struct database *db)
{
	free_tables(&db->tables);
	free_tables(&db->views);
}

static struct schema_table *
find_table(struct database *db, const char *name)
{
	struct str key = lower_case(db, str_from(name));
	struct schema_table *table = table_find(&db->tables, key);

	return table ? table : table_find(&db->views, key);
}

bool
database_has(struct database *db, const char *table)
{
	return db && find_table(db, table);
}

const char *
database_table(struct database *db, size_t index)
{
	return db && index < db->tables.count
	               ? ((struct schema_table *)db->tables.values[index])->name
	               : NULL;
}

/* A primary key is the rowid exactly when it needs no index. */
static bool
key_has_index(struct database *db, const char *table)
{
	sqlite3_stmt *query = query_prepare(db, "PRAGMA main.index_list(%Q)", table);
	bool found = false;

	while (!found && sqlite3_step(query) == SQLITE_ROW)
		found = str_is(column_text(query, 3), "pk");
	sqlite3_finalize(query);
	return found;
}

/* Returns SQLite's code. */
static int
list_columns(struct database *db, struct schema_table *table)
{
	enum { NAME = 1, DEFAULT = 4, KEY = 5, HIDDEN = 6 };
	sqlite3_stmt *query = query_prepare(db, "PRAGMA main.table_xinfo(%Q)", table->name);
	size_t cap = 0;

	while (sqlite3_step(query) == SQLITE_ROW) {
		if (sqlite3_column_int(query, KEY) && !key_has_index(db, table->name))
			table->rowid_column = (int)table->column_count;
		table->generated |= sqlite3_column_int(query, HIDDEN) != 0;
		MEM_ROOM(table->columns, table->column_count, cap);
		table->columns[table->column_count++] = (struct schema_column){
			arena_keep(&db->arena, column_text(query, NAME)).ptr,
			sqlite3_column_type(query, DEFAULT) != SQLITE_NULL,
		};
	}
	return query ? sqlite3_finalize(query) : sqlite3_errcode(db->sqlite);
}

/* A column may have taken any of the rowid's three names. */
static const char *
name_rowid(struct database *db, const struct schema_table *table)
{
	static const char *const names[] = {"rowid", "_rowid_", "oid"};

	for (size_t i = 0; table->root && i < LENGTH(names); i++) {
		if (database_column_index(table, str_from(names[i])) >= 0)
			continue;
		sqlite3_stmt *query =
			query_prepare(db, "SELECT %s FROM main.\"%w\"", names[i], table->name);
		const char *name = query ? names[i] : NULL;

		sqlite3_finalize(query);
		return name;
	}
	return NULL;
}

struct schema_table *
database_describe(struct database *db, const char *name)
{
	struct schema_table *table = find_table(db, name);

	if (!table || table->described)
		return table;
	table->described = true;
	table->rowid_column = -1;
	query_limit(db);
	query_unlimit(db, table, list_columns(db, table));
	table->rowid = name_rowid(db, table);
	if (!table->rowid)
		table->rowid_column = -1;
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
