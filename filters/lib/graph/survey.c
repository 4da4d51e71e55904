/* Turns records into events, and learns what the edges need to know ahead of time. */
#include "base/units.h"
#include "graph/graph-internal.h"
#include "mem.h"
#include "msg.h"
#include "record/link-list.h"
#include "text/json.h"

/* A source's latest enqueues and recordings of events, by id. torch_npu queues up to 4,096. */
#define ORIGINS 8192

struct origin {
	uint32_t link_hash;
	uint32_t event;
};

/* The ranks that have so far joined one collective. */
struct meeting {
	uint32_t number, last_event;
	int64_t earliest_end;
};

struct graph
graph_start(struct rec *in, size_t memory, bool joint)
{
	struct survey *survey = mem_alloc(sizeof *survey);

	*survey = (struct survey){.in = in,
	                          .joint = joint,
	                          .memory = memory,
	                          .processes = TABLE_OF(struct process),
	                          .threads = TABLE_OF(struct thread),
	                          .devices = TABLE_OF(struct device),
	                          .streams = TABLE_OF(struct stream),
	                          .call_names = TABLE_OF(struct call_name),
	                          .meetings = TABLE_OF(struct meeting)};
	survey->span = span_columns(in, true);
	rec_need(in, "dur");
	survey->device_col = rec_need(in, "device");
	survey->class_col = rec_need(in, "class");
	survey->name_col = rec_need(in, "name");
	survey->link_col = rec_need(in, "link");
	survey->launch_col = rec_need(in, "launch_ts");
	survey->source_col = rec_find(in, "source");
	survey->track_col = rec_find(in, "track");
	survey->args_col = rec_find(in, "args");
	survey->process_cols = columns_present(in, "source,rank,pid");
	survey->thread_cols = columns_present(in, "source,rank,pid,tid");
	survey->device_cols = columns_present(in, "source,rank,pid,device");
	survey->stream_cols = columns_present(in, "source,rank,pid,device,track");
	return (struct graph){.events = disk_array_in_order(sizeof(struct event), memory / 4),
	                      .points = disk_array_in_order(sizeof(struct point), memory / 4),
	                      .sources = TABLE_OF(struct graph_source),
	                      .scale_between = 1,
	                      .survey = survey};
}

static struct graph_source *
source_of(struct graph *graph)
{
	struct graph_source *source = table_get(
		&graph->sources, rec_get(graph->survey->in, graph->survey->source_col), NULL);

	if (!source->number)
		source->number = (uint32_t)graph->sources.count;
	return source;
}

static struct process *
process_of(struct survey *survey)
{
	return table_get(&survey->processes, columns_key(&survey->process_cols, survey->in), NULL);
}

static struct thread *
thread_of(struct graph *graph)
{
	struct survey *survey = graph->survey;
	struct thread *thread = columns_entry(&survey->thread_cols, &survey->threads, survey->in);

	if (!thread->number) {
		thread->number = (uint32_t)survey->threads.count;
		thread->source = source_of(graph);
		thread->process = process_of(survey);
		thread->unstated_wait = NO_TIME;
	}
	return thread;
}

/* The first number in a track's name, such as "stream 7 (sync)". */
static int64_t
number_in(struct str track)
{
	int64_t number = -1;

	while (track.len && !num_int(units_take_digits(&track), &number) && track.len)
		track = str_after(track, 1);
	return number;
}

static struct stream *
stream_of(struct survey *survey)
{
	const struct rec *in = survey->in;
	struct stream *stream = columns_entry(&survey->stream_cols, &survey->streams, in);

	if (!stream->number) {
		stream->number = (uint32_t)survey->streams.count;
		stream->stated_number = number_in(rec_get(in, survey->track_col));
		stream->device =
			table_get(&survey->devices, columns_key(&survey->device_cols, in), NULL);
		stream->last_launched = NO_TIME;
	}
	return stream;
}

static void
list_stream(struct stream_list *streams, struct stream *stream)
{
	MEM_ROOM(streams->list, streams->count, streams->cap);
	streams->list[streams->count++] = stream;
}

/* The id of the launch that the current record comes from; empty if it has none. */
static struct str
launch_id(const struct survey *survey)
{
	struct str links = rec_get(survey->in, survey->link_col);

	for (struct link_end link; link_list_next(survey->in, &links, &link);)
		if (!link.is_origin && str_is(link.type, "launch"))
			return link.id;
	return STR("");
}

/* The first id of each kind that the current record has. */
struct host_links {
	struct str launch, enqueue, dequeue;
};

static struct host_links
host_links(const struct survey *survey)
{
	struct str links = rec_get(survey->in, survey->link_col);
	struct host_links found = {STR(""), STR(""), STR("")};

	for (struct link_end link; link_list_next(survey->in, &links, &link);) {
		struct str *id = link.is_origin && str_is(link.type, "launch") ? &found.launch
		                 : !str_is(link.type, "queue")                 ? NULL
		                 : link.is_origin                              ? &found.enqueue
		                                                               : &found.dequeue;

		if (id && !id->len)
			*id = link.id;
	}
	return found;
}

static uint32_t
hash_of(struct str id)
{
	return id.len ? (uint32_t)table_hash(id) | 1 : 0;
}

/* Ids mostly count up, so those in use at one time get slots of their own. */
static struct origin *
origin_slot(struct graph_source *source, struct str id)
{
	int64_t number;

	if (!source->origins)
		source->origins = mem_alloc(ORIGINS * sizeof *source->origins);
	return &source->origins[(num_int(id, &number) ? (uint64_t)number : table_hash(id)) %
	                        ORIGINS];
}

static uint32_t
recall_origin(struct graph_source *source, struct str id)
{
	const struct origin *origin = id.len ? origin_slot(source, id) : NULL;

	return origin && origin->link_hash == hash_of(id) ? origin->event : 0;
}

/* The first event that starts at `time` or later. The search widens from `near`, which exists. */
static uint32_t
first_from(struct graph *graph, int64_t time, uint32_t near)
{
	uint32_t low = near, high = near;

	for (uint32_t stride = 1; low && graph_event(graph, low)->start >= time; stride *= 2) {
		high = low;
		low -= MIN(stride, low);
	}
	for (uint32_t stride = 1;
	     high <= graph->event_count && graph_event(graph, high)->start < time; stride *= 2) {
		low = high;
		high = MIN(high + stride, graph->event_count + 1);
	}
	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		*(graph_event(graph, middle)->start >= time ? &high : &low) = middle;
	}
	return high;
}

/* The call that launched the current record; 0 if it is missing, or comes after its work. */
static uint32_t
find_call(struct graph *graph, const struct event *event, struct stream *stream)
{
	const uint32_t most_rivals = 4096;
	uint32_t hash = hash_of(launch_id(graph->survey));

	if (event->launched == NO_TIME || !hash || !graph->event_count)
		return 0;
	uint32_t first = first_from(graph, event->launched,
	                            stream->last_call ? stream->last_call : graph->event_count);

	for (uint32_t number = first; number <= MIN(graph->event_count, first + most_rivals);
	     number++) {
		const struct event *call = graph_event(graph, number);

		if (call->start != event->launched)
			break;
		if (call->source == event->source && call->link_hash == hash)
			return stream->last_call = number;
	}
	return 0;
}

/* On one clock, the ranks of a collective are all inside it at once. */
static void
join_meeting(struct graph *graph, struct event *event, struct stream *stream, struct str args)
{
	static const char *const keys[] = {"collective", "group", "bytes"};
	struct survey *survey = graph->survey;
	struct str collective = json_get(args, STR("collective"));

	if (!collective.len || str_starts(collective, "\"send") || str_starts(collective, "\"recv"))
		return;
	survey->key.len = 0;
	for (size_t i = 0; i < LENGTH(keys); i++) {
		buf_add(&survey->key, json_get(args, str_from(keys[i])));
		buf_add_char(&survey->key, '\t');
	}
	struct meeting *meeting = table_get(&survey->meetings, buf_str(&survey->key), NULL);

	if (meeting->number && event->start < meeting->earliest_end &&
	    stream->last_meeting != meeting->number) {
		event->fellow = meeting->last_event;
		graph_edit(graph, event->fellow)->awaits_fellow = true;
	} else {
		*meeting = (struct meeting){++survey->meeting_count, 0, event->end};
	}
	meeting->last_event = graph->event_count + 1;
	meeting->earliest_end = MIN(meeting->earliest_end, event->end);
	stream->last_meeting = meeting->number;
}

static void
take_work(struct graph *graph, struct graph_source *source, struct event *event,
          struct stream *stream)
{
	struct survey *survey = graph->survey;
	struct str args = rec_get(survey->in, survey->args_col);
	const struct thread *launcher = NULL;

	source->work_count++;
	source->launched_count += event->launched != NO_TIME;
	event->role = ROLE_WORK;
	if (event->origin) {
		struct event *call = graph_edit(graph, event->origin);

		if (!call->work_count++) {
			call->stream = stream->number;
			call->work = event->work;
			call->is_stated = false;
		}
		launcher = survey->threads.values[call->place - 1];
	}
	if (!stream->last_work) {
		stream->process = launcher ? launcher->process : process_of(survey);
		list_stream(&stream->process->streams, stream);
		list_stream(&stream->device->streams, stream);
	}
	/* Work whose call was not recorded was launched no earlier than the work before it. */
	if (event->launched == NO_TIME)
		event->launched = stream->last_launched;
	stream->last_launched = event->launched;
	event->previous = stream->last_work;
	stream->last_work = graph->event_count + 1;
	if (event->work == WORK_MEMORY) {
		enum copy_kind copy = vendor_copy_kind(rec_get(survey->in, survey->name_col), args);

		event->is_copy = copy != COPY_NONE;
		event->is_pageable = copy == COPY_PAGEABLE;
	}
	if (event->work == WORK_COMM && survey->joint)
		join_meeting(graph, event, stream, args);
}

/*
 * The launch id of the call that recorded a sync's event. Where processes share a source, an id
 * also names its process, which is the sync's own: Nsight's ids are PID.NUMBER, and those of a
 * merged PyTorch trace NUMBER.PROCESS.
 */
static struct str
recording_id(struct survey *survey, struct str args)
{
	struct str number = json_get(args, STR("wait_on_cuda_event_record_corr_id"));
	struct str after = launch_id(survey), before;

	str_split(&after, '.', &before);
	if (!after.ptr || !number.len)
		return number;
	bool starts_with_number = str_eq(before, json_get(args, STR("correlation")));

	survey->key.len = 0;
	buf_add(&survey->key, starts_with_number ? number : before);
	buf_add_char(&survey->key, '.');
	buf_add(&survey->key, starts_with_number ? after : number);
	return buf_str(&survey->key);
}

/* A device's row for a sync says what its call waited for. */
static void
take_sync(struct graph *graph, struct graph_source *source, const struct event *sync,
          const struct stream *stream)
{
	struct str args = rec_get(graph->survey->in, graph->survey->args_col);
	uint32_t recording = recall_origin(source, recording_id(graph->survey, args));
	int64_t recorded = recording ? graph_event(graph, recording)->start : NO_TIME,
		awaited = stream->stated_number;
	struct event *call = graph_edit(graph, sync->origin);

	if (call->call == CALL_EVENT_SYNC || call->call == CALL_STREAM_WAITS) {
		if (!recording || !num_int(json_get(args, STR("wait_on_stream")), &awaited))
			return;
	} else if (call->call != CALL_STREAM_SYNC) {
		return;
	}
	if (awaited < 0 || awaited >= UINT32_MAX || call->work_count)
		return;
	call->is_stated = true;
	call->stream = stream->number;
	call->awaited_stream = (uint32_t)awaited;
	call->launched = call->call == CALL_STREAM_SYNC ? call->start : recorded;
}

static void
take_device_record(struct graph *graph, struct graph_source *source, struct event *event,
                   bool has_length)
{
	struct survey *survey = graph->survey;
	struct stream *stream = stream_of(survey);
	enum work work = span_work(survey->in, survey->class_col, survey->device_col);

	event->on_device = true;
	event->place = stream->number;
	event->work = (uint8_t)work;
	rec_int(survey->in, survey->launch_col, &event->launched);
	event->origin = find_call(graph, event, stream);
	if (work != NOT_WORK && has_length)
		take_work(graph, source, event, stream);
	else if (event->origin && str_is(rec_get(survey->in, survey->class_col), "sync"))
		take_sync(graph, source, event, stream);
}

static void
take_call(struct survey *survey, struct event *event, struct str text)
{
	struct call_name *name = table_get(&survey->call_names, text, NULL);

	if (!name->number) {
		name->number = (uint32_t)survey->call_names.count;
		name->kind = vendor_call_kind(text);
	}
	name->count++;
	name->by_microseconds[MIN((event->end - event->start) / 1000, LENGTH_BINS - 1)]++;
	event->call_name = name->number;
	event->call = (uint8_t)name->kind;
}

static void
take_host_record(struct graph *graph, struct thread *thread, struct event *event, bool has_length)
{
	struct survey *survey = graph->survey;
	struct graph_source *source = thread->source;
	struct str class = rec_get(survey->in, survey->class_col),
		   name = rec_get(survey->in, survey->name_col);
	bool is_op = str_is(class, "op"), is_step = str_is(class, "step");
	bool is_call = str_is(class, "api"), is_range = str_is(class, "range");
	struct host_links links = host_links(survey);
	struct str launch = links.launch, enqueue = links.enqueue, dequeue = links.dequeue;

	event->place = thread->number;
	event->link_hash = hash_of(launch);
	if (!has_length)
		return;
	if (is_call)
		take_call(survey, event, name);
	event->is_busy = is_op || event->call_name || enqueue.len || dequeue.len;
	event->role =
		event->is_busy || is_step || is_range || event->length != event->end - event->start
			? ROLE_HOST
			: ROLE_FRAME;
	event->is_step = is_step;
	event->origin = recall_origin(source, dequeue);
	struct str id = event->call == CALL_RECORDS_EVENT && !enqueue.len ? launch : enqueue;

	/* Where there is a queue, no record names an event, and the ids could clash. */
	source->has_queue |= enqueue.len > 0;
	if (id.len && (enqueue.len || !source->has_queue))
		*origin_slot(source, id) = (struct origin){hash_of(id), graph->event_count + 1};
	thread->slice_count += event->is_busy || is_range;
	thread->step_count += is_step;
	thread->runs_backward |= is_op && vendor_is_backward(name);
	if (!source->busiest || thread->slice_count > source->busiest->slice_count)
		source->busiest = thread;
}

struct event *
graph_add(struct graph *graph, struct graph_change change)
{
	struct survey *survey = graph->survey;
	struct span span = span_of(&survey->span, survey->in);
	bool has_length = span.kind == KIND_SLICE && !span.unended;
	bool on_device = rec_get(survey->in, survey->device_col).len;
	struct thread *thread = on_device ? NULL : thread_of(graph);
	struct graph_source *source = thread ? thread->source : source_of(graph);
	struct event event = {.start = span.start,
	                      .end = has_length ? span.end : span.start,
	                      .launched = NO_TIME,
	                      .source = source->number,
	                      .no_wait = change.no_wait};

	/* So that no difference of two times can overflow. */
	if (!graph->event_count)
		survey->first_time = span.start;
	if (span_difference(survey->in, event.end, survey->first_time) > GRAPH_LONGEST)
		rec_fail(survey->in,
		         "this is over 73 years after the first record; trace-lint finds "
		         "the times that were lost");
	if (graph->event_count == GRAPH_MOST)
		rec_fail(survey->in, "over %d records; take a part with trace-window", GRAPH_MOST);
	event.length = change.has_length ? change.length : event.end - event.start;
	if (on_device)
		take_device_record(graph, source, &event, has_length);
	else
		take_host_record(graph, thread, &event, has_length);
	struct event *kept = graph_edit(graph, ++graph->event_count);

	*kept = event;
	return kept;
}

static bool
outranks(const struct thread *thread, const struct thread *main)
{
	if (thread->step_count != main->step_count)
		return thread->step_count > main->step_count;
	if (!thread->slice_count != !main->slice_count)
		return thread->slice_count;
	if (thread->runs_backward != main->runs_backward)
		return main->runs_backward;
	return thread->slice_count > main->slice_count;
}

void
survey_finish(struct graph *graph)
{
	const struct table *threads = &graph->survey->threads;

	for (size_t i = 0; i < threads->count; i++) {
		struct thread *thread = threads->values[i];

		if (!thread->process->main || outranks(thread, thread->process->main))
			thread->process->main = thread;
	}
}

void
graph_warn_of_gaps(const struct graph *graph, const struct graph_source *source)
{
	struct str name = table_key(&graph->sources, source);
	const char *colon = name.len ? ": " : "";

	if (!source->work_count)
		msg_note("%s%swarning: there is no device work, so only the host's threads are "
		         "followed; record "
		         "the device's activity too",
		         name.ptr, colon);
	else if (!source->launched_count)
		msg_note("%s%swarning: no work is linked to a launch, so nothing ties the host "
		         "to the device; record the runtime's calls too",
		         name.ptr, colon);
}
