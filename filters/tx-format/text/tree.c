/* The call tree as text, with counts, total and self time. */
#include "mem.h"
#include "text/calls.h"
#include "text/terminal-internal.h"

#define NARROWEST_NAME 28
#define WIDEST_NAME 80
/* Deeper calls are indented no further, and state their depth instead. */
#define MOST_GUIDES 64

enum figure { COUNT, TOTAL, SELF, PERCENT, FIGURES };

static const char *const headings[FIGURES] = {"count", "total", "self", "pct"};

struct tree {
	struct calls calls;
	int128 least; /* the total of the smallest call to show */
	size_t widths[FIGURES], bar, width;
	struct buf text;
};

static bool
is_shown(const struct tree *tree, const struct call *call)
{
	return call && call->total >= tree->least;
}

static const struct call *
next_shown(const struct tree *tree, const struct call *call)
{
	for (call = calls_next(call, true); call && !is_shown(tree, call);)
		call = calls_next(call, false);
	return call;
}

static struct str
figure_of(struct tree *tree, const struct call *call, enum figure figure)
{
	struct buf *text = &tree->text;

	text->len = 0;
	/* A frame that is only named in stacks was never counted. */
	if (figure == COUNT && call->count)
		buf_add_int(text, call->count);
	if (figure == TOTAL || figure == SELF)
		calls_put_weight(&tree->calls, text, figure == TOTAL ? call->total : call->self);
	if (figure == PERCENT && tree->calls.root->total) {
		number_put_percent(text, number_whole(call->total),
		                   number_whole(tree->calls.root->total));
		buf_add_char(text, '%');
	}
	return buf_str(text);
}

/* Writes the figures of a call, or with NULL their headings; returns the columns taken. */
static size_t
put_figures(struct tree *tree, const struct call *call)
{
	size_t taken = 0;

	for (enum figure figure = 0; figure < FIGURES; figure++) {
		struct str text = call ? figure_of(tree, call, figure) : str_from(headings[figure]);
		size_t width = tree->widths[figure] + (figure ? 2 : 0);

		terminal_put_spaces(width - text.len);
		out_str(text);
		taken += width;
	}
	if (tree->bar) {
		double share = call && call->total
		                       ? (double)call->total / (double)tree->calls.root->total
		                       : 0;

		terminal_put_spaces(1);
		terminal_put_spaces(tree->bar - terminal_put_bar(share, tree->bar));
		taken += 1 + tree->bar;
	}
	terminal_put_spaces(2);
	return taken + 2;
}

/* Writes the lines that tie a call to its ancestors; returns the columns taken. */
static size_t
put_guides(const struct tree *tree, const struct call *call)
{
	const struct call *line[MOST_GUIDES];
	size_t count = 0;

	for (const struct call *at = call; at->depth > 1 && count < MOST_GUIDES; at = at->parent)
		line[count++] = at;
	for (size_t i = count; i-- > 0;) {
		bool goes_on = is_shown(tree, line[i]->next);

		if (i)
			out_str(goes_on ? STR("\u2502 ") : STR("  "));
		else
			out_str(goes_on ? STR("\u251c ") : STR("\u2514 "));
	}
	if (call->depth > MOST_GUIDES + 1)
		buf_printf(&out_buf, "[%lld] ", (long long)call->depth - 1);
	return 2 * count;
}

static void
put_call(struct tree *tree, const struct call *call)
{
	size_t taken = put_figures(tree, call);

	taken += put_guides(tree, call);
	tree->text.len = 0;
	display_put_safe(&tree->text, call->name);
	cell_put_fitted(&out_buf, buf_str(&tree->text),
	                tree->width ? MAX(tree->width, taken + NARROWEST_NAME) - taken
	                            : WIDEST_NAME);
	out_line();
}

static void
write_tree(struct rec *in, const struct format_options *options)
{
	struct tree tree = {.calls = calls_read(in, options),
	                    .bar = out_is_terminal() ? SMALL_BAR : 0,
	                    .width = options->width ? terminal_width(options) : SIZE_MAX};
	const struct call *root = tree.calls.root, *call;

	tree.least = (root->total * options->least + 999999) / 1000000;
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		tree.widths[figure] = strlen(headings[figure]);
		for (call = root; (call = next_shown(&tree, call));) {
			size_t len = figure_of(&tree, call, figure).len;

			tree.widths[figure] = MAX(tree.widths[figure], len);
		}
	}
	put_figures(&tree, NULL);
	out_str(STR("name"));
	out_line();
	for (call = root; (call = next_shown(&tree, call));)
		put_call(&tree, call);
	buf_free(&tree.text);
	calls_free(&tree.calls);
}

const struct writer tree_writer = {"tree", write_tree};
