/* msprof's two CSV files of marks. Lines end in CRLF, and a tab follows each time. */
#include <csv.h>

#include "base/number.h"
#include "msprof/tx-internal.h"
#include "text/text.h"

/* Only a comma, a quote or a line end brings quotes. What a spreadsheet would run is guarded. */
static void
put_text(struct buf *line, struct str text)
{
	struct buf cell = {0};
	struct number number;

	if (text.len && text.ptr[0] && strchr("=+-@\t\r", text.ptr[0]) &&
	    !number_parse(text, &number))
		buf_add_char(&cell, '\'');
	if (out_is_terminal())
		text_put_field(&cell, text);
	else if (cell.len)
		buf_add(&cell, text);
	text = cell.len ? buf_str(&cell) : text;
	size_t plain = 0, room = 2 * text.len + 2;

	while (plain < text.len && (!text.ptr[plain] || !strchr(",\"\r\n", text.ptr[plain])))
		plain++;
	if (plain == text.len)
		buf_add(line, text);
	else
		line->len += csv_write(buf_room(line, room), room, text.ptr, text.len);
	buf_add_char(line, ',');
	buf_free(&cell);
}

static void
put_times(struct tx_marks *marks)
{
	number_put_fixed(&marks->line, marks->span.start, 3);
	buf_add(&marks->line, STR("\t,"));
	number_put_fixed(&marks->line, marks->span.end, 3);
	buf_add(&marks->line, STR("\t,"));
}

static void
put_old_arg(struct tx_marks *marks, const char *key)
{
	put_text(&marks->line, marks->is_old ? tx_arg(marks, key, "N/A") : STR("N/A"));
}

static void
end_row(struct tx_marks *marks, enum tx_order order)
{
	marks->line.len--;
	buf_add(&marks->line, STR("\r\n"));
	tx_hold(marks, 0, order);
}

static void
write_host(struct rec *in, const struct format_options *options)
{
	struct tx_marks marks = tx_open(in, options, false);

	while (tx_next(&marks)) {
		put_text(&marks.line, tx_field(&marks, marks.pid));
		put_text(&marks.line, tx_field(&marks, marks.tid));
		put_old_arg(&marks, "category");
		put_text(&marks.line, tx_event_type(&marks));
		put_old_arg(&marks, "payload_type");
		put_old_arg(&marks, "payload_value");
		put_times(&marks);
		put_old_arg(&marks, "message_type");
		put_text(&marks.line, tx_field(&marks, marks.name));
		put_text(&marks.line,
		         marks.is_old ? STR("N/A") : tx_arg(&marks, "domain", "default"));
		put_text(&marks.line, marks.id.len ? marks.id : STR("N/A"));
		end_row(&marks, TX_BY_START);
	}
	out_str(STR("pid,tid,category,event_type,payload_type,payload_value,Start_time(us),"
	            "End_time(us),message_type,message,domain,mark_id\r\n"));
	tx_close(&marks, STR(""));
}

static void
write_device(struct rec *in, const struct format_options *options)
{
	struct tx_marks marks = tx_open(in, options, true);

	while (tx_next(&marks)) {
		put_text(&marks.line, marks.id.len ? marks.id : STR("N/A"));
		put_times(&marks);
		end_row(&marks, TX_AS_EXPORTED);
	}
	out_str(STR("index_id,start_time(us),end_time(us)\r\n"));
	tx_close(&marks, STR(""));
}

const struct writer tx_summary_writer = {"tx-summary", write_host};
const struct writer tx_device_summary_writer = {"tx-device-summary", write_device};
