#include "expr/item.h"

#include "mem.h"
#include "msg.h"
#include "text/text.h"

static struct item *
add_item(struct items *items, struct str name)
{
	struct buf escaped = {0};

	text_put_field(&escaped, name);
	if (!name.len || !str_eq(buf_str(&escaped), name))
		msg_fail("'%.*s' cannot be a column's name", STR_SHOWN(name));
	buf_free(&escaped);
	for (size_t i = 0; i < items->count; i++)
		if (str_is(name, items->list[i].name))
			msg_fail("column '%.*s' is named twice", STR_SHOWN(name));
	MEM_ROOM(items->list, items->count, items->cap);
	items->list[items->count] = (struct item){.name = arena_keep(&items->arena, name).ptr};
	return &items->list[items->count++];
}

/* A copy of a column stays as it is written, which matters for `args`. */
static void
define(struct item *item, struct rec *in, const char *text, bool is_expression)
{
	item->col = rec_find(in, text);
	if (item->col >= 0)
		return;
	if (!is_expression && strncmp(text, "args.", 5) != 0 && strncmp(text, "args[", 5) != 0)
		rec_need(in, text);
	item->expr = expr_value(in, text);
}

static void
lengthen_run(struct items *items)
{
	struct item *item = &items->list[items->count - 1];

	for (item->run = !item->expr; item->run && item > items->list; item--) {
		if (item[-1].expr || item[-1].col + 1 != item->col)
			break;
		item[-1].run++;
	}
}

void
items_add(struct items *items, struct rec *in, const char *operand)
{
	struct str rest = str_from(operand), name;

	/* An expression may hold commas, so it runs to the end of the operand. */
	while (str_split(&rest, ',', &name)) {
		const char *equals = memchr(name.ptr, '=', name.len);
		struct item *item =
			add_item(items, text_trim(equals ? str_between(name.ptr, equals) : name));

		if (equals && equals[1] == '=')
			msg_fail("'%s' has no name; write NAME=EXPRESSION", operand);
		define(item, in, equals ? equals + 1 : item->name, equals);
		lengthen_run(items);
		if (equals)
			return;
	}
}

void
item_put(const struct item *item, const struct rec *in, struct buf *to)
{
	if (item->expr)
		expr_put(item->expr, to);
	else
		buf_add(to, rec_get(in, item->col));
}

void
items_put(const struct items *items, const struct rec *in, struct buf *to)
{
	const char *line = in->line.ptr;
	const uint32_t *starts = in->starts;

	for (const struct item *item = items->list, *end = item + items->count; item < end;) {
		if (item->expr) {
			expr_put(item++->expr, to);
			buf_add_char(to, '\t');
			continue;
		}
		const uint32_t *run = &starts[item->col];
		struct str fields = {line + run[0], run[item->run] - run[0] - 1};
		char *at = buf_room(to, fields.len + 1);

		to->len += fields.len + 1;
		item += item->run;
		*str_copy_padded(at, fields) = '\t';
	}
	to->len--;
}

void
items_put_names(const struct items *items, struct buf *to)
{
	for (size_t i = 0; i < items->count; i++)
		buf_printf(to, "%s%s", i ? "\t" : "", items->list[i].name);
}
