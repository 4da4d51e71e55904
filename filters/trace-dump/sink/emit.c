/* Writes the sorted records. */
#include "sink/sink-internal.h"

#define HEADER                                                                                     \
	"kind\tts\tdur\tsource\trank\tpid\tprocess\ttid\tdevice\ttrack\tdepth\tclass\t"            \
	"category\tname\tvalue\tlink\targs"

const struct str standard_header = {HEADER, sizeof HEADER - 1};

/* Padded, so that each is one fixed-size copy. */
struct word {
	char text[15];
	uint8_t len;
};

#define WORD(literal)                                                                              \
	{                                                                                          \
		literal, sizeof(literal) - 1                                                       \
	}

static const struct word kinds[] = {WORD("slice\t"), WORD("instant\t"), WORD("counter\t")};
static const struct word classes[] = {
	WORD("\t\t"),       WORD("\tcompute\t"), WORD("\tcomm\t"),
	WORD("\tmemory\t"), WORD("\tsync\t"),    WORD("\tapi\t"),
	WORD("\top\t"),     WORD("\trange\t"),   WORD("\tstep\t"),
};

static inline char *
put_word(char *at, const struct word *word)
{
	memcpy(at, word, sizeof *word);
	return at + word->len;
}

/* Writes the columns before `category`. */
static inline void
put_start(int64_t ts, const struct sortable *sortable, const struct track *track)
{
	char *at = put_word(buf_room(&out_buf, 5 * NUM_ROOM + track->columns.len),
	                    &kinds[sortable->kind]);

	at = num_put(at, ts);
	*at++ = '\t';
	if (sortable->form == FORM_RECORD)
		at = num_put(at, sortable->dur);
	memcpy(at, track->columns.ptr, track->columns.len);
	at += track->columns.len;
	if (sortable->depth != NO_DEPTH)
		at = num_put(at, sortable->depth);
	out_buf.len = (size_t)(put_word(at, &classes[sortable->class]) - out_buf.ptr);
}

/* For a record that its track amends, or that has links from flows and no label. */
static void
put_changed(struct sink *out, int64_t ts, struct sortable sortable, struct str text,
            struct buf *links)
{
	struct event event = sortable_decode(out, &sortable, text);

	if (links->len) {
		if (event.link.len)
			buf_add_char(links, ',');
		buf_add(links, event.link);
		event.link = buf_str(links);
		links->len = 0;
	}
	event.ts = ts;
	if (event.track->amend && !event.track->amend(&event))
		return;
	sortable.kind = (uint8_t)event.kind;
	sortable.class = (uint8_t)event.class;
	put_start(ts, &sortable, event.track);
	out_str(event.category);
	out_field(event.name);
	out_field(event.value);
	out_field(event.link);
	out_field(kept_args_of(out, event.args));
	if (out->options.model)
		model_insert(&out_buf, event.track->model);
	out_line();
}

/* Writes `value` and the links from flows, and returns the rest of the text. */
static inline struct str
put_links(struct str text, struct buf *links)
{
	size_t link_start = 0;

	while (text.ptr[link_start++] != '\t')
		;
	buf_add_padded(&out_buf, (struct str){text.ptr, link_start});
	if (text.ptr[link_start] != '\t')
		buf_add_char(links, ',');
	buf_add_padded(&out_buf, buf_str(links));
	links->len = 0;
	return str_after(text, link_start);
}

/* One sink's records, as they come out of its sorter. */
struct stream {
	struct sink *out;
	struct sorted item;
	bool has_item;
	struct buf links; /* for the next record */
};

static inline void
put_item(struct stream *stream)
{
	struct sink *out = stream->out;
	struct buf *links = &stream->links;
	struct str text = str_after(stream->item.data, sizeof(struct sortable));
	int64_t ts = sorter_value(stream->item.key);
	struct sortable sortable;

	memcpy(&sortable, stream->item.data.ptr, sizeof sortable);
	if (sortable.form == FORM_LINK) {
		if (links->len)
			buf_add_char(links, ',');
		buf_add_padded(links, text);
		return;
	}
	if (sortable.form != FORM_LINE) {
		const struct track *track = out->tracks[sortable.track];

		if (track->amend || (links->len && sortable.label == NO_LABEL)) {
			put_changed(out, ts, sortable, text, links);
			return;
		}
		put_start(ts, &sortable, track);
		if (sortable.label != NO_LABEL)
			out_str(out->labels[sortable.label]);
		if (links->len)
			text = put_links(text, links);
	}
	out_str(text);
	if (out->options.model && sortable.form != FORM_LINE)
		model_insert(&out_buf, out->tracks[sortable.track]->model);
	out_line();
}

/* Serial numbers are not compared: each sink has its own, and a later sink's come later. */
static inline bool
overtakes(const struct stream *later, const struct stream *earlier)
{
	if (!later->has_item || !earlier->has_item)
		return later->has_item;
	if (later->item.key != earlier->item.key)
		return later->item.key < earlier->item.key;
	return sorter_get_tie(later->item.tie.ptr) < sorter_get_tie(earlier->item.tie.ptr);
}

static inline void
advance(struct stream *stream)
{
	stream->has_item = stream->out && sorter_next(stream->out->records, &stream->item);
}

void
sink_emit(struct sink *out, struct sink *later)
{
	struct stream streams[] = {{.out = out}, {.out = later}};

	out_str(out->header.len ? out->header : model_in_header(out, standard_header));
	out_line();
	advance(&streams[0]);
	advance(&streams[1]);
	for (struct stream *next; (next = &streams[overtakes(&streams[1], &streams[0])])->has_item;
	     advance(next))
		put_item(next);
	buf_free(&streams[0].links);
	buf_free(&streams[1].links);
}
