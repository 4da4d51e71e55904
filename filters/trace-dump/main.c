/* trace-dump: any trace, or folder of traces, to records, merged by time. */
#include <unistd.h>

#include "msg.h"
#include "plan.h"
#include "store.h"
#include "units.h"

struct run {
	struct sink *out;
	const struct reader *forced;
	bool salvage, failed;
	size_t traces;
};

static void
read_item(struct run *run, const struct plan_item *item)
{
	struct input *in =
		item->is_folder ? input_of_bytes(item->path, STR("")) : input_open(item->path);
	const struct reader *reader = item->reader ? item->reader : run->forced;

	/* An empty log beside the traces is harmless, but an empty trace is a failed run. */
	if (!item->is_folder && input_at_end(in)) {
		(item->optional && !plan_looks_like_trace(item->path) ? input_refuse : input_fail)(
			in, "empty input");
		reader = NULL;
	} else if (!reader) {
		reader = reader_for(in);
	}
	if (reader) {
		sink_start_source(run->out, item->path);
		sink_set_input(run->out, in);
		reader->read(in, run->out);
		sink_set_input(run->out, in);
		sink_finish_source(run->out);
	}
	run->traces += reader && !in->foreign;
	if (in->foreign && item->optional)
		msg_note("%s; skipped", in->error);
	else if (in->foreign || (!reader && !(run->salvage && item->optional)))
		msg_fail("%s", in->error);
	else if (*in->error && run->salvage)
		msg_note("%s; warning: keeping what could be read", in->error);
	else if (*in->error)
		msg_note("%s; --salvage keeps what could be read", in->error);
	run->failed |= *in->error && !in->foreign && !run->salvage;
	input_close(in);
}

int
main(int argc, char **argv)
{
	struct sink_options wanted = {.memory = DEFAULT_MEMORY};
	struct run run = {0};
	const char *format = NULL;
	const struct cli_option options[] = {
		{0, "no-args", cli_flag, &wanted.no_args, "leave the args column empty"},
		{0, "from=format", cli_text, &format,
	         "read this format, whatever the content looks like"},
		{0, "salvage", cli_flag, &run.salvage,
	         "only warn about a cut-off or corrupt trace"},
		{0, "comm=regex", cli_text, &wanted.comm, "more kernel names that are class comm"},
		{0, "epoch", cli_flag, &wanted.epoch,
	         "give Unix time, from the base that the file states"},
		MEMORY_OPTION(&wanted.memory),
		{0},
	};
	char **operands = cli_parse(argc, argv, "[option ...] [file | folder ...]", options);

	if (!*operands && isatty(0))
		msg_fail("no trace given; name a file or folder, or try --help");
	run.forced = format ? reader_named(format) : NULL;
	run.out = sink_new(&wanted);
	struct plan plan = plan_make(operands);

	input_enable_progress();
	for (size_t i = 0; i < plan.count; i++)
		read_item(&run, &plan.items[i]);
	if (!run.traces)
		msg_fail("%s: the folder holds no trace", *operands);
	msg_progress(NULL);
	sink_emit(run.out);
	if (run.failed)
		out_abort(STR(""));
	return out_close();
}
