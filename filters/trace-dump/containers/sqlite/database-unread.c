/* Releases keep adding tables, so one of events that is not read is named. */
#include "containers/sqlite/database-internal.h"
#include "input/warning.h"

static bool
is_left_unread(struct database *db, const struct schema_table *table)
{
	if (!table->root || table->opened)
		return false;
	sqlite3_stmt *query = query_prepare(db, "SELECT 1 FROM main.\"%w\"", table->name);
	bool has_rows = sqlite3_step(query) == SQLITE_ROW;

	sqlite3_finalize(query);
	return has_rows;
}

static bool
has_any_column(struct database *db, const char *table, const char *const *columns)
{
	while (*columns && !database_has_column(db, table, *columns))
		columns++;
	return *columns;
}

void
database_warn_of_unread(struct database *db, const char *const *time_columns,
                        struct str (*shown_name)(const char *table))
{
	struct table told = TABLE_OF(char);

	for (size_t i = 0; !*db->in->error && i < db->tables.count; i++) {
		const struct schema_table *table = db->tables.values[i];
		struct str name = shown_name(table->name);

		if (!name.len || table_find(&told, name) || !is_left_unread(db, table) ||
		    !has_any_column(db, table->name, time_columns))
			continue;
		table_get(&told, name, NULL);
		warning_tell((struct warning){.kind = WARNING_LEFT_OUT, .file = db->in->name},
		             "the events of the table %.*s are not read", STR_SHOWN(name));
	}
	table_free(&told);
}
