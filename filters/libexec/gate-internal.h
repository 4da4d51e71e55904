/* What the filters of trace-gate share. Their tables have the keys side by side, before `count`. */
#ifndef GATE_INTERNAL_H
#define GATE_INTERNAL_H

#include <stdlib.h>

#include "base/number.h"
#include "base/units.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"

/* The last key of the row that sums all the others. */
#define GATE_TOTAL "(total)"
/* The depth of a slice that never ended. */
#define GATE_UNENDED "unended"
/* Sums of such figures stay far within 128 bits. */
#define GATE_MOST_DIGITS 28

/* Reads the options and opens the input. Messages then name the command that the user ran. */
static inline struct rec *
gate_open(int argc, char **argv, const struct cli_option *options)
{
	char **files = cli_parse(argc, argv, "[option ...] [file ...]", options);

	msg_tool = "trace-gate";
	struct rec *in = records_open(files);

	columns_want_all(in);
	return in;
}

/* The columns from `first` up to `end`. Free them with columns_free. */
static inline struct columns
gate_keys(struct rec *in, int first, int end)
{
	struct columns keys = {.cols = mem_resize(NULL, (size_t)in->width, sizeof(int))};

	if (first >= end)
		rec_fail(in, "there are no key columns");
	while (first < end)
		keys.cols[keys.count++] = first++;
	return keys;
}

/* Without the ".0" that a spreadsheet may have added. */
static inline struct str
gate_without_point(struct str field)
{
	struct str rest = field;

	while (str_ends(rest, "0"))
		rest.len--;
	return rest.len < field.len && str_ends(rest, ".") ? (struct str){rest.ptr, rest.len - 1}
	                                                   : field;
}

/* False unless the field is a whole number, 0 or more. */
static inline bool
gate_parse(struct str field, int128 *figure)
{
	struct str rest = gate_without_point(field), digits = units_take_digits(&rest);

	if (!digits.len || digits.len > GATE_MOST_DIGITS || rest.len)
		return false;
	*figure = 0;
	for (size_t i = 0; i < digits.len; i++)
		*figure = *figure * 10 + (digits.ptr[i] - '0');
	return true;
}

/* A count or a time of the current record. If it is none, the message blames `subject`. */
static inline int128
gate_figure(const struct rec *in, int col, const char *subject)
{
	int128 figure;

	if (!gate_parse(rec_get(in, col), &figure))
		msg_fail("%s: %.*s is '%.*s', not a whole number, 0 or more", subject,
		         STR_SHOWN(in->columns[col].name), STR_SHOWN(rec_get(in, col)));
	return figure;
}

static inline void
gate_put_figure(int128 figure)
{
	out_str(STR("\t"));
	number_put_whole(&out_buf, figure);
}

/* Figures that are gathered, and then sorted. A zeroed list is empty. */
struct gate_list {
	int128 *figures;
	size_t count, cap;
};

static inline void
gate_list_add(struct gate_list *list, int128 figure)
{
	MEM_ROOM(list->figures, list->count, list->cap);
	list->figures[list->count++] = figure;
}

static inline int
gate_compare(const void *left, const void *right)
{
	const int128 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static inline void
gate_list_sort(struct gate_list *list)
{
	if (list->count)
		qsort(list->figures, list->count, sizeof *list->figures, gate_compare);
}

#endif
