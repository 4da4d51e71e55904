/* Tables of strings by id. A string is read when it is first used, as most may never be. */
#include <inttypes.h>

#include "containers/sqlite/database-internal.h"
#include "mem.h"
#include "sink/args.h"

/* Most ids are small, and those need no hashing. */
#define DENSE_IDS 16384

struct strings {
	struct owned owned;
	struct database *db;
	const char *table_name;
	struct rows *rows;
	struct table by_id;
	struct string *dense[DENSE_IDS];
	struct string empty;
};

static void
release(struct owned *owned)
{
	struct strings *strings = (struct strings *)owned;

	strings->db->owned = owned->next;
	table_free(&strings->by_id);
	mem_free(strings);
}

struct strings *
strings_load(struct database *db, const char *table, const char *id_column, const char *text_column)
{
	struct strings *strings = mem_alloc(sizeof *strings);

	strings->rows = rows_open(db, table, LIST(id_column, text_column));
	strings->owned = (struct owned){db->owned, release};
	db->owned = &strings->owned;
	strings->db = db;
	strings->table_name = arena_keep(&db->arena, str_from(table)).ptr;
	strings->by_id = TABLE_OF(struct string);
	strings->empty.text = STR("");
	return strings;
}

/* NULL if the table lacks it. Of several rows with one id, the last counts. */
static struct string *
fetch(struct strings *strings, int64_t id)
{
	if (!rows_find(strings->rows, id))
		return NULL;
	struct string *string = table_get(&strings->by_id, KEY_OF(id), NULL);

	do
		string->text = arena_keep(&strings->db->arena, rows_text(strings->rows, 1));
	while (rows_find_next(strings->rows));
	if ((uint64_t)id < DENSE_IDS)
		strings->dense[id] = string;
	return string;
}

static struct string *
find(struct strings *strings, int64_t id)
{
	struct string *string = (uint64_t)id < DENSE_IDS ? strings->dense[id]
	                                                 : table_find(&strings->by_id, KEY_OF(id));

	return string ? string : fetch(strings, id);
}

struct string *
rows_string(struct rows *rows, int column, struct strings *strings)
{
	int64_t id = rows_int(rows, column);

	if (id == NO_NUMBER)
		return &strings->empty;
	struct string *string = find(strings, id);

	if (string)
		return string;
	rows_fail(rows, "%s is the string id %" PRId64 ", which %.100s does not have",
	          cursor_of(rows)->wanted[column].name, id, strings->table_name);
	return &strings->empty;
}

struct str
strings_json(struct strings *strings, struct string *string, struct sink *out)
{
	struct database *db = strings->db;

	if (!string->json.len) {
		db->scratch.len = 0;
		args_put_text(out, &db->scratch, string->text);
		string->json = arena_keep(&db->arena, buf_str(&db->scratch));
	}
	return string->json;
}
