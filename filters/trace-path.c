/* trace-path: the critical path, as slices that say what each moment of a run was waiting for. */
#include "base/units.h"
#include "graph/graph.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "record/stack.h"
#include "spill/sorter.h"

#define TEXT_CELL 64
/* A longer wait has a cause that the trace does not show. */
#define LONGEST_EXPLAINED 100000

enum bound { COMPUTE, COMM, MEMORY, HOST, UNTRACED, LAUNCH, GAP, SYNC, UNKNOWN };

static const char *const bounds[] = {"compute", "comm", "memory", "host",   "untraced",
                                     "launch",  "gap",  "sync",   "unknown"};

/* What is kept of a record, in this order. */
enum { RANK, STEP, RANGE, OP, NAME, ARGS, FIELDS };

struct slice {
	int64_t start, end;
	uint32_t subject; /* the event that gives its fields */
	uint32_t namer;   /* the one that gives its name and stack; 0 for none */
	uint32_t source;
	uint8_t bound;
	bool inferred, outside; /* the subject only follows it */
};

/* A slice of the stack that was written last. Its name and a semicolon end at `end`. */
struct frame {
	uint32_t event;
	size_t end;
};

struct path {
	struct graph graph;
	int cols[FIELDS];
	struct disk_array texts; /* each is the lengths of the fields, and then their bytes */
	uint32_t cell_count;
	struct table recent_texts; /* their first cells, since most texts repeat */
	size_t recent_memory;
	struct sorter *slices;
	struct buf text, name, chain, stack;
	struct frame *frames;
	size_t frame_count, frame_cap;
	bool want_stack;
};

static uint32_t
keep_fields(struct path *path, const struct rec *in, const struct event *event)
{
	struct buf *text = &path->text;
	uint32_t lens[FIELDS] = {0};
	bool fresh;

	text->len = 0;
	char *start = buf_room(text, sizeof lens + in->line.len), *at = start + sizeof lens;

	for (int i = 0; i < (event->role == ROLE_WORK ? FIELDS : ARGS); i++) {
		struct str field = rec_get(in, path->cols[i]);

		lens[i] = (uint32_t)field.len;
		if (field.len)
			at = str_copy_padded(at, field);
	}
	memcpy(start, lens, sizeof lens);
	if (path->recent_texts.arena.total > path->recent_memory)
		table_free(&path->recent_texts);
	uint32_t *first = table_get(&path->recent_texts, str_between(start, at), &fresh);

	if (!fresh)
		return *first;
	if (path->cell_count > UINT32_MAX - REC_MAX_LINE)
		rec_fail(in, "too many different names; take a part with trace-window");
	for (*first = path->cell_count; start < at; start += TEXT_CELL)
		memcpy(disk_array_edit(&path->texts, path->cell_count++), start, TEXT_CELL);
	return *first;
}

static void
recall_fields(struct path *path, uint32_t event, struct buf *text, struct str fields[FIELDS])
{
	uint32_t cell = graph_event(&path->graph, event)->note, lens[FIELDS];
	size_t len = sizeof lens;

	memcpy(lens, disk_array_get(&path->texts, cell), sizeof lens);
	for (int i = 0; i < FIELDS; i++)
		len += lens[i];
	char *at = buf_room(text, len);

	for (size_t done = 0; done < len; done += TEXT_CELL)
		memcpy(at + done, disk_array_get(&path->texts, cell++), TEXT_CELL);
	at += sizeof lens;
	for (int i = 0; i < FIELDS; at += lens[i++])
		fields[i] = (struct str){at, lens[i]};
}

/* The slice for the edge that binds a point. */
static struct slice
slice_before(struct graph *graph, const struct point *point)
{
	struct slice slice = {.subject = point->event, .namer = point->event};

	switch (point->edge) {
	case EDGE_NONE:
		return (struct slice){.subject = point->event, .bound = UNKNOWN, .outside = true};
	case EDGE_WORK:
		slice.bound = graph_event(graph, point->event)->work;
		return slice;
	case EDGE_LAUNCH:
	case EDGE_QUEUE:
		slice.bound = LAUNCH;
		return slice;
	case EDGE_STREAM:
	case EDGE_STREAM_WAIT:
	case EDGE_MEETING:
		slice.bound = GAP;
		return slice;
	case EDGE_SYNC:
	case EDGE_FULL_QUEUE:
		slice.bound = SYNC;
		return slice;
	case EDGE_OWN_START:
		slice.bound = HOST;
		return slice;
	default:
		break;
	}
	bool busy = point->owner && graph_event(graph, point->owner)->is_busy;

	return (struct slice){.subject = point->owner ? point->owner : point->event,
	                      .namer = busy || !point->namer ? point->owner : point->namer,
	                      .bound = busy ? HOST : UNTRACED,
	                      .outside = !point->owner};
}

static bool
is_unexplained(const struct slice *slice)
{
	return slice->bound >= LAUNCH && slice->bound <= SYNC &&
	       slice->end - slice->start > LONGEST_EXPLAINED;
}

struct shares {
	int64_t unexplained, unknown, inferred;
};

/* Follows the binding edges back from the last point. The cursor never moves forward. */
static struct shares
walk(struct path *path, const struct graph_source *source)
{
	struct graph *graph = &path->graph;
	struct shares shares = {0};
	int64_t cursor = source->last_time;
	bool inferred = false;

	for (uint32_t number = source->last_point; cursor > source->first_time;) {
		struct point point = *graph_point(graph, number);
		int64_t start = point.cause ? graph_point(graph, point.cause)->time : INT64_MIN;

		number = point.cause;
		inferred |= point.inferred;
		if (start >= cursor)
			continue;
		struct slice slice = slice_before(graph, &point);

		slice.start = MAX(start, source->first_time);
		slice.end = cursor;
		slice.source = source->number;
		slice.inferred = inferred;
		memcpy(sorter_add(path->slices, sorter_key(slice.start), 0, sizeof slice), &slice,
		       sizeof slice);
		shares.unexplained += is_unexplained(&slice) ? slice.end - slice.start : 0;
		shares.unknown += slice.bound == UNKNOWN ? slice.end - slice.start : 0;
		cursor = slice.start;
		inferred = false;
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

/* Drops the frames that came after an event; true if that is then the innermost. */
static bool
unwind_to(struct path *path, uint32_t event)
{
	while (path->frame_count && path->frames[path->frame_count - 1].event > event)
		path->frame_count--;
	return path->frame_count && path->frames[path->frame_count - 1].event == event;
}

/* The host slices around the namer or, for work, around its call. Most were in the last stack. */
static void
put_stack(struct path *path, uint32_t number)
{
	struct graph *graph = &path->graph;
	struct buf *stack = &path->stack;
	struct str fields[FIELDS];

	if (number && graph_event(graph, number)->on_device)
		number = graph_event(graph, number)->origin;
	for (; !unwind_to(path, number) && number; number = graph_event(graph, number)->previous)
		if (graph_event(graph, number)->role != ROLE_MARK)
			buf_add(&path->chain, KEY_OF(number));
	stack->len = path->frame_count ? path->frames[path->frame_count - 1].end : 0;
	while (path->chain.len) {
		size_t start = stack->len;

		path->chain.len -= sizeof number;
		memcpy(&number, path->chain.ptr + path->chain.len, sizeof number);
		recall_fields(path, number, &path->name, fields);
		buf_add(stack, fields[NAME]);
		stack_end_frame(stack, start);
		buf_add_char(stack, ';');
		MEM_ROOM(path->frames, path->frame_count, path->frame_cap);
		path->frames[path->frame_count++] = (struct frame){number, stack->len};
	}
	out_field((struct str){stack->ptr, stack->len - (stack->len > 0)});
}

static void
put_slice(struct path *path, const struct slice *slice)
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
	out_field(str_from(bounds[slice->bound]));
	out_int_field(slice->inferred);
	out_int_field(is_unexplained(slice));
	if (path->want_stack)
		put_stack(path, slice->namer);
	out_field(slice->outside ? STR("") : fields[ARGS]);
	out_line();
}

int
main(int argc, char **argv)
{
	static const char *const kept[FIELDS] = {"rank", "step", "range", "op", "name", "args"};
	struct path path = {.recent_texts = TABLE_OF(uint32_t)};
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
	path.texts = disk_array_new(TEXT_CELL, memory / 4);
	path.recent_memory = memory / 32;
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
	for (struct slice slice; sorter_next(path.slices, &item);) {
		memcpy(&slice, item.data.ptr, sizeof slice);
		put_slice(&path, &slice);
	}
	return rec_close(in);
}
