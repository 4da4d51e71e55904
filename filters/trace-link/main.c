/* trace-link: tie each device record to the call, operator, range and step that launched it. */
#include "base/units.h"
#include "graphs.h"
#include "link.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "text/pattern.h"

uint32_t
linker_source(struct linker *linker)
{
	uint32_t *number =
		table_get(&linker->sources, rec_get(linker->in, linker->source_col), NULL);

	if (!*number)
		*number = (uint32_t)linker->sources.count;
	return *number;
}

static const char *
parse_operand(const char *text, void *target)
{
	struct operands *operands = target;

	MEM_ROOM(operands->list, operands->count, operands->cap);
	operands->list[operands->count++] = text;
	return NULL;
}

static const char *
parse_type(const char *text, void *target)
{
	static const char *const types[] = {"launch", "queue", "fwdbwd", "flow"};

	for (size_t i = 0; i < LENGTH(types); i++)
		if (strcmp(text, types[i]) == 0)
			return cli_text(text, target);
	return "launch, queue, fwdbwd or flow";
}

/* The items can be parsed only once the header is known, and anew for each input. */
static void
parse_carried(struct rec *in, struct carried *carried)
{
	carried->items = (struct items){0};
	for (size_t i = 0; i < carried->operands.count; i++)
		items_add(&carried->items, in, carried->operands.list[i]);
	if (!carried->seen)
		carried->seen = mem_alloc(carried->items.count * sizeof *carried->seen);
}

static void
find_link_columns(struct linker *linker, struct rec *in, bool ordered)
{
	linker->in = in;
	linker->span = span_columns(in, ordered);
	linker->link_col = rec_need(in, "link");
	linker->name_col = rec_need(in, "name");
	linker->source_col = rec_find(in, "source");
}

void
linker_open(struct linker *linker, struct rec *in)
{
	find_link_columns(linker, in, true);
	linker->device_col = rec_need(in, "device");
	linker->class_col = rec_need(in, "class");
	linker->track_col = rec_find(in, "track");
	parse_carried(in, &linker->carried);
	parse_carried(in, &linker->top_carried);
}

int
main(int argc, char **argv)
{
	struct linker linker = {.memory = DEFAULT_MEMORY, .sources = TABLE_OF(uint32_t)};
	struct operands captures = {0};
	const char *step = NULL, *pairs = NULL, *self = argv[0];
	const struct cli_option options[] = {
		{0, "step=regex", cli_text, &step, "the names of the host slices that are steps"},
		{0, "stack", cli_flag, &linker.want_stack, "add stack: the host's, at the launch"},
		{0, "carry=item", parse_operand, &linker.carried.operands,
	         "compute NAME=EXPRESSION on the operator, for its work"},
		{0, "top", cli_flag, &linker.want_top,
	         "add top_op, the operator that the model called, and top_op_ts"},
		{0, "carry-top=item", parse_operand, &linker.top_carried.operands,
	         "as --carry, on that operator; implies --top"},
		{0, "module", cli_flag, &linker.want_module, "add module: the path of modules"},
		{0, "phase", cli_flag, &linker.want_phase, "add phase: that of the step"},
		{0, "forward", cli_flag, &linker.want_forward,
	         "add forward_op; give backward work the forward stack"},
		{0, "capture=file", parse_operand, &captures,
	         "give replayed graphs their operators from this trace, or - for the input"},
		{0, "work", cli_flag, &linker.only_work, "write only the work, which is faster"},
		{0, "pairs=type", parse_type, &pairs,
	         "list both ends of each link of this type instead"},
		MEMORY_OPTION(&linker.memory),
		{0},
	};
	char **files = cli_parse(argc, argv, "[option ...] [file ...]", options);

	linker.want_top |= linker.top_carried.operands.count > 0;
	if (pairs && (step || captures.count || linker.carried.operands.count ||
	              linker.want_stack || linker.want_forward || linker.want_top ||
	              linker.want_module || linker.want_phase || linker.only_work))
		msg_fail("--pairs lists links, so it has no records to add a column to");
	linker.step_pattern = step ? pattern_new(str_from(step), false) : NULL;
	linker.graphs = captures.count ? graphs_new() : NULL;
	for (size_t i = 0; i < captures.count; i++)
		if (strcmp(captures.list[i], "-") != 0)
			link_read_capture(&linker, captures.list[i], self);
	struct rec *in = records_open(files);

	if (pairs) {
		find_link_columns(&linker, in, false);
		link_list_pairs(&linker, pairs);
	} else {
		linker_open(&linker, in);
		link_annotate(&linker);
	}
	return rec_close(in);
}
