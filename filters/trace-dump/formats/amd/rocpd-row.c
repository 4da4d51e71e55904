/* What every row of a rocpd event has: times, a place, and a row of `event`. */
#include <inttypes.h>

#include "containers/json/json-mend.h"
#include "formats/amd/rocpd-internal.h"
#include "text/json.h"
#include "text/text.h"

#define MESSAGE_START "{\"message\":\""
#define MESSAGE_END "\"}"

static int64_t
time_of(struct rocpd *rocpd, struct rows *rows, int64_t cell)
{
	if (!rocpd->timestamped || cell == NO_NUMBER)
		return cell;
	if (rows_find(rocpd->times, cell)) {
		cell = rows_need(rocpd->times, 1);
		rows->bad |= rocpd->times->bad;
	} else {
		rows_fail(rows, "there is no timestamp with id %" PRId64, cell);
	}
	return cell;
}

static void
find_place(struct rocpd *rocpd, struct rocpd_row *row)
{
	struct rows *rows = row->rows;
	const struct cached_row *track =
		row_cache_follow(&rocpd->tracks, rows_int(rows, COL_TRACK), rows, "track");

	for (int i = ID_PROCESS; i <= ID_STREAM; i++)
		row->ids[i] = rows_int(rows, COL_PID + i);
	row->ids[ID_NAME] = rows_int(rows, COL_NAME);
	for (int i = 0; track && i <= ID_NAME; i++)
		if (row->ids[i] == NO_NUMBER)
			row->ids[i] = track->numbers[i];
}

/* The text may have gone in unescaped. */
static void
take_raw_message(struct rocpd *rocpd, struct rocpd_row *row, struct str json)
{
	if (json.len >= strlen(MESSAGE_START MESSAGE_END) && str_starts(json, MESSAGE_START) &&
	    str_ends(json, MESSAGE_END))
		row->event.name = str_between(json.ptr + strlen(MESSAGE_START),
		                              json.ptr + json.len - strlen(MESSAGE_END));
	else
		sink_repair(rocpd->rocm->out, "an event's extdata is no JSON object; left out");
}

/* A marker's text is its `message`. Whatever else is there goes to the args. */
static void
take_members(struct rocpd *rocpd, struct rocpd_row *row, struct str json)
{
	struct str key, value, message = {0};

	while (json_next_member(&json, &key, &value)) {
		if (str_is(key, "message"))
			message = value;
		else
			rocm_add_value(rocpd->rocm, text_of_json(key, &rocpd->key),
			               json_text(value, &rocpd->text));
	}
	rocm_drop_repeats(rocpd->rocm);
	if (message.len)
		row->event.name = json_text(message, &rocpd->text);
}

static void
read_extdata(struct rocpd *rocpd, struct rocpd_row *row, struct str json)
{
	if (json_is_object(json)) {
		take_members(rocpd, row, json);
		return;
	}
	rocpd->mended.len = 0;
	buf_add(&rocpd->mended, json);
	if (json_mend_object(&rocpd->mended, rocpd->rocm->out))
		take_members(rocpd, row, buf_str(&rocpd->mended));
	else if (!str_is(json, "null"))
		take_raw_message(rocpd, row, json);
}

static void
read_event(struct rocpd *rocpd, struct rocpd_row *row)
{
	struct rows *events = rocpd->events;

	if (!rows_find(events, row->event_id)) {
		if (row->event_id != NO_NUMBER)
			rows_fail(row->rows, "there is no event with id %" PRId64, row->event_id);
		return;
	}
	struct cached_row *category = row_cache_follow(
		&rocpd->categories, rows_int(events, EVENT_CATEGORY), events, "category");
	int64_t correlation = rows_int(events, EVENT_CORRELATION);
	struct str extdata = rows_text(events, EVENT_EXTDATA);

	row->event.category = cached_text(category);
	row->category_id = category ? category->id : NO_NUMBER;
	if (category && !category->note)
		category->note = 1 + (int)rocm_host_class(row->event.category);
	row->host_class = category ? (enum event_class)(category->note - 1) : CLASS_NONE;
	row->stack_id = rows_int(events, EVENT_STACK);
	if (correlation)
		rocm_add_int(rocpd->rocm, "correlation_id", correlation);
	if (extdata.len > strlen("{}"))
		read_extdata(rocpd, row, extdata);
	row->rows->bad |= events->bad;
}

bool
rocpd_start_row(struct rocpd *rocpd, struct rocpd_row *row, struct rows *rows)
{
	rocm_discard(rocpd->rocm);
	row->rows = rows;
	row->event = (struct event){.ts = time_of(rocpd, rows, rows_need(rows, COL_START))};
	row->end = time_of(rocpd, rows, rows_int(rows, COL_END));
	row->event_id = rows_int(rows, COL_EVENT);
	row->stack_id = 0;
	row->category_id = NO_NUMBER;
	row->host_class = CLASS_NONE;
	find_place(rocpd, row);
	read_event(rocpd, row);
	return !rows->bad;
}

void
rocpd_name(struct rocpd *rocpd, struct rocpd_row *row)
{
	struct cached_row *name =
		row_cache_follow(&rocpd->names, row->ids[ID_NAME], row->rows, "string");

	row->event.name = cached_text(name);
	row->event.label_memo = name ? cached_label_memo(name, row->category_id) : NULL;
}

int64_t
rocpd_device(struct rocpd *rocpd, struct rocpd_row *row, int64_t agent)
{
	const struct cached_row *found =
		row_cache_follow(&rocpd->agents, agent, row->rows, "agent");

	return found && str_is(cached_text(found), "GPU") ? found->numbers[0] : NO_NUMBER;
}

/* rocprofv3 makes the ids equal to the numbers, so an id without a row is taken for one. */
static int64_t
real_number(const struct rocpd *rocpd, struct row_cache *cache, int64_t id)
{
	bool is_real = rocpd->tracked && !rocpd->timestamped;
	const struct cached_row *found = is_real ? NULL : row_cache_find(cache, id);

	return found ? found->numbers[0] : id;
}

int64_t
rocpd_pid(struct rocpd *rocpd, const struct rocpd_row *row)
{
	return real_number(rocpd, &rocpd->processes, row->ids[ID_PROCESS]);
}

int64_t
rocpd_tid(struct rocpd *rocpd, const struct rocpd_row *row)
{
	return real_number(rocpd, &rocpd->threads, row->ids[ID_THREAD]);
}

struct track *
rocpd_thread_track(struct rocpd *rocpd, const struct rocpd_row *row)
{
	struct rocm_place place =
		rocm_thread(rocpd->scope, rocpd_pid(rocpd, row), rocpd_tid(rocpd, row));
	bool fresh;
	struct track *track = rocm_track(rocpd->rocm, &place, &fresh);
	const struct cached_row *thread =
		fresh ? row_cache_find(&rocpd->threads, row->ids[ID_THREAD]) : NULL;

	if (thread && thread->numbers[0] == place.tid)
		track->name = sink_keep(rocpd->rocm->out, cached_text(thread));
	return track;
}

struct track *
rocpd_device_track(struct rocpd *rocpd, const struct rocpd_row *row, enum lane lane, int64_t device)
{
	struct rocm_place place = rocm_stream(rocpd->scope, rocpd_pid(rocpd, row), device,
	                                      row->ids[ID_STREAM], row->ids[ID_QUEUE]);
	bool fresh;

	place.lane = lane;
	struct track *track = rocm_track(rocpd->rocm, &place, &fresh);

	if (!fresh)
		return track;
	struct str stream = cached_text(row_cache_find(&rocpd->streams, place.stream));
	struct str queue = cached_text(row_cache_find(&rocpd->queues, place.queue));

	if (stream.len || queue.len)
		rocm_name_track(rocpd->rocm, track, lane, stream, queue);
	return track;
}
