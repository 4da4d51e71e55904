/* The tracks of a Chrome trace, and the names that its metadata gives them. */
#include "formats/chrome/chrome.h"
#include "text/json.h"
#include "text/text.h"

struct str
chrome_pid(const struct chrome *chrome)
{
	return chrome->event.fields[KEY_PID].ptr ? chrome->event.fields[KEY_PID] : STR("0");
}

static struct str
tid_of(const struct chrome *chrome)
{
	return chrome->event.fields[KEY_TID].ptr ? chrome->event.fields[KEY_TID]
	                                         : chrome_pid(chrome);
}

struct str
chrome_join(struct chrome *chrome, char tag, const struct str *parts, size_t count)
{
	chrome->key.len = 0;
	buf_add_char(&chrome->key, tag);
	for (size_t i = 0; i < count; i++) {
		buf_add(&chrome->key, parts[i]);
		buf_add_char(&chrome->key, '\0');
	}
	return buf_str(&chrome->key);
}

enum lane
chrome_lane(const struct chrome *chrome, const struct track *track)
{
	return (enum lane)table_key(sink_tracks(chrome->out), track).ptr[0];
}

struct track *
chrome_track(struct chrome *chrome, enum lane lane)
{
	const struct str parts[] = {chrome_pid(chrome),
	                            lane == LANE_PROCESS ? STR("") : tid_of(chrome)};
	struct track *track = chrome->last_track;
	bool fresh;

	if (track && str_eq(track->tid, parts[1]) && str_eq(track->pid, parts[0]) &&
	    chrome_lane(chrome, track) == lane)
		return track;
	track = sink_track(chrome->out, chrome_join(chrome, (char)lane, parts, 2), &fresh);
	if (fresh) {
		track->pid = sink_keep(chrome->out, parts[0]);
		track->tid = sink_keep(chrome->out, parts[1]);
	}
	return chrome->last_track = track;
}

struct track *
chrome_named_track(struct chrome *chrome, struct str key, struct str pid, struct str name)
{
	bool fresh;
	struct track *track = sink_track(chrome->out, key, &fresh);

	if (fresh)
		track->pid = sink_keep(chrome->out, pid);
	if (!track->name.len && name.len)
		track->name = sink_keep(chrome->out, name);
	return track;
}

void
chrome_take_metadata(struct chrome *chrome)
{
	struct str what = chrome->event.fields[KEY_NAME], name = chrome_arg(&chrome->event, "name");
	const struct str parts[] = {chrome_pid(chrome), tid_of(chrome)};

	ascend_json_notice(chrome);
	if (!name.len || (!str_is(what, "process_name") && !str_is(what, "thread_name")))
		return;
	struct str *known = table_get(
		&chrome->names, chrome_join(chrome, 'n', parts, what.ptr[0] == 'p' ? 1 : 2), NULL);

	name = text_trim(json_text(name, &chrome->text));
	if (!str_eq(*known, name))
		*known = sink_keep(chrome->out, name);
}

struct str
chrome_stated_name(struct chrome *chrome, struct str pid, struct str tid)
{
	const struct str parts[] = {pid, tid};
	const struct str *name =
		table_find(&chrome->names, chrome_join(chrome, 'n', parts, tid.ptr ? 2 : 1));

	return name ? *name : STR("");
}

/* A stated name; else the id itself, if that is a word. */
static struct str
name_of(struct chrome *chrome, const struct track *track, bool of_thread)
{
	struct str name =
		chrome_stated_name(chrome, track->pid, of_thread ? track->tid : (struct str){0});
	struct str id = of_thread ? track->tid : track->pid;

	return name.len || json_is_number(id) ? name : id;
}

void
chrome_name_tracks(struct chrome *chrome)
{
	const struct table *tracks = sink_tracks(chrome->out);

	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		enum lane lane = chrome_lane(chrome, track);

		if (lane != LANE_NAMED)
			track->name = lane == LANE_PROCESS ? STR("process")
			                                   : name_of(chrome, track, true);
		if (lane == LANE_THREAD && !track->name.len && track->tid.len)
			track->name = sink_keepf(chrome->out, "thread %s", track->tid.ptr);
		if (lane >= LANE_STREAM && lane <= LANE_STREAM_SYNC)
			kineto_finish_stream(chrome, track);
		track->process = name_of(chrome, track, false);
	}
}
