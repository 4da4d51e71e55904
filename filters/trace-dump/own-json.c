/* What tx-format -t jsonl or -t json wrote: an object a line, as in {"kind":"slice","ts":5}. */
#include "json.h"
#include "mem.h"
#include "own-table.h"
#include "reader.h"
#include "text.h"

#define PROBED_BYTES ((size_t)64 * 1024)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct own_json {
	struct own_table table;
	struct json_scan scan;
	struct buf line, object, text;
	struct str *values;
	bool in_list;
};

static struct str
without_mark(struct str text)
{
	return text_trim(str_after(text, str_starts(text, BYTE_ORDER_MARK) ? 3 : 0));
}

/* Chrome's events have `ts` too, but they have `ph`, and no `kind` or `count`. */
static bool
own_json_probe(struct input *in)
{
	struct str rest = without_mark(input_peek(in, 512)), line, key, value;
	bool listed = str_starts(rest, "["), known = false;

	if (!listed && !str_starts(rest, "{"))
		return false;
	rest = input_peek(in, PROBED_BYTES);
	rest.len = MIN(rest.len, PROBED_BYTES);
	rest = without_mark(rest);
	if (listed && (!str_split(&rest, '\n', &line) || !str_is(text_trim(line), "[")))
		return false;
	if (!str_split(&rest, '\n', &line))
		return false;
	while (json_next_member(&line, &key, &value)) {
		if (str_is(key, "ph") || str_is(key, "traceEvents"))
			return false;
		known |=
			listed ? str_is(key, "kind") || str_is(key, "count") : own_table_knows(key);
	}
	return known && (!rest.ptr || str_starts(text_trim(line), "}"));
}

/* Copies the next line to `json->line`; false at the end. */
static bool
next_line(struct own_json *json)
{
	struct input *in = json->table.in;
	const char *end = NULL;

	in->place++;
	for (json->line.len = 0; !end && !*in->error && !input_at_end(in);) {
		end = memchr(in->pos, '\n', (size_t)(in->end - in->pos));
		buf_add(&json->line, str_between(in->pos, end ? end : in->end));
		in->pos = end ? end + 1 : in->end;
		if (json->line.len > REC_MAX_LINE)
			input_fail(in, "line is longer than %d MiB", REC_MAX_LINE >> 20);
	}
	if (!end && json->line.len && !in->regular)
		input_fail(in, "last line is not ended: the stage before this one was cut off");
	return !*in->error && (end || json->line.len);
}

static struct str
key_of(struct own_json *json, size_t i)
{
	return text_of_json(json_member_key(&json->object, &json->scan.members[i]), &json->text);
}

static void
take_object(struct own_json *json)
{
	struct own_table *table = &json->table;

	if (!json->values) {
		for (size_t i = 0; i < json->scan.member_count; i++)
			own_table_add_column(table, key_of(json, i));
		own_table_end_header(table);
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
		own_table_add_cell(table, col, json_text(json->values[col], &json->text));
	own_table_end_row(table);
}

static void
take_line(struct own_json *json)
{
	struct input *in = json->table.in;

	buf_cstr(&json->line);
	struct str text = without_mark(buf_str(&json->line));

	if (!text.len || str_is(text, json->in_list ? "]" : "[")) {
		json->in_list ^= text.len > 0;
		return;
	}
	json->object.len = 0;
	json->scan.end = json->line.ptr + json->line.len;
	json->scan.fault = "expected one object on each line";
	const char *end =
		text.ptr[0] == '{' ? json_copy_value(&json->scan, text.ptr, &json->object) : NULL;

	if (end)
		end = json_skip_space(end);
	if (end && json->in_list && *end == ',')
		end = json_skip_space(end + 1);
	json_report_repairs(&json->scan, json->table.out);
	if (end != json->scan.end)
		input_fail(in, "%s", json->scan.fault);
	else if (json->scan.member_count)
		take_object(json);
}

static int
own_json_read(struct input *in, struct sink *out)
{
	struct own_json json = {.table = own_table_start(in, out)};

	input_by_lines(in);
	in->unit = "";
	in->place = 0;
	for (;;) {
		if (own_table_take_marker(&json.table))
			in->place++;
		else if (next_line(&json))
			take_line(&json);
		else
			break;
	}
	if (json.in_list)
		input_fail(in, "cut off before the list's closing bracket");
	json_scan_free(&json.scan);
	buf_free(&json.line);
	buf_free(&json.object);
	buf_free(&json.text);
	mem_free(json.values);
	return own_table_finish(&json.table);
}

const struct reader jsonl_reader = {
	.name = "jsonl", .probe = own_json_probe, .read = own_json_read};
