/* What the parts of trace-link share. */
#ifndef LINK_H
#define LINK_H

#include "base/table.h"
#include "expr/item.h"
#include "join.h"
#include "record/columns.h"
#include "record/span.h"

/* What is known around a host record, as fields. It reaches device records through links. */
enum fact {
	FACT_LAUNCH_TS,
	FACT_CALL_END,
	FACT_API,
	FACT_OP,
	FACT_RANGE,
	FACT_BORROWED_RANGE, /* from another thread of the process */
	FACT_STEP,
	FACT_STACK,
	FACT_FORWARD_OP,
	FACT_FORWARD_TOP_OP,
	FACT_FORWARD_ID, /* of the fwdbwd link whose origin is still to be heard from */
	FACT_QUEUE_ID,   /* likewise */
	FACT_LINKS,      /* the record's own */
	FACT_CARRIED,    /* a tab after each value */
	FACT_TOP_OP,
	FACT_TOP_OP_TS,
	FACT_TOP_CARRIED,
	FACT_MODULE,
	FACT_PHASE,
	FACT_NODE, /* the place of a launch in the graph that was being captured */
	FACTS,
};

struct context {
	struct str facts[FACTS];
};

/* The values of an option that may be repeated. */
struct operands {
	const char **list;
	size_t count, cap;
};

/* What is computed on an operator, for all that runs under it. */
struct carried {
	struct operands operands;
	struct items items;
	bool *seen; /* for each item, whether any operator had a value */
	int *cols;
};

struct linker {
	struct rec *in;
	bool want_stack, want_forward, want_top, want_module, want_phase, only_work;
	struct pattern *step_pattern;
	struct carried carried, top_carried;
	struct graphs *graphs; /* NULL without --capture */
	size_t memory;
	struct span_columns span;
	int source_col, device_col, class_col, name_col, link_col, track_col;
	struct table sources; /* their numbers */

	/* host.c */
	struct columns process_cols, thread_cols;
	int pid_col, tid_col, args_col;
	struct table processes, threads;
	struct buf stack, text, top_ts, scratch;
	struct {
		bool step, op, source_frame, module, phase;
	} saw;
};

/* Finds the columns of an input that is to be linked. */
void linker_open(struct linker *linker, struct rec *in);
/* The number of the current record's source. */
uint32_t linker_source(struct linker *linker);

void host_start(struct linker *linker);
/* Notes the current record, which is on the host, and finds what is open around it. */
void host_take_record(struct linker *linker, struct span span, struct context *context);
/* Warns of what was asked for and not recorded. */
void host_finish(const struct linker *linker);

/* stacks.c. May replace a stack by a short mark. Marks and frames can be joined by semicolons. */
void stack_shorten(struct buf *stack);
/* Appends such a stack with its frames in place of its marks. */
void stack_put_whole(struct buf *to, struct str stack);

/* capture-file.c. Before linker_open; `self` is the name by which this filter was run. */
void link_read_capture(struct linker *linker, const char *path, const char *self);

/* annotate.c and pairs.c: the filter's two jobs. */
void link_annotate(struct linker *linker);
void link_list_pairs(struct linker *linker, const char *type);

#endif
