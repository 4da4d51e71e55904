/* Follows what is open on each host thread: operators, ranges, steps and calls. */
#include "graphs.h"
#include "link.h"
#include "mem.h"
#include "msg.h"
#include "record/link-list.h"
#include "record/stack.h"
#include "text/json.h"
#include "text/pattern.h"
#include "text/text.h"

#define MODULE_PREFIX "nn.Module: "

struct frame {
	int64_t start, end;
	struct buf text, extra;
};

/* In order of start. Slices of several tracks need not nest, so ended ones may lie buried. */
struct frames {
	struct frame *list;
	size_t count, cap;
};

struct process {
	struct frames steps;  /* `extra` is the phase */
	struct frames ranges; /* `extra` is the address of the thread */
	struct thread *stepping,
		*first; /* that of the latest step, and that whose tid is the pid */
	int64_t step_count;
};

struct thread {
	struct process *process;
	struct frames ops;     /* `extra` is what they carry */
	struct frames called;  /* the operators that are no wrappers; `extra` as for `ops` */
	struct frames modules; /* `text` is the whole path */
	struct frames calls;   /* `extra` is the track */
	struct frames ranges, dequeues, backwards, all;
	bool has_source_frames; /* slices with no class or link, such as Python's functions */
};

static inline bool
is_open(const struct frame *frame, int64_t now)
{
	return frame->end > now || frame->start == now;
}

/* Ended frames move to the end of the list, so that their buffers are used again. */
static void
drop_ended(struct frames *frames, int64_t now)
{
	size_t kept = 0;

	for (size_t i = 0; i < frames->count; i++) {
		if (!is_open(&frames->list[i], now))
			continue;
		if (kept < i) {
			struct frame ended = frames->list[kept];

			frames->list[kept] = frames->list[i];
			frames->list[i] = ended;
		}
		kept++;
	}
	frames->count = kept;
}

static inline const struct frame *
innermost(struct frames *frames, int64_t now)
{
	while (frames->count && !is_open(&frames->list[frames->count - 1], now))
		frames->count--;
	return frames->count ? &frames->list[frames->count - 1] : NULL;
}

static inline struct str
innermost_text(struct frames *frames, int64_t now)
{
	const struct frame *frame = innermost(frames, now);

	return frame ? buf_str(&frame->text) : STR("");
}

static const struct frame *
outermost(struct frames *frames, int64_t now)
{
	if (frames->count && !is_open(&frames->list[0], now))
		drop_ended(frames, now);
	return frames->count ? &frames->list[0] : NULL;
}

static struct frame *
push(struct frames *frames, struct span span, struct str text)
{
	innermost(frames, span.start);
	if (frames->count == frames->cap) {
		size_t old_cap = frames->cap;

		drop_ended(frames, span.start);
		frames->cap = MAX(old_cap, 2 * frames->count + 2);
		frames->list = mem_resize(frames->list, frames->cap, sizeof *frames->list);
		memset(frames->list + old_cap, 0, (frames->cap - old_cap) * sizeof *frames->list);
	}
	struct frame *frame = &frames->list[frames->count++];

	frame->start = span.start;
	frame->end = span.end;
	frame->text.len = frame->extra.len = 0;
	buf_add(&frame->text, text);
	return frame;
}

static void
push_step(struct linker *linker, struct process *process, struct span span, struct str name)
{
	size_t digits = 0;

	while (digits < name.len && (unsigned)(name.ptr[name.len - 1 - digits] - '0') < 10)
		digits++;
	struct frame *frame = push(&process->steps, span, str_after(name, name.len - digits));

	process->step_count++;
	if (!digits)
		buf_add_int(&frame->text, process->step_count);
	if (!linker->want_phase)
		return;
	struct str phase = json_get(rec_get(linker->in, linker->args_col), STR("phase"));

	text_put_field(&frame->extra, json_text(phase, &linker->scratch));
	linker->saw.phase |= frame->extra.len > 0;
}

/*
 * Activation checkpointing runs forward operators again inside a backward one. Autograd numbers
 * only the operators that it will differentiate, and ties only backward ones to a forward thread.
 */
static bool
is_recomputed(const struct linker *linker)
{
	struct str args = rec_get(linker->in, linker->args_col);
	int64_t sequence;

	return num_int(json_get(args, STR("Sequence number")), &sequence) && sequence >= 0 &&
	       str_is(json_get(args, STR("Fwd thread id")), "0");
}

/*
 * PyTorch records as operators some things that only hold the model's calls: the autograd engine,
 * compiled regions and, in old releases, labels such as Optimizer.step#SGD.step.
 */
static bool
is_wrapper(struct str name)
{
	return memchr(name.ptr, ' ', name.len) || memchr(name.ptr, '#', name.len) ||
	       str_starts(name, "CompiledFunction") || str_is(name, "forward") ||
	       str_ends(name, ".forward");
}

static void
compute_carried(struct rec *in, const struct carried *carried, struct buf *to)
{
	for (size_t i = 0; i < carried->items.count; i++) {
		size_t before = to->len;

		item_put(&carried->items.list[i], in, to);
		carried->seen[i] |= to->len > before;
		buf_add_char(to, '\t');
	}
}

static void
push_called(struct linker *linker, struct thread *thread, struct span span, struct str name)
{
	const struct frame *outer = outermost(&thread->called, span.start);

	/* One that ends within an earlier one will never be the outermost. */
	if (!outer || outer->end < span.end)
		compute_carried(linker->in, &linker->top_carried,
		                &push(&thread->called, span, name)->extra);
}

static void
push_module(struct linker *linker, struct thread *thread, struct span span, struct str name)
{
	struct buf *path = &linker->scratch;

	path->len = 0;
	buf_add(path, innermost_text(&thread->modules, span.start));
	if (path->len)
		buf_add_char(path, '/');
	buf_add(path, str_after(name, strlen(MODULE_PREFIX)));
	push(&thread->modules, span, buf_str(path));
	linker->saw.module = true;
}

static void
push_op(struct linker *linker, struct thread *thread, struct span span, struct str name)
{
	struct frame *frame = push(&thread->ops, span, name);

	linker->saw.op = true;
	if (innermost_text(&thread->backwards, span.start).len && is_recomputed(linker))
		push(&thread->backwards, span, STR(""));
	compute_carried(linker->in, &linker->carried, &frame->extra);
	if (linker->want_top && !is_wrapper(name))
		push_called(linker, thread, span, name);
}

static void
push_slice(struct linker *linker, struct thread *thread, struct span span, struct str name)
{
	struct str class = rec_get(linker->in, linker->class_col);

	if (linker->step_pattern ? pattern_matches(linker->step_pattern, name)
	                         : str_is(class, "step")) {
		push_step(linker, thread->process, span, name);
		thread->process->stepping = thread;
		linker->saw.step = true;
	} else if (str_is(class, "op")) {
		push_op(linker, thread, span, name);
	} else if (str_is(class, "range")) {
		push(&thread->ranges, span, name);
		buf_add(&push(&thread->process->ranges, span, STR(""))->extra, KEY_OF(thread));
	} else if (str_is(class, "api")) {
		buf_add(&push(&thread->calls, span, name)->extra,
		        rec_get(linker->in, linker->track_col));
	}
	if (linker->want_module && str_starts(name, MODULE_PREFIX))
		push_module(linker, thread, span, name);
	if (!linker->want_stack)
		return;
	stack_end_frame(&push(&thread->all, span, name)->text, 0);
	thread->has_source_frames |= !class.len && !rec_get(linker->in, linker->link_col).len;
	linker->saw.source_frame |= thread->has_source_frames && thread->ops.cap;
}

/* Notes the links that end here; true if any starts here. */
static bool
take_links(const struct linker *linker, struct thread *thread, struct span span, struct str links)
{
	bool is_origin = false;

	for (struct link_end link; link_list_next(linker->in, &links, &link);) {
		if (link.is_origin)
			is_origin = true;
		else if (str_is(link.type, "queue"))
			push(&thread->dequeues, span, link.id);
		else if (linker->want_forward && str_is(link.type, "fwdbwd"))
			push(&thread->backwards, span, link.id);
	}
	return is_origin;
}

static struct str
outermost_call(const struct linker *linker, struct thread *thread, struct span span,
               struct str name)
{
	struct str track = rec_get(linker->in, linker->track_col);

	for (size_t i = 0; i < thread->calls.count; i++) {
		const struct frame *call = &thread->calls.list[i];

		if (is_open(call, span.start) && call->end >= span.end &&
		    str_eq(buf_str(&call->extra), track))
			return buf_str(&call->text);
	}
	return name;
}

static struct str
joined_stack(struct linker *linker, struct frames *frames, int64_t now)
{
	linker->stack.len = 0;
	drop_ended(frames, now);
	for (size_t i = 0; i < frames->count; i++) {
		if (i)
			buf_add_char(&linker->stack, ';');
		buf_add(&linker->stack, buf_str(&frames->list[i].text));
	}
	stack_shorten(&linker->stack);
	return buf_str(&linker->stack);
}

static void
describe_origin(struct linker *linker, struct thread *thread, struct span span, struct str *facts)
{
	struct str name = rec_get(linker->in, linker->name_col);

	linker->text.len = 0;
	if (!span.unended)
		buf_add_int(&linker->text, span.end);
	facts[FACT_LAUNCH_TS] = rec_get(linker->in, linker->span.ts);
	facts[FACT_CALL_END] = buf_str(&linker->text);
	facts[FACT_API] = outermost_call(linker, thread, span, name);
	facts[FACT_LINKS] = rec_get(linker->in, linker->link_col);
	if (linker->want_stack)
		facts[FACT_STACK] = joined_stack(linker, &thread->all, span.start);
}

/* What a wrapper launches by itself has no other operator than the wrapper. */
static void
describe_top(struct linker *linker, const struct frame *called, const struct frame *op,
             struct str *facts)
{
	const struct frame *top = called ? called : op;

	linker->top_ts.len = 0;
	buf_add_int(&linker->top_ts, top->start);
	facts[FACT_TOP_OP] = buf_str(&top->text);
	facts[FACT_TOP_OP_TS] = buf_str(&linker->top_ts);
	if (called)
		facts[FACT_TOP_CARRIED] = buf_str(&called->extra);
}

static bool
has_worked(const struct thread *thread)
{
	return thread && (thread->ops.cap || thread->ranges.cap);
}

/* Helpers such as autograd's work for the main thread, not for one that loads data beside it. */
static struct str
borrowed_range(struct process *process, int64_t now)
{
	struct thread *lender = has_worked(process->stepping) ? process->stepping : process->first;

	if (!has_worked(lender)) {
		drop_ended(&process->ranges, now);
		if (!process->ranges.count)
			return STR("");
		memcpy(&lender, process->ranges.list[0].extra.ptr, sizeof lender);
	}
	return innermost_text(&lender->ranges, now);
}

void
host_start(struct linker *linker)
{
	linker->process_cols = columns_present(linker->in, "source,pid");
	linker->thread_cols = columns_present(linker->in, "source,pid,tid");
	linker->pid_col = rec_find(linker->in, "pid");
	linker->tid_col = rec_find(linker->in, "tid");
	linker->args_col = linker->want_forward || linker->want_phase || linker->graphs
	                           ? rec_find(linker->in, "args")
	                           : -1;
	linker->processes = TABLE_OF(struct process);
	linker->threads = TABLE_OF(struct thread);
}

static void
warn_of_unseen(const struct carried *carried)
{
	for (size_t i = 0; i < carried->items.count; i++)
		if (!carried->seen[i])
			msg_note("warning: no operator has a value for %s; for shapes, profile "
			         "with record_shapes=True",
			         carried->items.list[i].name);
}

void
host_finish(const struct linker *linker)
{
	warn_of_unseen(&linker->carried);
	warn_of_unseen(&linker->top_carried);
	if (linker->want_module && !linker->saw.module)
		msg_note("warning: the trace names no modules; for those, profile with "
		         "with_stack=True");
	if (linker->want_phase && !linker->saw.phase)
		msg_note(
			"warning: no step has a phase; trace-steps, before trace-link, finds those "
			"of a server");
	if (linker->step_pattern && !linker->saw.step)
		msg_note("warning: --step matches the name of no host slice");
	if (linker->want_stack && linker->saw.op && !linker->saw.source_frame)
		msg_note("warning: the stacks have no modules or source lines; for those, profile "
		         "with with_stack=True");
}

void
host_take_record(struct linker *linker, struct span span, struct context *context)
{
	const struct rec *in = linker->in;
	struct thread *thread = columns_entry(&linker->thread_cols, &linker->threads, in);
	struct str *facts = context->facts;

	if (!thread->process) {
		thread->process =
			table_get(&linker->processes, columns_key(&linker->process_cols, in), NULL);
		if (str_eq(rec_get(in, linker->tid_col), rec_get(in, linker->pid_col)))
			thread->process->first = thread;
	}
	if (span.kind == KIND_SLICE)
		push_slice(linker, thread, span, rec_get(in, linker->name_col));
	if (linker->graphs)
		graphs_take_record(linker->graphs, linker, span, context);
	if (take_links(linker, thread, span, rec_get(in, linker->link_col)) || facts[FACT_NODE].len)
		describe_origin(linker, thread, span, facts);
	const struct frame *op = innermost(&thread->ops, span.start);

	if (op) {
		facts[FACT_OP] = buf_str(&op->text);
		facts[FACT_CARRIED] = buf_str(&op->extra);
		if (linker->want_top)
			describe_top(linker, outermost(&thread->called, span.start), op, facts);
	}
	facts[FACT_MODULE] = innermost_text(&thread->modules, span.start);
	facts[FACT_RANGE] = innermost_text(&thread->ranges, span.start);
	if (!facts[FACT_RANGE].len)
		facts[FACT_BORROWED_RANGE] = borrowed_range(thread->process, span.start);
	const struct frame *step = innermost(&thread->process->steps, span.start);

	if (step) {
		facts[FACT_STEP] = buf_str(&step->text);
		facts[FACT_PHASE] = buf_str(&step->extra);
	}
	facts[FACT_QUEUE_ID] = innermost_text(&thread->dequeues, span.start);
	if (facts[FACT_LAUNCH_TS].len)
		facts[FACT_FORWARD_ID] = innermost_text(&thread->backwards, span.start);
}
