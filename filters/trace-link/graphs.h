/*
 * The graphs that were captured. While a stream is being captured, a launch runs nothing but adds
 * a node to a graph, so what was open around it is all that says whose work the node is.
 */
#ifndef GRAPHS_H
#define GRAPHS_H

#include "link.h"

#define HOW_TO_CAPTURE                                                                             \
	"profile the host while the graphs are being captured, which a server does as it starts"

/* Numbers that stand for names. A kernel's is above these. */
enum { NAME_UNKNOWN, NAME_COPY };

/* The facts that pass from a capture to its replays; graphs.c lists them. */
#define CAPTURED_FACTS 8

/* Each text is held once, under a number. */
struct captured {
	uint32_t facts[CAPTURED_FACTS];
};

struct node {
	struct captured captured;
	int64_t top_op_ts;
	uint32_t name;
	bool ran; /* it was launched beside the capture, on another stream, and is no node */
};

struct graph {
	struct node *nodes; /* in order of launch */
	size_t count, cap;
	bool ended;
};

struct graphs {
	struct graph *list;
	size_t count, cap;

	struct table names, texts;
	struct table capturing; /* by process, for the current input */
	struct buf scratch, field, stable;
	uint32_t place[2]; /* of the latest node: its graph, and its index there */
};

struct graphs *graphs_new(void);
/* Notes the current host record. A launch within a capture gets a FACT_NODE. */
void graphs_take_record(struct graphs *graphs, struct linker *linker, struct span span,
                        struct context *context);
/* For a context with a FACT_NODE: all its facts have come; its launch has work in the trace. */
void graphs_describe_node(struct graphs *graphs, const struct context *context);
void graphs_note_run(struct graphs *graphs, const struct context *context);
/* After each input. Keeps only whole graphs and true nodes. */
void graphs_end_input(struct graphs *graphs);

uint32_t graphs_number_name(struct graphs *graphs, struct str kernel);
struct str graphs_name(const struct graphs *graphs, uint32_t number);
/* Keeps of `common` only the facts on which `other` agrees; false if that is not all. */
bool graphs_agree(struct graphs *graphs, struct captured *common, const struct captured *other);
/* Gives replayed work the facts of its node. It keeps its own where the node has none. */
void graphs_apply(const struct graphs *graphs, const struct captured *captured,
                  struct str top_op_ts, struct context *context);

#endif
