/* trace-replay: the same records, at the times they would have if some were shorter or longer. */
#include <math.h>

#include "base/number.h"
#include "base/units.h"
#include "expr/expr.h"
#include "graph/graph.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "spill/disk-list.h"
#include "spill/sorter.h"

/* An edge that does not bind gets the median length of those of its kind that do, within these. */
#define LAG_BIN 100
#define LAG_BINS 100

struct lags {
	uint32_t bins[EDGE_KINDS][LAG_BINS + 1];
	int64_t usual[EDGE_KINDS];
};

/*
 * Until it is played, `time` is the length of the point's one edge, which comes `from` a point.
 * Most points have one. For any other `from` is 0, and its edges are in a list.
 */
struct new_point {
	int64_t time;
	uint32_t from;
};

struct replay {
	struct rec *in;
	struct graph graph;
	struct expr *length, *no_wait;
	int ts_col, dur_col, kind_col, launch_col, delay_col;
	struct disk_list *lines, *edges;
	struct lags *lags; /* for each source */
	struct disk_array new_points;
	struct buf text;
};

static int64_t
new_length(struct replay *replay)
{
	struct number number;

	replay->text.len = 0;
	expr_put(replay->length, &replay->text);
	struct str text = buf_str(&replay->text);
	int64_t whole;

	if (num_int_padded(text, &whole) && whole >= 0 && whole <= GRAPH_LONGEST)
		return whole;
	if (!text.len)
		rec_fail(replay->in,
		         "the expression gives this slice no length; end it with ': dur', "
		         "as in 'CONDITION ? LENGTH : dur'");
	if (!number_of_field(text, &number) ||
	    !(number_value(number) >= 0 && number_value(number) <= GRAPH_LONGEST))
		rec_fail(
			replay->in,
			"the expression gives this slice the length '%.*s'; it must be a number of "
			"nanoseconds, 0 or more, as max(0, LENGTH) is",
			STR_SHOWN(text));
	return number.is_real ? llround(number.real) : (int64_t)number.whole;
}

static void
read_records(struct replay *replay)
{
	struct rec *in = replay->in;

	while (rec_next(in)) {
		struct graph_change change = {
			.has_length = rec_get(in, replay->dur_col).len &&
		                      span_kind(rec_get(in, replay->kind_col)) == KIND_SLICE,
			.no_wait = replay->no_wait && expr_holds(replay->no_wait)};

		change.length = change.has_length ? new_length(replay) : 0;
		graph_add(&replay->graph, change);
		if (replay->lines)
			disk_list_add_line(replay->lines, in->line);
	}
}

static void
keep_edges(void *state, uint32_t source, const struct edge *edges, size_t count)
{
	struct replay *replay = state;

	for (size_t i = 0; i < count; i++) {
		int64_t bin = MIN(MAX(edges[i].recorded, 0) / LAG_BIN, LAG_BINS);

		replay->lags[source - 1].bins[edges[i].kind][bin] += edges[i].binds;
	}
	if (count == 1 && !edges->dropped) {
		*(struct new_point *)disk_array_edit(&replay->new_points,
		                                     replay->graph.point_count) =
			(struct new_point){edges->length, edges->from};
		return;
	}
	char *at = disk_list_add(replay->edges, sizeof source + count * sizeof *edges);

	memcpy(at, &source, sizeof source);
	if (count)
		memcpy(at + sizeof source, edges, count * sizeof *edges);
}

static void
find_usual_lags(struct lags *lags)
{
	for (enum edge_kind kind = 0; kind < EDGE_KINDS; kind++) {
		uint64_t count = 0, below = lags->bins[kind][0];
		int64_t bin = 0;

		for (size_t i = 0; i <= LAG_BINS; i++)
			count += lags->bins[kind][i];
		while (2 * below < count)
			below += lags->bins[kind][++bin];
		lags->usual[kind] = bin * LAG_BIN;
	}
}

static int64_t
new_time(struct replay *replay, uint32_t point)
{
	return ((const struct new_point *)disk_array_get(&replay->new_points, point))->time;
}

static int64_t
later_by(int64_t time, int64_t lag)
{
	if (__builtin_add_overflow(time, lag, &time))
		msg_fail("the new lengths put a time past what 64 bits hold");
	return time;
}

/* No lag is longer than it was recorded, and that of the binding edge is: so no change, no move. */
static int64_t
time_from_listed_edges(struct replay *replay, uint32_t point)
{
	int64_t time = INT64_MIN;
	uint32_t source;
	struct edge edge;
	struct str item;

	disk_list_next(replay->edges, &item);
	memcpy(&source, item.ptr, sizeof source);
	for (size_t at = sizeof source; at < item.len; at += sizeof edge) {
		memcpy(&edge, item.ptr + at, sizeof edge);
		int64_t usual =
			edge.usual < 0 ? replay->lags[source - 1].usual[edge.kind] : edge.usual;
		int64_t reached = later_by(new_time(replay, edge.from),
		                           edge.binds ? edge.length : MIN(edge.length, usual));

		time = edge.dropped ? time : MAX(time, reached);
	}
	return time == INT64_MIN ? graph_point(&replay->graph, point)->time : time;
}

static void
play(struct replay *replay)
{
	for (size_t i = 0; i < replay->graph.sources.count; i++)
		find_usual_lags(&replay->lags[i]);
	for (uint32_t number = 1; number <= replay->graph.point_count; number++) {
		struct new_point point =
			*(const struct new_point *)disk_array_get(&replay->new_points, number);

		point.time = point.from ? later_by(new_time(replay, point.from), point.time)
		                        : time_from_listed_edges(replay, number);
		*(struct new_point *)disk_array_edit(&replay->new_points, number) = point;
	}
}

/* Where a time goes that lies at a point, or between it and the next on its thread or device. */
static int64_t
moved(struct replay *replay, int64_t time, uint32_t number)
{
	if (!number)
		return time;
	struct point point = *graph_point(&replay->graph, number);
	int64_t after = time - point.time, start = new_time(replay, number);

	if (after <= 0 || !point.next)
		return later_by(start, after);
	int64_t stretch = graph_point(&replay->graph, point.next)->time - point.time;
	int128 new_stretch = (int128)new_time(replay, point.next) - start;

	return later_by(start, after > stretch ? after : (int64_t)(after * new_stretch / stretch));
}

/* An event that has points of its own lies at them, so they need not be read. */
static int64_t
moved_start(struct replay *replay, const struct event *event)
{
	return event->role >= ROLE_HOST ? new_time(replay, event->start_point)
	                                : moved(replay, event->start, event->start_point);
}

static int64_t
moved_end(struct replay *replay, const struct event *event)
{
	return event->role >= ROLE_HOST && event->end_point
	               ? new_time(replay, event->end_point)
	               : moved(replay, event->end, event->end_point);
}

static void
move_launch(struct replay *replay, const struct event *event, int64_t start)
{
	struct rec *in = replay->in;
	int64_t launch;

	if (!event->on_device || !rec_int(in, replay->launch_col, &launch))
		return;
	if (!event->origin) {
		rec_set_int(in, replay->launch_col,
		            later_by(launch, span_difference(in, start, event->start)));
		return;
	}
	struct event call = *graph_event(&replay->graph, event->origin);

	rec_set_int(in, replay->launch_col, moved_start(replay, &call));
	if (rec_get(in, replay->delay_col).len)
		rec_set_int(in, replay->delay_col,
		            span_difference(in, start, moved_end(replay, &call)));
}

static void
write_records(struct replay *replay, size_t memory)
{
	struct rec *in = replay->in;
	struct sorter *sorter = sorter_new(memory);
	struct buf *text = &replay->text;
	uint32_t number = 0;

	for (struct str line; disk_list_next(replay->lines, &line);) {
		struct event event = *graph_event(&replay->graph, ++number);
		int64_t start = moved_start(replay, &event), end = moved_end(replay, &event);

		rec_replay(in, line.ptr);
		rec_set_int(in, replay->ts_col, start);
		if (rec_get(in, replay->dur_col).len &&
		    span_kind(rec_get(in, replay->kind_col)) == KIND_SLICE)
			rec_set_int(in, replay->dur_col,
			            span_difference(in, MAX(end, start), start));
		move_launch(replay, &event, start);
		text->len = 0;
		rec_format(in, text, -1);
		memcpy(sorter_add(sorter, sorter_key(start), 0, text->len), text->ptr, text->len);
	}
	rec_pass_header(in);
	for (struct sorted item; sorter_next(sorter, &item);) {
		out_str(item.data);
		out_line();
	}
	sorter_free(sorter);
}

/* From the first step, or without steps the first launch, to the end of the last step or work. */
struct window {
	int64_t first_step, first_launch, end;
};

static void
widen(struct window *window, const struct event *event, int64_t start, int64_t end)
{
	int64_t *first = event->is_step ? &window->first_step : &window->first_launch;

	*first = MIN(*first, start);
	window->end = MAX(window->end, end);
}

static int64_t
length_of(const struct replay *replay, const struct window *window)
{
	return span_difference(replay->in, window->end,
	                       window->first_step < INT64_MAX ? window->first_step
	                                                      : window->first_launch);
}

static void
write_summary(struct replay *replay)
{
	struct graph *graph = &replay->graph;
	struct window *windows = mem_resize(NULL, 2 * graph->sources.count, sizeof *windows);

	for (size_t i = 0; i < 2 * graph->sources.count; i++)
		windows[i] = (struct window){INT64_MAX, INT64_MAX, INT64_MIN};
	for (uint32_t number = 1; number <= graph->event_count; number++) {
		const struct event *next = graph_event(graph, number);

		if (!next->is_step && next->role != ROLE_WORK)
			continue;
		struct event event = *next, first = event;
		struct window *before = &windows[2 * (size_t)(event.source - 1)];

		if (event.role == ROLE_WORK && event.origin)
			first = *graph_event(graph, event.origin);
		widen(before, &event, first.start, event.end);
		widen(before + 1, &event, moved_start(replay, &first), moved_end(replay, &event));
	}
	out_str(STR("source\tdur_base\tdur\tgain_pct"));
	out_line();
	for (size_t i = 0; i < graph->sources.count; i++) {
		if (windows[2 * i].end == INT64_MIN)
			continue;
		int64_t before = length_of(replay, &windows[2 * i]),
			after = length_of(replay, &windows[2 * i + 1]);

		out_str(table_key(&graph->sources, graph->sources.values[i]));
		out_int_field(before);
		out_int_field(after);
		buf_add_char(&out_buf, '\t');
		number_put_percent(&out_buf, number_whole((int128)before - after),
		                   number_whole(before));
		out_line();
	}
	mem_free(windows);
}

static const char *
parse_factor(const char *text, void *target)
{
	struct number number;

	if (!number_parse(str_from(text), &number) ||
	    !(number_double(number) >= 0 && isfinite(number_double(number))))
		return "a number, 0 or more";
	*(double *)target = number_double(number);
	return NULL;
}

int
main(int argc, char **argv)
{
	struct replay replay = {0};
	const char *no_wait = NULL;
	size_t memory = DEFAULT_MEMORY;
	bool joint = false, quiet = false, summary = false;
	double between = 1;
	const struct cli_option options[] = {
		{0, "no-wait=expr", cli_text, &no_wait, "these calls return without waiting"},
		{0, "summary", cli_flag, &summary,
	         "write only each source's length, before and after"},
		{0, "joint", cli_flag, &joint,
	         "follow collectives from rank to rank, on one clock"},
		{0, "between=factor", parse_factor, &between,
	         "scale the host's time outside any slice"},
		{'q', "quiet", cli_flag, &quiet, "do not warn that work or launches are missing"},
		MEMORY_OPTION(&memory),
		{0},
	};
	char **operands = cli_parse(argc, argv, "[option ...] expression [file ...]", options);

	if (!*operands)
		msg_fail(
			"needs an expression for each slice's new length, such as dur; try --help");
	struct rec *in = replay.in = records_open(operands + 1);

	replay.graph = graph_start(in, memory, joint);
	replay.graph.scale_between = between;
	replay.length = expr_value(in, *operands);
	replay.no_wait = no_wait ? expr_condition(in, no_wait, false) : NULL;
	replay.ts_col = rec_need(in, "ts");
	replay.dur_col = rec_need(in, "dur");
	replay.launch_col = rec_need(in, "launch_ts");
	replay.kind_col = rec_find(in, "kind");
	replay.delay_col = rec_find(in, "delay");
	replay.lines = summary ? NULL : disk_list_new(memory / 8);
	replay.edges = disk_list_new(memory / 8);
	replay.new_points = disk_array_in_order(sizeof(struct new_point), memory / 8);
	read_records(&replay);
	replay.lags = mem_alloc(replay.graph.sources.count * sizeof *replay.lags);
	graph_connect(&replay.graph, keep_edges, &replay);
	play(&replay);
	disk_list_free(replay.edges);
	for (size_t i = 0; i < replay.graph.sources.count && !quiet; i++)
		graph_warn_of_gaps(&replay.graph, replay.graph.sources.values[i]);
	if (summary)
		write_summary(&replay);
	else
		write_records(&replay, memory / 2);
	return rec_close(in);
}
