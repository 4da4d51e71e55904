/*
 * gate-options: list the options that a baseline was recorded with, one a line, as a name, a space
 * and the value. The line "--medians-only" marks a baseline that has no other statistics.
 */
#include "gate-internal.h"
#include "record/spreadsheet.h"
#include "text/text.h"

/* In the order in which trace-gate writes them into `sample_kind`. Their values are not quoted. */
static const char *const remembered[] = {
	" --where ",  " --start ", " --end ",     " --start-marker ", " --end-marker ",
	" --during ", " --nth ",   " --launched", " --guess-steps",   " --repeats",
	" --warmup ", " --step ",  " --value ",   " --key ",
};

static bool
is_key(struct str column)
{
	static const char *const others[] = {"count",       "count_min",   "count_max",
	                                     "depth_range", "sample_kind", "samples"};

	for (size_t i = 0; i < LENGTH(others); i++)
		if (str_is(column, others[i]))
			return false;
	for (enum gate_statistic which = 0; which < GATE_STATISTICS; which++)
		if (str_is(column, gate_column(which, true)) ||
		    str_is(column, gate_column(which, false)))
			return false;
	return true;
}

/* An older baseline has its plain keys only in the header. The last is the one that says (total).
 */
static void
put_plain_keys(const struct rec *total)
{
	struct str last = STR("");

	out_str(STR("--key "));
	for (int col = 0; col < total->width; col++) {
		struct str name = total->columns[col].name;

		if (str_is(rec_get(total, col), GATE_TOTAL))
			last = name;
		else if (is_key(name) && !rec_get(total, col).len)
			buf_printf(&out_buf, "%.*s,", (int)name.len, name.ptr);
	}
	out_str(last);
	out_line();
}

/* Where the next option starts, outside the strings of an expression; else the end. */
static size_t
length_of_value(struct str text, size_t *next, bool is_expression)
{
	bool in_string = false;

	for (size_t at = 0; at < text.len; at++) {
		for (size_t i = *next; i < LENGTH(remembered) && !in_string; i++) {
			if (str_starts(str_after(text, at), remembered[i])) {
				*next = i + 1;
				return at;
			}
		}
		in_string ^= is_expression && text.ptr[at] == '"';
		at += in_string && text.ptr[at] == '\\';
	}
	return text.len;
}

static void
put_options(struct str kind)
{
	size_t next = 0;
	struct str what = {kind.ptr, length_of_value(kind, &next, false)};

	if (str_ends(what, " of a step")) {
		out_str(STR("--steps"));
		out_line();
	}
	for (struct str rest = str_after(kind, what.len); rest.len;) {
		bool is_expression = str_starts(rest, " --where ") || str_starts(rest, " --value ");

		rest = str_after(rest, 1);
		size_t len = length_of_value(rest, &next, is_expression);

		out_str((struct str){rest.ptr, len});
		out_line();
		rest = str_after(rest, len);
	}
}

static bool
is_total(const struct rec *in, int kind_col)
{
	for (int col = 0; col < in->width && rec_get(in, kind_col).len; col++)
		if (str_is(rec_get(in, col), GATE_TOTAL))
			return true;
	return false;
}

int
main(int argc, char **argv)
{
	char **files = cli_parse(argc, argv, "baseline", (const struct cli_option[]){{0}});
	const char *path = files[0] ? files[0] : "-";

	msg_tool = "trace-gate";
	struct spreadsheet *baseline = spreadsheet_open(path);
	struct rec *in = spreadsheet_records(baseline);
	int kind_col = rec_find(in, "sample_kind");
	struct buf scratch = {0};

	if (kind_col < 0)
		msg_fail("%s: is not a baseline of trace-gate: it has no column sample_kind", path);
	do {
		if (!spreadsheet_next(baseline))
			msg_fail("%s: has lost its row " GATE_TOTAL
			         "; restore the file, or accept a good run",
			         path);
	} while (!is_total(in, kind_col));
	if (rec_find(in, gate_column(GATE_MEAN, true)) < 0 &&
	    rec_find(in, gate_column(GATE_MEAN, false)) < 0) {
		out_str(STR("--medians-only"));
		out_line();
		put_plain_keys(in);
	}
	put_options(text_of_field(rec_get(in, kind_col), &scratch));
	buf_free(&scratch);
	spreadsheet_free(baseline);
	return out_close();
}
