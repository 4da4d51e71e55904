#include "propagate.h"

#include "mem.h"
#include "record/link-list.h"

enum round { ROUND_FORWARD, ROUND_QUEUE, ROUND_LAUNCH, ROUND_FLOW, ROUNDS };

/* The record that a context is about. */
struct addressee {
	uint32_t source;
	uint64_t number;
};

struct rounds {
	struct linker *linker;
	struct join joins[ROUNDS];
	struct sorter *results; /* under twice the record's number, and one more for a flow's */
	struct sorted result;   /* the next to take */
	bool has_result;
	struct buf message, joined, taken[2];
};

struct rounds *
rounds_new(struct linker *linker)
{
	struct rounds *rounds = mem_alloc(sizeof *rounds);

	rounds->linker = linker;
	rounds->results = sorter_new(linker->memory / 4);
	for (enum round round = 0; round < ROUNDS; round++)
		rounds->joins[round] = join_new(linker->memory / (round == ROUND_LAUNCH ? 4 : 8));
	return rounds;
}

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
add_result(struct rounds *rounds, uint64_t number, struct str message)
{
	memcpy(sorter_add(rounds->results, number, 0, message.len), message.ptr, message.len);
}

/* Hands a context to the targets of the record's links of one round. */
static void
offer(struct rounds *rounds, enum round round, struct addressee addressee,
      const struct context *context)
{
	static const char *const types[] = {"fwdbwd", "queue", "launch", "flow"};
	struct str links = context->facts[FACT_LINKS];

	for (struct link_end link; link_list_next(rounds->linker->in, &links, &link);)
		if (link.is_origin && str_is(link.type, types[round]))
			join_add(&rounds->joins[round], addressee.source, link.id, true,
			         encode(&rounds->message, addressee, context));
}

/* Sends a host record's context to the first round from `round` on that it waits for. */
static void
dispatch(struct rounds *rounds, enum round round, struct addressee addressee,
         const struct context *context)
{
	for (; round <= ROUND_QUEUE; round++) {
		struct str id =
			context->facts[round == ROUND_FORWARD ? FACT_FORWARD_ID : FACT_QUEUE_ID];

		if (round == ROUND_QUEUE || rounds->linker->want_forward)
			offer(rounds, round, addressee, context);
		if (id.len) {
			join_add(&rounds->joins[round], addressee.source, id, false,
			         encode(&rounds->message, addressee, context));
			return;
		}
	}
	offer(rounds, ROUND_LAUNCH, addressee, context);
	/* Some profilers tie an operator straight to its work. */
	if (context->facts[FACT_OP].len)
		offer(rounds, ROUND_FLOW, addressee, context);
	if (addressee.number)
		add_result(rounds, 2 * addressee.number,
		           encode(&rounds->message, addressee, context));
}

void
rounds_add_host(struct rounds *rounds, uint64_t number, const struct context *context)
{
	dispatch(rounds, ROUND_FORWARD, (struct addressee){linker_source(rounds->linker), number},
	         context);
}

bool
rounds_add_device(struct rounds *rounds, uint64_t number)
{
	struct linker *linker = rounds->linker;
	struct str links = rec_get(linker->in, linker->link_col);
	bool asked[ROUNDS] = {0};

	for (struct link_end link; link_list_next(linker->in, &links, &link);) {
		enum round round = str_is(link.type, "launch") ? ROUND_LAUNCH : ROUND_FLOW;

		if (link.is_origin || asked[round] ||
		    (round == ROUND_FLOW && !str_is(link.type, "flow")))
			continue;
		struct addressee addressee = {linker_source(linker), number};

		join_add(&rounds->joins[round], addressee.source, link.id, false,
		         encode(&rounds->message, addressee, NULL));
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
inherit_stack(struct rounds *rounds, struct str *facts, const struct str *origin)
{
	if (facts[FACT_FORWARD_OP].len || !origin[FACT_STACK].len)
		return;
	rounds->joined.len = 0;
	buf_add(&rounds->joined, origin[FACT_STACK]);
	if (facts[FACT_STACK].len)
		buf_add_char(&rounds->joined, ';');
	buf_add(&rounds->joined, facts[FACT_STACK]);
	facts[FACT_STACK] = buf_str(&rounds->joined);
}

static void
play_round(struct rounds *rounds, enum round round)
{
	struct str target, origins, message;

	while (join_next_target(&rounds->joins[round], &target, &origins)) {
		bool linked = join_next_origin(&origins, &message);
		struct context context, origin;

		if (round >= ROUND_LAUNCH) {
			if (linked)
				add_result(rounds,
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
			inherit_stack(rounds, context.facts, origin.facts);
		}
		dispatch(rounds, round + 1, addressee, &context);
	}
}

void
rounds_play(struct rounds *rounds)
{
	for (enum round round = 0; round < ROUNDS; round++)
		play_round(rounds, round);
	rounds->has_result = sorter_next(rounds->results, &rounds->result);
}

void
rounds_take(struct rounds *rounds, uint64_t number, struct context *context)
{
	struct sorted *result = &rounds->result;

	for (; rounds->has_result && result->key / 2 == number;
	     rounds->has_result = sorter_next(rounds->results, result)) {
		bool by_flow = result->key % 2;
		struct buf *taken = &rounds->taken[by_flow];
		struct context flow;

		taken->len = 0;
		buf_add(taken, result->data);
		decode(buf_str(taken), by_flow ? &flow : context);
		if (by_flow && !context->facts[FACT_OP].len) {
			inherit(context->facts, flow.facts);
			inherit_stack(rounds, context->facts, flow.facts);
		}
	}
}
