#include "graphs.h"

#include "mem.h"
#include "text/json.h"
#include "text/kernel-name.h"
#include "text/text.h"

/* What an operator carries follows that operator. */
static const enum fact captured_facts[CAPTURED_FACTS] = {
	FACT_OP,    FACT_CARRIED, FACT_TOP_OP,     FACT_TOP_CARRIED,
	FACT_STACK, FACT_MODULE,  FACT_FORWARD_OP, FACT_FORWARD_TOP_OP,
};

/* By process, since autograd's thread launches into a capture that the main thread began. */
struct capturing {
	bool is_open;
	uint32_t graph;
	uint64_t thread; /* of the latest node, whose call may hold a call of the driver's */
	int64_t call_end;
};

struct graphs *
graphs_new(void)
{
	struct graphs *graphs = mem_alloc(sizeof *graphs);

	graphs->names = TABLE_OF(uint32_t);
	graphs->texts = TABLE_OF(uint32_t);
	graphs->capturing = TABLE_OF(struct capturing);
	return graphs;
}

static bool
holds(struct str text, const char *part)
{
	return text_find(text, str_from(part));
}

uint32_t
graphs_number_name(struct graphs *graphs, struct str kernel)
{
	/* The runtimes carry out some of a graph's copies with kernels of their own. */
	if (str_starts(kernel, "__amd_rocclr_") || str_starts(kernel, "memcpy32_post") ||
	    str_starts(kernel, "memset32"))
		return NAME_COPY;
	graphs->stable.len = 0;
	kernel_name_put_stable(&graphs->stable, kernel);
	uint32_t *number = table_get(&graphs->names, buf_str(&graphs->stable), NULL);

	if (!*number)
		*number = NAME_COPY + (uint32_t)graphs->names.count;
	return *number;
}

struct str
graphs_name(const struct graphs *graphs, uint32_t number)
{
	if (number <= NAME_COPY)
		return STR("");
	return table_key(&graphs->names, graphs->names.values[number - NAME_COPY - 1]);
}

/* PyTorch names the kernel in a call of HIP's, and not in one of CUDA's. */
static uint32_t
launched_kernel(struct graphs *graphs, const struct linker *linker)
{
	struct str kernel = json_get(rec_get(linker->in, linker->args_col), STR("kernel"));

	graphs->field.len = 0;
	text_put_field(&graphs->field, json_text(kernel, &graphs->scratch));
	return graphs->field.len ? graphs_number_name(graphs, buf_str(&graphs->field))
	                         : NAME_UNKNOWN;
}

static void
add_node(struct graphs *graphs, uint32_t graph_index, uint32_t name, struct context *context)
{
	struct graph *graph = &graphs->list[graph_index];

	MEM_ROOM(graph->nodes, graph->count, graph->cap);
	graphs->place[0] = graph_index;
	graphs->place[1] = (uint32_t)graph->count;
	graph->nodes[graph->count++] = (struct node){.name = name};
	context->facts[FACT_NODE] = KEY_OF(graphs->place);
}

void
graphs_take_record(struct graphs *graphs, struct linker *linker, struct span span,
                   struct context *context)
{
	const struct rec *in = linker->in;
	struct str call = rec_get(in, linker->name_col);

	if (!str_is(rec_get(in, linker->class_col), "api"))
		return;
	struct capturing *capturing =
		table_get(&graphs->capturing, columns_key(&linker->process_cols, in), NULL);

	if (holds(call, "StreamBeginCapture")) {
		/* The driver's call within the runtime's begins no second graph. */
		if (capturing->is_open && !graphs->list[capturing->graph].count)
			return;
		MEM_ROOM(graphs->list, graphs->count, graphs->cap);
		*capturing = (struct capturing){true, (uint32_t)graphs->count, 0, INT64_MIN};
		graphs->list[graphs->count++] = (struct graph){0};
	}
	if (!capturing->is_open)
		return;
	if (holds(call, "StreamEndCapture")) {
		graphs->list[capturing->graph].ended = true;
		capturing->is_open = false;
	}
	bool is_kernel = holds(call, "Launch") && holds(call, "Kernel");
	uint64_t thread = table_hash(rec_get(in, linker->tid_col));

	if ((!is_kernel && !holds(call, "Memcpy") && !holds(call, "Memset")) ||
	    (thread == capturing->thread && span.start < capturing->call_end))
		return;
	capturing->thread = thread;
	capturing->call_end = span.end;
	add_node(graphs, capturing->graph, is_kernel ? launched_kernel(graphs, linker) : NAME_COPY,
	         context);
}

static struct node *
node_of(struct graphs *graphs, const struct context *context)
{
	uint32_t place[2];

	memcpy(place, context->facts[FACT_NODE].ptr, sizeof place);
	return &graphs->list[place[0]].nodes[place[1]];
}

/* The empty text is 0. */
static uint32_t
number_text(struct graphs *graphs, struct str text)
{
	if (!text.len)
		return 0;
	uint32_t *number = table_get(&graphs->texts, text, NULL);

	if (!*number)
		*number = (uint32_t)graphs->texts.count;
	return *number;
}

static struct str
text_of(const struct graphs *graphs, uint32_t number)
{
	return number ? table_key(&graphs->texts, graphs->texts.values[number - 1]) : STR("");
}

void
graphs_describe_node(struct graphs *graphs, const struct context *context)
{
	struct node *node = node_of(graphs, context);

	for (size_t i = 0; i < CAPTURED_FACTS; i++)
		node->captured.facts[i] = number_text(graphs, context->facts[captured_facts[i]]);
	if (context->facts[FACT_TOP_OP_TS].len)
		num_int(context->facts[FACT_TOP_OP_TS], &node->top_op_ts);
}

void
graphs_note_run(struct graphs *graphs, const struct context *context)
{
	node_of(graphs, context)->ran = true;
}

void
graphs_end_input(struct graphs *graphs)
{
	size_t kept = 0;

	for (size_t i = 0; i < graphs->count; i++) {
		struct graph graph = graphs->list[i];
		size_t count = 0;

		for (size_t j = 0; graph.ended && j < graph.count; j++)
			if (!graph.nodes[j].ran)
				graph.nodes[count++] = graph.nodes[j];
		if (count)
			graphs->list[kept++] =
				(struct graph){mem_resize(graph.nodes, count, sizeof *graph.nodes),
			                       count, count, true};
		else
			mem_free(graph.nodes);
	}
	graphs->count = kept;
	table_free(&graphs->capturing);
}

static bool
is_carried(size_t index)
{
	return captured_facts[index] == FACT_CARRIED || captured_facts[index] == FACT_TOP_CARRIED;
}

/* Graphs for two batch sizes differ in their shapes, but not in their types. */
static struct str
common_values(struct buf *to, struct str a, struct str b)
{
	struct str one, other;

	to->len = 0;
	while (a.len && str_split(&a, '\t', &one) && str_split(&b, '\t', &other)) {
		if (str_eq(one, other))
			buf_add(to, one);
		buf_add_char(to, '\t');
	}
	return buf_str(to);
}

bool
graphs_agree(struct graphs *graphs, struct captured *common, const struct captured *other)
{
	bool agree = true;

	for (size_t i = 0; i < CAPTURED_FACTS; i++) {
		if (common->facts[i] == other->facts[i])
			continue;
		struct str a = text_of(graphs, common->facts[i]),
			   b = text_of(graphs, other->facts[i]);

		common->facts[i] =
			is_carried(i) ? number_text(graphs, common_values(&graphs->scratch, a, b))
				      : 0;
		agree = false;
	}
	return agree;
}

void
graphs_apply(const struct graphs *graphs, const struct captured *captured, struct str top_op_ts,
             struct context *context)
{
	for (size_t i = 0; i < CAPTURED_FACTS; i++) {
		if (!captured->facts[is_carried(i) ? i - 1 : i])
			continue;
		context->facts[captured_facts[i]] = text_of(graphs, captured->facts[i]);
		if (captured_facts[i] == FACT_TOP_OP)
			context->facts[FACT_TOP_OP_TS] = top_op_ts;
	}
}
