/*
 * Where a reader puts its events, in any order. The sink escapes, pairs, links, sorts and repairs
 * them, within a fixed amount of memory.
 */
#ifndef SINK_H
#define SINK_H

#include "base/table.h"
#include "input/input.h"
#include "record/span.h"

#define NO_NUMBER INT64_MIN
#define NOT_UTF8 "bytes that are not UTF-8 became U+FFFD"
#define NOT_FINITE "a counter that is not finite has an empty value"

enum event_class {
	CLASS_NONE,
	CLASS_COMPUTE,
	CLASS_COMM,
	CLASS_MEMORY,
	CLASS_SYNC,
	CLASS_API,
	CLASS_OP,
	CLASS_RANGE,
	CLASS_STEP
};
enum link_type { LINK_FLOW, LINK_LAUNCH, LINK_QUEUE, LINK_FWDBWD };

struct sink;
struct event;

/*
 * A timeline. The reader may fill it in at any time until its source ends, since files name their
 * threads late. Text must last: see sink_keep. Tracks that would look alike get a suffix, " #2".
 */
struct track {
	struct str pid, process, tid, name;
	int64_t device, rank; /* or NO_NUMBER; the rank then is the source's */
	struct str model;     /* for a reader that cannot use sink_set_model */
	/* Begins and ends pair on that track's stack, and the two are not told apart. */
	struct track *nests_with;
	/*
	 * Called for each record as it is written, when all is known; false drops it. The event's
	 * text is escaped, and what replaces it must be too. `note` is the reader's own.
	 */
	bool (*amend)(struct event *event);
	void *note;

	struct str columns; /* the sink's from here on */
	struct stack *stack;
	struct buf flow_times;
	uint64_t suffix;
	uint32_t index;
	bool used, needs_outlines;
};

enum flow_role {
	FLOW_START,
	FLOW_STEP,   /* a target, and the origin of what follows */
	FLOW_TARGET, /* one of any number */
	FLOW_JOIN,   /* a start, or a step if the flow has started */
	FLOW_LAST,   /* a target that frees the id; nothing if the flow has not started */
};

/* One end of an arrow whose other ends are only known by time. Make it with flow_named. */
struct flow {
	uint64_t scope; /* flows of one type and id, but another scope, are other flows */
	uint8_t type, role, id_len;
	char id[45];
};

struct event {
	enum kind kind;
	enum event_class class;
	int64_t ts, dur;
	bool unended;
	struct track *track;
	struct str category, name; /* any bytes */
	struct str value;          /* as number_put writes it */
	struct str link;           /* as link_add writes it */
	struct str args;           /* as json_close gives it */
	const struct flow *flows;
	size_t flow_count;
	/* May be NULL. A zeroed word for this category and name alone, which spares a search. */
	uint32_t *label_memo;
};

/* The source's track with this key, which is any bytes; `fresh` may be NULL. */
struct track *sink_track(struct sink *out, struct str key, bool *fresh);
/* The source's tracks so far, as `values`. */
const struct table *sink_tracks(const struct sink *out);
/* Copies and zeroed memory that last until the records are written. */
struct str sink_keep(struct sink *out, struct str text);
struct str sink_keepf(struct sink *out, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void *sink_alloc(struct sink *out, size_t size);

void sink_set_rank(struct sink *out, int64_t rank);
bool sink_wants_model(const struct sink *out);
/* For --model: the product name of the source's device with this number. */
void sink_set_model(struct sink *out, int64_t device, struct str model);
/* A kept copy of `product`, with `description` in brackets if the product tells nothing. */
struct str sink_model_name(struct sink *out, struct str product, struct str description);
/* What --epoch adds to the source's times to make them Unix time: 0 if they are that already. */
void sink_set_epoch(struct sink *out, int64_t base_ns);
/* Names the input whose places messages give, for a reader that opens several. */
void sink_set_input(struct sink *out, struct input *in);
/* Counts a repair, for one warning of each kind. `what` is a constant string. */
void sink_repair(struct sink *out, const char *what);
/* CLASS_COMM or CLASS_COMPUTE, by the one rule for all vendors and --comm. */
enum event_class sink_kernel_class(struct sink *out, struct str name);
/* By --comm alone, where collectives have rows of their own and a fused kernel is not one more. */
enum event_class sink_user_kernel_class(struct sink *out, struct str name);
/* True under --no-args: a reader may then skip the work of making them. */
bool sink_drops_args(const struct sink *out);
/* True under --no-fwdbwd. */
bool sink_drops_fwdbwd(const struct sink *out);
/* True under --args. A reader that knows its members may then leave out those that are not kept. */
bool sink_chooses_args(const struct sink *out);
bool sink_keeps_arg(const struct sink *out, struct str escaped_key);

/* For a whole Python frame with no link: true if --min-frame leaves it out. It is then counted. */
bool sink_drops_frame(struct sink *out, int64_t ts, int64_t dur);
/* The same for an instant that records an allocation, and --no-allocations. */
bool sink_drops_allocation(struct sink *out, int64_t ts);
/* Fills the `label_memo` of an event that is not put. */
void sink_learn_label(struct sink *out, const struct event *event);

/* A whole event. One that ends past int64 is dropped, and noted as the input's error. */
void sink_put(struct sink *out, const struct event *event);
/* Sets `dur` from an end; false, with the input's error noted, if it does not fit. */
bool sink_set_end(struct sink *out, struct event *event, int64_t end);

/*
 * Formats with begin and end events. These pair by time when the source ends, and get a `depth`.
 * An end closes the innermost slice that has its name and category, unless their `ptr` is NULL.
 */
void sink_begin(struct sink *out, const struct event *event);
void sink_end(struct sink *out, const struct event *event);
/* A whole event that gets a `depth` too. */
void sink_nest(struct sink *out, const struct event *event);
/*
 * As sink_put, for a slice that counts toward depths and that sink_flow can find. Not for a source
 * that has `nests_with` or keeps the file's order.
 */
void sink_put_enclosing(struct sink *out, const struct event *event);
/* Ties a flow to the innermost slice open at `ts`, or with `next` to the next one to start. */
void sink_flow(struct sink *out, struct track *track, int64_t ts, const struct flow *flow,
               bool next);
/* Equal times keep the file's order, where they would put the longer slice first. Call it first. */
void sink_keep_file_order(struct sink *out);

/* A record that is already a line, for readers of our own output. Headers must agree. */
void sink_set_header(struct sink *out, struct str header);
void sink_put_line(struct sink *out, int64_t ts, struct str line);

/* Appends `TYPE>ID` or `TYPE<ID`. An id that could break the list is replaced by its hash. */
void link_add(struct buf *link, enum link_type type, bool origin, struct str id);
void link_add_number(struct buf *link, enum link_type type, bool origin, uint64_t id);
struct flow flow_named(enum link_type type, enum flow_role role, struct str id);
struct flow flow_numbered(enum link_type type, enum flow_role role, uint64_t id);

#endif
