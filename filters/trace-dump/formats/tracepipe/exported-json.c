/* What tx-format -t jsonl or -t json wrote, in any layout: {"kind":"slice","ts":5} for a row. */
#include "formats/reader.h"
#include "formats/tracepipe/exported-rows-internal.h"
#include "mem.h"
#include "record/spreadsheet-rules.h"
#include "text/json.h"
#include "text/text.h"

#define PROBED_BYTES ((size_t)64 * 1024)

struct exported_json {
	struct exported_rows table;
	struct json_scan scan;
	struct buf object, text;
	struct str *values;
	bool in_list;
	bool line_open; /* no line end has followed the latest object */
};

/* Chrome's events have `ts` too, but they have `ph`, and no `kind` or `count`. */
static bool
exported_json_probe(struct input *in)
{
	struct str rest = input_peek(in, 512), key, value;
	size_t mark = rest.len - spreadsheet_without_mark(rest).len;
	char first = *json_skip_space(rest.ptr + mark);
	bool listed = first == '[', known = false;

	if (!listed && first != '{')
		return false;
	rest = input_peek(in, PROBED_BYTES);
	rest.len = MIN(rest.len, PROBED_BYTES);
	rest = str_after(text_trim(str_after(rest, mark)), listed);
	bool one_line = !memchr(text_trim(rest).ptr, '\n', text_trim(rest).len);

	while (json_next_member(&rest, &key, &value)) {
		if (str_is(key, "ph") || str_is(key, "traceEvents"))
			return false;
		known |= listed ? str_is(key, "kind") || str_is(key, "count")
		                : spreadsheet_knows_column(key);
	}
	/* An object that is cut off, or longer than what was looked at, has no end to show. */
	return known && (one_line || str_starts(text_trim(rest), "}"));
}

static struct str
key_of(struct exported_json *json, size_t i)
{
	return text_of_json(json_member_key(&json->object, &json->scan.members[i]), &json->text);
}

static void
take_object(struct exported_json *json)
{
	struct exported_rows *table = &json->table;

	if (!json->values) {
		for (size_t i = 0; i < json->scan.member_count; i++)
			exported_rows_add_column(table, key_of(json, i));
		exported_rows_end_header(table);
		json->values = mem_resize(NULL, (size_t)table->width, sizeof *json->values);
	}
	for (int col = 0; col < table->width; col++)
		json->values[col] = STR("");
	for (size_t i = 0; i < json->scan.member_count; i++) {
		struct str key = key_of(json, i);
		const int *col = table_find(&table->columns, key);

		if (col)
			json->values[*col] =
				json_member_value(&json->object, &json->scan.members[i]);
		else
			input_fail(table->in, "the first object has no key '%.*s'", STR_SHOWN(key));
	}
	for (int col = 0; col < table->width; col++)
		exported_rows_add_cell(table, col, json_text(json->values[col], &json->text));
	exported_rows_end_row(table);
}

/* Copies the object that comes next, reading on while it runs off the end; NULL on an error. */
static const char *
copy_object(struct exported_json *json)
{
	struct input *in = json->table.in;
	struct json_scan *scan = &json->scan;

	for (size_t have = input_fill(in, PROBED_BYTES);;
	     have = input_fill(in, MIN(2 * have, REC_MAX_LINE + 1))) {
		json->object.len = 0;
		scan->end = in->end;
		scan->repairs = 0;
		const char *end = json_copy_value(scan, in->pos, &json->object);

		if (end)
			return end;
		if (scan->fault_at < in->end)
			input_fail(in, "%s", scan->fault);
		else if (in->ended)
			input_fail(in, "cut off inside an object");
		else if (have > REC_MAX_LINE)
			input_fail(in, "line is longer than %d MiB", REC_MAX_LINE >> 20);
		else
			continue;
		return NULL;
	}
}

static void
read_object(struct exported_json *json)
{
	struct input *in = json->table.in;
	const char *end = copy_object(json);

	if (!end)
		return;
	json_report_repairs(&json->scan, json->table.out);
	if (json->scan.member_count)
		take_object(json);
	for (; (in->pos = memchr(in->pos, '\n', (size_t)(end - in->pos))); in->pos++)
		in->place++;
	in->pos = end;
	json->line_open = true;
}

/* Takes a byte, or a byte-order mark, of what stands between objects. */
static void
read_between(struct exported_json *json)
{
	struct input *in = json->table.in;
	struct str next = input_peek(in, 3);
	char byte = next.ptr[0];

	if (byte == (json->in_list ? ']' : '['))
		json->in_list = !json->in_list;
	else if (spreadsheet_without_mark(next).len < next.len)
		in->pos += 2;
	else if ((!byte || (unsigned char)byte > ' ') && !(byte == ',' && json->in_list))
		input_fail(in, "expected one object for each row");
	in->pos++;
	in->place += byte == '\n';
	json->line_open &= byte != '\n' && byte != ']';
}

static int
exported_json_read(struct input *in, struct sink *out)
{
	struct exported_json json = {.table = exported_rows_start(in, out)};

	input_by_lines(in);
	in->unit = "";
	in->place = 1;
	while (!*in->error && !input_at_end(in)) {
		if (*in->pos == '{')
			read_object(&json);
		else if (*in->pos == '\\' && exported_rows_take_marker(&json.table))
			in->place++;
		else
			read_between(&json);
	}
	if (json.line_open && !in->regular)
		input_fail(in, REC_UNENDED);
	if (json.in_list)
		input_fail(in, "cut off before the list's closing bracket");
	input_end_lines(in);
	json_scan_free(&json.scan);
	buf_free(&json.object);
	buf_free(&json.text);
	mem_free(json.values);
	return exported_rows_finish(&json.table);
}

const struct reader jsonl_reader = {
	.name = "jsonl", .probe = exported_json_probe, .read = exported_json_read};
