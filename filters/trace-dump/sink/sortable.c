/* Events to and from the form in which they are sorted. */
#include "sink/sink-internal.h"

#include <inttypes.h>

#include "mem.h"
#include "text/json.h"
#include "text/text.h"

#define MOST_LABEL_BYTES ((size_t)2 << 20)
#define MOST_CATEGORIES_A_NAME 8

struct label {
	struct str category;
	uint32_t index;
	struct label *next; /* with the same name */
};

static bool
put_label(struct sink *out, struct buf *to, const struct event *event)
{
	bool valid = text_put_field(to, event->category);

	buf_add_char(to, '\t');
	valid &= text_put_field(to, event->name);
	buf_add_char(to, '\t');
	if (!valid)
		sink_repair(out, NOT_UTF8);
	return valid;
}

/* The event's label, or else NO_LABEL, with the label's text put in out->text. */
static uint32_t
find_label(struct sink *out, const struct event *event)
{
	struct label **first = table_find(&out->labels_by_name, event->name);
	size_t others = 0;

	for (const struct label *label = first ? *first : NULL; label;
	     label = label->next, others++)
		if (str_eq(label->category, event->category))
			return label->index;
	if (!put_label(out, &out->text, event) || out->label_bytes > MOST_LABEL_BYTES ||
	    others == MOST_CATEGORIES_A_NAME)
		return NO_LABEL;
	struct label *label = sink_alloc(out, sizeof *label);

	first = table_get(&out->labels_by_name, event->name, NULL);
	*label =
		(struct label){sink_keep(out, event->category), (uint32_t)out->label_count, *first};
	*first = label;
	MEM_ROOM(out->labels, out->label_count, out->label_cap);
	out->labels[out->label_count++] = sink_keep(out, buf_str(&out->text));
	out->label_bytes += out->text.len + 2 * sizeof *label;
	out->text.len = 0;
	return label->index;
}

static inline uint32_t
recall_label(struct sink *out, const struct event *event)
{
	if (event->label_memo && *event->label_memo)
		return *event->label_memo - 1;
	uint32_t label = find_label(out, event);

	/* NO_LABEL leaves it zero. */
	if (event->label_memo)
		*event->label_memo = label + 1;
	return label;
}

void
sink_learn_label(struct sink *out, const struct event *event)
{
	out->text.len = 0;
	recall_label(out, event);
}

static struct str
args_with_bad_dur(struct sink *out, const struct event *event)
{
	sink_repair(out, NEGATIVE_LENGTH);
	out->args.len = 0;
	json_add_members(&out->args, event->args);
	json_add_int(&out->args, "bad_dur", event->dur);
	return json_close(&out->args);
}

__attribute__((always_inline)) static inline bool
encode(struct sink *out, const struct event *event, struct sortable *sortable,
       struct sortable_text *text)
{
	int64_t dur = event->kind == KIND_SLICE && !event->unended ? event->dur : 0, end;
	struct str args = dur < 0 ? args_with_bad_dur(out, event) : event->args;

	if (dur > 0 && __builtin_add_overflow(event->ts, dur, &end)) {
		input_fail(out->source.in, "a slice at %" PRId64 " ns ends past what 64 bits hold",
		           event->ts);
		return false;
	}
	out->text.len = 0;
	*sortable = (struct sortable){
		.dur = MAX(dur, 0),
		.track = event->track->index,
		.label = recall_label(out, event),
		.depth = NO_DEPTH,
		.form = event->unended ? FORM_UNENDED : FORM_RECORD,
		.kind = (uint8_t)event->kind,
		.class = (uint8_t)event->class,
	};
	if (kept_args_differ(out) && !event->track->amend)
		args = kept_args_of(out, args);
	*text = (struct sortable_text){buf_str(&out->text), event->value, event->link, args, 0};
	text->len = text->label.len + text->value.len + text->link.len + text->args.len + 2;
	return true;
}

bool
sortable_encode(struct sink *out, const struct event *event, struct sortable *sortable,
                struct sortable_text *text)
{
	return encode(out, event, sortable, text);
}

struct event
sortable_decode(const struct sink *out, const struct sortable *sortable, struct str text)
{
	struct str label = sortable->label == NO_LABEL ? text : out->labels[sortable->label];
	struct event event = {
		.kind = sortable->kind,
		.class = sortable->class,
		.dur = sortable->dur,
		.unended = sortable->form == FORM_UNENDED,
		.track = out->tracks[sortable->track],
	};

	str_split(&label, '\t', &event.category);
	str_split(&label, '\t', &event.name);
	event.args = sortable->label == NO_LABEL ? label : text;
	str_split(&event.args, '\t', &event.value);
	str_split(&event.args, '\t', &event.link);
	return event;
}

struct position
sortable_position(const struct sink *out, int64_t ts, const struct sortable *sortable,
                  uint64_t serial)
{
	bool first = out->source.file_order || sortable->form == FORM_UNENDED;

	return (struct position){ts, first ? 0 : ~(uint64_t)sortable->dur, serial};
}

/* Returns where the text goes. */
static inline char *
add_sortable(struct sink *out, struct position position, const struct sortable *sortable,
             size_t text_len)
{
	char *at = sorter_add(out->source.records, sorter_key(position.ts), 16,
	                      sizeof *sortable + text_len);

	at = sorter_put_tie(sorter_put_tie(at, position.order), position.serial);
	return (char *)memcpy(at, sortable, sizeof *sortable) + sizeof *sortable;
}

void
sortable_add(struct sink *out, struct position position, const struct sortable *sortable,
             struct str text)
{
	memcpy(add_sortable(out, position, sortable, text.len), text.ptr, text.len);
}

/* A whole slice whose label is known, and that needs no repair. */
static inline bool
is_routine(const struct sink *out, const struct event *event)
{
	return event->label_memo && *event->label_memo && event->kind == KIND_SLICE &&
	       !event->unended && !event->value.len && !event->flow_count && event->dur >= 0 &&
	       event->ts <= INT64_MAX - event->dur && (!event->args.len || !kept_args_differ(out));
}

/* Writes straight into the sorter: to copy a struct that was just made waits for all stores. */
static inline uint64_t
add_routine(struct sink *out, const struct event *event)
{
	uint64_t serial = sortable_serial(out);
	char *at = sorter_add(out->source.records, sorter_key(event->ts), 16,
	                      sizeof(struct sortable) + event->link.len + event->args.len + 2);

	at = sorter_put_tie(at, out->source.file_order ? 0 : ~(uint64_t)event->dur);
	at = sorter_put_tie(at, serial);
	*(struct sortable *)at = (struct sortable){.dur = event->dur,
	                                           .track = event->track->index,
	                                           .label = *event->label_memo - 1,
	                                           .depth = NO_DEPTH,
	                                           .form = FORM_RECORD,
	                                           .kind = KIND_SLICE,
	                                           .class = (uint8_t)event->class};
	sortable_put_text(at + sizeof(struct sortable),
	                  &(struct sortable_text){.link = event->link, .args = event->args});
	event->track->used = true;
	return serial;
}

/* The record's serial number, or 0 if the event is dropped. */
__attribute__((noinline)) static uint64_t
add_any(struct sink *out, const struct event *event)
{
	struct sortable sortable;
	struct sortable_text text;

	if (!encode(out, event, &sortable, &text))
		return 0;
	event->track->used = true;
	struct position position =
		sortable_position(out, event->ts, &sortable, sortable_serial(out));

	sortable_put_text(add_sortable(out, position, &sortable, text.len), &text);
	for (size_t i = 0; i < event->flow_count; i++)
		flows_add(out, &event->flows[i], event->ts, position);
	return position.serial;
}

void
sink_put_enclosing(struct sink *out, const struct event *event)
{
	uint64_t serial = is_routine(out, event) ? add_routine(out, event) : add_any(out, event);

	if (serial && !event->unended)
		outlines_add(out, event, serial);
}

void
sink_put(struct sink *out, const struct event *event)
{
	add_any(out, event);
}

bool
sink_set_end(struct sink *out, struct event *event, int64_t end)
{
	if (!__builtin_sub_overflow(end, event->ts, &event->dur))
		return true;
	input_fail(out->source.in, "a slice at %" PRId64 " ns is longer than 64 bits hold",
	           event->ts);
	return false;
}

void
sink_put_line(struct sink *out, int64_t ts, struct str line)
{
	static const struct sortable sortable = {.form = FORM_LINE};

	sortable_add(out, (struct position){ts, 0, sortable_serial(out)}, &sortable,
	             kept_args_of_line(out, model_in_line(out, line, STR(""))));
}
