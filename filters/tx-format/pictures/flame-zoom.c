/* The largest calls of a flame graph as data for a page's script, which zooms and searches. */
#include <inttypes.h>

#include "mem.h"
#include "out.h"
#include "pictures/names.h"
#include "text/calls.h"

#define MOST_CALLS 10000
#define CALL_BYTES 300000
#define NAME_BYTES 200000

/* The calls that are kept: all those above a weight, and so many of those that have it. */
struct choice {
	int128 least;
	size_t ties;
};

/* calls_finish left them in rising order. */
static struct choice
choose(const struct calls *calls, size_t most)
{
	void *const *all = calls->known.values;
	size_t first = calls->known.count - MIN(most, calls->known.count);
	struct choice choice = {MAX(((const struct call *)all[first])->total, 1), 0};

	for (size_t i = first; i < calls->known.count; i++)
		choice.ties += ((const struct call *)all[i])->total == choice.least;
	return choice;
}

static bool
keeps(struct choice *choice, const struct call *call)
{
	if (call->total != choice->least || !choice->ties)
		return call->total > choice->least;
	choice->ties--;
	return true;
}

static void
list_names(const struct calls *calls, struct names *names)
{
	struct choice choice = choose(calls, MOST_CALLS);
	bool kept = true;

	for (const struct call *call = calls->root; call; call = calls_next(call, kept))
		if ((kept = keeps(&choice, call)))
			names_weigh(names, names_id(names, call->name, call->hue, true),
			            (double)call->total);
	names_list(names, NAME_BYTES);
}

/* Depth first, each as its depth, name, weight and count, or with --base its two weights. */
static void
put_calls(const struct calls *calls, struct names *names, size_t most, struct buf *to)
{
	struct choice choice = choose(calls, most);
	bool kept = true;

	to->len = 0;
	for (const struct call *call = calls->root; call; call = calls_next(call, kept)) {
		if (!(kept = keeps(&choice, call)))
			continue;
		buf_printf(to, "%s[%" PRId64 ",%" PRIu32 ",%.0f,", to->len ? "," : "", call->depth,
		           names_place(names, names_id(names, call->name, call->hue, true)),
		           (double)call->total);
		if (calls->base_col >= 0)
			buf_printf(to, "%.0f,%.0f]", (double)call->before, (double)call->after);
		else
			buf_printf(to, "%" PRId64 "]", call->count);
	}
}

void
flame_zoom_write(const struct calls *calls)
{
	if (!calls->root->total)
		return;
	struct names names = names_start();
	struct buf list = {0};

	list_names(calls, &names);
	for (size_t most = MOST_CALLS; !list.len || list.len > CALL_BYTES; most -= most / 4)
		put_calls(calls, &names, most, &list);
	buf_printf(&out_buf, "<template class=\"flame\">{\"inTime\":%s,\"compares\":%s,",
	           calls->style == CELL_LENGTH ? "true" : "false",
	           calls->base_col >= 0 ? "true" : "false");
	svg_put_palette();
	out_str(STR(",\"names\":["));
	out_str(buf_str(&names.list));
	out_str(STR("],\n\"calls\":["));
	out_str(buf_str(&list));
	out_str(STR("]}</template>\n"));
	buf_free(&list);
	names_free(&names);
}
