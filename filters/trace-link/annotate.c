/*
 * Adds the columns. Records are spooled, while contexts travel along the links in rounds: from
 * forward to backward operators, from enqueues to dequeues, and from calls to their work.
 */
#include "link-list.h"
#include "link.h"
#include "mem.h"
#include "msg.h"
#include "spool.h"

enum round { ROUND_FORWARD, ROUND_QUEUE, ROUND_LAUNCH, ROUND_FLOW, ROUNDS };

/* The first byte of a spooled line. */
enum { FINISHED = 'f', WAITS_ON_HOST = 'h', WAITS_ON_DEVICE = 'd' };

/* The record that a context is about. The first waiting record has the number 1. */
struct addressee {
	uint32_t source;
	uint64_t number; /* 0 for a record that is finished already */
};

struct annotator {
	struct linker *linker;
	struct join joins[ROUNDS];
	struct sorter *results;
	struct spool *lines;
	uint64_t waiting;
	int launch_col, delay_col, api_col, op_col, range_col, step_col, stack_col, forward_col;
	int *carried_cols;
	struct buf message, joined, kept_results[2];
};

static struct str
encode(struct buf *to, struct addressee addressee, const struct context *context)
{
	uint32_t lens[FACTS];

	to->len = 0;
	buf_add_bytes(to, &addressee.number, sizeof addressee.number);
	buf_add_bytes(to, &addressee.source, sizeof addressee.source);
	if (!context)
		return buf_str(to);
	for (size_t i = 0; i < FACTS; i++)
		lens[i] = (uint32_t)context->facts[i].len;
	buf_add(to, KEY_OF(lens));
	for (size_t i = 0; i < FACTS; i++)
		buf_add(to, context->facts[i]);
	return buf_str(to);
}

static struct addressee
decode(struct str message, struct context *context)
{
	struct addressee addressee;
	uint32_t lens[FACTS];
	const char *at = message.ptr + sizeof addressee.number + sizeof addressee.source;

	memcpy(&addressee.number, message.ptr, sizeof addressee.number);
	memcpy(&addressee.source, message.ptr + sizeof addressee.number, sizeof addressee.source);
	if (!context)
		return addressee;
	memcpy(lens, at, sizeof lens);
	at += sizeof lens;
	for (size_t i = 0; i < FACTS; at += lens[i++])
		context->facts[i] = (struct str){at, lens[i]};
	return addressee;
}

static void
add_result(struct annotator *annotator, uint64_t number, struct str message)
{
	memcpy(sorter_add(annotator->results, number, 0, message.len), message.ptr, message.len);
}

/* Hands a context to the targets of the record's links of one round. */
static void
offer(struct annotator *annotator, enum round round, struct addressee addressee,
      const struct context *context)
{
	static const char *const types[] = {"fwdbwd", "queue", "launch", "flow"};
	struct str links = context->facts[FACT_LINKS];

	for (struct link_end link; link_list_next(annotator->linker->in, &links, &link);)
		if (link.is_origin && str_is(link.type, types[round]))
			join_add(&annotator->joins[round], addressee.source, link.id, true,
			         encode(&annotator->message, addressee, context));
}

/* Sends a host record's context to the first round from `round` on that it waits for. */
static void
dispatch(struct annotator *annotator, enum round round, struct addressee addressee,
         const struct context *context)
{
	for (; round <= ROUND_QUEUE; round++) {
		struct str id =
			context->facts[round == ROUND_FORWARD ? FACT_FORWARD_ID : FACT_QUEUE_ID];

		if (round == ROUND_QUEUE || annotator->linker->want_forward)
			offer(annotator, round, addressee, context);
		if (id.len) {
			join_add(&annotator->joins[round], addressee.source, id, false,
			         encode(&annotator->message, addressee, context));
			return;
		}
	}
	offer(annotator, ROUND_LAUNCH, addressee, context);
	/* Some profilers tie an operator straight to its work. */
	if (context->facts[FACT_OP].len)
		offer(annotator, ROUND_FLOW, addressee, context);
	if (addressee.number)
		add_result(annotator, 2 * addressee.number,
		           encode(&annotator->message, addressee, context));
}

static void
set_host_columns(const struct annotator *annotator, const struct str *facts)
{
	struct rec *in = annotator->linker->in;

	rec_set(in, annotator->op_col, facts[FACT_OP]);
	rec_set(in, annotator->range_col,
	        facts[facts[FACT_RANGE].len ? FACT_RANGE : FACT_BORROWED_RANGE]);
	rec_set(in, annotator->step_col, facts[FACT_STEP]);
}

static void
set_columns(const struct annotator *annotator, const struct context *context, bool on_device)
{
	static const struct context nothing;
	struct rec *in = annotator->linker->in;
	const struct str *facts = on_device ? context->facts : nothing.facts;
	struct str carried = context->facts[FACT_CARRIED], value;
	struct buf *delay = rec_edit(in, annotator->delay_col);
	int64_t ts, call_end;

	set_host_columns(annotator, context->facts);
	rec_set(in, annotator->launch_col, facts[FACT_LAUNCH_TS]);
	rec_set(in, annotator->api_col, facts[FACT_API]);
	if (facts[FACT_CALL_END].len && num_int_padded(facts[FACT_CALL_END], &call_end) &&
	    rec_int(in, annotator->linker->span.ts, &ts))
		buf_add_int(delay, span_difference(in, ts, call_end));
	if (annotator->stack_col >= 0 && on_device)
		rec_set(in, annotator->stack_col, facts[FACT_STACK]);
	if (annotator->forward_col >= 0)
		rec_set(in, annotator->forward_col, facts[FACT_FORWARD_OP]);
	for (size_t i = 0; i < annotator->linker->carried.count; i++)
		rec_set(in, annotator->carried_cols[i],
		        str_split(&carried, '\t', &value) ? value : STR(""));
}

static void
spool_finished(struct annotator *annotator, const struct context *context, bool on_device)
{
	struct buf *line = &annotator->message;

	set_columns(annotator, context, on_device);
	line->len = 0;
	buf_add_char(line, FINISHED);
	rec_format(annotator->linker->in, line, -1);
	spool_add_line(annotator->lines, buf_str(line));
}

static void
spool_waiting(struct annotator *annotator, char state)
{
	struct str line = annotator->linker->in->line;
	char *at = spool_add(annotator->lines, line.len + 2, NULL);

	*at = state;
	memcpy(at + 1, line.ptr, line.len);
	at[line.len + 1] = '\n';
	annotator->waiting++;
}

static void
take_device_record(struct annotator *annotator)
{
	struct linker *linker = annotator->linker;
	struct str links = rec_get(linker->in, linker->link_col);
	bool asked[ROUNDS] = {0};

	for (struct link_end link; link_list_next(linker->in, &links, &link);) {
		enum round round = str_is(link.type, "launch") ? ROUND_LAUNCH : ROUND_FLOW;

		if (link.is_origin || asked[round] ||
		    (round == ROUND_FLOW && !str_is(link.type, "flow")))
			continue;
		struct addressee addressee = {linker_source(linker), annotator->waiting + 1};

		join_add(&annotator->joins[round], addressee.source, link.id, false,
		         encode(&annotator->message, addressee, NULL));
		asked[round] = true;
	}
	if (asked[ROUND_LAUNCH] || asked[ROUND_FLOW])
		spool_waiting(annotator, WAITS_ON_DEVICE);
	else
		spool_finished(annotator, &(struct context){0}, true);
}

static void
take_host_record(struct annotator *annotator, struct span span)
{
	struct context context = {0};

	host_take_record(annotator->linker, span, &context);
	bool waits = context.facts[FACT_QUEUE_ID].len;

	if (waits || context.facts[FACT_LINKS].len)
		dispatch(annotator, ROUND_FORWARD,
		         (struct addressee){linker_source(annotator->linker),
		                            waits ? annotator->waiting + 1 : 0},
		         &context);
	if (waits)
		spool_waiting(annotator, WAITS_ON_HOST);
	else
		spool_finished(annotator, &context, false);
}

/* Fills what a context lacks from that of an enqueue, or of an operator. */
static void
inherit(struct str *facts, const struct str *origin)
{
	if (!facts[FACT_OP].len) {
		facts[FACT_OP] = origin[FACT_OP];
		facts[FACT_CARRIED] = origin[FACT_CARRIED];
	}
	if (!facts[FACT_RANGE].len) {
		facts[FACT_RANGE] = origin[FACT_RANGE];
		facts[FACT_BORROWED_RANGE] = origin[FACT_BORROWED_RANGE];
	}
	if (origin[FACT_STEP].len)
		facts[FACT_STEP] = origin[FACT_STEP];
	if (!facts[FACT_FORWARD_OP].len && origin[FACT_FORWARD_OP].len) {
		facts[FACT_FORWARD_OP] = origin[FACT_FORWARD_OP];
		facts[FACT_STACK] = origin[FACT_STACK];
	}
}

/* The stack of a dequeue goes on from that of its enqueue. */
static void
inherit_stack(struct annotator *annotator, struct str *facts, const struct str *origin)
{
	if (facts[FACT_FORWARD_OP].len || !origin[FACT_STACK].len)
		return;
	annotator->joined.len = 0;
	buf_add(&annotator->joined, origin[FACT_STACK]);
	if (facts[FACT_STACK].len)
		buf_add_char(&annotator->joined, ';');
	buf_add(&annotator->joined, facts[FACT_STACK]);
	facts[FACT_STACK] = buf_str(&annotator->joined);
}

static void
play_round(struct annotator *annotator, enum round round)
{
	struct str target, origins, message;

	while (join_next_target(&annotator->joins[round], &target, &origins)) {
		bool linked = join_next_origin(&origins, &message);
		struct context context, origin;

		if (round >= ROUND_LAUNCH) {
			if (linked)
				add_result(annotator,
				           2 * decode(target, NULL).number + (round == ROUND_FLOW),
				           message);
			continue;
		}
		struct addressee addressee = decode(target, &context);

		if (linked)
			decode(message, &origin);
		if (linked && round == ROUND_FORWARD) {
			context.facts[FACT_FORWARD_OP] = origin.facts[FACT_OP];
			context.facts[FACT_STACK] = origin.facts[FACT_STACK];
		} else if (linked) {
			inherit(context.facts, origin.facts);
			inherit_stack(annotator, context.facts, origin.facts);
		}
		dispatch(annotator, round + 1, addressee, &context);
	}
}

/* A record's results have the keys 2 * number, and one more for that of a flow. */
static bool
take_results(struct annotator *annotator, uint64_t number, struct sorted *result, bool more,
             struct context *context)
{
	for (; more && result->key / 2 == number; more = sorter_next(annotator->results, result)) {
		struct buf *kept = &annotator->kept_results[result->key % 2];
		struct context flow;

		kept->len = 0;
		buf_add(kept, result->data);
		decode(buf_str(kept), result->key % 2 ? &flow : context);
		if (result->key % 2 && !context->facts[FACT_OP].len) {
			inherit(context->facts, flow.facts);
			inherit_stack(annotator, context->facts, flow.facts);
		}
	}
	return more;
}

static void
write_records(struct annotator *annotator)
{
	struct rec *in = annotator->linker->in;
	struct sorted result;
	bool more = sorter_next(annotator->results, &result);
	uint64_t number = 0;

	rec_pass_header(in);
	for (struct str line; spool_next(annotator->lines, &line);) {
		if (line.ptr[0] == FINISHED) {
			out_str(str_after(line, 1));
			out_spill();
			continue;
		}
		struct context context = {0};

		more = take_results(annotator, ++number, &result, more, &context);
		rec_replay(in, line.ptr + 1);
		set_columns(annotator, &context, line.ptr[0] == WAITS_ON_DEVICE);
		rec_pass(in);
	}
}

static void
add_columns(struct annotator *annotator)
{
	const struct linker *linker = annotator->linker;
	struct rec *in = linker->in;

	annotator->launch_col = rec_add(in, "launch_ts");
	annotator->delay_col = rec_add(in, "delay");
	annotator->api_col = rec_add(in, "api");
	annotator->op_col = rec_add(in, "op");
	annotator->range_col = rec_add(in, "range");
	annotator->step_col = rec_add(in, "step");
	annotator->stack_col = linker->want_stack ? rec_add(in, "stack") : -1;
	annotator->forward_col = linker->want_forward ? rec_add(in, "forward_op") : -1;
	annotator->carried_cols = mem_resize(NULL, linker->carried.count, sizeof(int));
	for (size_t i = 0; i < linker->carried.count; i++) {
		int added = in->added;

		annotator->carried_cols[i] = rec_add(in, linker->carried.list[i].name);
		if (added == in->added &&
		    (annotator->carried_cols[i] >= in->width || !linker->carried.list[i].expr))
			msg_fail("--carry would overwrite '%s'; write NAME=EXPRESSION with a new "
			         "name",
			         linker->carried.list[i].name);
	}
}

void
link_annotate(struct linker *linker)
{
	struct annotator annotator = {.linker = linker,
	                              .results = sorter_new(linker->memory / 4),
	                              .lines = spool_new(linker->memory / 8)};

	for (enum round round = 0; round < ROUNDS; round++)
		annotator.joins[round] = join_new(linker->memory / (round == ROUND_LAUNCH ? 4 : 8));
	host_start(linker);
	add_columns(&annotator);
	while (rec_next(linker->in)) {
		struct span span = span_of(&linker->span, linker->in);

		if (rec_get(linker->in, linker->device_col).len)
			take_device_record(&annotator);
		else
			take_host_record(&annotator, span);
	}
	for (enum round round = 0; round < ROUNDS; round++)
		play_round(&annotator, round);
	write_records(&annotator);
	host_finish(linker);
}
