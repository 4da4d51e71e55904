/*
 * Which gaps are the longest is known only at the end, so the host's slices wait in a list until
 * then. Most are too short to cover half of any gap that is still in the running, and are dropped.
 */
#include "record/longest-gaps.h"

#include <stdlib.h>

#include "base/heap.h"
#include "base/table.h"
#include "base/units.h"
#include "mem.h"
#include "record/columns.h"
#include "record/link-list.h"
#include "record/stack.h"
#include "spill/disk-list.h"
#include "text/text.h"

struct thread {
	const void *rank; /* stands for its source and rank */
	struct str pid;
	bool drives; /* it runs operators or calls the runtime, unlike a logger or a timer */
};

/* In the list, a slice's launch id and then its name follow this. */
struct host_slice {
	struct thread *thread;
	int64_t start, end;
	size_t id_len;
	bool is_step;
};

/* The slices of one thread that each cover over half of a gap, outermost first. */
struct cover {
	const struct thread *thread;
	struct buf stack, name, parent;
	bool parent_is_code; /* a frame of the user's own Python */
	int64_t innermost_start;
	struct cover *next;
};

struct gap {
	const void *rank;
	int64_t start, end;
	struct buf line, pid, launch_id;
	struct cover *covers;
};

struct longest {
	struct rec *in;
	size_t wanted;
	struct gap *gaps;
	size_t count, cap, given;
	struct heap by_length; /* of places in `gaps` */
	struct disk_list *slices;
	struct columns rank_cols, thread_cols;
	struct table ranks, threads, launchers;
	struct arena arena;
	struct buf key;
	int pid_col, class_col, name_col, link_col;
};

struct longest *
longest_new(struct rec *in, size_t count)
{
	struct longest *longest = mem_alloc(sizeof *longest);

	*longest = (struct longest){
		.in = in,
		.wanted = count,
		.slices = disk_list_new(SMALL_MEMORY),
		.rank_cols = columns_present(in, "source,rank"),
		.thread_cols = columns_present(in, "source,rank,pid,tid"),
		.ranks = TABLE_OF(char),
		.threads = TABLE_OF(struct thread),
		.launchers = TABLE_OF(struct thread *),
		.pid_col = rec_find(in, "pid"),
		.class_col = rec_need(in, "class"),
		.name_col = rec_need(in, "name"),
		.link_col = rec_find(in, "link"),
	};
	return longest;
}

static const void *
current_rank(struct longest *longest)
{
	return table_get(&longest->ranks, columns_key(&longest->rank_cols, longest->in), NULL);
}

static struct str
current_launch_id(const struct longest *longest)
{
	struct str links = rec_get(longest->in, longest->link_col);

	for (struct link_end link; link_list_next(longest->in, &links, &link);)
		if (str_is(link.type, "launch"))
			return link.id;
	return STR("");
}

/* A gap must be longer than this to be among the longest. */
static int64_t
length_to_beat(const struct longest *longest)
{
	return longest->count < longest->wanted ? 0 : longest->by_length.items[0].key;
}

void
longest_add_gap(struct longest *longest, int64_t end, int64_t wait)
{
	size_t place = longest->count;

	if (wait <= length_to_beat(longest))
		return;
	if (longest->count == longest->wanted) {
		place = heap_pop(&longest->by_length).value;
	} else {
		MEM_ROOM(longest->gaps, longest->count, longest->cap);
		longest->gaps[longest->count++] = (struct gap){0};
	}
	heap_push(&longest->by_length, wait, place);
	struct gap *gap = &longest->gaps[place];

	gap->rank = current_rank(longest);
	gap->start = end - wait;
	gap->end = end;
	gap->line.len = gap->pid.len = gap->launch_id.len = 0;
	buf_add(&gap->pid, rec_get(longest->in, longest->pid_col));
	buf_add(&gap->launch_id, current_launch_id(longest));
	buf_add(&gap->line, longest->in->line);
	buf_add_char(&gap->line, '\n');
}

static struct thread *
current_thread(struct longest *longest)
{
	struct thread *thread =
		columns_entry(&longest->thread_cols, &longest->threads, longest->in);

	if (!thread->rank) {
		thread->rank = current_rank(longest);
		thread->pid = arena_keep(&longest->arena, rec_get(longest->in, longest->pid_col));
	}
	return thread;
}

void
longest_add_host(struct longest *longest, struct span span)
{
	struct str class = rec_get(longest->in, longest->class_col);
	bool is_op_or_call = str_is(class, "op") || str_is(class, "api");
	bool is_step = str_is(class, "step");
	struct str id = current_launch_id(longest);
	bool drives = is_op_or_call || id.len;
	bool is_long = span.unended || span.end - span.start > length_to_beat(longest) / 2;

	if (!drives && !is_long)
		return;
	struct host_slice slice = {current_thread(longest), span.start, span.end, id.len, is_step};
	struct str name = is_long ? rec_get(longest->in, longest->name_col) : STR("");

	slice.thread->drives |= drives;
	if (!id.len && !is_long)
		return;
	char *item = disk_list_add(longest->slices, sizeof slice + id.len + name.len);

	memcpy(item, &slice, sizeof slice);
	memcpy(item + sizeof slice, id.ptr, id.len);
	memcpy(item + sizeof slice + id.len, name.ptr, name.len);
}

static int64_t
middle_of(const struct gap *gap)
{
	return gap->start + (gap->end - gap->start) / 2;
}

static int
by_middle(const void *left, const void *right)
{
	int64_t a = middle_of(left), b = middle_of(right);

	return (a > b) - (a < b);
}

static int
by_falling_length(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;
	int64_t a_length = a->end - a->start, b_length = b->end - b->start;

	if (a_length != b_length)
		return a_length < b_length ? 1 : -1;
	return a->end != b->end ? by_middle(a, b) : str_cmp(buf_str(&a->line), buf_str(&b->line));
}

static struct str
launch_key(struct longest *longest, const void *rank, struct str id)
{
	longest->key.len = 0;
	buf_add(&longest->key, KEY_OF(rank));
	buf_add(&longest->key, id);
	return buf_str(&longest->key);
}

static bool
is_python(struct str frame)
{
	return text_find(frame, STR(".py(")) || text_find(frame, STR(".py:"));
}

/* PyTorch's own frames lie between every operator and the line that a user could change. */
static bool
is_users_code(struct str frame)
{
	return is_python(frame) && !str_starts(frame, "torch/") &&
	       !text_find(frame, STR("/torch/"));
}

static void
name_innermost(struct cover *cover, struct str name)
{
	bool was_code = is_users_code(buf_str(&cover->name));

	if (str_eq(name, buf_str(&cover->name)))
		return;
	if (was_code || !cover->parent_is_code) {
		cover->parent.len = 0;
		buf_add(&cover->parent, buf_str(&cover->name));
		cover->parent_is_code = was_code;
	}
	cover->name.len = 0;
	buf_add(&cover->name, name);
}

static void
add_frame(struct gap *gap, const struct host_slice *slice, struct str name)
{
	struct cover **at = &gap->covers;

	while (*at && (*at)->thread != slice->thread)
		at = &(*at)->next;
	if (*at)
		buf_add_char(&(*at)->stack, ';');
	else
		*at = mem_alloc(sizeof **at);
	struct cover *cover = *at;

	cover->thread = slice->thread;
	cover->innermost_start = slice->start;
	buf_add(&cover->stack, name);
	stack_end_frame(&cover->stack, cover->stack.len - name.len);
	/* A step covers everything, so it names no activity. */
	name_innermost(cover, slice->is_step ? STR("") : name);
}

static bool
covers_half(const struct host_slice *slice, const struct gap *gap)
{
	const struct thread *thread = slice->thread;

	return thread->rank == gap->rank &&
	       (!gap->pid.len || str_eq(thread->pid, buf_str(&gap->pid))) &&
	       MIN(slice->end, gap->end) - MAX(slice->start, gap->start) >
	               (gap->end - gap->start) / 2;
}

/* JAX's Python calls no runtime itself. A frame far longer than the gap is a thread that sleeps. */
static bool
may_explain(const struct host_slice *slice, struct str name, const struct gap *gap)
{
	return slice->thread->drives ||
	       (slice->end != INT64_MAX &&
	        (slice->end - slice->start) / 2 <= gap->end - gap->start && is_python(name));
}

/* A slice that covers half of a gap holds its middle, and slices come in order of start. */
static void
read_slices(struct longest *longest)
{
	const struct gap *end = longest->gaps + longest->count;
	struct gap *first = longest->gaps;

	for (struct str item; disk_list_next(longest->slices, &item);) {
		struct host_slice slice;

		memcpy(&slice, item.ptr, sizeof slice);
		struct str id = {item.ptr + sizeof slice, slice.id_len};
		struct str name = str_after(item, sizeof slice + id.len);
		struct thread **launcher =
			id.len ? table_find(&longest->launchers,
		                            launch_key(longest, slice.thread->rank, id))
			       : NULL;

		if (launcher)
			*launcher = slice.thread;
		while (first < end && middle_of(first) < slice.start)
			first++;
		for (struct gap *gap = first; gap < end && middle_of(gap) < slice.end; gap++)
			if (covers_half(&slice, gap) && may_explain(&slice, name, gap))
				add_frame(gap, &slice, name);
	}
}

static struct thread **
launcher_of(struct longest *longest, const struct gap *gap)
{
	return table_get(&longest->launchers,
	                 launch_key(longest, gap->rank, buf_str(&gap->launch_id)), NULL);
}

static bool
is_better(const struct cover *cover, const struct cover *other)
{
	if (!cover->name.len || !other->name.len)
		return !other->name.len;
	if (cover->thread->drives != other->thread->drives)
		return cover->thread->drives;
	return cover->innermost_start > other->innermost_start;
}

/* That of the thread that launched the work, or else of the one that last entered a slice. */
static const struct cover *
best_cover(struct longest *longest, const struct gap *gap)
{
	static const struct cover none;
	const struct thread *launcher = *launcher_of(longest, gap);
	const struct cover *latest = &none;

	for (const struct cover *cover = gap->covers; cover; cover = cover->next) {
		if (cover->thread == launcher && cover->name.len)
			return cover;
		if (is_better(cover, latest))
			latest = cover;
	}
	return latest;
}

void
longest_finish(struct longest *longest)
{
	if (!longest->count)
		return;
	for (size_t i = 0; i < longest->count; i++)
		launcher_of(longest, &longest->gaps[i]);
	qsort(longest->gaps, longest->count, sizeof *longest->gaps, by_middle);
	read_slices(longest);
	qsort(longest->gaps, longest->count, sizeof *longest->gaps, by_falling_length);
}

bool
longest_next(struct longest *longest, struct long_gap *next)
{
	if (longest->given == longest->count)
		return false;
	const struct gap *gap = &longest->gaps[longest->given++];
	const struct cover *cover = best_cover(longest, gap);

	rec_replay(longest->in, gap->line.ptr);
	*next = (struct long_gap){gap->start, gap->end, buf_str(&cover->name),
	                          buf_str(&cover->parent), buf_str(&cover->stack)};
	return true;
}
