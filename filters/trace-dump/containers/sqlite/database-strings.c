/* Tables of strings by id. */
#include <inttypes.h>

#include "containers/sqlite/database-cursor.h"
#include "mem.h"
#include "sink/args.h"

/* Most ids are small, and those need no hashing. */
#define DENSE_IDS 16384

struct strings {
	struct owned owned;
	struct database *db;
	const char *table_name;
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
	struct rows *rows = rows_open(db, table, LIST(id_column, text_column));

	strings->owned = (struct owned){db->owned, release};
	db->owned = &strings->owned;
	strings->db = db;
	strings->table_name = arena_keep(&db->arena, str_from(table)).ptr;
	strings->by_id = TABLE_OF(struct string);
	strings->empty.text = STR("");
	while (rows_next(rows)) {
		int64_t id = rows_need(rows, 0);

		if (rows->bad)
			continue;
		struct string *string = table_get(&strings->by_id, KEY_OF(id), NULL);

		string->text = arena_keep(&db->arena, rows_text(rows, 1));
		if ((uint64_t)id < DENSE_IDS)
			strings->dense[id] = string;
	}
	rows_close(rows);
	return strings;
}

static struct string *
find(const struct strings *strings, int64_t id)
{
	return (uint64_t)id < DENSE_IDS ? strings->dense[id]
	                                : table_find(&strings->by_id, KEY_OF(id));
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
