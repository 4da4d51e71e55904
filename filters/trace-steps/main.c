/* trace-steps: add steps to a trace that marks none, from a server's ranges or from its kernels. */
#include "base/units.h"
#include "msg.h"
#include "record/records.h"
#include "steps.h"

static struct str
keep_field(struct finder *finder, int col)
{
	return arena_keep(&finder->texts, rec_get(finder->in, col));
}

struct owner *
finder_owner(struct finder *finder, struct source *source)
{
	bool fresh;
	struct owner *owner =
		table_get(&finder->owners, columns_key(&finder->owner_cols, finder->in), &fresh);

	if (fresh)
		*owner = (struct owner){
			.source = source,
			.source_name = keep_field(finder, finder->source_col),
			.rank = keep_field(finder, finder->rank_col),
			.pid = keep_field(finder, finder->pid_col),
			.process = keep_field(finder, finder->process_col),
			.device = keep_field(finder, finder->device_col),
			.range_end = INT64_MIN,
			.last_call_end = INT64_MIN,
		};
	return owner;
}

static void
take_range(struct finder *finder, struct source *source, struct span span)
{
	struct step step = {.span = span, .kernels = UNCOUNTED, .period = UNCOUNTED};

	if (!server_read_range(rec_get(finder->in, finder->name_col), &step.batch))
		return;
	step.owner = finder_owner(finder, source);
	/* SGLang names a step twice, in a range within a range. */
	if (span.start < step.owner->range_end)
		return;
	step.owner->range_end = span.unended ? span.start : span.end;
	source->has_server_ranges = true;
	output_add_step(finder, &step);
}

static void
take_record(struct finder *finder, struct span span, uint64_t line)
{
	const struct rec *in = finder->in;
	struct source *source = table_get(&finder->sources, rec_get(in, finder->source_col), NULL);
	struct str class = rec_get(in, finder->class_col);
	bool on_host = !rec_get(in, finder->device_col).len;

	source->has_steps |= span.kind == KIND_SLICE && str_is(class, "step");
	if (source->has_steps)
		return;
	if (on_host && span.kind == KIND_SLICE && str_is(class, "range"))
		take_range(finder, source, span);
	if (!source_needs_guess(source))
		return;
	if (on_host)
		launches_add_call(finder, source, span);
	else if ((str_is(class, "compute") || str_is(class, "comm")) &&
	         rec_get(in, finder->name_col).len)
		launches_add_kernel(finder, source, span, line);
}

static void
open_finder(struct finder *finder, struct rec *in)
{
	finder->in = in;
	rec_need(in, "dur");
	finder->class_col = rec_need(in, "class");
	finder->name_col = rec_need(in, "name");
	finder->device_col = rec_need(in, "device");
	rec_need(in, "args");
	finder->link_col = rec_find(in, "link");
	finder->source_col = rec_find(in, "source");
	finder->rank_col = rec_find(in, "rank");
	finder->pid_col = rec_find(in, "pid");
	finder->process_col = rec_find(in, "process");
	finder->owner_cols = columns_present(in, "source,rank,pid,device");
	finder->stream_cols = columns_present(in, "source,rank,pid,device,track");
	finder->sources = TABLE_OF(struct source);
	finder->owners = TABLE_OF(struct owner);
	finder->streams = TABLE_OF(struct stream);
	finder->names = TABLE_OF(struct kernel_name);
	finder->link_ends = sorter_new(finder->memory / 4);
	finder->kernels = sorter_new(finder->memory / 4);
	finder->steps = sorter_new(finder->memory / 8);
}

static void
close_finder(struct finder *finder)
{
	sorter_free(finder->steps);
	columns_free(&finder->owner_cols);
	columns_free(&finder->stream_cols);
	table_free(&finder->sources);
	table_free(&finder->owners);
	table_free(&finder->streams);
	table_free(&finder->names);
	arena_free(&finder->texts);
	buf_free(&finder->scratch);
}

static void
warn_of_no_work(const struct finder *finder)
{
	for (size_t i = 0; i < finder->sources.count; i++) {
		const struct source *source = finder->sources.values[i];
		struct str name = table_key(&finder->sources, source);

		if (source_needs_guess(source) && !source->has_work)
			msg_note("warning: %s: no steps found, since it names no kernels; record "
			         "the "
			         "device's activity too",
			         name.len ? name.ptr : "the input");
	}
}

int
main(int argc, char **argv)
{
	struct finder finder = {.memory = DEFAULT_MEMORY};
	const struct cli_option options[] = {
		{0, "repeats", cli_flag, &finder.takes_repeats,
	         "take repeats as steps even if they may be a model's layers"},
		{'q', "quiet", cli_flag, &finder.quiet, "do not warn of a trace with no steps"},
		MEMORY_OPTION(&finder.memory),
		{0},
	};
	struct rec *in = records_open(cli_parse(argc, argv, "[option ...] [file ...]", options));
	struct span_columns span_cols = span_columns(in, true);
	struct disk_list *held = disk_list_new(finder.memory / 8);

	open_finder(&finder, in);
	for (uint64_t line = 0; rec_next(in); line++) {
		struct span span = span_of(&span_cols, in);
		char *at = disk_list_add(held, sizeof span.start + in->line.len);

		memcpy(at, &span.start, sizeof span.start);
		memcpy(at + sizeof span.start, in->line.ptr, in->line.len);
		take_record(&finder, span, line);
	}
	launches_resolve(&finder);
	sorter_free(finder.link_ends);
	guess_steps(&finder);
	sorter_free(finder.kernels);
	if (!finder.quiet)
		warn_of_no_work(&finder);
	output_merge(&finder, held);
	close_finder(&finder);
	disk_list_free(held);
	return rec_close(in);
}
