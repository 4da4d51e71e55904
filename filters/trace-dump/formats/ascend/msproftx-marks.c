/* Marks to records. Those of mstx are sorted by id, to meet their segments and device marks. */
#include <inttypes.h>

#include "base/number.h"
#include "formats/ascend/msproftx-internal.h"
#include "sink/args.h"

enum { HOST_TIE = 40, DEVICE_TIE = 16 };

/* Precedes the three texts of a host mark in the sorter. */
struct sorted_mark {
	struct part *part;
	union {
		struct host_mark host;
		struct device_mark device;
	};
};

/* What is held of the current id. */
struct joiner {
	struct sorted_mark host, first, last; /* `part` is NULL where there is none */
	struct buf type, domain, message;
	uint64_t id;
};

static struct track *
find_track(struct msproftx *file, const struct part *part, int64_t pid, int64_t lane)
{
	const int64_t key[] = {part->device, pid, lane};
	bool fresh, on_host = part->device == MSPROFTX_HOST;
	struct track *track = sink_track(file->out, KEY_OF(key), &fresh);

	if (!fresh)
		return track;
	track->pid = on_host ? sink_keepf(file->out, "%" PRId64, pid) : part->pid;
	track->process = str_eq(track->pid, part->pid) ? part->process : STR("");
	track->name = sink_keepf(file->out, "%s %" PRId64, on_host ? "Thread" : "Stream", lane);
	if (on_host)
		track->tid = sink_keepf(file->out, "%" PRId64, lane);
	else
		track->device = part->device;
	return track;
}

static void
add_id(struct msproftx *file, const char *key, uint64_t id, bool origin)
{
	json_key(&file->args, str_from(key));
	number_put_whole(&file->args, id);
	link_add_number(&file->link, LINK_LAUNCH, origin, id);
}

static void
add_number(struct msproftx *file, const char *key, int64_t value)
{
	if (value != NO_NUMBER)
		json_add_int(&file->args, key, value);
}

static void
put(struct msproftx *file, struct event *event, int64_t end)
{
	event->class = CLASS_RANGE;
	event->args = json_close(&file->args);
	event->link = buf_str(&file->link);
	if (sink_set_end(file->out, event, end))
		sink_put(file->out, event);
	file->args.len = file->link.len = 0;
}

static void
put_host(struct msproftx *file, const struct part *part, const struct host_mark *mark)
{
	struct event event = {
		.kind = str_starts(mark->type, "marker") ? KIND_INSTANT : KIND_SLICE,
		.ts = mark->start,
		.track = find_track(file, part, mark->pid, mark->tid),
		.category = mark->is_mstx ? STR("mstx") : STR("msproftx"),
		.name = mark->message,
	};

	args_add_text(file->out, &file->args, "event_type", mark->type);
	if (mark->is_mstx) {
		add_id(file, "mark_id", mark->id, true);
		args_add_text(file->out, &file->args, "domain", mark->domain);
	} else {
		add_number(file, "category", mark->category);
		add_number(file, "payload_type", mark->payload_type);
		add_number(file, "payload_value", mark->payload);
		add_number(file, "message_type", mark->message_type);
	}
	add_number(file, "row", mark->row);
	event.unended = mark->end == NO_NUMBER && event.kind == KIND_SLICE;
	put(file, &event, mark->end == NO_NUMBER ? mark->start : mark->end);
}

void
msproftx_take_host(struct msproftx *file, struct part *part, struct host_mark mark)
{
	const struct str texts[] = {mark.type, mark.domain, mark.message};

	file->marks++;
	if (!msproftx_time(file, part, &mark.start) ||
	    (mark.end != NO_NUMBER && !msproftx_time(file, part, &mark.end)))
		return;
	if (!mark.is_mstx) {
		put_host(file, part, &mark);
		return;
	}
	struct sorted_mark item = {.part = part, .host = mark};
	char *at = sorter_add(file->by_id, mark.id, HOST_TIE,
	                      sizeof item + texts[0].len + texts[1].len + texts[2].len);

	at = sorter_put_tie(sorter_put_tie(sorter_put_tie(at, 0), (uint64_t)mark.pid),
	                    (uint64_t)mark.tid);
	at = sorter_put_tie(sorter_put_tie(at, sorter_key(mark.start)), (uint64_t)mark.segment);
	memcpy(at, &item, sizeof item);
	at += sizeof item;
	for (size_t i = 0; i < 3; at += texts[i++].len)
		memcpy(at, texts[i].ptr, texts[i].len);
}

void
msproftx_take_device(struct msproftx *file, struct part *part, struct device_mark mark)
{
	file->marks++;
	if (!msproftx_time(file, part, &mark.time))
		return;
	struct sorted_mark item = {.part = part, .device = mark};
	char *at = sorter_add(file->by_id, mark.id, DEVICE_TIE, sizeof item);

	at = sorter_put_tie(sorter_put_tie(at, (uint64_t)part->device + 1), sorter_key(mark.time));
	memcpy(at, &item, sizeof item);
}

/* A marker of CANN 9.1 has its `row`, by which the exporter orders those. */
static void
put_device(struct msproftx *file, const struct joiner *joiner, const struct sorted_mark *first,
           const struct sorted_mark *last)
{
	const struct device_mark *mark = &first->device;
	bool opens_range = first->part->pairs_by_tag && mark->tag == TAG_RANGE;
	struct event event = {
		.kind = last || opens_range ? KIND_SLICE : KIND_INSTANT,
		.unended = !last && opens_range,
		.ts = mark->time,
		.track = find_track(file, first->part, 0, mark->stream),
		.category = STR("mstx"),
		.name = joiner->message.len ? buf_str(&joiner->message) : STR("N/A"),
	};

	add_id(file, "index_id", mark->id, false);
	add_number(file, "stream_id", mark->stream);
	add_number(file, "task_id", mark->task);
	if (first->part->pairs_by_tag && !opens_range)
		add_number(file, "row", mark->row);
	put(file, &event, last ? last->device.time : mark->time);
}

static void
flush_host(struct msproftx *file, struct joiner *joiner)
{
	struct host_mark *mark = &joiner->host.host;

	if (!joiner->host.part)
		return;
	mark->type = buf_str(&joiner->type);
	mark->domain = buf_str(&joiner->domain);
	mark->message = buf_str(&joiner->message);
	put_host(file, joiner->host.part, mark);
	joiner->host.part = NULL;
}

static void
flush_device(struct msproftx *file, struct joiner *joiner)
{
	if (joiner->first.part)
		put_device(file, joiner, &joiner->first, joiner->last.part ? &joiner->last : NULL);
	joiner->first.part = joiner->last.part = NULL;
}

static void
join_host(struct msproftx *file, struct joiner *joiner, const struct sorted_mark *item,
          const char *texts)
{
	const struct host_mark *mark = &item->host, *held = &joiner->host.host;

	if (!joiner->host.part || !mark->segment || mark->pid != held->pid ||
	    mark->tid != held->tid) {
		flush_host(file, joiner);
		joiner->host = *item;
		joiner->type.len = joiner->domain.len = joiner->message.len = 0;
		buf_add_bytes(&joiner->type, texts, mark->type.len);
		buf_add_bytes(&joiner->domain, texts + mark->type.len, mark->domain.len);
	}
	buf_add_bytes(&joiner->message, texts + mark->type.len + mark->domain.len,
	              mark->message.len);
}

/* Before CANN 9.1 all the marks of an id make one range; since then they pair off. */
static void
join_device(struct msproftx *file, struct joiner *joiner, const struct sorted_mark *item)
{
	flush_host(file, joiner);
	if (item->part != joiner->first.part)
		flush_device(file, joiner);
	if (item->part->pairs_by_tag && item->device.tag == TAG_MARKER) {
		put_device(file, joiner, item, NULL);
		return;
	}
	*(joiner->first.part ? &joiner->last : &joiner->first) = *item;
	if (item->part->pairs_by_tag && joiner->last.part)
		flush_device(file, joiner);
}

void
msproftx_put_marks(struct msproftx *file)
{
	struct joiner joiner = {0};
	struct sorted_mark item;
	struct sorted sorted;

	while (sorter_next(file->by_id, &sorted)) {
		memcpy(&item, sorted.data.ptr, sizeof item);
		if (sorted.key != joiner.id) {
			flush_host(file, &joiner);
			flush_device(file, &joiner);
			joiner.message.len = 0;
			joiner.id = sorted.key;
		}
		if (item.part->device == MSPROFTX_HOST)
			join_host(file, &joiner, &item, sorted.data.ptr + sizeof item);
		else
			join_device(file, &joiner, &item);
	}
	flush_host(file, &joiner);
	flush_device(file, &joiner);
	buf_free(&joiner.type);
	buf_free(&joiner.domain);
	buf_free(&joiner.message);
}
