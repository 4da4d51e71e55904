#include "calls.h"

#include <inttypes.h>

#include "base/figures.h"
#include "base/table.h"
#include "expr/item.h"
#include "mem.h"
#include "record/columns.h"
#include "record/nest.h"
#include "record/side-file.h"

struct thread {
	struct timeline calls, all;
};

struct op {
	uint64_t ticket; /* its place in the table, from 1 */
	struct figures self, dur;
};

struct calls {
	struct rec *in;
	int class_col, name_col;
	struct columns thread_cols;
	struct table threads, ops;
	struct items items;
	struct nester calls,
		all; /* a member's `line` is its text in one, its ticket in the other */
	struct side_file outermost;
	const char *self_path;
};

static void
add_self(void *ops, uint64_t ticket, int64_t self)
{
	struct op *op = ((struct table *)ops)->values[ticket - 1];

	figures_add_whole(&op->self, self);
}

struct calls *
calls_new(struct rec *in, const char *outermost, const char *self)
{
	struct calls *calls = mem_alloc(sizeof *calls);

	*calls =
		(struct calls){.in = in,
	                       .class_col = rec_need(in, "class"),
	                       .name_col = rec_need(in, "name"),
	                       .thread_cols = columns_named(in, "source,pid,tid"),
	                       .threads = TABLE_OF(struct thread),
	                       .ops = TABLE_OF(struct op),
	                       .all = {.want_self = true, .settle = add_self, .owner = &calls->ops},
	                       .outermost = side_file_open(outermost),
	                       .self_path = self};
	items_add(&calls->items, in, "source,rank,pid,ts,dur,name,link");
	items_put_names(&calls->items, &calls->outermost.text);
	side_file_line(&calls->outermost);
	return calls;
}

static void
write_outermost(struct calls *calls)
{
	struct nester *nester = &calls->calls;

	nest_batch(nester);
	for (size_t i = 0; i < nester->count; i++) {
		const struct member *member = &nester->members[i];
		size_t end = i + 1 < nester->count ? member[1].line : nester->text.len;

		nest_hand_over(member, 0);
		if (member->depth)
			continue;
		buf_add_bytes(&calls->outermost.text, nester->text.ptr + member->line,
		              end - member->line);
		side_file_line(&calls->outermost);
	}
	nester->count = nester->text.len = 0;
}

static void
sum_self(struct calls *calls)
{
	struct nester *nester = &calls->all;

	nest_batch(nester);
	for (size_t i = 0; i < nester->count; i++) {
		const struct member *member = &nester->members[i];

		if (member->line && !member->open)
			add_self(&calls->ops, member->line, member->self);
		nest_hand_over(member, member->line);
	}
	nester->count = 0;
}

static bool
is_past_batch(const struct nester *nester, struct span span)
{
	return nester->count && span.start > nester->members[0].span.start;
}

static void
add_member(struct nester *nester, struct timeline *timeline, struct span span, size_t line)
{
	MEM_ROOM(nester->members, nester->count, nester->cap);
	nester->members[nester->count++] = (struct member){
		.timeline = timeline, .span = span, .stated = NOT_STATED, .line = line};
}

/* Returns the ticket for its self time. */
static uint64_t
add_op(struct calls *calls, struct span span)
{
	struct op *op = table_get(&calls->ops, rec_get(calls->in, calls->name_col), NULL);

	if (!op->ticket)
		op->ticket = calls->ops.count;
	figures_add_whole(&op->dur, span.end - span.start);
	return op->ticket;
}

void
calls_add(struct calls *calls, struct span span)
{
	const struct rec *in = calls->in;
	struct str class = rec_get(in, calls->class_col);
	bool is_call = str_is(class, "api");

	if (!is_call && !(calls->self_path && str_is(class, "op")))
		return;
	struct thread *thread = columns_entry(&calls->thread_cols, &calls->threads, in);

	if (is_call) {
		if (is_past_batch(&calls->calls, span))
			write_outermost(calls);
		add_member(&calls->calls, &thread->calls, span, calls->calls.text.len);
		items_put(&calls->items, in, &calls->calls.text);
	}
	if (!calls->self_path)
		return;
	if (is_past_batch(&calls->all, span))
		sum_self(calls);
	add_member(&calls->all, &thread->all, span,
	           is_call || span.unended ? 0 : add_op(calls, span));
}

static void
write_self(const struct table *ops, const char *path)
{
	struct side_file side = side_file_open(path);

	buf_add(&side.text, STR("name\tcount\tself_total\tself_mean\tself_min\tself_max\t"
	                        "self_stddev\ttotal\tmean\tmin\tmax\tstddev"));
	side_file_line(&side);
	for (size_t i = 0; i < ops->count; i++) {
		const struct op *op = ops->values[i];

		buf_add(&side.text, table_key(ops, op));
		buf_printf(&side.text, "\t%" PRId64, figures_summary(&op->dur).count);
		figures_put_mergeable(&side.text, &op->self);
		figures_put_mergeable(&side.text, &op->dur);
		side_file_line(&side);
	}
	side_file_close(&side);
}

void
calls_finish(struct calls *calls)
{
	write_outermost(calls);
	side_file_close(&calls->outermost);
	if (!calls->self_path)
		return;
	sum_self(calls);
	for (size_t i = 0; i < calls->threads.count; i++)
		nest_close_all(&calls->all, &((struct thread *)calls->threads.values[i])->all);
	write_self(&calls->ops, calls->self_path);
}
