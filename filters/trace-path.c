/* trace-path: the critical path, as slices that say what each moment of a run was waiting for. */
#include "base/units.h"
#include "graph/notes.h"
#include "graph/path.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "record/stack.h"
#include "spill/sorter.h"

/* What is kept of a record, in this order. */
enum { RANK, STEP, RANGE, OP, NAME, ARGS, FIELDS };

struct path {
	struct graph graph;
	int cols[FIELDS];
	struct notes notes;
	struct sorter *slices;
	struct buf text, name, stack;
	struct path_stack frames; /* a value is where its name and a semicolon end in `stack` */
	bool want_stack;
};

static uint32_t
keep_fields(struct path *path, const struct rec *in, const struct event *event)
{
	struct str fields[FIELDS];

	for (int i = 0; i < FIELDS; i++)
		fields[i] = rec_get(in, path->cols[i]);
	if (event->role != ROLE_WORK)
		fields[ARGS].len = 0;
	return notes_keep(&path->notes, in, fields, FIELDS);
}

static void
recall_fields(struct path *path, uint32_t event, struct buf *text, struct str fields[FIELDS])
{
	notes_recall(&path->notes, graph_event(&path->graph, event)->note, text, fields, FIELDS);
}

struct shares {
	int64_t unexplained, unknown;
};

static struct shares
walk(struct path *path, const struct graph_source *source)
{
	struct path_walk back = path_walk(&path->graph, source);
	struct shares shares = {0};

	for (struct path_slice slice; path_step_back(&back, &slice);) {
		memcpy(sorter_add(path->slices, sorter_key(slice.start), 0, sizeof slice), &slice,
		       sizeof slice);
		shares.unexplained += slice.unexplained ? slice.end - slice.start : 0;
		shares.unknown += slice.bound == BOUND_UNKNOWN ? slice.end - slice.start : 0;
	}
	return shares;
}

static void
tell_of(const struct path *path, const struct graph_source *source, struct shares shares,
        bool quiet)
{
	struct str name = table_key(&path->graph.sources, source);
	const char *colon = name.len ? ": " : "";
	double span = (double)(source->last_time - source->first_time);

	if (quiet)
		return;
	graph_warn_of_gaps(&path->graph, source);
	if (span > 0)
		msg_note("%s%s%.1f%% of the path is unexplained, and %.1f%% unknown", name.ptr,
		         colon, 100 * (double)shares.unexplained / span,
		         100 * (double)shares.unknown / span);
}

static void
put_stack(struct path *path, uint32_t namer)
{
	size_t stayed = path_stack_move(&path->frames, &path->graph, namer);
	struct path_frame *frames = path->frames.frames;
	struct buf *stack = &path->stack;
	struct str fields[FIELDS];

	stack->len = stayed ? frames[stayed - 1].value : 0;
	for (size_t i = stayed; i < path->frames.count; i++) {
		size_t start = stack->len;

		recall_fields(path, frames[i].event, &path->name, fields);
		buf_add(stack, fields[NAME]);
		stack_end_frame(stack, start);
		buf_add_char(stack, ';');
		frames[i].value = stack->len;
	}
	out_field((struct str){stack->ptr, stack->len - (stack->len > 0)});
}

static void
put_slice(struct path *path, const struct path_slice *slice)
{
	const struct table *sources = &path->graph.sources;
	struct str fields[FIELDS], namer[FIELDS] = {[NAME] = STR("")};

	recall_fields(path, slice->subject, &path->text, fields);
	if (slice->namer == slice->subject)
		namer[NAME] = fields[NAME];
	else if (slice->namer)
		recall_fields(path, slice->namer, &path->name, namer);
	out_str(STR("slice"));
	out_int_field(slice->start);
	out_int_field(slice->end - slice->start);
	out_field(table_key(sources, sources->values[slice->source - 1]));
	out_field(fields[RANK]);
	out_field(STR("critical path"));
	out_field(fields[STEP]);
	out_field(slice->outside ? STR("") : fields[RANGE]);
	out_field(slice->outside ? STR("") : fields[OP]);
	out_field(namer[NAME]);
	out_field(path_bound_name(slice->bound));
	out_int_field(slice->inferred);
	out_int_field(slice->unexplained);
	if (path->want_stack)
		put_stack(path, slice->namer);
	out_field(slice->outside ? STR("") : fields[ARGS]);
	out_line();
}

int
main(int argc, char **argv)
{
	static const char *const kept[FIELDS] = {"rank", "step", "range", "op", "name", "args"};
	struct path path = {0};
	size_t memory = DEFAULT_MEMORY;
	bool joint = false, quiet = false;
	const struct cli_option options[] = {
		{0, "stack", cli_flag, &path.want_stack,
	         "add stack: the host's, or that at the launch"},
		{0, "joint", cli_flag, &joint,
	         "follow collectives from rank to rank, on one clock"},
		{'q', "quiet", cli_flag, &quiet, "do not say how far the path can be trusted"},
		MEMORY_OPTION(&memory),
		{0},
	};
	struct rec *in = records_open(cli_parse(argc, argv, "[option ...] [file ...]", options));
	struct graph *graph = &path.graph;
	struct sorted item;

	*graph = graph_start(in, memory, joint);
	path.notes = notes_new(memory / 4);
	path.slices = sorter_new(memory / 4);
	for (int i = 0; i < FIELDS; i++)
		path.cols[i] = rec_find(in, kept[i]);
	while (rec_next(in)) {
		struct event *event = graph_add(graph, (struct graph_change){0});

		if (event->role != ROLE_MARK)
			event->note = keep_fields(&path, in, event);
	}
	graph_connect(graph, NULL, NULL);
	for (size_t i = 0; i < graph->sources.count; i++)
		tell_of(&path, graph->sources.values[i], walk(&path, graph->sources.values[i]),
		        quiet);
	out_str(STR("kind\tts\tdur\tsource\trank\ttrack\tstep\trange\top\tname\tbound\tinferred\t"
	            "unexplained"));
	out_str(path.want_stack ? STR("\tstack\targs") : STR("\targs"));
	out_line();
	for (struct path_slice slice; sorter_next(path.slices, &item);) {
		memcpy(&slice, item.data.ptr, sizeof slice);
		put_slice(&path, &slice);
	}
	return rec_close(in);
}
