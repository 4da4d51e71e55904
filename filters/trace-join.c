/* trace-join: add to each record the columns of the row of a file that has the same key. */
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"

struct lookup {
	struct table rows; /* from a key to the row's other fields, joined by tabs */
	struct arena fields;
	struct columns others;
};

static bool
reads_stdin(char **operands)
{
	for (char **operand = operands; *operand; operand++)
		if (strcmp(*operand, "-") == 0)
			return true;
	return !*operands;
}

static int
find_same(struct rec *in, const struct rec *file, int file_col, struct buf *name)
{
	name->len = 0;
	buf_add(name, file->columns[file_col].name);
	return rec_find(in, buf_cstr(name));
}

static void
list_shared_columns(struct rec *in, const struct rec *file, struct buf *list)
{
	struct buf name = {0};

	for (int col = 0; col < file->width; col++)
		if (find_same(in, file, col, &name) >= 0)
			buf_printf(list, "%s%s", list->len ? "," : "", buf_cstr(&name));
	if (!list->len)
		msg_fail("%s: has no column in common with the input", file->name);
	buf_free(&name);
}

/* Returns the place in `in` of each column of `file` that is no key. */
static int *
add_columns(struct rec *in, struct rec *file, const struct columns *keys, struct lookup *lookup)
{
	struct columns *others = &lookup->others;
	int *added = mem_resize(NULL, (size_t)file->width, sizeof *added);
	struct buf name = {0};

	others->cols = mem_resize(NULL, (size_t)file->width, sizeof *others->cols);
	columns_want_all(file);
	for (int col = 0; col < file->width; col++) {
		if (columns_hold(keys, col))
			continue;
		if (find_same(in, file, col, &name) >= 0)
			msg_fail("%s: the input has a column '%s' too; add it to --key, or rename "
			         "or drop one of them with trace-cut",
			         file->name, buf_cstr(&name));
		added[others->count] = rec_add(in, arena_keep(&lookup->fields, buf_str(&name)).ptr);
		others->cols[others->count++] = col;
	}
	buf_free(&name);
	return added;
}

static void
read_rows(struct lookup *lookup, struct rec *file, struct columns *keys)
{
	while (rec_next(file)) {
		bool fresh;
		struct str *row = table_get(&lookup->rows, columns_key(keys, file), &fresh);

		if (!fresh)
			rec_fail(file,
			         "an earlier row has the same key; name more columns in --key");
		*row = arena_keep(&lookup->fields, columns_key(&lookup->others, file));
	}
}

int
main(int argc, char **argv)
{
	const char *key_list = NULL;
	const struct cli_option options[] = {
		{'k', "key=cols", cli_text, &key_list,
	         "columns that must agree (default: all that both have); '' for none"},
		{0},
	};
	char **operands = cli_parse(argc, argv, "[-k cols] table [file ...]", options);

	if (!*operands)
		msg_fail("needs a file of rows to add; try --help");
	char *table_operand[] = {*operands++, NULL};

	if (reads_stdin(table_operand) && reads_stdin(operands))
		msg_fail("the table and the records cannot both be standard input");
	struct rec *file = records_open(table_operand), *in = records_open(operands);
	struct lookup lookup = {.rows = TABLE_OF(struct str)};
	struct buf shared = {0};

	if (!key_list) {
		list_shared_columns(in, file, &shared);
		key_list = buf_cstr(&shared);
	}
	struct columns file_keys = columns_named(file, key_list),
		       keys = columns_named(in, key_list);
	int *added = add_columns(in, file, &file_keys, &lookup);

	read_rows(&lookup, file, &file_keys);
	rec_free(file);
	rec_pass_header(in);
	while (rec_next(in)) {
		const struct str *row = table_find(&lookup.rows, columns_key(&keys, in));
		struct str rest = row ? *row : STR(""), field;

		for (int i = 0; i < lookup.others.count; i++) {
			str_split(&rest, '\t', &field);
			rec_set(in, added[i], field);
		}
		rec_pass(in);
	}
	mem_free(added);
	buf_free(&shared);
	columns_free(&keys);
	columns_free(&file_keys);
	columns_free(&lookup.others);
	table_free(&lookup.rows);
	arena_free(&lookup.fields);
	return rec_close(in);
}
