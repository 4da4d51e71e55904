/* Writes the sorted records. Jobs merge and format them in parts, which are written in turn. */
#include "base/job.h"
#include "mem.h"
#include "sink/sink-internal.h"

#define HEADER                                                                                     \
	"kind\tts\tdur\tsource\trank\tpid\tprocess\ttid\tdevice\ttrack\tdepth\tclass\t"            \
	"category\tname\tvalue\tlink\targs"

#define MOST_TEXT_AHEAD ((size_t)1 << 20)
#define PARTS_A_THREAD 2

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

/* Records as they come out of a sorter, and the lines that they have made so far. */
struct part {
	struct sink *const *sinks;
	const struct sorter *whole;
	size_t number;
	struct sorter *records;
	bool has_more;
	struct buf links; /* for the next record */
	struct buf text;
	bool is_ahead;       /* of the output, so that it may not amend */
	struct buf deferred; /* each a struct deferred, its links and its text */
	struct job job;
};

/* A reader that amends its records must see them in order, so they wait for their part's turn. */
struct deferred {
	struct sink *out;
	int64_t ts;
	struct sortable sortable;
	size_t place; /* in the part's text */
	size_t links_len, text_len;
};

/* Writes the columns before `category`. */
static inline void
put_start(struct buf *to, int64_t ts, const struct sortable *sortable, const struct track *track)
{
	char *at =
		put_word(buf_room(to, 5 * NUM_ROOM + track->columns.len), &kinds[sortable->kind]);

	at = num_put(at, ts);
	*at++ = '\t';
	if (sortable->form == FORM_RECORD)
		at = num_put(at, sortable->dur);
	memcpy(at, track->columns.ptr, track->columns.len);
	at += track->columns.len;
	if (sortable->depth != NO_DEPTH)
		at = num_put(at, sortable->depth);
	to->len = (size_t)(put_word(at, &classes[sortable->class]) - to->ptr);
}

/* For a record that its track amends, or that has links from flows and no label. */
static void
put_changed(struct part *part, struct sink *out, int64_t ts, struct sortable sortable,
            struct str text)
{
	struct event event = sortable_decode(out, &sortable, text);
	struct buf *to = &part->text, *links = &part->links;

	if (links->len) {
		if (event.link.len)
			buf_add_char(links, ',');
		buf_add(links, event.link);
		event.link = buf_str(links);
		links->len = 0;
	}
	event.ts = ts;
	bool amended = out->tracks[sortable.track]->amend;

	if (amended && !event.track->amend(&event))
		return;
	const struct str fields[] = {event.name, event.value, event.link,
	                             amended ? kept_args_of(out, event.args) : event.args};

	sortable.kind = (uint8_t)event.kind;
	sortable.class = (uint8_t)event.class;
	put_start(to, ts, &sortable, event.track);
	buf_add(to, event.category);
	for (size_t i = 0; i < LENGTH(fields); i++) {
		buf_add_char(to, '\t');
		buf_add(to, fields[i]);
	}
	if (out->options.model)
		model_insert(to, event.track->model);
	buf_add_char(to, '\n');
}

static void
defer(struct part *part, struct sink *out, int64_t ts, struct sortable sortable, struct str text)
{
	const struct deferred deferred = {out,     ts, sortable, part->text.len, part->links.len,
	                                  text.len};

	buf_add(&part->deferred, KEY_OF(deferred));
	buf_add(&part->deferred, buf_str(&part->links));
	buf_add(&part->deferred, text);
	part->links.len = 0;
}

/* Writes `value` and the links from flows, and returns the rest of the text. */
static inline struct str
put_links(struct buf *to, struct str text, struct buf *links)
{
	size_t link_start = 0;

	while (text.ptr[link_start++] != '\t')
		;
	buf_add_padded(to, (struct str){text.ptr, link_start});
	if (text.ptr[link_start] != '\t')
		buf_add_char(links, ',');
	buf_add_padded(to, buf_str(links));
	links->len = 0;
	return str_after(text, link_start);
}

static inline void
put_item(struct part *part, const struct sorted *item)
{
	struct sink *out = part->sinks[sorter_get_tie(item->tie.ptr + 8) >> SERIAL_BITS];
	struct buf *to = &part->text, *links = &part->links;
	struct str text = str_after(item->data, sizeof(struct sortable));
	int64_t ts = sorter_value(item->key);
	struct sortable sortable;

	memcpy(&sortable, item->data.ptr, sizeof sortable);
	if (sortable.form == FORM_LINK) {
		if (links->len)
			buf_add_char(links, ',');
		buf_add_padded(links, text);
		return;
	}
	if (sortable.form != FORM_LINE) {
		const struct track *track = out->tracks[sortable.track];

		if (track->amend && part->is_ahead) {
			defer(part, out, ts, sortable, text);
			return;
		}
		if (track->amend || (links->len && sortable.label == NO_LABEL)) {
			put_changed(part, out, ts, sortable, text);
			return;
		}
		put_start(to, ts, &sortable, track);
		if (sortable.label != NO_LABEL)
			buf_add(to, out->labels[sortable.label]);
		if (links->len)
			text = put_links(to, text, links);
	}
	buf_add(to, text);
	if (out->options.model && sortable.form != FORM_LINE)
		model_insert(to, out->tracks[sortable.track]->model);
	buf_add_char(to, '\n');
}

static void
put_items(struct part *part, size_t enough)
{
	struct sorted item;

	part->text.len = part->deferred.len = 0;
	while (part->text.len + part->deferred.len < enough &&
	       (part->has_more = sorter_next(part->records, &item)))
		put_item(part, &item);
}

static void
format_part(void *argument)
{
	struct part *part = argument;

	part->records = sorter_part(part->whole, part->number);
	part->is_ahead = true;
	put_items(part, MOST_TEXT_AHEAD);
	part->is_ahead = false;
}

/* Writes the part's text as far as its last deferred record, and returns the rest. */
static struct str
write_deferred(const struct part *part)
{
	struct str text = buf_str(&part->text);
	struct part amended = {0};
	size_t written = 0;

	for (struct str rest = buf_str(&part->deferred); rest.len;) {
		struct deferred deferred;

		memcpy(&deferred, rest.ptr, sizeof deferred);
		const char *links = rest.ptr + sizeof deferred;

		out_lines(str_between(text.ptr + written, text.ptr + deferred.place));
		written = deferred.place;
		amended.text.len = 0;
		buf_add_bytes(&amended.links, links, deferred.links_len);
		put_changed(&amended, deferred.out, deferred.ts, deferred.sortable,
		            (struct str){links + deferred.links_len, deferred.text_len});
		out_lines(buf_str(&amended.text));
		rest = str_after(rest, sizeof deferred + deferred.links_len + deferred.text_len);
	}
	buf_free(&amended.links);
	buf_free(&amended.text);
	return str_after(text, written);
}

/* Writes the lines that are made, and then makes and writes any that are left. */
static void
write_part(struct part *part)
{
	out_lines(write_deferred(part));
	while (part->has_more) {
		put_items(part, OUT_BLOCK);
		out_lines(buf_str(&part->text));
	}
}

static void
write_in_parts(struct sink *const *sinks, size_t count)
{
	size_t ahead = PARTS_A_THREAD * job_threads();
	struct part *parts = mem_alloc(ahead * sizeof *parts);

	for (size_t number = 0; number < count + ahead; number++) {
		struct part *part = &parts[number % ahead];

		if (number >= ahead) {
			job_finish(&part->job);
			write_part(part);
			sorter_free(part->records);
		}
		part->sinks = sinks;
		part->whole = sinks[0]->records;
		part->number = number;
		if (number < count)
			job_start(&part->job, JOB_BRIEF, format_part, part);
	}
	for (size_t i = 0; i < ahead; i++) {
		buf_free(&parts[i].links);
		buf_free(&parts[i].text);
		buf_free(&parts[i].deferred);
	}
	mem_free(parts);
}

void
sink_emit(struct sink *const *sinks, size_t count)
{
	struct sink *first = sinks[0];
	struct part whole = {.sinks = sinks, .records = first->records, .has_more = true};

	for (size_t i = 1; i < count; i++)
		sorter_absorb(first->records, sinks[i]->records);
	size_t parts = sorter_divide(first->records);

	out_str(first->header.len ? first->header : model_in_header(first, standard_header));
	out_line();
	if (parts)
		write_in_parts(sinks, parts);
	else
		write_part(&whole);
	buf_free(&whole.links);
	buf_free(&whole.text);
	sorter_free(first->records);
}
