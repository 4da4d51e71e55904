/* msprof's two Chrome traces of marks: one line of ASCII, spaced as Python's json module does. */
#include <ctype.h>

#include "base/number.h"
#include "base/table.h"
#include "msprof/tx-internal.h"
#include "text/json.h"
#include "text/text.h"

/* The pids and tids that occur, as JSON. */
struct lanes {
	struct table pids, tids;
	struct buf pid, tid;
};

static void
put(struct buf *to, const char *text)
{
	buf_add(to, str_from(text));
}

static void
put_string(struct buf *to, struct str text)
{
	static const char escaped[] = "\"\\\n\r\t\b\f", letters[] = "\"\\nrtbf";
	uint32_t code;

	buf_add_char(to, '"');
	for (size_t len; text.len; text = str_after(text, len)) {
		if ((len = text_plain_prefix(text, '"'))) {
			buf_add_bytes(to, text.ptr, len);
			continue;
		}
		if (!(len = text_decode(text, &code)))
			len = 1, code = 0xfffd;
		const char *special = code && code < 0x80 ? strchr(escaped, (int)code) : NULL;

		if (special)
			buf_printf(to, "\\%c", letters[special - escaped]);
		else if (code > 0xffff)
			buf_printf(to, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10),
			           0xdc00 + (code & 0x3ff));
		else
			buf_printf(to, "\\u%04x", code);
	}
	buf_add_char(to, '"');
}

static void
put_value(struct buf *to, const char *before, struct str text)
{
	put(to, before);
	if (json_is_number(text))
		buf_add(to, text);
	else
		put_string(to, text);
}

static void
put_text(struct buf *to, const char *before, struct str text)
{
	put(to, before);
	put_string(to, text);
}

static void
note_id(struct table *known, struct buf *json, struct str id)
{
	json->len = 0;
	put_value(json, "", id.len ? id : STR("0"));
	table_get(known, buf_str(json), NULL);
}

static void
put_lane(struct buf *to, struct str pid, struct str tid)
{
	put(to, ", \"pid\": ");
	buf_add(to, pid);
	put(to, ", \"tid\": ");
	buf_add(to, tid);
}

static void
put_start(struct tx_marks *marks)
{
	put(&marks->line, ", \"ts\": \"");
	number_put_fixed(&marks->line, marks->span.start, 3);
	buf_add_char(&marks->line, '"');
}

/* Up to the first member of `args`. */
static void
begin_event(struct tx_marks *marks, const struct lanes *lanes)
{
	struct buf *line = &marks->line;

	put_text(line, "{\"name\": ", tx_field(marks, marks->name));
	put_lane(line, buf_str(&lanes->pid), buf_str(&lanes->tid));
	put_start(marks);
	put(line, ", \"dur\": ");
	number_put_fixed(line, marks->span.end - marks->span.start, 3);
	for (int i = 0; i < 2 && line->ptr[line->len - 1] == '0'; i++)
		line->len--;
	put(line, ", \"args\": {");
}

static void
end_event(struct tx_marks *marks)
{
	put(&marks->line, "}, \"ph\": \"X\"}");
	tx_hold(marks, 0, TX_AS_EXPORTED);
}

static struct str
id_at(const struct table *ids, size_t index)
{
	return table_key(ids, ids->values[index]);
}

/* As the exporter does, this names the tid in every process. With no `title`, its sort index. */
static void
put_thread(const struct lanes *lanes, size_t index, const char *title)
{
	struct str tid = id_at(&lanes->tids, index);
	bool is_text = tid.ptr[0] == '"';

	for (size_t i = 0; i < lanes->pids.count; i++) {
		buf_printf(&out_buf, ", {\"name\": \"thread_%s\"", title ? "name" : "sort_index");
		put_lane(&out_buf, id_at(&lanes->pids, i), tid);
		if (title)
			buf_printf(&out_buf, ", \"args\": {\"name\": \"%s %s%s", title,
			           tid.ptr + is_text, is_text ? "" : "\"");
		else
			buf_printf(&out_buf, ", \"args\": {\"sort_index\": %s",
			           is_text ? "0" : tid.ptr);
		put(&out_buf, "}, \"ph\": \"M\"}");
		out_spill();
	}
}

static void
finish(struct tx_marks *marks, struct lanes *lanes)
{
	bool on_device = marks->on_device;

	put(&out_buf, "[");
	for (size_t i = 0; i < lanes->pids.count; i++) {
		buf_printf(&out_buf, "%s{\"name\": \"process_name\"", i ? ", " : "");
		put_lane(&out_buf, id_at(&lanes->pids, i), STR("0"));
		buf_printf(&out_buf, ", \"args\": {\"name\": \"%s\"}, \"ph\": \"M\"}",
		           on_device ? "Task Scheduler" : "MsprofTx");
	}
	for (size_t i = 0; i < lanes->tids.count; i++) {
		put_thread(lanes, i, on_device ? "Stream" : "Thread");
		if (on_device)
			put_thread(lanes, i, NULL);
	}
	for (size_t i = 0; i < lanes->tids.count && !on_device; i++)
		put_thread(lanes, i, NULL);
	tx_close(marks, STR(", "));
	put(&out_buf, out_is_terminal() ? "]\n" : "]");
	table_free(&lanes->pids);
	table_free(&lanes->tids);
	buf_free(&lanes->pid);
	buf_free(&lanes->tid);
}

static void
write_host(struct rec *in, const struct format_options *options)
{
	struct tx_marks marks = tx_open(in, options, false);
	struct lanes lanes = {.pids = TABLE_OF(char), .tids = TABLE_OF(char)};
	struct buf *line = &marks.line;

	while (tx_next(&marks)) {
		note_id(&lanes.pids, &lanes.pid, tx_field(&marks, marks.pid));
		note_id(&lanes.tids, &lanes.tid, tx_field(&marks, marks.tid));
		begin_event(&marks, &lanes);
		if (marks.is_old) {
			put_text(line, "\"Category\": ", tx_arg(&marks, "category", "N/A"));
			put_value(line,
			          ", \"Payload_type\": ", tx_arg(&marks, "payload_type", "N/A"));
			put_value(line,
			          ", \"Payload_value\": ", tx_arg(&marks, "payload_value", "N/A"));
			put_value(line,
			          ", \"Message_type\": ", tx_arg(&marks, "message_type", "N/A"));
		} else {
			put_value(line, "\"mark_id\": ", marks.id.len ? marks.id : STR("N/A"));
		}
		put_text(line, ", \"event_type\": ", tx_event_type(&marks));
		if (!marks.is_old)
			put_text(line, ", \"domain\": ", tx_arg(&marks, "domain", "default"));
		end_event(&marks);
	}
	finish(&marks, &lanes);
}

/* Without args.stream_id, the first number in the track's name. */
static struct str
stream_of(struct tx_marks *marks)
{
	struct str stream = tx_arg(marks, "stream_id", "");
	size_t len = 0;

	if (stream.len)
		return stream;
	stream = rec_get(marks->in, marks->track);
	while (stream.len && !isdigit((unsigned char)stream.ptr[0]))
		stream = str_after(stream, 1);
	while (len < stream.len && isdigit((unsigned char)stream.ptr[len]))
		len++;
	return (struct str){stream.ptr, len};
}

static void
hold_flow(struct tx_marks *marks, const struct lanes *lanes)
{
	buf_printf(&marks->line, "{\"name\": \"MsTx_%.*s\", \"ph\": \"f\", \"id\": \"%.*s\"",
	           STR_SHOWN(marks->id), STR_SHOWN(marks->id));
	put_start(marks);
	put(&marks->line, ", \"cat\": \"MsTx\"");
	put_lane(&marks->line, buf_str(&lanes->pid), buf_str(&lanes->tid));
	put(&marks->line, ", \"bp\": \"e\"}");
	tx_hold(marks, 1, TX_AS_EXPORTED);
}

static void
write_device(struct rec *in, const struct format_options *options)
{
	struct tx_marks marks = tx_open(in, options, true);
	struct lanes lanes = {.pids = TABLE_OF(char), .tids = TABLE_OF(char)};

	while (tx_next(&marks)) {
		note_id(&lanes.pids, &lanes.pid, tx_field(&marks, marks.pid));
		note_id(&lanes.tids, &lanes.tid, stream_of(&marks));
		begin_event(&marks, &lanes);
		put(&marks.line, "\"Physic Stream Id\": ");
		buf_add(&marks.line, buf_str(&lanes.tid));
		const char *key = tx_arg(&marks, "task_id", "").len ? "task_id" : "taskId";

		put_value(&marks.line, ", \"Task Id\": ", tx_arg(&marks, key, "N/A"));
		end_event(&marks);
		if (marks.id.len)
			hold_flow(&marks, &lanes);
	}
	finish(&marks, &lanes);
}

const struct writer tx_timeline_writer = {"tx-timeline", write_host};
const struct writer tx_device_timeline_writer = {"tx-device-timeline", write_device};
