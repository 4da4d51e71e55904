/* gate-describe: put verdicts into words, as checks for tx-format or as a line of Markdown. */
#include "gate-internal.h"

struct verdict_columns {
	int result, verdict, before, after, change, detail;
	struct columns keys;
	bool is_time;
};

static void
put_name(const struct rec *in, const struct columns *keys)
{
	struct str separator = STR("");

	out_str(STR("\t"));
	for (int i = 0; i < keys->count; i++) {
		struct str field = rec_get(in, keys->cols[i]);

		if (!field.len)
			continue;
		out_str(separator);
		out_str(field);
		separator = STR(" ");
	}
}

/* As in "count: 1.00 ms -> 2.00 ms (+100.00%); count 1 -> 2". */
static void
put_message(const struct rec *in, const struct verdict_columns *cols)
{
	struct str detail = rec_get(in, cols->detail);
	struct number change = {0};

	out_str(rec_get(in, cols->verdict));
	out_str(STR(": "));
	gate_show_figure(&out_buf, gate_figure(in, cols->before, in->name), cols->is_time);
	out_str(STR(" -> "));
	gate_show_figure(&out_buf, gate_figure(in, cols->after, in->name), cols->is_time);
	number_parse(rec_get(in, cols->change), &change);
	buf_printf(&out_buf, " (%+.2f%s)", number_double(change),
	           isfinite(number_double(change)) ? "%" : "");
	out_str(detail.len ? STR("; ") : STR(""));
	out_str(detail);
}

static void
put_checks(struct rec *in)
{
	bool is_time = rec_find(in, "allowed_ns") >= 0;
	struct verdict_columns cols = {
		.is_time = is_time,
		.result = rec_need(in, "result"),
		.verdict = rec_need(in, "verdict"),
		.before = rec_need(in, is_time ? "total_base" : "value_base"),
		.after = rec_need(in, is_time ? "total" : "value"),
		.change = rec_need(in, is_time ? "total_change" : "value_change"),
		.detail = rec_need(in, "detail"),
	};

	cols.keys = gate_keys(in, cols.verdict + 1, rec_need(in, "count_base"));
	out_str(STR("result\tname\ttype\tdur\tmessage"));
	out_line();
	while (rec_next(in)) {
		out_str(rec_get(in, cols.result));
		put_name(in, &cols.keys);
		out_field(rec_get(in, cols.verdict));
		out_field(is_time ? rec_get(in, cols.after) : STR(""));
		out_str(STR("\t"));
		if (!str_is(rec_get(in, cols.verdict), "same"))
			put_message(in, &cols);
		out_line();
	}
	columns_free(&cols.keys);
}

static void
put_headline(struct rec *in, const char *baseline)
{
	int result_col = rec_need(in, "result");
	size_t rows = 0, failures = 0;
	struct buf safe = {0};

	for (; rec_next(in); rows++)
		failures += !str_is(rec_get(in, result_col), "pass");
	if (failures)
		buf_printf(&out_buf, "**Failed**: %zu of %zu rows of ", failures, rows);
	else
		buf_printf(&out_buf, "**Passed**: all %zu rows of ", rows);
	display_put_safe(&safe, str_from(baseline));
	for (const char *at = buf_cstr(&safe); *at; at++)
		buf_printf(&out_buf, "%s%c", strchr("[]\\`*_<>|&~$!#@", *at) ? "\\" : "", *at);
	out_line();
	out_line();
	buf_free(&safe);
}

int
main(int argc, char **argv)
{
	const char *baseline = NULL;
	const struct cli_option options[] = {
		{0, "headline=baseline", cli_text, &baseline, "write only the line of Markdown"},
		{0},
	};
	struct rec *in = gate_open(argc, argv, options);

	if (baseline)
		put_headline(in, baseline);
	else
		put_checks(in);
	return rec_close(in);
}
