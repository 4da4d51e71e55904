/* The events of an XPlane file, which refer to their plane's metadata for all their names. */
#include <math.h>

#include "base/number.h"
#include "base/proto.h"
#include "formats/xla/xplane-internal.h"
#include "sink/args.h"

#define MAX_ARGS ((size_t)32 << 20)

enum { ENTRY_KEY = 1, ENTRY_VALUE };
enum { METADATA_NAME = 2, METADATA_DISPLAY_NAME = 4, METADATA_STAT };
enum { EVENT_KIND = 1, EVENT_OFFSET, EVENT_DURATION, EVENT_STAT, EVENT_COUNT };
enum { VALUE_KEY = 1, VALUE_DOUBLE, VALUE_UNSIGNED, VALUE_SIGNED, VALUE_TEXT, VALUE_NAME_KEY = 7 };

/* An XStatMetadata. Its name may also be the value of a stat. */
struct stat_name {
	struct str text;
	struct str json; /* the same with its quotes; made when first needed */
	enum xla_stat stat;
	uint64_t last_list; /* the serial of the last list of stats that had it */
	bool in_kinds;
};

/* An XEventMetadata: what all the events of one key have. */
struct event_kind {
	struct str name, long_name;
	struct str fields; /* the message, if it has stats that are not yet read */
	struct str args;
	const struct xla_stats *stats; /* NULL if it has none that matter */
	bool is_ready;
};

struct xplane_names
xplane_start_names(struct xla *xla)
{
	return (struct xplane_names){.xla = xla,
	                             .kinds = TABLE_OF(struct event_kind),
	                             .stats = TABLE_OF(struct stat_name)};
}

void
xplane_forget_names(struct xplane_names *names)
{
	table_free(&names->kinds);
	table_free(&names->stats);
	arena_free(&names->arena);
	buf_free(&names->args);
	*names = xplane_start_names(names->xla);
}

void
xplane_name_stat(struct xplane_names *names, struct str entry)
{
	uint64_t key = proto_find(entry, ENTRY_KEY, &names->corrupt).value;
	struct str metadata = proto_find(entry, ENTRY_VALUE, &names->corrupt).bytes;
	struct str text = proto_find(metadata, METADATA_NAME, &names->corrupt).bytes;

	*(struct stat_name *)table_get(&names->stats, KEY_OF(key), NULL) = (struct stat_name){
		.text = arena_keep(&names->arena, text), .stat = xla_stat_named(text)};
}

void
xplane_name_event(struct xplane_names *names, struct str entry)
{
	uint64_t key = proto_find(entry, ENTRY_KEY, &names->corrupt).value;
	struct str metadata = proto_find(entry, ENTRY_VALUE, &names->corrupt).bytes;
	struct str name = proto_find(metadata, METADATA_NAME, &names->corrupt).bytes,
		   shown = proto_find(metadata, METADATA_DISPLAY_NAME, &names->corrupt).bytes;
	struct event_kind *kind = table_get(&names->kinds, KEY_OF(key), NULL);

	*kind = (struct event_kind){.name = arena_keep(&names->arena, shown.len ? shown : name)};
	if (shown.len && name.len)
		kind->long_name = arena_keep(&names->arena, name);
	if (proto_find(metadata, METADATA_STAT, &names->corrupt).number)
		kind->fields = arena_keep(&names->arena, metadata);
}

/* NULL, with a warning, if the plane does not define the key. */
static struct stat_name *
stat_of_key(struct xplane_names *names, uint64_t key)
{
	struct stat_name *name = table_find(&names->stats, KEY_OF(key));

	if (!name)
		sink_repair(names->xla->out,
		            "a stat has a name that its plane lacks; it was left out");
	return name;
}

/* Gives an XStat's value, and its name or NULL. */
static inline struct stat_name *
parse_stat(struct xplane_names *names, struct str bytes, struct field *value)
{
	struct proto message = proto_open(bytes, &names->corrupt);
	uint64_t key = 0;

	*value = (struct field){0};
	for (struct field field; proto_next(&message, &field);)
		if (field.number == VALUE_KEY)
			key = field.value;
		else
			*value = field;
	return stat_of_key(names, key);
}

int64_t
xplane_find_number(struct xplane_names *names, struct str stat, const char *name)
{
	struct field value;
	const struct stat_name *found = parse_stat(names, stat, &value);

	return found && str_is(found->text, name) &&
	                       (value.number == VALUE_UNSIGNED || value.number == VALUE_SIGNED)
	               ? (int64_t)value.value
	               : NO_NUMBER;
}

static void
put_name(struct xplane_names *names, struct stat_name *name)
{
	size_t start = names->args.len;

	if (name->json.len) {
		buf_add(&names->args, name->json);
		return;
	}
	args_put_text(names->xla->out, &names->args, name->text);
	name->json = arena_keep(&names->arena, str_after(buf_str(&names->args), start));
}

static void
put_value(struct xplane_names *names, const struct field *value, struct stat_name *named)
{
	struct buf *args = &names->args;
	double real = proto_double(value->value);

	if (named)
		put_name(names, named);
	else if (value->number == VALUE_TEXT)
		args_put_text(names->xla->out, args, value->bytes);
	else if (value->number == VALUE_SIGNED ||
	         (value->number == VALUE_UNSIGNED && value->value <= INT64_MAX))
		buf_add_int(args, (int64_t)value->value);
	else if (value->number == VALUE_UNSIGNED)
		number_put_whole(args, value->value);
	else if (isfinite(real))
		number_put_real(args, real);
	else
		buf_add(args, isnan(real) ? STR("\"nan\"")
		              : real < 0  ? STR("\"-inf\"")
		                          : STR("\"inf\""));
}

/* Adds an XStat to `stats` and the args. Returns its name, or NULL if it is not in the args. */
static struct stat_name *
add_stat(struct xplane_names *names, struct xla_stats *stats, struct str bytes)
{
	struct field value;
	struct stat_name *name = parse_stat(names, bytes, &value), *named = NULL;

	if (!name || (value.number == VALUE_NAME_KEY && !(named = stat_of_key(names, value.value))))
		return NULL;
	if (name->stat != STAT_OTHER && (named || value.number == VALUE_TEXT)) {
		xla_set_text(stats, name->stat, named ? named->text : value.bytes);
	} else if (name->stat != STAT_OTHER) {
		stats->present |= 1U << name->stat;
		stats->values[name->stat] = (struct xla_value){STR(""), value.value};
	}
	/* The others hold bytes, or are the profiler's own. */
	if ((!named && (value.number < VALUE_DOUBLE || value.number > VALUE_TEXT)) ||
	    str_starts(name->text, "_") || names->args.len > MAX_ARGS)
		return NULL;
	buf_add_char(&names->args, names->args.len ? ',' : '{');
	put_name(names, name);
	buf_add_char(&names->args, ':');
	put_value(names, &value, named);
	return name;
}

/* True if the list being read had this stat already. */
static bool
repeats(const struct xplane_names *names, struct stat_name *name)
{
	bool had = name->last_list == names->serial;

	name->last_list = names->serial;
	return had;
}

static void
drop_repeats(struct buf *args)
{
	json_close(args);
	json_drop_repeats(args);
	json_reopen(args);
}

static void
prepare_kind(struct xplane_names *names, struct event_kind *kind)
{
	struct proto message = proto_open(kind->fields, &names->corrupt);
	struct xla_stats stats = {0};
	bool has_repeats = false;

	names->args.len = 0;
	names->serial++;
	if (kind->long_name.len) {
		args_add_text(names->xla->out, &names->args, "long_name", kind->long_name);
		xla_set_text(&stats, STAT_LONG_NAME, kind->long_name);
	}
	for (struct field field; proto_next(&message, &field);) {
		struct stat_name *name =
			field.number == METADATA_STAT ? add_stat(names, &stats, field.bytes) : NULL;

		if (name) {
			name->in_kinds = true;
			has_repeats |= repeats(names, name) || name->stat == STAT_LONG_NAME;
		}
	}
	if (has_repeats)
		drop_repeats(&names->args);
	kind->args = arena_keep(&names->arena, buf_str(&names->args));
	if (stats.present)
		kind->stats =
			memcpy(arena_alloc(&names->arena, sizeof stats), &stats, sizeof stats);
	kind->is_ready = true;
}

static const struct event_kind *
kind_of_key(struct xplane_names *names, uint64_t key)
{
	static const struct event_kind nameless = {.name = {"", 0}};
	struct event_kind *kind = table_find(&names->kinds, KEY_OF(key));

	if (!kind) {
		sink_repair(names->xla->out,
		            "an event has a name that its plane lacks; it has none");
		return &nameless;
	}
	if (!kind->is_ready)
		prepare_kind(names, kind);
	return kind;
}

/* The event's own stats follow those of its kind, and win over them. */
static void
add_own_stats(struct xplane_names *names, struct xla_event *event, struct str bytes)
{
	struct proto message = proto_open(bytes, &names->corrupt);
	bool has_kinds = names->args.len > 0, has_repeats = false;

	names->serial++;
	for (struct field field; proto_next(&message, &field);) {
		struct stat_name *name = field.number == EVENT_STAT
		                                 ? add_stat(names, &event->stats, field.bytes)
		                                 : NULL;

		if (name)
			has_repeats |=
				repeats(names, name) ||
				(has_kinds && (name->in_kinds || name->stat == STAT_LONG_NAME));
	}
	if (has_repeats && names->args.len <= MAX_ARGS)
		drop_repeats(&names->args);
}

void
xplane_put_event(struct xplane_names *names, const struct xla_line *line, int64_t base_ns,
                 struct str bytes)
{
	struct proto message = proto_open(bytes, &names->corrupt);
	struct xla_event event; /* large, and mostly unused, so not zeroed */
	uint64_t key = 0;

	event.offset_ps = event.duration_ps = event.stats.present = 0;
	for (struct field field; proto_next(&message, &field);) {
		if (field.number == EVENT_KIND)
			key = field.value;
		else if (field.number == EVENT_OFFSET)
			event.offset_ps = (int64_t)field.value;
		else if (field.number == EVENT_DURATION)
			event.duration_ps = (int64_t)field.value;
		else if (field.number == EVENT_COUNT) {
			sink_repair(names->xla->out, "a total has no time; it was left out");
			return;
		}
	}
	const struct event_kind *kind = kind_of_key(names, key);

	event.base_ns = base_ns;
	event.name = kind->name;
	event.args = &names->args;
	if (kind->stats)
		event.stats = *kind->stats;
	names->args.len = 0;
	buf_add(&names->args, kind->args);
	add_own_stats(names, &event, bytes);
	if (names->args.len > MAX_ARGS)
		input_fail(names->xla->in, "the stats of an event take more than 32 MiB");
	else if (!names->corrupt)
		xla_put(names->xla, line, &event);
}
