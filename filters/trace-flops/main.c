/* trace-flops: add the FLOPs and the least memory traffic of each operator that has a formula. */
#include "ascend.h"
#include "base/table.h"
#include "cli.h"
#include "formulas.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "record/span.h"
#include "text/json.h"
#include "text/text.h"
#include "undecided.h"

/* An open operator that has a formula. The work of those inside it that have none is its own. */
struct call {
	const struct operator_row *row;
	uint64_t number;
	int64_t end;
	struct cost cost;
	bool is_undecided;
	struct buf identity; /* for --owner: the members of args.owner that are no figures */
};

/* A thread's open calls, outermost first. Each ends before the one around it. */
struct thread {
	struct call *calls;
	size_t count, cap;
};

struct counter {
	struct rec *in;
	bool wants_owner, saw_shapes;
	int class_col, name_col, args_col, flops_col, bytes_col;
	struct span_columns span;
	struct columns thread_cols;
	struct table threads;
	struct undecided held;
	uint64_t calls;
	struct buf identity, text;
};

static void
set_cost(const struct counter *counter, struct cost cost)
{
	struct buf *flops = rec_edit(counter->in, counter->flops_col),
		   *bytes = rec_edit(counter->in, counter->bytes_col);

	if (cost.flops != UNKNOWN)
		buf_add_int(flops, cost.flops);
	if (cost.bytes != UNKNOWN)
		buf_add_int(bytes, cost.bytes);
}

/* `owner` comes first in `args`, so that it hides one from an earlier run. */
static void
set_owner(const struct counter *counter, const struct buf *identity, struct cost cost)
{
	struct str others = rec_get(counter->in, counter->args_col), rest = others, key, value;
	struct buf *args = rec_edit(counter->in, counter->args_col);

	buf_add(args, STR("{\"owner\":"));
	buf_add(args, buf_str(identity));
	if (cost.flops != UNKNOWN)
		json_add_int(args, "flops", cost.flops);
	if (cost.bytes != UNKNOWN)
		json_add_int(args, "bytes", cost.bytes);
	if (cost.peak)
		json_add_text(args, "peak", str_from(cost.peak));
	if (cost.is_upper_bound && cost.flops != UNKNOWN)
		json_add_int(args, "at_most", 1);
	buf_add_char(args, '}');
	if (str_starts(others, "{\"owner\":") && json_next_member(&rest, &key, &value)) {
		buf_add(args, str_between(value.ptr + value.len, others.ptr + others.len));
	} else if (str_starts(others, "{") && json_next_member(&rest, &key, &value)) {
		buf_add_char(args, ',');
		buf_add(args, str_after(others, 1));
	} else {
		buf_add_char(args, '}');
	}
}

static void
add_member(struct buf *object, struct str key, struct str json)
{
	if (!json.len)
		return;
	json_key(object, key);
	buf_add(object, json);
}

static void
identify_operator(struct counter *counter, struct buf *identity, const struct recorded_lists *lists,
                  bool has_formula)
{
	identity->len = 0;
	json_add_int(identity, "call", (int64_t)counter->calls);
	json_add_text(identity, "op",
	              text_of_field(rec_get(counter->in, counter->name_col), &counter->text));
	add_member(identity, STR("shape"), lists->dims);
	add_member(identity, STR("dtypes"), lists->types);
	json_add_int(identity, "formula", has_formula);
}

/* Writes an operator's record. It has the call's figures only if it is that call. */
static void
pass_in_call(struct counter *counter, const struct call *call, bool is_the_call)
{
	struct cost cost = call->row->flags & LENDS ? NO_COST : call->cost;

	set_cost(counter, is_the_call ? cost : NO_COST);
	if (counter->wants_owner)
		set_owner(counter, &call->identity, cost);
	if (!call->is_undecided || !(is_the_call || counter->wants_owner)) {
		undecided_pass(&counter->held, counter->in);
		return;
	}
	undecided_offer(&counter->held, counter->in, call->number, call->end);
	set_cost(counter, NO_COST);
	if (counter->wants_owner)
		set_owner(counter, &call->identity, NO_COST);
	undecided_offer_other(&counter->held, counter->in);
}

static void
pass_without_formula(struct counter *counter)
{
	if (counter->wants_owner) {
		struct recorded_lists lists =
			arguments_find(rec_get(counter->in, counter->args_col));

		counter->calls++;
		identify_operator(counter, &counter->identity, &lists, false);
		set_owner(counter, &counter->identity, NO_COST);
	}
	set_cost(counter, NO_COST);
	undecided_pass(&counter->held, counter->in);
}

/* The innermost call that is open at `now`, or NULL. */
static struct call *
innermost(struct thread *thread, int64_t now)
{
	while (thread->count && thread->calls[thread->count - 1].end <= now)
		thread->count--;
	return thread->count ? &thread->calls[thread->count - 1] : NULL;
}

static struct call *
open_call(struct thread *thread, int64_t end)
{
	innermost(thread, end);
	if (thread->count == thread->cap) {
		MEM_ROOM(thread->calls, thread->count, thread->cap);
		memset(thread->calls + thread->count, 0,
		       (thread->cap - thread->count) * sizeof *thread->calls);
	}
	thread->calls[thread->count].end = end;
	return &thread->calls[thread->count++];
}

/* True if an operator of this row only does a part of the work that `outer` has counted. */
static bool
is_part_of(const struct operator_row *row, const struct call *outer)
{
	if (row->family == FAMILY_FILL)
		return !(outer->row->flags & YIELDS);
	return row->family == outer->row->family && outer->cost.bytes != UNKNOWN &&
	       !(outer->row->flags & (YIELDS | LENDS));
}

static struct cost
cost_of(const struct operator_row *row, bool in_place, const struct recorded_lists *lists,
        const struct call *outer)
{
	struct arguments arguments;

	if (row->flags & BORROWS)
		return outer && outer->row->flags & LENDS ? outer->cost : NO_COST;
	if (!lists->dims.len)
		return NO_COST;
	arguments_read(&arguments, lists);
	arguments.in_place = in_place;
	return row->cost(row, &arguments);
}

static void
take_operator(struct counter *counter, struct span span)
{
	struct rec *in = counter->in;
	bool in_place;
	const struct operator_row *row = operator_named(rec_get(in, counter->name_col), &in_place);

	if (!row && !counter->wants_owner) {
		pass_without_formula(counter);
		return;
	}
	struct thread *thread =
		table_get(&counter->threads, columns_key(&counter->thread_cols, in), NULL);
	struct call *outer = innermost(thread, span.start);

	if (outer && (!row || is_part_of(row, outer))) {
		pass_in_call(counter, outer, false);
		return;
	}
	if (!row) {
		pass_without_formula(counter);
		return;
	}
	if (outer && outer->is_undecided && row->family == outer->row->family) {
		undecided_withdraw(&counter->held, outer->number);
		outer->is_undecided = false;
		outer->cost = NO_COST;
	}
	struct recorded_lists lists = arguments_find(rec_get(in, counter->args_col));
	struct cost cost = cost_of(row, in_place, &lists, outer);
	struct call *call = open_call(thread, span.end);

	call->row = row;
	call->number = ++counter->calls;
	call->cost = cost;
	call->is_undecided = row->flags & YIELDS && cost.bytes != UNKNOWN;
	if (counter->wants_owner)
		identify_operator(counter, &call->identity, &lists, true);
	counter->saw_shapes |= lists.dims.len > 0;
	pass_in_call(counter, call, true);
}

static void
add_escaped_text(struct buf *object, struct str key, struct str text)
{
	json_key(object, key);
	buf_add_char(object, '"');
	buf_add(object, text);
	buf_add_char(object, '"');
}

static void
take_kernel(struct counter *counter)
{
	struct ascend_kernel kernel = ascend_find(rec_get(counter->in, counter->args_col));
	bool has_shapes = kernel.type.len && !str_is(kernel.input_shapes, "N/A");
	struct cost cost = has_shapes ? ascend_cost(&kernel) : NO_COST;
	struct buf *identity = &counter->identity;

	counter->saw_shapes |= has_shapes;
	if (has_shapes && counter->wants_owner) {
		identity->len = 0;
		json_add_int(identity, "call", (int64_t)++counter->calls);
		add_escaped_text(identity, STR("op"), kernel.type);
		add_escaped_text(identity, STR("shape"), kernel.input_shapes);
		add_escaped_text(identity, STR("dtypes"), kernel.input_types);
		json_add_int(identity, "formula", cost.peak || cost.bytes == UNKNOWN);
		set_owner(counter, identity, cost);
	}
	set_cost(counter, cost);
	undecided_pass(&counter->held, counter->in);
}

static void
take_record(struct counter *counter)
{
	struct rec *in = counter->in;
	struct span span = span_of(&counter->span, in);
	struct str class = rec_get(in, counter->class_col);

	undecided_advance(&counter->held, span.start);
	if (str_is(class, "op") && span.kind == KIND_SLICE) {
		take_operator(counter, span);
	} else if (str_is(class, "compute") || str_is(class, "memory")) {
		take_kernel(counter);
	} else {
		set_cost(counter, NO_COST);
		undecided_pass(&counter->held, in);
	}
}

static void
free_counter(struct counter *counter)
{
	for (size_t i = 0; i < counter->threads.count; i++) {
		struct thread *thread = counter->threads.values[i];

		for (size_t j = 0; j < thread->cap; j++)
			buf_free(&thread->calls[j].identity);
		mem_free(thread->calls);
	}
	table_free(&counter->threads);
	columns_free(&counter->thread_cols);
	buf_free(&counter->identity);
	buf_free(&counter->text);
}

int
main(int argc, char **argv)
{
	struct counter counter = {.threads = TABLE_OF(struct thread)};
	const struct cli_option options[] = {
		{0, "owner", cli_flag, &counter.wants_owner,
	         "add args.owner: the call that each operator's work counts toward"},
		{0},
	};
	struct rec *in = counter.in =
		records_open(cli_parse(argc, argv, "[--owner] [file ...]", options));

	counter.span = span_columns(in, true);
	counter.class_col = rec_need(in, "class");
	counter.name_col = rec_need(in, "name");
	counter.args_col = rec_need(in, "args");
	counter.thread_cols = columns_present(in, "source,pid,tid");
	counter.flops_col = rec_add(in, "flops");
	counter.bytes_col = rec_add(in, "bytes");
	rec_pass_header(in);
	while (rec_next(in))
		take_record(&counter);
	undecided_finish(&counter.held);
	if (counter.span.latest_ts != INT64_MIN && !counter.saw_shapes)
		msg_note("warning: the trace has no shapes, so nothing has FLOPs or bytes; profile "
		         "PyTorch with record_shapes=True, or Ascend at level 1");
	free_counter(&counter);
	return rec_close(in);
}
