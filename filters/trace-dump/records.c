/* Our own records, passed through so that scripts take them as they take a trace. */
#include "msg.h"
#include "reader.h"
#include "text.h"

#define HEAD 4096

static bool
records_probe(struct input *in)
{
	struct str rest = input_peek(in, HEAD), header, name;

	rest = text_trim(str_after(rest, str_starts(rest, "\xef\xbb\xbf") ? 3 : 0));
	if (str_starts(rest, "\\!"))
		return true;
	str_split(&rest, '\n', &header);
	for (rest = text_trim(header); str_split(&rest, '\t', &name);)
		if (str_is(name, "ts") || str_is(name, "dur") || str_is(name, "count"))
			return true;
	return false;
}

static ssize_t
read_bytes(void *from, char *bytes, size_t len)
{
	struct input *in = from;
	size_t got = input_read(in, bytes, len);

	/* What precedes a cut in compressed data may end inside a field. */
	if (!got && *in->error)
		msg_fail("%s", in->error);
	return (ssize_t)got;
}

static int
records_read(struct input *in, struct sink *out)
{
	struct rec *records = rec_open_reader(in->name, !in->regular, read_bytes, in);
	int ts_col = rec_find(records, "ts"),
	    args_col = sink_drops_args(out) ? rec_find(records, "args") : -1;
	struct buf line = {0};

	sink_set_header(out, records->line);
	while (rec_next(records)) {
		int64_t ts = INT64_MAX;

		rec_int(records, ts_col, &ts);
		if (args_col >= 0) {
			line.len = 0;
			rec_edit(records, args_col);
			rec_format(records, &line, -1);
		}
		sink_put_line(out, ts, args_col >= 0 ? buf_str(&line) : records->line);
	}
	buf_free(&line);
	rec_free(records);
	return 0;
}

const struct reader records_reader = {
	.name = "records", .probe = records_probe, .read = records_read};
