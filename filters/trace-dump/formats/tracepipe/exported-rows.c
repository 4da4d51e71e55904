#include "formats/tracepipe/exported-rows-internal.h"

#include "base/number.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/spreadsheet-rules.h"
#include "sink/words.h"
#include "text/text.h"

#define LONGEST_MARKER 128

struct exported_rows
exported_rows_start(struct input *in, struct sink *out)
{
	return (struct exported_rows){.in = in,
	                              .out = out,
	                              .kind_col = -1,
	                              .ts_col = -1,
	                              .args_col = -1,
	                              .columns = TABLE_OF(int)};
}

void
exported_rows_add_column(struct exported_rows *table, struct str name)
{
	bool fresh;

	*(int *)table_get(&table->columns, name, &fresh) = table->width;
	if (!fresh && name.len)
		input_fail(table->in, "column '%.*s' is named twice", STR_SHOWN(name));
	if (table->width == REC_MAX_COLUMNS)
		input_fail(table->in, "more than %d columns", REC_MAX_COLUMNS);
	if (str_is(name, "kind"))
		table->kind_col = table->width;
	if (str_is(name, "ts"))
		table->ts_col = table->width;
	if (str_is(name, "args"))
		table->args_col = table->width;
	table->has_dur |= str_is(name, "dur");
	buf_add_char(&table->is_whole, columns_is_whole(name) ? 1 : 0);
	if (table->width++)
		buf_add_char(&table->line, '\t');
	text_put_field(&table->line, name);
}

/* People keep baselines, logs and metrics beside their traces. */
bool
exported_rows_refuse(struct input *in, struct str header)
{
	bool has_ts = false, has_more = false;

	for (struct str name; str_split(&header, '\t', &name);) {
		has_ts |= str_is(text_trim(name), "ts");
		has_more |=
			words_any(text_trim(name), str_is, LIST("kind", "dur", "source", "value"));
	}
	if (!in->in_folder || (has_ts && has_more))
		return false;
	input_refuse(in, has_ts ? "a table without a column kind, dur, source or value"
	                        : "a table without a column ts");
	return true;
}

void
exported_rows_end_header(struct exported_rows *table)
{
	if (!exported_rows_refuse(table->in, buf_str(&table->line)) && !*table->in->error)
		sink_set_header(table->out, buf_str(&table->line));
}

/* Other programs write JSON with spaces and short escapes, which `args` does not have. */
static void
add_args(struct exported_rows *table, struct str text)
{
	table->padded.len = 0;
	buf_add(&table->padded, text);
	const char *at = json_skip_space(buf_cstr(&table->padded));

	table->scan.end = table->padded.ptr + table->padded.len;
	at = *at == '{' ? json_copy_value(&table->scan, at, &table->line) : NULL;
	if (!at || json_skip_space(at) != table->scan.end)
		input_fail(table->in, "args is not a JSON object");
	json_report_repairs(&table->scan, table->out);
}

void
exported_rows_add_cell(struct exported_rows *table, int col, struct str text)
{
	if (col) {
		buf_add_char(&table->line, '\t');
	} else {
		table->line.len = 0;
		table->ts = INT64_MAX;
		table->total_line = spreadsheet_is_total(text) ? table->in->place : 0;
	}
	/* The sink would drop args too, but only after they were parsed. */
	if (!text.len || (col == table->args_col && sink_drops_args(table->out)))
		return;
	if (table->is_whole.ptr[col])
		text = number_without_point(text);
	if (col == table->ts_col && !num_int(text, &table->ts))
		input_fail(table->in, "ts is '%.*s', not a whole number that fits 64 bits",
		           STR_SHOWN(text));
	/* A row of totals that someone added would pass for a slice. */
	if (col == table->kind_col && table->ts_col >= 0 && span_kind(text) == KIND_SLICE &&
	    !str_is(text, "slice"))
		input_fail(table->in, "kind is '%.*s', not slice, instant or counter",
		           STR_SHOWN(text));
	if (col == table->args_col)
		add_args(table, text);
	else if (!text_put_field(&table->line, text))
		sink_repair(table->out, NOT_UTF8);
}

void
exported_rows_end_row(struct exported_rows *table)
{
	if (!*table->in->error)
		sink_put_line(table->out, table->ts, buf_str(&table->line));
}

bool
exported_rows_take_marker(struct exported_rows *table)
{
	struct input *in = table->in;
	struct str rest = input_peek(in, LONGEST_MARKER), line;

	if (!str_starts(rest, "\\!"))
		return false;
	rest.len = MIN(rest.len, LONGEST_MARKER);
	str_split(&rest, '\n', &line);
	struct str marker = text_trim(line);

	if (str_ends(marker, ": failed")) {
		/* On a pipe the cause has been told; a file may be from long ago. */
		if (in->regular)
			msg_note("%s: the run that wrote this failed", in->name);
		out_abort(marker);
	}
	if (!str_ends(marker, ": check failed"))
		return false;
	out_check_failed(marker);
	in->pos += line.len + (rest.ptr != NULL);
	return true;
}

int
exported_rows_finish(struct exported_rows *table)
{
	/* A slice may be named so. */
	if (table->total_line && table->has_dur && table->in->regular && !*table->in->error)
		spreadsheet_warn_of_total(table->in->name, table->total_line);
	buf_free(&table->is_whole);
	table_free(&table->columns);
	buf_free(&table->line);
	buf_free(&table->padded);
	json_scan_free(&table->scan);
	return *table->in->error ? -1 : 0;
}
