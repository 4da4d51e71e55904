/*
 * The HOST.trace.json.gz that JAX writes beside an XPlane file. A pid is a plane and a tid a line,
 * both named before the events. Each stat is a string in args.
 */
#include "base/units.h"
#include "formats/chrome/chrome.h"
#include "formats/xla/xla-internal.h"
#include "text/json.h"

struct xla_json {
	struct xla xla;
	struct table lines; /* pointers, by the keys of their tracks */
	struct buf args, decoded[STAT_OTHER];
};

static bool
recognises(struct chrome *chrome)
{
	return str_is(chrome->event.fields[KEY_NAME], "process_name") &&
	       xla_knows_plane(json_text(chrome_arg(&chrome->event, "name"), &chrome->text));
}

static void
notice(struct chrome *chrome, void *state)
{
	struct xla_json *file = state;

	if (file->xla.in)
		return;
	file->xla = xla_start(chrome->in, chrome->out);
	file->lines = TABLE_OF(struct xla_line *);
}

static const struct xla_line *
line_of(struct chrome *chrome, struct xla_json *file)
{
	struct str pid = chrome_pid(chrome), tid = chrome_tid(chrome);
	struct buf *key = &chrome->link;
	int64_t id = 0;

	key->len = 0;
	buf_add_char(key, LANE_NAMED);
	buf_add(key, pid);
	buf_add_char(key, '\t');
	buf_add(key, tid);
	buf_add_char(key, '\t');
	struct xla_line **line = table_get(&file->lines, buf_str(key), NULL);

	if (!*line) {
		units_decimal(tid, 0, &id);
		*line = xla_add_line(&file->xla, buf_str(key), chrome_process_name(chrome), id,
		                     chrome_stated_name(chrome, pid, tid));
	}
	return *line;
}

/*
 * The times were picoseconds before they went through a double, so rounding to those gives them
 * back. Unix time does not fit in picoseconds, and is taken as it is.
 */
static bool
take_times(struct chrome *chrome, struct xla_event *event)
{
	const struct str *fields = chrome->event.fields;

	if (!fields[KEY_DUR].ptr || !fields[KEY_TS].ptr ||
	    !units_decimal(fields[KEY_DUR], 6, &event->duration_ps))
		return false;
	/* A length of 0 is written as one picosecond. */
	event->duration_ps -= event->duration_ps == 1;
	return units_decimal(fields[KEY_TS], 6, &event->offset_ps) ||
	       units_decimal(fields[KEY_TS], 3, &event->base_ns);
}

static bool
put_slice(struct chrome *chrome, void *state)
{
	struct xla_json *file = state;
	const struct chrome_event *source = &chrome->event;
	struct xla_event event = {.name = source->fields[KEY_NAME], .args = &file->args};

	/* What is wrong with the event is then told as for any other producer's. */
	if (!take_times(chrome, &event))
		return false;
	for (size_t i = 0; i < source->arg_count; i++) {
		const struct json_member *member = &source->members[i];
		enum xla_stat stat = xla_stat_named(json_member_key(chrome_args(source), member));

		if (stat != STAT_OTHER)
			xla_set_text(&event.stats, stat,
			             json_text(json_member_value(chrome_args(source), member),
			                       &file->decoded[stat]));
	}
	file->args.len = 0;
	buf_add(&file->args, buf_str(chrome_args(source)));
	json_reopen(&file->args);
	xla_put(&file->xla, line_of(chrome, file), &event);
	return true;
}

static bool
finish(struct chrome *chrome, void *state)
{
	struct xla_json *file = state;

	(void)chrome;
	xla_finish(&file->xla);
	table_free(&file->lines);
	buf_free(&file->args);
	for (size_t i = 0; i < STAT_OTHER; i++)
		buf_free(&file->decoded[i]);
	return false;
}

const struct chrome_dialect xla_dialect = {.state_size = sizeof(struct xla_json),
                                           .recognises = recognises,
                                           .notice = notice,
                                           .put_slice = put_slice,
                                           .finish = finish};
