/*
 * sum-path: add up the slices that trace-path --stack would write for linked records, as far as
 * they lie in the window of their source.
 *
 *   sum-path [--frame REGEX] WINDOWS [FILE ...]
 *
 * WINDOWS has the columns source, from, to and warm_ts. The output has a count and a total for each
 * warm, op, name, bound, unexplained, stack and args. `warm` is 1 from warm_ts on, `stack` is only
 * the outermost frame that matches, and `args` are only those with bytes. The same keys can come
 * again.
 */
#include "base/number.h"
#include "base/units.h"
#include "graph/notes.h"
#include "graph/path.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "record/stack.h"
#include "text/json.h"
#include "text/pattern.h"

#define MOST_HELD ((size_t)4 << 20)
/* A graph takes under half of what it is given, and leaves the rest for a replay. */
#define GRAPH_MEMORY (3 * DEFAULT_MEMORY)

enum { OP, NAME, ARGS, FIELDS };

struct window {
	int64_t from, to, warm_ts;
	bool warms_up;
};

/* The first three are notes, or 0. */
struct key {
	uint32_t subject, namer, frame;
	uint8_t bound, unexplained, warm, unused;
};

struct sum {
	int64_t count;
	int128 total;
};

struct summer {
	struct graph graph;
	struct notes notes;
	struct pattern *frame;
	struct path_stack stack; /* a value is the note of the outermost match so far, or 0 */
	uint32_t misses[1024];   /* notes that `frame` did not match, plus one */
	struct table sums;
	struct buf text, name;
};

static struct table
read_windows(char *path)
{
	struct rec *in = records_open((char *[]){path, NULL});
	struct table windows = TABLE_OF(struct window);
	int source_col = rec_need(in, "source"), from_col = rec_need(in, "from"),
	    to_col = rec_need(in, "to"), warm_col = rec_need(in, "warm_ts");

	while (rec_next(in)) {
		struct window window = {0};

		window.warms_up = rec_int(in, warm_col, &window.warm_ts);
		if (rec_int(in, from_col, &window.from) && rec_int(in, to_col, &window.to))
			*(struct window *)table_get(&windows, rec_get(in, source_col), NULL) =
				window;
	}
	rec_free(in);
	return windows;
}

static void
read_records(struct summer *summer, struct rec *in)
{
	int op_col = rec_find(in, "op"), name_col = rec_need(in, "name");
	int args_col = rec_find(in, "args");

	while (rec_next(in)) {
		struct event *event = graph_add(&summer->graph, (struct graph_change){0});
		struct str args = rec_get(in, args_col);
		bool is_sized =
			event->role == ROLE_WORK && args.len && json_get(args, STR("bytes")).len;
		const struct str fields[FIELDS] = {rec_get(in, op_col), rec_get(in, name_col),
		                                   is_sized ? args : STR("")};

		if (event->role != ROLE_MARK)
			event->note = notes_keep(&summer->notes, in, fields, FIELDS);
	}
}

static void
recall(struct summer *summer, uint32_t note, struct str fields[FIELDS])
{
	notes_recall(&summer->notes, note, &summer->text, fields, FIELDS);
}

/* The name as a stack has it. */
static struct str
frame_name(struct summer *summer, uint32_t note)
{
	struct str fields[FIELDS];

	recall(summer, note, fields);
	summer->name.len = 0;
	buf_add(&summer->name, fields[NAME]);
	stack_end_frame(&summer->name, 0);
	return buf_str(&summer->name);
}

static uint32_t
note_of(struct summer *summer, uint32_t event)
{
	return event ? graph_event(&summer->graph, event)->note : 0;
}

static uint32_t
matching_frame(struct summer *summer, uint32_t namer)
{
	size_t stayed = path_stack_move(&summer->stack, &summer->graph, namer);
	struct path_frame *frames = summer->stack.frames;
	uint32_t match = stayed ? (uint32_t)frames[stayed - 1].value : 0;

	for (size_t i = stayed; i < summer->stack.count; frames[i++].value = match) {
		uint32_t note = note_of(summer, frames[i].event);
		uint32_t *miss = &summer->misses[note % LENGTH(summer->misses)];

		if (match || *miss == note + 1)
			continue;
		if (pattern_matches(summer->frame, frame_name(summer, note)))
			match = note;
		else
			*miss = note + 1;
	}
	return match;
}

static void
write_sums(struct summer *summer)
{
	for (size_t i = 0; i < summer->sums.count; i++) {
		const struct sum *sum = summer->sums.values[i];
		struct str subject[FIELDS], namer[FIELDS];
		struct key key;

		memcpy(&key, table_key(&summer->sums, sum).ptr, sizeof key);
		buf_add_int(&out_buf, key.warm);
		recall(summer, key.subject, subject);
		out_field(subject[OP]);
		recall(summer, key.namer, namer);
		out_field(namer[NAME]);
		out_field(path_bound_name(key.bound));
		out_int_field(key.unexplained);
		out_field(frame_name(summer, key.frame));
		recall(summer, key.subject, subject);
		out_field(subject[ARGS]);
		out_int_field(sum->count);
		buf_add_char(&out_buf, '\t');
		number_put_whole(&out_buf, sum->total);
		out_line();
	}
	table_free(&summer->sums);
}

static void
sum_slices(struct summer *summer, const struct graph_source *source, const struct window *window)
{
	struct path_walk back = path_walk(&summer->graph, source);

	for (struct path_slice slice; path_step_back(&back, &slice) && slice.end > window->from;) {
		if (slice.start >= window->to)
			continue;
		const struct key key = {
			.subject = slice.outside ? 0 : note_of(summer, slice.subject),
			.namer = note_of(summer, slice.namer),
			.frame = summer->frame ? matching_frame(summer, slice.namer) : 0,
			.bound = slice.bound,
			.unexplained = slice.unexplained,
			.warm = window->warms_up && slice.start >= window->warm_ts};
		struct sum *sum = table_get(&summer->sums, KEY_OF(key), NULL);

		sum->count++;
		sum->total += (int128)MIN(slice.end, window->to) - MAX(slice.start, window->from);
		if (summer->sums.arena.total > MOST_HELD)
			write_sums(summer);
	}
}

int
main(int argc, char **argv)
{
	const char *frame = NULL;
	const struct cli_option options[] = {
		{0, "frame=regex", cli_text, &frame,
	         "what to keep of each stack (default nothing)"},
		{0},
	};
	char **operands = cli_parse(argc, argv, "[--frame regex] windows [file ...]", options);

	if (!*operands)
		msg_fail("needs a file of windows; try --help");
	struct table windows = read_windows(*operands);
	struct rec *in = records_open(operands + 1);
	struct summer summer = {.graph = graph_start(in, GRAPH_MEMORY, false),
	                        .notes = notes_new(DEFAULT_MEMORY / 4),
	                        .frame = frame ? pattern_new(str_from(frame), false) : NULL,
	                        .sums = TABLE_OF(struct sum)};
	const struct table *sources = &summer.graph.sources;

	read_records(&summer, in);
	graph_connect(&summer.graph, NULL, NULL);
	out_str(STR("warm\top\tname\tbound\tunexplained\tstack\targs\tcount\ttotal"));
	out_line();
	for (size_t i = 0; i < sources->count; i++) {
		const struct window *window =
			table_find(&windows, table_key(sources, sources->values[i]));

		if (window)
			sum_slices(&summer, sources->values[i], window);
	}
	write_sums(&summer);
	return rec_close(in);
}
