/* trace-dump: any trace, or folder of traces, to records, merged by time. */
#include <unistd.h>

#include "base/job.h"
#include "base/units.h"
#include "input/warning.h"
#include "mem.h"
#include "msg.h"
#include "plan/shares.h"

/* More would take memory and gain little, since some of the work must be done in order. */
#define MOST_THREADS_UNASKED 16

int
main(int argc, char **argv)
{
	struct sink_options wanted = {.memory = DEFAULT_MEMORY};
	struct sources sources = {0};
	const char *format = NULL, *warnings = NULL;
	bool quiet = false;
	int64_t threads = (int64_t)MIN(job_processors(), MOST_THREADS_UNASKED);
	struct sink *sinks[MOST_THREADS];
	const struct cli_option options[] = {
		{0, "no-args", cli_flag, &wanted.no_args, "leave the args column empty"},
		{0, "args=keys", cli_text, &wanted.arg_keys, "keep only these members of args"},
		{0, "min-frame=time", units_duration, &wanted.min_frame,
	         "leave out PyTorch's Python frames that are shorter"},
		{0, "no-fwdbwd", cli_flag, &wanted.no_fwdbwd,
	         "leave out PyTorch's links from forward to backward"},
		{0, "no-allocations", cli_flag, &wanted.no_allocations,
	         "leave out PyTorch's [memory] instants"},
		{0, "from=format", cli_text, &format,
	         "read this format, whatever the content looks like"},
		{0, "salvage", cli_flag, &sources.salvage,
	         "only warn about a cut-off or corrupt trace"},
		{0, "comm=regex", cli_text, &wanted.comm, "more kernel names that are class comm"},
		{0, "epoch", cli_flag, &wanted.epoch,
	         "give Unix time, from the base that the file states"},
		{0, "model", cli_flag, &wanted.model, "add model: the product name of the device"},
		{0, "warnings=file", cli_text, &warnings,
	         "write repairs, and what was left out, there as records"},
		{'q', "quiet", cli_flag, &quiet, "say nothing of the files that are skipped"},
		{'j', "jobs=n", units_positive, &threads,
	         "threads to use (default: the processors allowed, up to 16)"},
		MEMORY_OPTION(&wanted.memory),
		{0},
	};
	char **operands = cli_parse(argc, argv, "[option ...] [file | folder ...]", options);

	if (!*operands && isatty(0))
		msg_fail("no trace given; name a file or folder, or try --help");
	if (threads > MOST_THREADS)
		msg_fail("-j takes at most %d", MOST_THREADS);
	job_set_threads((size_t)threads);
	sources.forced = format ? reader_named(format) : NULL;
	struct plan plan = plan_make(operands);
	int warnings_fd = warnings ? warning_open_file(warnings) : -1;

	input_enable_progress();
	size_t shares = shares_read(&sources, &plan, wanted, sinks);

	if (warnings)
		warning_write_file(warnings_fd, warnings);
	if (!quiet)
		warning_tell_skipped();
	if (!sources.traces)
		msg_fail("%s: the folder holds no trace", *operands);
	msg_progress(NULL);
	sink_emit(sinks, shares);
	if (sources.failed)
		out_abort(STR(""));
	return out_close();
}
