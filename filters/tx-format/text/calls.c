#include "text/calls.h"

#include <stdlib.h>

#include "mem.h"
#include "record/span.h"
#include "record/stack.h"

static void
choose_weight(struct calls *calls, struct rec *in, const char *chosen)
{
	static const char *const names[] = {"self", "self_total", "dur", "total"};
	const char *name = chosen;

	for (size_t i = 0; !name && i < LENGTH(names); i++)
		name = rec_find(in, names[i]) >= 0 ? names[i] : NULL;
	name = name ? name : "dur";
	calls->weight_col = rec_need(in, name);
	calls->style = cell_style(str_from(name)) == CELL_LENGTH ? CELL_LENGTH : CELL_PLAIN;
	calls->includes_children = strcmp(name, "dur") == 0 || strcmp(name, "total") == 0;
}

struct calls
calls_start(struct rec *in, const struct format_options *options)
{
	struct calls calls = {
		.stack_col = rec_need(in, "stack"),
		.name_col = rec_find(in, "name"),
		.kind_col = options->value ? -1 : rec_find(in, "kind"),
		.class_col = rec_find(in, "class"),
		.count_col = rec_find(in, "count"),
		.most_depth = options->depth ? options->depth : INT64_MAX,
		.merge = options->merge,
		.known = TABLE_OF(struct call),
	};

	choose_weight(&calls, in, options->value);
	calls.base_col = options->base ? rec_need(in, options->base) : -1;
	calls.includes_children &= !options->base;
	calls.root = table_get(&calls.known, STR(""), NULL);
	*calls.root = (struct call){.name = STR("all"), .hue = HUE_OTHER};
	return calls;
}

static struct str
make_key(struct calls *calls, const struct call *parent, struct str name)
{
	struct buf *key = &calls->key;

	key->len = 0;
	buf_add(key, KEY_OF(parent));
	buf_add(key, name.len ? name : STR("(no name)"));
	stack_end_frame(key, sizeof parent);
	return buf_str(key);
}

static struct call *
child_named(struct calls *calls, struct call *parent, struct str name)
{
	bool fresh;
	struct call *call = table_get(&calls->known, make_key(calls, parent, name), &fresh);

	if (fresh)
		*call = (struct call){
			.parent = parent,
			.name = str_after(table_key(&calls->known, call), sizeof parent),
			.depth = parent->depth + 1,
			.hue = HUE_OTHER};
	return call;
}

/* "Step#12" becomes "Step#N", and "Linear_3" "Linear_N". */
static struct str
without_number(struct calls *calls, struct str frame)
{
	size_t len = frame.len;

	while (len && (unsigned)(frame.ptr[len - 1] - '0') < 10)
		len--;
	if (!len || len == frame.len || !strchr("#_ ", frame.ptr[len - 1]))
		return frame;
	calls->frame.len = 0;
	buf_add_bytes(&calls->frame, frame.ptr, len);
	buf_add_char(&calls->frame, 'N');
	return buf_str(&calls->frame);
}

/* trace-depth ends a stack with the record's own name, and trace-link with that of its launch. */
static struct call *
call_of(struct calls *calls, const struct rec *in)
{
	struct str stack = rec_get(in, calls->stack_col), name = rec_get(in, calls->name_col),
		   frame = {0};
	struct call *call = calls->root;

	while (stack.len && str_split(&stack, ';', &frame))
		call = child_named(calls, call,
		                   calls->merge ? without_number(calls, frame) : frame);
	if (!call->parent)
		return child_named(calls, call, name);
	if (calls->name_col < 0 || str_eq(frame, name) ||
	    str_eq(frame, str_after(make_key(calls, call, name), sizeof call)))
		return call;
	return child_named(calls, call, name);
}

void
calls_add(struct calls *calls, struct rec *in)
{
	int64_t weight = 0, base = 0, count = 1;

	if (span_kind(rec_get(in, calls->kind_col)) != KIND_SLICE)
		return;
	rec_int(in, calls->weight_col, &weight);
	rec_int(in, calls->count_col, &count);
	rec_int(in, calls->base_col, &base);
	int negative = weight < 0  ? calls->weight_col
	               : base < 0  ? calls->base_col
	               : count < 0 ? calls->count_col
	                           : -1;

	if (negative >= 0)
		rec_fail(in, "%.*s is negative", STR_SHOWN(in->columns[negative].name));
	struct call *call = call_of(calls, in);

	if (!call->count)
		call->hue = svg_hue(rec_get(in, calls->class_col));
	if (__builtin_add_overflow(call->count, count, &call->count))
		rec_fail(in, "the sum of count does not fit 64 bits");
	call->self += weight;
	call->self_before += base;
}

static int
by_rising_total(const void *left, const void *right)
{
	const struct call *a = *(void *const *)left, *b = *(void *const *)right;

	return a->total != b->total ? (a->total > b->total) - (a->total < b->total)
	                            : str_cmp(b->name, a->name);
}

void
calls_finish(struct calls *calls)
{
	void **all = calls->known.values;

	/* A call arrived before its children, so going backward finds `total` holding theirs. */
	for (size_t i = calls->known.count - 1; i > 0; i--) {
		struct call *call = all[i];

		if (calls->includes_children)
			call->self = MAX(call->self - call->total, 0);
		if (calls->base_col >= 0) {
			call->after += call->self;
			call->before += call->self_before;
			call->parent->after += call->after;
			call->parent->before += call->before;
			/* As wide as on its larger side, so that what is gone is seen too. */
			call->self = MAX(call->self, call->self_before);
		}
		call->total += call->self;
		call->parent->total += call->total;
		if (call->depth == calls->most_depth)
			call->self = call->total;
	}
	qsort(all, calls->known.count, sizeof *all, by_rising_total);
	for (size_t i = 0; i < calls->known.count; i++) {
		struct call *call = all[i];

		if (call->parent && call->depth <= calls->most_depth) {
			call->next = call->parent->first_child;
			call->parent->first_child = call;
		}
	}
}

struct calls
calls_read(struct rec *in, const struct format_options *options)
{
	struct calls calls = calls_start(in, options);

	while (rec_next(in))
		calls_add(&calls, in);
	calls_finish(&calls);
	return calls;
}

struct call *
calls_next(const struct call *call, bool descend)
{
	if (descend && call->first_child)
		return call->first_child;
	while (call && !call->next)
		call = call->parent;
	return call ? call->next : NULL;
}

void
calls_put_weight(const struct calls *calls, struct buf *to, int128 weight)
{
	if (calls->style == CELL_LENGTH)
		display_put_length(to, (double)weight);
	else
		number_put_whole(to, weight);
}

void
calls_free(struct calls *calls)
{
	table_free(&calls->known);
	buf_free(&calls->key);
	buf_free(&calls->frame);
}
