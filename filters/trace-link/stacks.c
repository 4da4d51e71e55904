/*
 * A stack can be many times as long as its launch's record, and most launches share one. So a
 * number travels along the links in its place, after a tab, which no field holds.
 */
#include "link.h"

/* Stacks that hold step numbers or addresses may all differ. Past this they travel whole. */
#define MOST_KEPT ((size_t)4 << 20)
#define SHORT_ENOUGH 64

static struct table known = {.value_size = sizeof(int64_t)};
static size_t bytes_kept;

void
stack_shorten(struct buf *stack)
{
	int64_t *number = table_find(&known, buf_str(stack));

	if (!number && (stack->len <= SHORT_ENOUGH || bytes_kept + stack->len > MOST_KEPT))
		return;
	if (!number) {
		number = table_get(&known, buf_str(stack), NULL);
		*number = (int64_t)known.count - 1;
		bytes_kept += stack->len;
	}
	stack->len = 0;
	buf_add_char(stack, '\t');
	buf_add_int(stack, *number);
}

void
stack_put_whole(struct buf *to, struct str stack)
{
	for (struct str frames; str_split(&stack, '\t', &frames);) {
		size_t number = 0;

		buf_add(to, frames);
		if (!stack.ptr)
			return;
		for (; stack.len && stack.ptr[0] != ';'; stack = str_after(stack, 1))
			number = 10 * number + (size_t)(stack.ptr[0] - '0');
		buf_add(to, table_key(&known, known.values[number]));
	}
}
