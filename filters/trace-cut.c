/* trace-cut: pick and order columns, and compute new ones. */
#include <sys/stat.h>

#include "cli.h"
#include "expr/item.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"

/* A mistyped file must not be taken for a column, or the command would wait for standard input. */
static bool
is_file(const char *operand)
{
	struct str text = str_from(operand);
	struct stat status;

	if (strcmp(operand, "-") == 0 || (stat(operand, &status) == 0 && !S_ISDIR(status.st_mode)))
		return true;
	bool is_table =
		str_ends(text, ".tsv") && !str_starts(text, "args.") && !strchr(operand, ',');

	return (is_table || strchr(operand, '/')) && !strpbrk(operand, "=[");
}

static void
write_items(struct rec *in, const struct items *items)
{
	items_put_names(items, &out_buf);
	out_line();
	while (rec_next(in)) {
		items_put(items, in, &out_buf);
		out_line();
	}
}

static void
add_items(struct rec *in, const struct items *items)
{
	int *targets = mem_resize(NULL, items->count, sizeof *targets);

	for (size_t i = 0; i < items->count; i++)
		targets[i] = rec_add(in, items->list[i].name);
	rec_pass_header(in);
	while (rec_next(in)) {
		for (size_t i = 0; i < items->count; i++)
			item_put(&items->list[i], in, rec_edit(in, targets[i]));
		rec_pass(in);
	}
	mem_free(targets);
}

/* The columns that `dropped` does not name. */
static struct items
other_items(struct rec *in, const struct items *dropped)
{
	struct items kept = {.list = mem_resize(NULL, (size_t)in->width, sizeof *kept.list)};
	bool *drop = mem_alloc((size_t)in->width);

	for (size_t i = 0; i < dropped->count; i++) {
		if (dropped->list[i].expr)
			msg_fail("-x takes the names of columns, and '%s' is none",
			         dropped->list[i].name);
		drop[dropped->list[i].col] = true;
	}
	for (int col = 0; col < in->width; col++) {
		const char *name = arena_keep(&kept.arena, in->columns[col].name).ptr;

		if (!drop[col])
			kept.list[kept.count++] =
				(struct item){.name = name, .col = rec_find(in, name), .run = 1};
	}
	if (!kept.count)
		msg_fail("-x leaves no column");
	mem_free(drop);
	return kept;
}

int
main(int argc, char **argv)
{
	bool all = false, exclude = false;
	const struct cli_option options[] = {
		{'a', "all", cli_flag, &all, "keep the other columns too"},
		{'x', "exclude", cli_flag, &exclude, "drop the columns named, and keep the others"},
		{0},
	};
	char **operands = cli_parse(argc, argv, "[-a | -x] item ... [file ...]", options);
	char **files = operands + 1;
	struct items items = {0};

	if (!*operands)
		msg_fail("no column given; try --help");
	if (all && exclude)
		msg_fail("-a and -x exclude each other");
	while (*files && !is_file(*files))
		files++;
	struct rec *in = records_open(files);

	for (; operands < files; operands++)
		items_add(&items, in, *operands);
	if (exclude)
		items = other_items(in, &items);
	(all ? add_items : write_items)(in, &items);
	return rec_close(in);
}
