#include "record/nest.h"

#include <stdlib.h>

#include "mem.h"
#include "record/stack.h"

static void
pop(struct nester *nester, struct timeline *timeline)
{
	const struct open_slice *slice = &timeline->stack[--timeline->height];

	if (!nester->want_self || slice->span.unended)
		return;
	int64_t self = slice->span.end - slice->span.start - slice->covered;

	if (slice->member) {
		slice->member->self = self;
		slice->member->open = false;
	} else if (slice->ticket) {
		nester->settle(nester->owner, slice->ticket, self);
	}
}

void
nest_expire(struct nester *nester, struct timeline *timeline, int64_t now)
{
	while (timeline->height && timeline->stack[timeline->height - 1].span.end < now)
		pop(nester, timeline);
}

void
nest_close_all(struct nester *nester, struct timeline *timeline)
{
	while (timeline->height)
		pop(nester, timeline);
}

static bool
encloses(const struct nester *nester, const struct open_slice *outer, const struct member *inner)
{
	bool stated = outer->stated != NOT_STATED && inner->stated != NOT_STATED;
	bool is_point = inner->span.start == inner->span.end;

	if (stated && nester->keep_stated)
		return inner->stated > outer->stated && inner->span.start <= outer->span.end;
	if (inner->span.end > outer->span.end)
		return false;
	/* Times cannot place a point on an edge, or tell which of two equal slices is outside. */
	if (stated && (inner->span.start == outer->span.end ||
	               (inner->span.start == outer->span.start &&
	                (is_point || inner->span.end == outer->span.end))))
		return inner->stated > outer->stated;
	return inner->span.start < outer->span.end;
}

static void
cover(struct open_slice *parent, struct span child)
{
	int64_t start = MAX(child.start, parent->covered_until),
		end = MIN(child.end, parent->span.end);

	if (!parent->span.unended && end > start) {
		parent->covered += end - start;
		parent->covered_until = end;
	}
}

static struct excerpt
add_text(struct nester *nester, const struct buf *from, size_t start, size_t end)
{
	if (end > start)
		buf_add_bytes(&nester->text, from->ptr + start, end - start);
	return (struct excerpt){nester->text.len - (end - start), end - start};
}

static void
name_ancestors(struct nester *nester, struct member *member, const struct open_slice *parent)
{
	const struct timeline *timeline = member->timeline;
	struct buf *text = &nester->text;

	if (nester->want_parent && parent)
		member->parent =
			add_text(nester, &timeline->names, parent->name_start, parent->name_end);
	if (!nester->want_stack)
		return;
	member->stack = add_text(nester, &timeline->path, 0, parent ? parent->name_end + 1 : 0);
	/* The name lies in the same buffer, which must not move while it is copied. */
	buf_room(text, member->name.len);
	buf_add_bytes(text, text->ptr + member->name.start, member->name.len);
	stack_end_frame(text, text->len - member->name.len);
	member->stack.len += member->name.len;
}

static void
put_name(struct buf *to, size_t start, const char *name, size_t len)
{
	to->len = start;
	buf_add_bytes(to, name, len);
	buf_add_char(to, ';');
}

static void
push(struct nester *nester, struct timeline *timeline, struct member *member)
{
	size_t name_start =
		timeline->height ? timeline->stack[timeline->height - 1].name_end + 1 : 0;
	const char *text = nester->text.ptr;
	size_t len = member->name.len;

	if (nester->want_parent)
		put_name(&timeline->names, name_start, text + member->name.start, len);
	if (nester->want_stack)
		put_name(&timeline->path, name_start, text + member->stack.start + name_start, len);
	MEM_ROOM(timeline->stack, timeline->height, timeline->cap);
	member->open = !member->span.unended;
	member->place = timeline->height;
	timeline->stack[timeline->height++] = (struct open_slice){
		.span = member->span,
		.stated = member->stated,
		.depth = member->depth,
		.covered_until = INT64_MIN,
		.name_start = name_start,
		.name_end = name_start + len,
		.member = member,
	};
}

static int64_t
first_free_row(struct timeline *timeline, struct span span)
{
	struct heap *busy = &timeline->busy_rows, *idle = &timeline->free_rows;

	while (busy->count && busy->items[0].key <= span.start)
		heap_push(idle, (int64_t)heap_pop(busy).value, 0);
	int64_t row = idle->count ? heap_pop(idle).key : (int64_t)busy->count;

	heap_push(busy, span.end, (uint64_t)row);
	return row;
}

static void
nest(struct nester *nester, struct member *member)
{
	struct timeline *timeline = member->timeline;
	size_t height = timeline->height;

	while (height && !encloses(nester, &timeline->stack[height - 1], member))
		height--;
	/* A point beside a slice that starts with it must leave that slice open. */
	while (timeline->height > height &&
	       (member->span.end > member->span.start ||
	        timeline->stack[timeline->height - 1].span.end <= member->span.start))
		pop(nester, timeline);
	struct open_slice *parent = height ? &timeline->stack[height - 1] : NULL;

	member->depth = nester->keep_stated && member->stated != NOT_STATED ? member->stated
	                : parent                                            ? parent->depth + 1
	                                                                    : 0;
	if (parent)
		cover(parent, member->span);
	name_ancestors(nester, member, parent);
	if (nester->want_rows)
		member->row = first_free_row(timeline, member->span);
	if (member->span.kind == KIND_SLICE && timeline->height == height)
		push(nester, timeline, member);
}

/* True if `later`, which starts with `earlier`, has to be nested first. */
static bool
outranks(const struct member *later, const struct member *earlier)
{
	bool stated = later->stated != NOT_STATED && earlier->stated != NOT_STATED;

	if (earlier->span.end == earlier->span.start)
		return !stated && later->span.end > earlier->span.end;
	return later->span.end > earlier->span.end ||
	       (stated && later->span.end == earlier->span.end && later->stated < earlier->stated);
}

static int
compare_members(const void *left, const void *right)
{
	const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;

	if (a->span.end != b->span.end)
		return a->span.end > b->span.end ? -1 : 1;
	if (a->span.end > a->span.start && a->stated != b->stated)
		return a->stated < b->stated ? -1 : 1;
	return (a > b) - (a < b);
}

/* Finds the timelines on which a child came before its parent, as after a sort by `ts` alone. */
static size_t
mark_inverted(struct member *members, size_t count)
{
	size_t found = 0;

	for (struct member *member = members; member < members + count; member++) {
		struct timeline *timeline = member->timeline;

		if (timeline && timeline->latest && outranks(member, timeline->latest)) {
			timeline->inverted = true;
			found++;
		}
		if (timeline && (!timeline->latest || member->stated == NOT_STATED ||
		                 member->span.end > member->span.start))
			timeline->latest = member;
	}
	return found;
}

void
nest_batch(struct nester *nester)
{
	size_t count = nester->count;
	struct member *members = nester->members;
	struct member **sorted = count > 1 && mark_inverted(members, count)
	                                 ? mem_resize(NULL, count, sizeof(void *))
	                                 : NULL;
	size_t sorted_count = 0;

	for (size_t i = 0; i < count; i++) {
		if (!members[i].timeline)
			continue;
		members[i].timeline->latest = NULL;
		if (sorted && members[i].timeline->inverted)
			sorted[sorted_count++] = &members[i];
		else
			nest(nester, &members[i]);
	}
	if (!sorted)
		return;
	qsort(sorted, sorted_count, sizeof(void *), compare_members);
	for (size_t i = 0; i < sorted_count; i++) {
		sorted[i]->timeline->inverted = false;
		nest(nester, sorted[i]);
	}
	mem_free(sorted);
}
