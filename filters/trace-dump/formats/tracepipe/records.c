/* Our own records, passed through so that scripts take them as they take a trace. */
#include "record/records.h"
#include "formats/reader.h"
#include "formats/tracepipe/exported-rows-internal.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/spreadsheet-rules.h"
#include "text/text.h"

#define HEAD 4096

static bool
records_probe(struct input *in)
{
	struct str rest = input_peek(in, HEAD), header, name;

	rest = text_trim(spreadsheet_without_mark(rest));
	if (str_starts(rest, "\\!"))
		return true;
	str_split(&rest, '\n', &header);
	for (rest = text_trim(header); str_split(&rest, '\t', &name);)
		if (spreadsheet_knows_column(name) || spreadsheet_is_misspelled(name))
			return true;
	return false;
}

/* Gives only whole lines, so that the records before a cut are kept, as a trace's events are. */
struct lines {
	struct input *in;
	const struct rec *records; /* once the header is read */
	size_t ready;              /* bytes of the window that may be given */
};

static bool
is_whole_record(const struct rec *records, struct str line)
{
	struct str last = STR("");
	int fields = 0;

	for (struct str field; str_split(&line, '\t', &field); fields++)
		last = text_trim(field);
	return fields >= records->width &&
	       (!str_is(records->columns[records->width - 1].name, "args") ||
	        !str_starts(last, "{") || str_ends(last, "}"));
}

/* In a file, a last line without a newline is ordinary, unless a part of it is missing too. */
static size_t
take_unended(const struct lines *lines, struct str line)
{
	struct input *in = lines->in;

	if (!lines->records || !text_trim(line).len || str_starts(line, "\\!"))
		return *in->error ? 0 : line.len;
	in->unit = "";
	in->place = lines->records->line_number + 1;
	if (!in->regular)
		input_fail(in, REC_UNENDED);
	else if (!is_whole_record(lines->records, line))
		input_fail(in, "cut off inside a record");
	return *in->error ? 0 : line.len;
}

static size_t
find_lines(const struct lines *lines)
{
	for (size_t seen = 0;;) {
		struct str text = input_peek(lines->in, seen + 1);

		for (size_t len = text.len; len > seen; len--)
			if (text.ptr[len - 1] == '\n')
				return len;
		if (text.len > REC_MAX_LINE)
			return text.len;
		if (lines->in->ended)
			return take_unended(lines, text);
		seen = text.len;
	}
}

static ssize_t
read_bytes(void *from, char *bytes, size_t len)
{
	struct lines *lines = from;

	if (!lines->ready)
		lines->ready = find_lines(lines);
	if (!lines->ready && !lines->records && *lines->in->error)
		msg_fail("%s", lines->in->error);
	len = MIN(len, lines->ready);
	lines->ready -= len;
	memcpy(bytes, input_take(lines->in, len), len);
	return (ssize_t)len;
}

static int
records_read(struct input *in, struct sink *out)
{
	struct str rest = text_trim(spreadsheet_without_mark(input_peek(in, HEAD))), header;

	str_split(&rest, '\n', &header);
	if (!str_starts(header, "\\!") && exported_rows_refuse(in, header))
		return -1;
	struct lines lines = {.in = in};
	struct rec *records = records_open_reader(in->name, !in->regular, read_bytes, &lines);
	int ts_col = rec_find(records, "ts"), args_col = rec_find(records, "args");
	struct columns whole = columns_present(records, "dur,rank,pid,tid,device,depth");
	struct buf line = {0};

	/* Such records would stay unsorted; rec_need tells how the name is spelled. */
	for (int col = 0; ts_col < 0 && col < records->width; col++)
		if (spreadsheet_is_misspelled(records->columns[col].name))
			rec_need(records, "ts");
	lines.records = records;
	sink_set_header(out, records->line);
	while (rec_next(records)) {
		bool quoted = str_starts(rec_get(records, args_col), "\"{");
		int64_t ts = INT64_MAX;

		rec_int(records, ts_col, &ts);
		if (quoted)
			spreadsheet_undo_quotes(records, args_col);
		line.len = 0;
		if (spreadsheet_undo_points(records, &whole) || quoted)
			rec_format(records, &line, -1);
		sink_put_line(out, ts, line.len ? buf_str(&line) : records->line);
	}
	columns_free(&whole);
	buf_free(&line);
	rec_free(records);
	return *in->error ? -1 : 0;
}

const struct reader records_reader = {
	.name = "records", .probe = records_probe, .read = records_read};
