/* Adds the columns. Records are held until what they wait for has come along the links. */
#include "mem.h"
#include "msg.h"
#include "propagate.h"
#include "replays.h"
#include "spill/disk-list.h"

/* The first byte of a held line. */
enum { FINISHED = 'f', WAITS_ON_HOST = 'h', WAITS_ON_DEVICE = 'd' };

struct annotator {
	struct linker *linker;
	struct propagation *propagation;
	struct replays *replays; /* NULL without --capture */
	struct disk_list *lines;
	uint64_t waiting;
	int launch_col, delay_col, api_col, op_col, range_col, step_col, stack_col, forward_col;
	int top_col, top_ts_col, forward_top_col, module_col, phase_col;
	struct buf line;
};

static void
set_host_columns(const struct annotator *annotator, const struct str *facts)
{
	struct rec *in = annotator->linker->in;

	rec_set(in, annotator->op_col, facts[FACT_OP]);
	rec_set(in, annotator->range_col,
	        facts[facts[FACT_RANGE].len ? FACT_RANGE : FACT_BORROWED_RANGE]);
	rec_set(in, annotator->step_col, facts[FACT_STEP]);
	if (annotator->top_col >= 0) {
		rec_set(in, annotator->top_col, facts[FACT_TOP_OP]);
		rec_set(in, annotator->top_ts_col, facts[FACT_TOP_OP_TS]);
	}
	if (annotator->module_col >= 0)
		rec_set(in, annotator->module_col, facts[FACT_MODULE]);
	if (annotator->phase_col >= 0)
		rec_set(in, annotator->phase_col, facts[FACT_PHASE]);
}

static void
set_carried(struct rec *in, const struct carried *carried, struct str values)
{
	struct str value;

	for (size_t i = 0; i < carried->items.count; i++)
		rec_set(in, carried->cols[i], str_split(&values, '\t', &value) ? value : STR(""));
}

static void
set_columns(const struct annotator *annotator, const struct context *context, bool on_device)
{
	static const struct context nothing;
	struct rec *in = annotator->linker->in;
	const struct str *facts = on_device ? context->facts : nothing.facts;
	struct buf *delay = rec_edit(in, annotator->delay_col);
	int64_t ts, call_end;

	set_host_columns(annotator, context->facts);
	rec_set(in, annotator->launch_col, facts[FACT_LAUNCH_TS]);
	rec_set(in, annotator->api_col, facts[FACT_API]);
	if (facts[FACT_CALL_END].len && num_int_padded(facts[FACT_CALL_END], &call_end) &&
	    rec_int(in, annotator->linker->span.ts, &ts))
		buf_add_int(delay, span_difference(in, ts, call_end));
	if (annotator->stack_col >= 0 && on_device)
		stack_put_whole(rec_edit(in, annotator->stack_col), facts[FACT_STACK]);
	if (annotator->forward_col >= 0)
		rec_set(in, annotator->forward_col, facts[FACT_FORWARD_OP]);
	if (annotator->forward_top_col >= 0)
		rec_set(in, annotator->forward_top_col, facts[FACT_FORWARD_TOP_OP]);
	set_carried(in, &annotator->linker->carried, context->facts[FACT_CARRIED]);
	set_carried(in, &annotator->linker->top_carried, context->facts[FACT_TOP_CARRIED]);
}

static void
hold_finished(struct annotator *annotator, const struct context *context, bool on_device)
{
	struct buf *line = &annotator->line;

	set_columns(annotator, context, on_device);
	line->len = 0;
	buf_add_char(line, FINISHED);
	rec_format(annotator->linker->in, line, -1);
	disk_list_add_line(annotator->lines, buf_str(line));
}

static void
hold_waiting(struct annotator *annotator, char state)
{
	struct str line = annotator->linker->in->line;
	char *at = disk_list_add(annotator->lines, line.len + 2);

	*at = state;
	memcpy(at + 1, line.ptr, line.len);
	at[line.len + 1] = '\n';
	annotator->waiting++;
}

static void
take_device_record(struct annotator *annotator, struct span span)
{
	const struct linker *linker = annotator->linker;

	if (linker->only_work &&
	    span_work(linker->in, linker->class_col, linker->device_col) == NOT_WORK)
		return;
	if (!propagate_add_device(annotator->propagation, annotator->waiting + 1)) {
		hold_finished(annotator, &(struct context){0}, true);
		return;
	}
	hold_waiting(annotator, WAITS_ON_DEVICE);
	if (annotator->replays)
		replays_add_device(annotator->replays, annotator->waiting, span.start);
}

static void
take_host_record(struct annotator *annotator, struct span span)
{
	struct context context = {0};

	host_take_record(annotator->linker, span, &context);
	bool is_written = !annotator->linker->only_work;
	bool waits = is_written && context.facts[FACT_QUEUE_ID].len;

	if (annotator->replays && context.facts[FACT_LINKS].len)
		replays_add_host(annotator->replays);
	if (waits || context.facts[FACT_LINKS].len || context.facts[FACT_NODE].len)
		propagate_add_host(annotator->propagation, waits ? annotator->waiting + 1 : 0,
		                   &context);
	if (waits)
		hold_waiting(annotator, WAITS_ON_HOST);
	else if (is_written)
		hold_finished(annotator, &context, false);
}

static void
write_records(struct annotator *annotator)
{
	struct rec *in = annotator->linker->in;
	uint64_t number = 0;

	rec_pass_header(in);
	for (struct str line; disk_list_next(annotator->lines, &line);) {
		if (line.ptr[0] == FINISHED) {
			out_str(str_after(line, 1));
			out_spill();
			continue;
		}
		struct context context = {0};

		propagate_take(annotator->propagation, ++number, &context);
		if (annotator->replays)
			replays_take(annotator->replays, number, &context);
		rec_replay(in, line.ptr + 1);
		set_columns(annotator, &context, line.ptr[0] == WAITS_ON_DEVICE);
		rec_pass(in);
	}
}

static void
add_carried_columns(struct rec *in, struct carried *carried, const char *option)
{
	carried->cols = mem_resize(NULL, carried->items.count, sizeof *carried->cols);
	for (size_t i = 0; i < carried->items.count; i++) {
		const struct item *item = &carried->items.list[i];
		int added = in->added;

		carried->cols[i] = rec_add(in, item->name);
		if (added == in->added && (carried->cols[i] >= in->width || !item->expr))
			msg_fail("%s would overwrite '%s'; write NAME=EXPRESSION with a new name",
			         option, item->name);
	}
}

static void
add_columns(struct annotator *annotator)
{
	struct linker *linker = annotator->linker;
	struct rec *in = linker->in;

	annotator->launch_col = rec_add(in, "launch_ts");
	annotator->delay_col = rec_add(in, "delay");
	annotator->api_col = rec_add(in, "api");
	annotator->op_col = rec_add(in, "op");
	annotator->range_col = rec_add(in, "range");
	annotator->step_col = rec_add(in, "step");
	annotator->stack_col = linker->want_stack ? rec_add(in, "stack") : -1;
	annotator->forward_col = linker->want_forward ? rec_add(in, "forward_op") : -1;
	annotator->top_col = linker->want_top ? rec_add(in, "top_op") : -1;
	annotator->top_ts_col = linker->want_top ? rec_add(in, "top_op_ts") : -1;
	annotator->forward_top_col =
		linker->want_top && linker->want_forward ? rec_add(in, "forward_top_op") : -1;
	annotator->module_col = linker->want_module ? rec_add(in, "module") : -1;
	annotator->phase_col = linker->want_phase ? rec_add(in, "phase") : -1;
	add_carried_columns(in, &linker->carried, "--carry");
	add_carried_columns(in, &linker->top_carried, "--carry-top");
}

void
link_annotate(struct linker *linker)
{
	struct annotator annotator = {.linker = linker,
	                              .propagation = propagate_new(linker),
	                              .replays = linker->graphs ? replays_new(linker) : NULL,
	                              .lines = disk_list_new(linker->memory / 8)};

	host_start(linker);
	add_columns(&annotator);
	while (rec_next(linker->in)) {
		struct span span = span_of(&linker->span, linker->in);

		if (rec_get(linker->in, linker->device_col).len)
			take_device_record(&annotator, span);
		else
			take_host_record(&annotator, span);
	}
	propagate_along_links(annotator.propagation);
	if (annotator.replays)
		replays_match(annotator.replays);
	write_records(&annotator);
	host_finish(linker);
	if (annotator.replays)
		replays_finish(annotator.replays);
}
