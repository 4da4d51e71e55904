/*
 * deal-out: make several selections of the records in one pass.
 *
 *   deal-out FILE CONDITION ITEMS [FILE CONDITION ITEMS ...]
 *
 * Each FILE gets what `trace-where CONDITION | trace-cut ITEMS` would give. ITEMS has semicolons
 * between the operands of trace-cut, and is empty for all columns.
 */
#include <errno.h>
#include <stdio.h>

#include "cli.h"
#include "expr/item.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"

struct selection {
	const char *path;
	FILE *file;
	struct expr *condition;
	struct items items;
	struct buf text;
};

static void
flush(struct selection *selection)
{
	struct buf *text = &selection->text;

	if (text->len && fwrite(text->ptr, text->len, 1, selection->file) != 1)
		msg_fail("%s: %s", selection->path, strerror(errno));
	text->len = 0;
}

/* Ends the first item, and returns the rest. A semicolon in a string belongs to the item. */
static char *
split_items(char *text)
{
	for (bool in_string = false; *text; text++) {
		if (*text == ';' && !in_string) {
			*text = '\0';
			return text + 1;
		}
		if (*text == '"')
			in_string = !in_string;
		else if (*text == '\\' && text[1])
			text++;
	}
	return text;
}

static void
start(struct selection *selection, struct rec *in, char **operands)
{
	const struct items *items = &selection->items;

	selection->path = operands[0];
	selection->condition = expr_condition(in, operands[1], false);
	for (char *item = operands[2], *rest; *item; item = rest) {
		rest = split_items(item);
		items_add(&selection->items, in, item);
	}
	selection->file = fopen(selection->path, "w");
	if (!selection->file)
		msg_fail("%s: %s", selection->path, strerror(errno));
	setbuf(selection->file, NULL);
	if (!items->count)
		buf_add(&selection->text, buf_str(&in->header));
	for (size_t i = 0; i < items->count; i++)
		buf_printf(&selection->text, "%s%s", i ? "\t" : "", items->list[i].name);
	buf_add_char(&selection->text, '\n');
}

static void
add_record(struct selection *selection, const struct rec *in)
{
	struct buf *text = &selection->text;

	if (!selection->items.count)
		buf_add(text, in->line);
	for (size_t i = 0; i < selection->items.count; i++) {
		if (i)
			buf_add_char(text, '\t');
		item_put(&selection->items.list[i], in, text);
	}
	buf_add_char(text, '\n');
	if (text->len >= OUT_BLOCK)
		flush(selection);
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	char **operands = cli_parse(argc, argv, "file condition items ...", options);
	size_t count = 0;

	while (operands[count])
		count++;
	if (!count || count % 3)
		msg_fail("needs a file, a condition and items for each selection; try --help");
	struct rec *in = records_open(operands + count);

	count /= 3;
	struct selection *selections = mem_alloc(count * sizeof *selections);

	for (size_t i = 0; i < count; i++)
		start(&selections[i], in, operands + 3 * i);
	while (rec_next(in))
		for (size_t i = 0; i < count; i++)
			if (expr_holds(selections[i].condition))
				add_record(&selections[i], in);
	for (size_t i = 0; i < count; i++) {
		flush(&selections[i]);
		if (fclose(selections[i].file))
			msg_fail("%s: %s", selections[i].path, strerror(errno));
	}
	return rec_close(in);
}
