/* Lists both ends of each link of one type, in the order of their origins. */
#include "link.h"
#include "mem.h"
#include "record/link-list.h"

static const char *const described[] = {"name", "ts", "dur", "pid", "tid", "device", "track"};

/* An end is its time, then its fields; an origin's begin with the link's own. */
static struct str
describe(const struct linker *linker, const int *cols, int64_t ts, const struct link_end *link,
         struct buf *to)
{
	to->len = 0;
	buf_add(to, KEY_OF(ts));
	if (link->is_origin) {
		buf_add(to, rec_get(linker->in, linker->source_col));
		buf_add_char(to, '\t');
		buf_add(to, rec_get(linker->in, cols[LENGTH(described)]));
		buf_add_char(to, '\t');
		buf_add(to, link->id);
	}
	for (size_t i = 0; i < LENGTH(described); i++) {
		buf_add_char(to, '\t');
		buf_add(to, rec_get(linker->in, cols[i]));
	}
	return buf_str(to);
}

static void
collect_ends(struct linker *linker, const char *type, struct join *join)
{
	struct rec *in = linker->in;
	int cols[LENGTH(described) + 1];
	struct buf end = {0};

	for (size_t i = 0; i < LENGTH(cols); i++)
		cols[i] = rec_find(in, i < LENGTH(described) ? described[i] : "rank");
	while (rec_next(in)) {
		struct str links = rec_get(in, linker->link_col);

		for (struct link_end link; link_list_next(in, &links, &link);)
			if (str_is(link.type, type))
				join_add(join, linker_source(linker), link.id, link.is_origin,
				         describe(linker, cols, span_of(&linker->span, in).start,
				                  &link, &end));
	}
	buf_free(&end);
}

static uint64_t
take_time_key(struct str *end)
{
	int64_t ts;

	memcpy(&ts, end->ptr, sizeof ts);
	*end = str_after(*end, sizeof ts);
	return sorter_key(ts);
}

void
link_list_pairs(struct linker *linker, const char *type)
{
	struct join join = join_new(linker->memory / 2);
	struct sorter *pairs = sorter_new(linker->memory / 2);
	struct str target, origins, origin;

	collect_ends(linker, type, &join);
	while (join_next_target(&join, &target, &origins)) {
		for (uint64_t target_key = take_time_key(&target);
		     join_next_origin(&origins, &origin);) {
			uint64_t key = take_time_key(&origin);
			char *at = sorter_put_tie(
				sorter_add(pairs, key, sizeof key, origin.len + target.len),
				target_key);

			memcpy(at, origin.ptr, origin.len);
			memcpy(at + origin.len, target.ptr, target.len);
		}
	}
	out_str(STR("source\trank\tid"));
	for (size_t i = 0; i < 2 * LENGTH(described); i++)
		buf_printf(&out_buf, "\t%s_%s", i < LENGTH(described) ? "from" : "to",
		           described[i % LENGTH(described)]);
	out_line();
	for (struct sorted pair; sorter_next(pairs, &pair); out_line())
		out_str(pair.data);
	sorter_free(pairs);
}
