#include "replays.h"

#include <inttypes.h>
#include <stdlib.h>

#include "graphs.h"
#include "mem.h"
#include "msg.h"
#include "record/link-list.h"
#include "text/text.h"

/* A record of a replay, or a node of a graph. */
struct piece {
	uint64_t number; /* of the record, or the node's index */
	int64_t ts;
	uint32_t name, stream;
};

/* Kernels, and then copies. */
struct pieces {
	struct piece *list;
	size_t count, cap, kernels;
};

struct partner {
	struct captured captured;
	size_t call; /* the index of the first node of its top operator */
};

/* What all graphs that fit one sequence of names have to say. Replays repeat, so it is kept. */
struct fit {
	struct partner *partners; /* NULL if no graph fits */
	size_t count;             /* without the copies, if their number differs */
	bool is_unnamed, is_ambiguous;
};

struct result {
	const struct captured *captured;
	int64_t call_ts;
};

struct replays {
	struct linker *linker;
	struct graphs *graphs;
	struct join launches;
	struct table fits;
	struct pieces work, nodes;
	int64_t *call_starts; /* in the current replay, by a partner's `call` */
	struct sorter *results;
	struct sorted result; /* the next to take */
	bool has_result;
	uint64_t launch_count, count, unmatched, unnamed, ambiguous, raced;
	struct buf key, top_op_ts, first_mismatch;
};

struct replays *
replays_new(struct linker *linker)
{
	struct replays *replays = mem_alloc(sizeof *replays);

	replays->linker = linker;
	replays->graphs = linker->graphs;
	replays->launches = join_new(linker->memory / 16);
	replays->results = sorter_new(linker->memory / 16);
	replays->fits = TABLE_OF(struct fit);
	return replays;
}

static void
add_link_end(struct replays *replays, bool is_origin, struct str data)
{
	struct linker *linker = replays->linker;
	struct str links = rec_get(linker->in, linker->link_col);

	for (struct link_end link; link_list_next(linker->in, &links, &link);) {
		if (link.is_origin == is_origin && str_is(link.type, "launch")) {
			join_add(&replays->launches, linker_source(linker), link.id, is_origin,
			         data);
			return;
		}
	}
}

void
replays_add_host(struct replays *replays)
{
	if (!text_find(rec_get(replays->linker->in, replays->linker->name_col), STR("GraphLaunch")))
		return;
	replays->launch_count++;
	add_link_end(replays, true, KEY_OF(replays->launch_count));
}

void
replays_add_device(struct replays *replays, uint64_t number, int64_t ts)
{
	const struct linker *linker = replays->linker;
	enum work work = span_work(linker->in, linker->class_col, linker->device_col);
	struct piece piece = {number, ts, NAME_COPY,
	                      (uint32_t)table_hash(rec_get(linker->in, linker->track_col))};

	if (work == NOT_WORK)
		return;
	if (work != WORK_MEMORY)
		piece.name =
			graphs_number_name(replays->graphs, rec_get(linker->in, linker->name_col));
	add_link_end(replays, false, KEY_OF(piece));
}

static int
in_order(const void *one, const void *other)
{
	const struct piece *a = one, *b = other;
	int copies_last = (a->name == NAME_COPY) - (b->name == NAME_COPY);

	return copies_last ? copies_last : (a->number > b->number) - (a->number < b->number);
}

static int
by_name(const void *one, const void *other)
{
	const struct piece *a = one, *b = other;

	if (a->name == b->name || a->name == NAME_COPY || b->name == NAME_COPY)
		return in_order(a, b);
	return a->name > b->name ? 1 : -1;
}

static void
add_piece(struct pieces *pieces, struct piece piece)
{
	MEM_ROOM(pieces->list, pieces->count, pieces->cap);
	pieces->list[pieces->count++] = piece;
	pieces->kernels += piece.name != NAME_COPY;
}

static void
sort_pieces(struct pieces *pieces, bool names_first)
{
	if (names_first || pieces->kernels < pieces->count)
		qsort(pieces->list, pieces->count, sizeof *pieces->list,
		      names_first ? by_name : in_order);
}

static void
list_nodes(struct pieces *nodes, const struct graph *graph, bool names_first)
{
	nodes->count = nodes->kernels = 0;
	for (size_t i = 0; i < graph->count; i++)
		add_piece(nodes, (struct piece){.number = i, .name = graph->nodes[i].name});
	sort_pieces(nodes, names_first);
}

static bool
is_one_stream(const struct piece *list, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (list[i].stream != list[0].stream)
			return false;
	return true;
}

/* How many kernels agree, from the first on. One stream keeps the order of unnamed nodes. */
static size_t
count_agreeing(const struct pieces *work, const struct pieces *nodes, bool one_stream)
{
	size_t i = 0;

	while (i < MIN(work->kernels, nodes->kernels) &&
	       (nodes->list[i].name == work->list[i].name ||
	        (nodes->list[i].name == NAME_UNKNOWN && one_stream)))
		i++;
	return i;
}

static size_t
first_of_call(const struct graph *graph, size_t index)
{
	while (index && graph->nodes[index].top_op_ts &&
	       graph->nodes[index - 1].top_op_ts == graph->nodes[index].top_op_ts)
		index--;
	return index;
}

static void
add_to_fit(struct replays *replays, struct fit *fit, const struct graph *graph, bool one_stream)
{
	const struct pieces *work = &replays->work, *nodes = &replays->nodes;
	size_t count = one_stream && nodes->count == work->count ? work->count : work->kernels;
	bool is_first = !fit->partners;

	if (is_first)
		fit->partners = mem_resize(NULL, work->count, sizeof *fit->partners);
	fit->count = is_first ? count : MIN(fit->count, count);
	for (size_t i = 0; i < fit->count; i++) {
		const struct node *node = &graph->nodes[nodes->list[i].number];
		struct partner *partner = &fit->partners[i];

		fit->is_unnamed |= node->name == NAME_UNKNOWN;
		if (is_first) {
			*partner = (struct partner){node->captured,
			                            first_of_call(graph, nodes->list[i].number)};
		} else if (!graphs_agree(replays->graphs, &partner->captured, &node->captured)) {
			fit->is_ambiguous = true;
		}
	}
}

/* Leaves the replay's work in the order of the fit's partners. */
static const struct fit *
find_fit(struct replays *replays, bool one_stream, bool names_first)
{
	struct pieces *work = &replays->work, *nodes = &replays->nodes;
	bool fresh;

	sort_pieces(work, names_first);
	replays->key.len = 0;
	for (size_t i = 0; i < work->count; i++)
		buf_add(&replays->key, KEY_OF(work->list[i].name));
	uint64_t key[] = {table_hash(buf_str(&replays->key)), one_stream, names_first};
	struct fit *fit = table_get(&replays->fits, KEY_OF(key), &fresh);

	for (size_t i = 0; fresh && i < replays->graphs->count; i++) {
		list_nodes(nodes, &replays->graphs->list[i], names_first);
		if (nodes->kernels == work->kernels &&
		    count_agreeing(work, nodes, one_stream) == work->kernels)
			add_to_fit(replays, fit, &replays->graphs->list[i], one_stream);
	}
	return fit;
}

/* Says how the replay differs from the graph that it follows furthest. */
static void
describe_mismatch(struct replays *replays, uint64_t kernels, bool one_stream)
{
	struct pieces *work = &replays->work, *nodes = &replays->nodes;
	size_t nearest = 0, most = 0;

	qsort(work->list, work->count, sizeof *work->list, in_order);
	for (size_t i = 0; i < replays->graphs->count; i++) {
		list_nodes(nodes, &replays->graphs->list[i], false);
		size_t agreeing = count_agreeing(work, nodes, one_stream);

		if (agreeing > most) {
			most = agreeing;
			nearest = i;
		}
	}
	list_nodes(nodes, &replays->graphs->list[nearest], false);
	buf_printf(&replays->first_mismatch,
	           "the first has %" PRIu64 " kernels and the nearest graph %zu", kernels,
	           nodes->kernels);
	if (most == MIN(work->kernels, nodes->kernels))
		return;
	if (nodes->list[most].name == NAME_UNKNOWN)
		buf_add(&replays->first_mismatch,
		        STR(", which the capture does not name and which ran on several streams"));
	else
		buf_printf(&replays->first_mismatch,
		           ", and kernel %zu is '%.*s' in place of '%.*s'", most + 1,
		           STR_SHOWN(graphs_name(replays->graphs, work->list[most].name)),
		           STR_SHOWN(graphs_name(replays->graphs, nodes->list[most].name)));
}

/* Where the kernels of the same name end, in work that is sorted by name. */
static size_t
end_of_name(const struct pieces *work, size_t start)
{
	size_t end = start;

	while (end < work->count && work->list[end].name == work->list[start].name)
		end++;
	return end;
}

/* False if some kernels are left out, since streams that race do not tell which was which. */
static bool
add_results(struct replays *replays, const struct fit *fit, bool names_first)
{
	const struct piece *work = replays->work.list;
	int64_t *call_starts = replays->call_starts;
	bool is_whole = true;

	for (size_t i = 0; i < fit->count; i++)
		call_starts[fit->partners[i].call] = INT64_MAX;
	for (size_t i = 0; i < fit->count; i++)
		call_starts[fit->partners[i].call] =
			MIN(call_starts[fit->partners[i].call], work[i].ts);
	for (size_t i = 0, end; i < fit->count; i = end) {
		end = names_first ? end_of_name(&replays->work, i) : fit->count;
		if (names_first && !is_one_stream(work + i, end - i)) {
			is_whole = false;
			continue;
		}
		for (; i < end; i++) {
			struct result result = {&fit->partners[i].captured,
			                        call_starts[fit->partners[i].call]};

			memcpy(sorter_add(replays->results, work[i].number, 0, sizeof result),
			       &result, sizeof result);
		}
	}
	return is_whole;
}

/* `kernels` is above those that were kept if the replay is larger than any graph. */
static void
match_replay(struct replays *replays, uint64_t kernels)
{
	struct pieces *work = &replays->work;
	bool one_stream = is_one_stream(work->list, work->count), names_first = false;
	const struct fit *fit = find_fit(replays, one_stream, names_first);

	/* Branches that run side by side need not start in the order of their capture. */
	if (!fit->partners && !one_stream)
		fit = find_fit(replays, one_stream, names_first = true);
	replays->count++;
	if (fit->partners && kernels == work->kernels) {
		replays->raced += !add_results(replays, fit, names_first);
		replays->unnamed += fit->is_unnamed;
		replays->ambiguous += fit->is_ambiguous;
	} else if (!replays->unmatched++ && replays->graphs->count) {
		describe_mismatch(replays, kernels, one_stream);
	}
	work->count = work->kernels = 0;
}

void
replays_match(struct replays *replays)
{
	struct str target, origins, origin;
	uint64_t current = 0, launch, kernels = 0;
	size_t largest = 0;

	for (size_t i = 0; i < replays->graphs->count; i++)
		largest = MAX(largest, replays->graphs->list[i].count);
	replays->call_starts = mem_resize(NULL, largest, sizeof *replays->call_starts);
	while (join_next_target(&replays->launches, &target, &origins)) {
		struct piece piece;

		if (!join_next_origin(&origins, &origin))
			continue;
		memcpy(&launch, origin.ptr, sizeof launch);
		memcpy(&piece, target.ptr, sizeof piece);
		if (current && launch != current) {
			match_replay(replays, kernels);
			kernels = 0;
		}
		current = launch;
		kernels += piece.name != NAME_COPY;
		/* Twice, since a runtime may divide a copy. */
		if (replays->work.count <= 2 * largest)
			add_piece(&replays->work, piece);
	}
	if (current)
		match_replay(replays, kernels);
	replays->has_result = sorter_next(replays->results, &replays->result);
}

void
replays_take(struct replays *replays, uint64_t number, struct context *context)
{
	struct result result;

	if (!replays->has_result || replays->result.key != number)
		return;
	memcpy(&result, replays->result.data.ptr, sizeof result);
	replays->has_result = sorter_next(replays->results, &replays->result);
	replays->top_op_ts.len = 0;
	buf_add_int(&replays->top_op_ts, result.call_ts);
	graphs_apply(replays->graphs, result.captured, buf_str(&replays->top_op_ts), context);
}

void
replays_finish(const struct replays *replays)
{
	if (!replays->count)
		msg_note("warning: the trace replays no graph, so --capture changes nothing");
	else if (!replays->graphs->count)
		msg_note("warning: the trace holds no capture of a graph; " HOW_TO_CAPTURE);
	else if (replays->unmatched)
		msg_note("warning: %" PRIu64 " of %" PRIu64
		         " replays fit no captured graph, and get "
		         "no operators: %.*s; record the capture with the same model, settings and "
		         "batch size",
		         replays->unmatched, replays->count, (int)replays->first_mismatch.len,
		         replays->first_mismatch.ptr);
	if (replays->unnamed)
		msg_note("warning: the capture does not name its kernels, so %" PRIu64
		         " replays are matched by their number of kernels alone",
		         replays->unnamed);
	if (replays->ambiguous)
		msg_note("warning: %" PRIu64 " replays fit several captured graphs, and get only "
		         "what those agree on; for the rest, give only the capture of the batch "
		         "size "
		         "that ran",
		         replays->ambiguous);
	if (replays->raced)
		msg_note("warning: in %" PRIu64 " replays, kernels of one name ran on several "
		         "streams in an unknown order, and get no operator",
		         replays->raced);
}
