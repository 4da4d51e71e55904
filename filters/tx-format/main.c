/* tx-format: records to something to look at, or to hand to another program. */
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "writer.h"

#define DEFAULT_ZOOM_SIZE 1900000

extern const struct writer table_writer, csv_writer, json_writer, jsonl_writer, tree_writer,
	markdown_writer, tap_writer, junit_writer, chrome_writer, perfetto_writer, folded_writer,
	flame_writer, roofline_writer, timeline_writer, html_writer, tx_summary_writer,
	tx_timeline_writer, tx_device_summary_writer, tx_device_timeline_writer, sqlite_writer;

static const struct writer *const writers[] = {
	&table_writer,
	&tree_writer,
	&markdown_writer,
	&csv_writer,
	&json_writer,
	&jsonl_writer,
	&sqlite_writer,
	&tap_writer,
	&junit_writer,
	&chrome_writer,
	&perfetto_writer,
	&folded_writer,
	&flame_writer,
	&timeline_writer,
	&roofline_writer,
	&html_writer,
	&tx_summary_writer,
	&tx_timeline_writer,
	&tx_device_summary_writer,
	&tx_device_timeline_writer,
};

static const char *
parse_writer(const char *text, void *target)
{
	struct buf names = {0};

	for (size_t i = 0; i < LENGTH(writers); i++) {
		if (strcmp(writers[i]->name, text) == 0) {
			*(const struct writer **)target = writers[i];
			buf_free(&names);
			return NULL;
		}
		buf_printf(&names, "%s%s", i ? ", " : "one of ", writers[i]->name);
	}
	return buf_cstr(&names);
}

static const char *
parse_share(const char *text, void *target)
{
	struct str percent = str_from(text);
	int64_t *millionths = target;

	percent.len -= str_ends(percent, "%");
	return units_decimal(percent, 4, millionths) && *millionths >= 0 && *millionths <= 1000000
	               ? NULL
	               : "a percentage from 0 to 100";
}

static const char *
parse_limit(const char *text, void *target)
{
	*(int64_t *)target = INT64_MAX;
	if (strcmp(text, "all") != 0 && units_positive(text, target))
		return "a whole number, 1 or more, or all";
	return NULL;
}

static const char *
parse_moment(const char *text, void *target)
{
	struct moments *moments = target;

	if (moments->count == MOST_DETAILED)
		return "at most 32 of these options";
	return num_int(str_from(text), &moments->list[moments->count++]) ? NULL
	                                                                 : "a ts in nanoseconds";
}

/* --rows takes 0 for all, and does not apply to a text table. */
static int64_t
most_rows(const struct writer *writer, int64_t limit, int64_t rows)
{
	if (limit < 0)
		return writer == &table_writer ? -1 : rows ? rows : INT64_MAX;
	if (writer != &table_writer && writer != &markdown_writer && writer != &html_writer &&
	    writer != &timeline_writer && writer != &roofline_writer)
		msg_fail("-t %s takes no --limit; put trace-sort -n before it", writer->name);
	return limit;
}

int
main(int argc, char **argv)
{
	const struct writer *writer = writers[0];
	struct format_options wanted = {.width = -1, .zoom_size = DEFAULT_ZOOM_SIZE};
	int64_t limit = -1, rows = -1;
	const struct cli_option options[] = {
		{'t', "to=format", parse_writer, &writer,
	         "table (the default), tree, markdown, csv, json, jsonl, sqlite, tap, junit, "
	         "chrome, perfetto, folded, flame, timeline, roofline, html or tx-*"},
		{0, "width=n", cli_count, &wanted.width,
	         "columns of a table or tree (0 for any number), or pixels of a picture"},
		{0, "bar=col", cli_text, &wanted.bar, "draw a bar beside this column of a table"},
		{0, "value=cols", cli_text, &wanted.value,
	         "what a timeline plots, or what weighs a stack"},
		{0, "base=col", cli_text, &wanted.base,
	         "colour a flame graph by the change from this column"},
		{'n', "limit=n", parse_limit, &limit,
	         "most rows of a table or a timeline, or circles of a roofline, or all"},
		{0, "depth=n", units_positive, &wanted.depth,
	         "most levels of a tree, a flame graph or a timeline's nested slices"},
		{0, "min=percent", parse_share, &wanted.least, "leave smaller calls out of a tree"},
		{0, "ignore-numbers", cli_flag, &wanted.merge,
	         "in stacks, take Step#1 and Step#2 for one frame"},
		{0, "title=text", cli_text, &wanted.title,
	         "heading of a picture or a page, or name of a JUnit suite"},
		{0, "caption=text", cli_text, &wanted.caption,
	         "a command to show under an HTML table"},
		{0, "part=name", cli_text, &wanted.part,
	         "one part of an HTML page, such as begin, findings, table, timeline or end"},
		{0, "zoom-size=size", units_size, &wanted.zoom_size,
	         "bytes that a page may spend on the detail of its timeline"},
		{0, "zoom-at=ts", parse_moment, &wanted.detailed,
	         "keep every slice of a page's timeline around this time"},
		MEMORY_OPTION(&wanted.memory),
		{0, "merge", cli_flag, &wanted.merge, "an older name of --ignore-numbers"},
		{0, "rows=n", cli_count, &rows, "an older name of --limit"},
		{0},
	};
	char **files = cli_parse(argc, argv, "[-t format] [option ...] [file ...]", options);

	if (wanted.base && writer != &flame_writer && writer != &html_writer)
		msg_fail("--base goes with -t flame or html only");
	wanted.sort_memory = wanted.memory ? wanted.memory : DEFAULT_MEMORY;
	wanted.memory = wanted.memory ? wanted.memory : SMALL_MEMORY;
	wanted.rows = most_rows(writer, limit, rows);
	struct rec *in = records_open(files);

	columns_want_all(in);
	writer->write(in, &wanted);
	return rec_close(in);
}
