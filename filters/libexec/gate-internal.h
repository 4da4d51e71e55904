/* What the filters of trace-gate share. Their tables have the keys side by side, before `count`. */
#ifndef GATE_INTERNAL_H
#define GATE_INTERNAL_H

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/units.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "text/display.h"

/* The last key of the row that sums all the others. */
#define GATE_TOTAL "(total)"
/* The last key of the row that has the steps' own length. */
#define GATE_STEP "(step)"
/* The depth of a slice that never ended. */
#define GATE_UNENDED "unended"
/* In place of a depth, this marks the row that a step has for itself. */
#define GATE_WHOLE_STEP "step"

/* What a baseline says of a row's time. The first release wrote those before GATE_MARGIN. */
enum gate_statistic {
	GATE_MEDIAN,
	GATE_SPREAD,
	GATE_MARGIN,
	GATE_MEAN,
	GATE_STDDEV,
	GATE_LAUNCH,
	GATE_LAUNCH_MARGIN,
	GATE_STATISTICS,
};

/* A figure that is no time needs other column names, or tx-format would show it as one. */
static inline const char *
gate_column(enum gate_statistic statistic, bool is_time)
{
	static const char *const names[GATE_STATISTICS][2] = {
		{"value", "total"},
		{"value_spread", "spread_ns"},
		{"value_margin", "margin_ns"},
		{"value_mean", "mean_ns"},
		{"value_stddev", "stddev_ns"},
		{"value_launch", "launch_ns"},
		{"value_launch_margin", "launch_margin_ns"},
	};

	return names[statistic][is_time];
}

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

/*
 * A count, a time or a value of the current record. If it is none, the message blames `subject`.
 * A long double keeps every digit of a 64-bit time.
 */
static inline long double
gate_figure(const struct rec *in, int col, const char *subject)
{
	struct str name = in->columns[col].name;
	struct number figure;
	bool whole = columns_is_whole(name);

	if (!number_parse(gate_without_point(rec_get(in, col)), &figure) ||
	    (whole && figure.is_real) || !isfinite(number_value(figure)) ||
	    number_value(figure) < 0)
		msg_fail("%s: %.*s is '%.*s', not a %snumber, 0 or more", subject, STR_SHOWN(name),
		         STR_SHOWN(rec_get(in, col)), whole ? "whole " : "");
	return number_value(figure);
}

/* A time is whole. Another figure keeps nine digits, with no exponent for a spreadsheet to blame.
 */
static inline void
gate_add_figure(struct buf *to, long double figure, bool is_time)
{
	long double whole = roundl(figure);

	if (is_time || whole == figure || fabsl(figure) >= 1e8L) {
		buf_printf(to, "%.0Lf", whole == 0 ? 0 : whole);
		return;
	}
	buf_printf(to, "%.*Lf", 8 - (int)floorl(log10l(fabsl(figure))), figure);
	while (str_ends(buf_str(to), "0"))
		to->len--;
	to->len -= str_ends(buf_str(to), ".");
}

static inline void
gate_put_figure(long double figure, bool is_time)
{
	out_str(STR("\t"));
	gate_add_figure(&out_buf, figure, is_time);
}

/* A figure as people are shown it. */
static inline void
gate_show_figure(struct buf *to, long double figure, bool is_time)
{
	if (is_time)
		display_put_length(to, (double)figure);
	else
		gate_add_figure(to, figure, false);
}

/* Figures that are gathered, and then sorted. A zeroed list is empty. */
struct gate_list {
	long double *figures;
	size_t count, cap;
};

static inline void
gate_list_add(struct gate_list *list, long double figure)
{
	MEM_ROOM(list->figures, list->count, list->cap);
	list->figures[list->count++] = figure;
}

static inline int
gate_compare(const void *left, const void *right)
{
	const long double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static inline void
gate_list_sort(struct gate_list *list)
{
	if (list->count)
		qsort(list->figures, list->count, sizeof *list->figures, gate_compare);
}

#endif
