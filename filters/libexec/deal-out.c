/*
 * deal-out: make several selections of the records in one pass.
 *
 *   deal-out FILE CONDITION ITEMS [FILE CONDITION ITEMS ...]
 *
 * Each FILE gets what `trace-where CONDITION | trace-cut ITEMS` would give. ITEMS has semicolons
 * between the operands of trace-cut, and is empty for all columns.
 */
#include "cli.h"
#include "expr/item.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "record/side-file.h"

struct selection {
	struct side_file file;
	struct expr *condition;
	struct items items;
};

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

	selection->condition = expr_condition(in, operands[1], false);
	for (char *item = operands[2], *rest; *item; item = rest) {
		rest = split_items(item);
		items_add(&selection->items, in, item);
	}
	selection->file = side_file_open(operands[0]);
	if (!items->count)
		buf_add(&selection->file.text, buf_str(&in->header));
	items_put_names(items, &selection->file.text);
	side_file_line(&selection->file);
}

static void
add_record(struct selection *selection, const struct rec *in)
{
	struct buf *text = &selection->file.text;

	if (selection->items.count)
		items_put(&selection->items, in, text);
	else
		buf_add(text, in->line);
	side_file_line(&selection->file);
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
	for (size_t i = 0; i < count; i++)
		side_file_close(&selections[i].file);
	return rec_close(in);
}
