#include "propagate.h"

#include "graphs.h"
#include "mem.h"
#include "record/link-list.h"

enum round { ROUND_FORWARD, ROUND_QUEUE, ROUND_LAUNCH, ROUND_FLOW, ROUNDS };

_Static_assert(FACTS <= 32, "a message has a bit for each fact");

/* The record that a context is about. */
struct addressee {
	uint32_t source;
	uint64_t number;
};

struct propagation {
	struct linker *linker;
	struct join joins[ROUNDS];
	struct sorter *results; /* under twice the record's number, and one more for a flow's */
	struct sorted result;   /* the next to take */
	bool has_result;
	struct buf message, joined, taken[2];
};

struct propagation *
propagate_new(struct linker *linker)
{
	struct propagation *propagation = mem_alloc(sizeof *propagation);

	propagation->linker = linker;
	propagation->results = sorter_new(linker->memory / 4);
	for (enum round round = 0; round < ROUNDS; round++)
		propagation->joins[round] =
			join_new(linker->memory / (round == ROUND_LAUNCH ? 4 : 8));
	return propagation;
}

/* Most facts are absent, so a message has a bit for each, and then those that are there. */
static struct str
encode(struct buf *to, struct addressee addressee, const struct context *context)
{
	uint32_t present = 0;

	to->len = 0;
	buf_add_bytes(to, &addressee.number, sizeof addressee.number);
	buf_add_bytes(to, &addressee.source, sizeof addressee.source);
	if (!context)
		return buf_str(to);
	for (size_t i = 0; i < FACTS; i++)
		present |= (uint32_t)(context->facts[i].len > 0) << i;
	buf_add(to, KEY_OF(present));
	for (; present; present &= present - 1) {
		struct str fact = context->facts[__builtin_ctz(present)];
		uint32_t len = (uint32_t)fact.len;

		buf_add(to, KEY_OF(len));
		buf_add(to, fact);
	}
	return buf_str(to);
}

static struct addressee
decode(struct str message, struct context *context)
{
	struct addressee addressee;
	uint32_t present, len;
	const char *at = message.ptr + sizeof addressee.number + sizeof addressee.source;

	memcpy(&addressee.number, message.ptr, sizeof addressee.number);
	memcpy(&addressee.source, message.ptr + sizeof addressee.number, sizeof addressee.source);
	if (!context)
		return addressee;
	memcpy(&present, at, sizeof present);
	for (size_t i = 0; i < FACTS; i++)
		context->facts[i] = STR("");
	for (at += sizeof present; present; present &= present - 1, at += sizeof len + len) {
		memcpy(&len, at, sizeof len);
		context->facts[__builtin_ctz(present)] = (struct str){at + sizeof len, len};
	}
	return addressee;
}

static void
add_result(struct propagation *propagation, uint64_t number, struct str message)
{
	memcpy(sorter_add(propagation->results, number, 0, message.len), message.ptr, message.len);
}

/* Hands a context to the targets of the record's links of one round. */
static void
offer(struct propagation *propagation, enum round round, struct addressee addressee,
      const struct context *context)
{
	static const char *const types[] = {"fwdbwd", "queue", "launch", "flow"};
	struct str links = context->facts[FACT_LINKS];

	for (struct link_end link; link_list_next(propagation->linker->in, &links, &link);)
		if (link.is_origin && str_is(link.type, types[round]))
			join_add(&propagation->joins[round], addressee.source, link.id, true,
			         encode(&propagation->message, addressee, context));
}

/* Sends a host record's context to the first round from `round` on that it waits for. */
static void
dispatch(struct propagation *propagation, enum round round, struct addressee addressee,
         const struct context *context)
{
	for (; round <= ROUND_QUEUE; round++) {
		struct str id =
			context->facts[round == ROUND_FORWARD ? FACT_FORWARD_ID : FACT_QUEUE_ID];

		if (round == ROUND_QUEUE || propagation->linker->want_forward)
			offer(propagation, round, addressee, context);
		if (id.len) {
			join_add(&propagation->joins[round], addressee.source, id, false,
			         encode(&propagation->message, addressee, context));
			return;
		}
	}
	if (context->facts[FACT_NODE].len)
		graphs_describe_node(propagation->linker->graphs, context);
	offer(propagation, ROUND_LAUNCH, addressee, context);
	/* Some profilers tie an operator straight to its work. */
	if (context->facts[FACT_OP].len)
		offer(propagation, ROUND_FLOW, addressee, context);
	if (addressee.number)
		add_result(propagation, 2 * addressee.number,
		           encode(&propagation->message, addressee, context));
}

void
propagate_add_host(struct propagation *propagation, uint64_t number, const struct context *context)
{
	dispatch(propagation, ROUND_FORWARD,
	         (struct addressee){linker_source(propagation->linker), number}, context);
}

bool
propagate_add_device(struct propagation *propagation, uint64_t number)
{
	struct linker *linker = propagation->linker;
	struct str links = rec_get(linker->in, linker->link_col);
	bool asked[ROUNDS] = {0};

	for (struct link_end link; link_list_next(linker->in, &links, &link);) {
		enum round round = str_is(link.type, "launch") ? ROUND_LAUNCH : ROUND_FLOW;

		if (link.is_origin || asked[round] ||
		    (round == ROUND_FLOW && !str_is(link.type, "flow")))
			continue;
		struct addressee addressee = {linker_source(linker), number};

		join_add(&propagation->joins[round], addressee.source, link.id, false,
		         encode(&propagation->message, addressee, NULL));
		asked[round] = true;
	}
	return asked[ROUND_LAUNCH] || asked[ROUND_FLOW];
}

/* Fills what a context lacks from that of an enqueue, or of an operator. */
static void
inherit(struct str *facts, const struct str *origin)
{
	if (!facts[FACT_OP].len) {
		facts[FACT_OP] = origin[FACT_OP];
		facts[FACT_CARRIED] = origin[FACT_CARRIED];
	}
	if (origin[FACT_TOP_OP].len) {
		facts[FACT_TOP_OP] = origin[FACT_TOP_OP];
		facts[FACT_TOP_OP_TS] = origin[FACT_TOP_OP_TS];
		facts[FACT_TOP_CARRIED] = origin[FACT_TOP_CARRIED];
	}
	if (!facts[FACT_MODULE].len)
		facts[FACT_MODULE] = origin[FACT_MODULE];
	if (!facts[FACT_RANGE].len) {
		facts[FACT_RANGE] = origin[FACT_RANGE];
		facts[FACT_BORROWED_RANGE] = origin[FACT_BORROWED_RANGE];
	}
	if (origin[FACT_STEP].len) {
		facts[FACT_STEP] = origin[FACT_STEP];
		facts[FACT_PHASE] = origin[FACT_PHASE];
	}
	if (!facts[FACT_FORWARD_OP].len && origin[FACT_FORWARD_OP].len) {
		facts[FACT_FORWARD_OP] = origin[FACT_FORWARD_OP];
		facts[FACT_FORWARD_TOP_OP] = origin[FACT_FORWARD_TOP_OP];
		facts[FACT_STACK] = origin[FACT_STACK];
	}
}

/* The stack of a dequeue goes on from that of its enqueue. */
static void
inherit_stack(struct propagation *propagation, struct str *facts, const struct str *origin)
{
	if (facts[FACT_FORWARD_OP].len || !origin[FACT_STACK].len)
		return;
	propagation->joined.len = 0;
	buf_add(&propagation->joined, origin[FACT_STACK]);
	if (facts[FACT_STACK].len)
		buf_add_char(&propagation->joined, ';');
	buf_add(&propagation->joined, facts[FACT_STACK]);
	facts[FACT_STACK] = buf_str(&propagation->joined);
}

static void
play_round(struct propagation *propagation, enum round round)
{
	struct str target, origins, message;

	while (join_next_target(&propagation->joins[round], &target, &origins)) {
		bool linked = join_next_origin(&origins, &message);
		struct context context, origin;

		if (linked && round == ROUND_LAUNCH && propagation->linker->graphs) {
			decode(message, &origin);
			if (origin.facts[FACT_NODE].len)
				graphs_note_run(propagation->linker->graphs, &origin);
		}
		if (round >= ROUND_LAUNCH) {
			if (linked)
				add_result(propagation,
				           2 * decode(target, NULL).number + (round == ROUND_FLOW),
				           message);
			continue;
		}
		struct addressee addressee = decode(target, &context);

		if (linked)
			decode(message, &origin);
		if (linked && round == ROUND_FORWARD) {
			context.facts[FACT_FORWARD_OP] = origin.facts[FACT_OP];
			context.facts[FACT_FORWARD_TOP_OP] = origin.facts[FACT_TOP_OP];
			context.facts[FACT_STACK] = origin.facts[FACT_STACK];
			context.facts[FACT_MODULE] = origin.facts[FACT_MODULE];
		} else if (linked) {
			inherit(context.facts, origin.facts);
			inherit_stack(propagation, context.facts, origin.facts);
		}
		dispatch(propagation, round + 1, addressee, &context);
	}
}

void
propagate_along_links(struct propagation *propagation)
{
	for (enum round round = 0; round < ROUNDS; round++)
		play_round(propagation, round);
	if (propagation->linker->graphs)
		graphs_end_input(propagation->linker->graphs);
	propagation->has_result = sorter_next(propagation->results, &propagation->result);
}

void
propagate_free(struct propagation *propagation)
{
	sorter_free(propagation->results);
	buf_free(&propagation->message);
	buf_free(&propagation->joined);
	buf_free(&propagation->taken[0]);
	buf_free(&propagation->taken[1]);
	mem_free(propagation);
}

void
propagate_take(struct propagation *propagation, uint64_t number, struct context *context)
{
	struct sorted *result = &propagation->result;

	for (; propagation->has_result && result->key / 2 == number;
	     propagation->has_result = sorter_next(propagation->results, result)) {
		bool by_flow = result->key % 2;
		struct buf *taken = &propagation->taken[by_flow];
		struct context flow;

		taken->len = 0;
		buf_add(taken, result->data);
		decode(buf_str(taken), by_flow ? &flow : context);
		if (by_flow && !context->facts[FACT_OP].len) {
			inherit(context->facts, flow.facts);
			inherit_stack(propagation, context->facts, flow.facts);
		}
	}
}
