/* trace-link: tie each device record to the call, operator, range and step that launched it. */
#include "base/units.h"
#include "link.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "text/pattern.h"

/* The operands of --carry, which can be parsed only once the header is known. */
struct operands {
	const char **list;
	size_t count, cap;
};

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

static struct carried
parse_carried(struct rec *in, const struct operands *operands)
{
	struct carried carried = {0};

	for (size_t i = 0; i < operands->count; i++)
		items_add(&carried.items, in, operands->list[i]);
	carried.seen = mem_alloc(carried.items.count * sizeof *carried.seen);
	carried.cols = mem_alloc(carried.items.count * sizeof *carried.cols);
	return carried;
}

int
main(int argc, char **argv)
{
	struct linker linker = {.memory = DEFAULT_MEMORY, .sources = TABLE_OF(uint32_t)};
	struct operands carried = {0}, top_carried = {0};
	const char *step = NULL, *pairs = NULL;
	const struct cli_option options[] = {
		{0, "step=regex", cli_text, &step, "the names of the host slices that are steps"},
		{0, "stack", cli_flag, &linker.want_stack, "add stack: the host's, at the launch"},
		{0, "carry=item", parse_operand, &carried,
	         "compute NAME=EXPRESSION on the operator, for its work"},
		{0, "top", cli_flag, &linker.want_top,
	         "add top_op, the operator that the model called, and top_op_ts"},
		{0, "carry-top=item", parse_operand, &top_carried,
	         "as --carry, on that operator; implies --top"},
		{0, "module", cli_flag, &linker.want_module, "add module: the path of modules"},
		{0, "phase", cli_flag, &linker.want_phase, "add phase: that of the step"},
		{0, "forward", cli_flag, &linker.want_forward,
	         "add forward_op; give backward work the forward stack"},
		{0, "pairs=type", parse_type, &pairs,
	         "list both ends of each link of this type instead"},
		MEMORY_OPTION(&linker.memory),
		{0},
	};
	char **files = cli_parse(argc, argv, "[option ...] [file ...]", options);

	linker.want_top |= top_carried.count > 0;
	if (pairs && (step || carried.count || linker.want_stack || linker.want_forward ||
	              linker.want_top || linker.want_module || linker.want_phase))
		msg_fail("--pairs lists links, so it has no records to add a column to");
	linker.step_pattern = step ? pattern_new(str_from(step), false) : NULL;
	struct rec *in = linker.in = records_open(files);

	linker.span = span_columns(in, !pairs);
	linker.link_col = rec_need(in, "link");
	linker.name_col = rec_need(in, "name");
	linker.source_col = rec_find(in, "source");
	if (pairs) {
		link_list_pairs(&linker, pairs);
		return rec_close(in);
	}
	linker.device_col = rec_need(in, "device");
	linker.class_col = rec_need(in, "class");
	linker.track_col = rec_find(in, "track");
	linker.carried = parse_carried(in, &carried);
	linker.top_carried = parse_carried(in, &top_carried);
	link_annotate(&linker);
	return rec_close(in);
}
