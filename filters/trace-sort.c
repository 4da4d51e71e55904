/* trace-sort: stable sort of records of any number, within a fixed amount of memory. */
#include <inttypes.h>

#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "spill/sortkey.h"

/* More files than this are merged by sorting them, so that they need not all be open. */
#define MOST_OPEN_FILES 32

struct sort_column {
	int col;
	bool reverse, holds_times;
};

/* An input, with the key of its current record and of the one before. */
struct keyed {
	struct rec *in;
	struct sort_column *columns;
	size_t column_count;
	struct buf key, previous;
	const char *previous_file;
	bool must_be_sorted, at_end;
};

static struct keyed
open_keyed(char **files, const char *list, bool must_be_sorted)
{
	struct keyed keyed = {.in = records_open(files), .must_be_sorted = must_be_sorted};
	struct str rest = str_from(list), name;

	keyed.columns = mem_resize(NULL, rest.len + 1, sizeof *keyed.columns);
	while (str_split(&rest, ',', &name)) {
		bool reverse = str_ends(name, ":r");

		keyed.key.len = 0;
		buf_add_bytes(&keyed.key, name.ptr, name.len - (reverse ? 2 : 0));
		keyed.columns[keyed.column_count++] =
			(struct sort_column){rec_need(keyed.in, buf_cstr(&keyed.key)), reverse,
		                             columns_is_time(buf_str(&keyed.key))};
	}
	return keyed;
}

/* Text among times is mostly a row of units or a note that somebody added. */
static void
check_time(const struct rec *in, int col)
{
	static bool warned;
	struct str field = rec_get(in, col);

	columns_check_time(in, col);
	if (warned || number_parse(field, &(struct number){0}))
		return;
	msg_note("%s:%" PRIu64 ": warning: %.*s is '%.*s', not a time; it is sorted as text",
	         in->name, in->line_number, STR_SHOWN(in->columns[col].name), STR_SHOWN(field));
	warned = true;
}

static inline bool
next_keyed(struct keyed *keyed)
{
	struct rec *in = keyed->in;

	keyed->at_end = !rec_next(in);
	if (keyed->at_end)
		return false;
	keyed->key.len = 0;
	for (size_t i = 0; i < keyed->column_count; i++) {
		struct sort_column column = keyed->columns[i];

		if (!sortkey_put_field(&keyed->key, rec_get(in, column.col), column.reverse) &&
		    column.holds_times)
			check_time(in, column.col);
	}
	if (keyed->must_be_sorted) {
		if (keyed->previous_file == in->name &&
		    str_cmp(buf_str(&keyed->key), buf_str(&keyed->previous)) < 0)
			rec_fail(in, "-m needs sorted files, and this record is out of order");
		keyed->previous_file = in->name;
		keyed->previous.len = 0;
		buf_add(&keyed->previous, buf_str(&keyed->key));
	}
	return true;
}

static void
sort(struct keyed *keyed, int64_t limit, size_t memory)
{
	struct sorter *sorter = sorter_new(memory);
	struct sorted item;

	sorter_limit(sorter, (uint64_t)limit);
	while (next_keyed(keyed))
		sortkey_add(sorter, &keyed->key, keyed->in->line);
	rec_pass_header(keyed->in);
	while (sorter_next(sorter, &item)) {
		out_str(item.data);
		out_line();
	}
	sorter_free(sorter);
}

static void
merge(char **files, size_t count, const char *list, int64_t limit)
{
	struct keyed inputs[MOST_OPEN_FILES] = {0};
	char *operands[MOST_OPEN_FILES][2] = {0};

	for (size_t i = 0; i < count; i++) {
		operands[i][0] = files[i];
		inputs[i] = open_keyed(operands[i], list, true);
		if (!str_eq(buf_str(&inputs[i].in->header), buf_str(&inputs[0].in->header)))
			rec_fail(inputs[i].in, "header differs from the first file's");
	}
	rec_pass_header(inputs[0].in);
	for (size_t i = 0; i < count; i++)
		next_keyed(&inputs[i]);
	/* Reading on past the limit finds a failure at the end of an input. */
	for (;; limit--) {
		struct keyed *least = NULL;

		for (size_t i = 0; i < count; i++)
			if (!inputs[i].at_end &&
			    (!least || str_cmp(buf_str(&inputs[i].key), buf_str(&least->key)) < 0))
				least = &inputs[i];
		if (!least)
			return;
		if (limit > 0)
			rec_pass(least->in);
		next_keyed(least);
	}
}

int
main(int argc, char **argv)
{
	const char *list = "ts";
	int64_t limit = INT64_MAX;
	size_t memory = DEFAULT_MEMORY, count = 0;
	bool merging = false;
	const struct cli_option options[] = {
		{'k', "key=cols", cli_text, &list,
	         "columns to sort by, COL:r for falling (default ts)"},
		{'n', "limit=n", cli_count, &limit, "keep only the first n records"},
		{'m', "merge", cli_flag, &merging, "merge files that are sorted already"},
		MEMORY_OPTION(&memory),
		{0},
	};
	char **files =
		cli_parse(argc, argv, "[-m] [-k col[:r],...] [-n n] [-S size] [file ...]", options);

	while (files[count])
		count++;
	if (merging && count && count <= MOST_OPEN_FILES) {
		merge(files, count, list, limit);
		return out_close();
	}
	struct keyed keyed = open_keyed(files, list, merging);

	sort(&keyed, limit, memory);
	return rec_close(keyed.in);
}
