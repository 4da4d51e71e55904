/* tx-format: records to something to look at, or to hand to another program. */
#include "columns.h"
#include "mem.h"
#include "msg.h"
#include "units.h"
#include "writer.h"

extern const struct writer table_writer, csv_writer, json_writer, jsonl_writer;

extern const struct writer tx_summary_writer __attribute__((weak)),
	tx_timeline_writer __attribute__((weak)), tx_device_summary_writer __attribute__((weak)),
	tx_device_timeline_writer __attribute__((weak));

static const struct writer *const writers[] = {
	&table_writer,
	&csv_writer,
	&json_writer,
	&jsonl_writer,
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
		if (!writers[i])
			continue;
		if (strcmp(writers[i]->name, text) == 0) {
			*(const struct writer **)target = writers[i];
			buf_free(&names);
			return NULL;
		}
		buf_printf(&names, "%s%s", i ? ", " : "one of ", writers[i]->name);
	}
	return buf_cstr(&names);
}

int
main(int argc, char **argv)
{
	const struct writer *writer = writers[0];
	struct format_options wanted = {.width = -1, .memory = SMALL_MEMORY};
	const struct cli_option options[] = {
		{'t', "to=format", parse_writer, &writer,
	         "table (the default), csv, json or jsonl"},
		{0, "width=n", cli_count, &wanted.width,
	         "columns that a table may take; 0 for any number"},
		MEMORY_OPTION(&wanted.memory),
		{0},
	};
	struct rec *in =
		rec_open(cli_parse(argc, argv, "[-t format] [option ...] [file ...]", options));

	columns_want_all(in);
	writer->write(in, &wanted);
	return rec_close(in);
}
