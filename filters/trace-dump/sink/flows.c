/* Links, and the flows that become links once all their ends are known. */
#include <inttypes.h>
#include <stdio.h>

#include "sink/sink-internal.h"

static const struct {
	char text[7];
	uint8_t len;
} type_names[] = {{"flow", 4}, {"launch", 6}, {"queue", 5}, {"fwdbwd", 6}};

struct flow_end {
	struct flow flow;
	struct position position;
};

/* The arrow being drawn for one id. Each arrow after an id's first gets a suffix. */
struct arrow {
	struct flow_end origin;
	uint64_t number;
	bool started; /* has an origin */
	bool drawn;   /* has a record that names it */
	bool origin_told;
};

static bool
is_plain_id(struct str id)
{
	for (size_t i = 0; i < id.len; i++) {
		char c = id.ptr[i];

		if ((c < '0' || c > '9') && (c <= ' ' || c > '~' || strchr(",<>#\\\"", c)))
			return false;
	}
	return id.len && id.len < sizeof((struct flow){0}).id;
}

struct flow
flow_named(enum link_type type, enum flow_role role, struct str id)
{
	struct flow flow = {
		.type = (uint8_t)type, .role = (uint8_t)role, .id_len = (uint8_t)id.len};

	if (is_plain_id(id))
		memcpy(flow.id, id.ptr, id.len);
	else
		flow.id_len =
			(uint8_t)snprintf(flow.id, sizeof flow.id, "h%016" PRIx64, table_hash(id));
	return flow;
}

static inline char *
put_id(char *at, uint64_t id)
{
	if (id <= INT64_MAX)
		return num_put(at, (int64_t)id);
	return num_put(num_put(at, (int64_t)(id / 10)), (int64_t)(id % 10));
}

struct flow
flow_numbered(enum link_type type, enum flow_role role, uint64_t id)
{
	struct flow flow = {.type = (uint8_t)type, .role = (uint8_t)role};

	flow.id_len = (uint8_t)(put_id(flow.id, id) - flow.id);
	return flow;
}

/* Returns where the id goes, with room for the id of any flow. */
static inline char *
start_link(struct buf *link, enum link_type type, bool origin)
{
	char *at = buf_room(link, sizeof *type_names + sizeof((struct flow){0}).id);

	*at = ',';
	at += link->len > 0;
	memcpy(at, &type_names[type], sizeof *type_names);
	at += type_names[type].len;
	*at = origin ? '>' : '<';
	return at + 1;
}

static void
put_link(struct buf *link, const struct flow *flow, bool origin)
{
	char *at = memcpy(start_link(link, flow->type, origin), flow->id, sizeof flow->id);

	link->len = (size_t)(at + flow->id_len - link->ptr);
}

void
link_add(struct buf *link, enum link_type type, bool origin, struct str id)
{
	struct flow flow = flow_named(type, FLOW_START, id);

	put_link(link, &flow, origin);
}

void
link_add_number(struct buf *link, enum link_type type, bool origin, uint64_t id)
{
	const char *end = put_id(start_link(link, type, origin), id);

	link->len = (size_t)(end - link->ptr);
}

/* In the sorter: by id and scope, then by time, with a start before its targets. */
struct sorted_end {
	char scope[8], ts[8], precedence, serial[8]; /* the last of its tie, after type and id */
	char role, start[8], order[8];
};

#define END_DATA (sizeof(struct sorted_end) - offsetof(struct sorted_end, role))

void
flows_add(struct sink *out, const struct flow *flow, int64_t ts, struct position position)
{
	struct str id = {flow->id, flow->id_len};

	if (!out->source.flows)
		out->source.flows = sorter_new(out->options.memory / 8);
	char *at = sorter_add(out->source.flows, table_hash(id),
	                      2 + id.len + offsetof(struct sorted_end, role), END_DATA);
	struct sorted_end *end = (struct sorted_end *)(at + 2 + id.len);

	at[0] = (char)flow->type;
	at[1] = (char)id.len;
	memcpy(at + 2, id.ptr, id.len);
	sorter_put_tie(end->scope, flow->scope);
	sorter_put_tie(end->ts, sorter_key(ts));
	end->precedence = (char)(flow->role < FLOW_JOIN ? flow->role : 0);
	sorter_put_tie(end->serial, position.serial);
	end->role = (char)flow->role;
	sorter_put_tie(end->start, (uint64_t)position.ts);
	sorter_put_tie(end->order, position.order);
}

static void
take_end(struct flow_end *end, const char *tie)
{
	const struct sorted_end *sorted = (const struct sorted_end *)(tie + 2 + tie[1]);

	end->flow.scope = sorter_get_tie(sorted->scope);
	end->flow.type = (uint8_t)tie[0];
	end->flow.role = (uint8_t)sorted->role;
	end->flow.id_len = (uint8_t)tie[1];
	memcpy(end->flow.id, tie + 2, sizeof end->flow.id);
	end->position =
		(struct position){(int64_t)sorter_get_tie(sorted->start),
	                          sorter_get_tie(sorted->order), sorter_get_tie(sorted->serial)};
}

static void
tell(struct sink *out, struct arrow *arrow, const struct flow_end *end, bool origin)
{
	static const struct sortable sortable = {.form = FORM_LINK};
	struct position position = end->position;

	out->text.len = 0;
	put_link(&out->text, &end->flow, origin);
	if (arrow->number) {
		buf_add_char(&out->text, '#');
		buf_add_int(&out->text, (int64_t)arrow->number + 1);
	}
	position.serial--;
	sortable_add(out, position, &sortable, buf_str(&out->text));
	arrow->drawn = true;
}

static void
end_arrow(struct arrow *arrow)
{
	*arrow = (struct arrow){.number = arrow->number + arrow->drawn};
}

static void
follow(struct sink *out, struct arrow *arrow, const struct flow_end *end)
{
	enum flow_role role = end->flow.role;

	if (role == FLOW_JOIN)
		role = arrow->started ? FLOW_STEP : FLOW_START;
	if (role == FLOW_LAST && !arrow->started)
		return;
	if (role != FLOW_START) {
		/* A step is an origin only if something follows it. */
		if (arrow->started && !arrow->origin_told)
			tell(out, arrow, &arrow->origin, true);
		arrow->origin_told = true;
		tell(out, arrow, end, false);
	}
	/* A target on a clock that lags can precede its start, and then they share an arrow. */
	if (role == FLOW_TARGET)
		return;
	if (arrow->started || role != FLOW_START)
		end_arrow(arrow);
	arrow->origin = *end;
	arrow->started = role != FLOW_LAST;
	arrow->origin_told = role == FLOW_START;
	if (role == FLOW_START)
		tell(out, arrow, end, true);
}

void
flows_finish(struct sink *out)
{
	struct sorter *flows = out->source.flows;
	struct flow last = {0};
	struct arrow arrow = {0};
	struct sorted item;

	if (!flows)
		return;
	while (sorter_next(flows, &item)) {
		struct flow_end end;

		take_end(&end, item.tie.ptr);
		if (end.flow.type != last.type ||
		    !str_eq((struct str){end.flow.id, end.flow.id_len},
		            (struct str){last.id, last.id_len}))
			arrow = (struct arrow){0};
		else if (end.flow.scope != last.scope)
			end_arrow(&arrow);
		last = end.flow;
		follow(out, &arrow, &end);
	}
	sorter_free(flows);
}
