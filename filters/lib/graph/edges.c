/*
 * Makes the points in order of time, each with its edges. The end of work comes straight after its
 * start, since what waits for it may be recorded as starting a little earlier.
 */
#include <math.h>

#include "base/heap.h"
#include "graph/graph-internal.h"
#include "mem.h"

#define CLOCK_SLACK 2000 /* by which awaited work may seem to end after its call */
#define CALL_WITHOUT_WAIT 5000
#define FULL_QUEUE 512
#define BLOCKED_LAUNCH 20000 /* over its usual length */
#define LATE_START 10000
#define NEAR_END 50000
#define DEEPEST_SEARCH 4096

struct builder {
	struct graph *graph;
	struct survey *survey;
	graph_listener *listen;
	void *state;
	struct heap ends;
	struct edge *edges; /* of the next point */
	size_t edge_count, edge_cap;
	struct disk_array waits; /* of struct stream_wait; a call has a stretch of them */
	uint32_t wait_count;
};

static int64_t
scaled(int64_t length, double scale)
{
	return scale == 1 ? length : llround(fmin((double)length * scale, (double)GRAPH_LONGEST));
}

static double
own_scale(const struct event *event)
{
	return event->end > event->start
	               ? (double)event->length / (double)(event->end - event->start)
	               : 1;
}

/* Adds an edge to the next point, which is at `time`. Without a point to come from, it is lost. */
static inline struct edge *
add_edge(struct builder *builder, enum edge_kind kind, uint32_t from, int64_t time, bool inferred)
{
	int64_t length = from ? time - graph_point(builder->graph, from)->time : 0;

	MEM_ROOM(builder->edges, builder->edge_count, builder->edge_cap);
	struct edge *edge = &builder->edges[builder->edge_count];

	*edge = (struct edge){length, length, -1, from, (uint8_t)kind, .inferred = inferred};
	builder->edge_count += from > 0;
	return edge;
}

/* The shortest edge comes from the latest point. Of equal ones, the first added binds. */
static struct edge *
binding_edge(const struct builder *builder)
{
	struct edge *binding = NULL;

	for (size_t i = 0; i < builder->edge_count; i++)
		if (!binding || builder->edges[i].recorded < binding->recorded)
			binding = &builder->edges[i];
	return binding;
}

static uint32_t
add_point(struct builder *builder, uint32_t source_number, struct point point)
{
	struct graph *graph = builder->graph;
	struct graph_source *source = graph->sources.values[source_number - 1];
	struct edge *binding = binding_edge(builder);

	if (binding) {
		binding->binds = true;
		point.cause = binding->from;
		point.edge = binding->kind;
		point.inferred = binding->inferred;
	}
	*(struct point *)disk_array_edit(&graph->points, ++graph->point_count) = point;
	if (builder->listen)
		builder->listen(builder->state, source_number, builder->edges, builder->edge_count);
	builder->edge_count = 0;
	if (!source->last_point)
		source->first_time = source->last_time = point.time;
	if (point.time >= source->last_time) {
		source->last_time = point.time;
		source->last_point = graph->point_count;
	}
	return graph->point_count;
}

/* Puts a point at the end of a thread's or a device's sequence. */
static void
follow(struct builder *builder, uint32_t *last, uint32_t point)
{
	if (*last)
		((struct point *)disk_array_edit(&builder->graph->points, *last))->next = point;
	*last = point;
}

/* The last work that was launched on the stream before a time, of that which has started. */
static const struct event *
last_launched(struct builder *builder, const struct stream *stream, int64_t before)
{
	uint32_t number = stream->last_started;

	for (size_t depth = 0; number && depth < DEEPEST_SEARCH; depth++) {
		const struct event *work = graph_event(builder->graph, number);

		if (work->launched < before)
			return work;
		number = work->previous;
	}
	return NULL;
}

/* Lets the point at `time` wait for that work, if the recorded times agree. */
static void
await(struct builder *builder, enum edge_kind kind, const struct event *work, int64_t time,
      bool inferred)
{
	if (work && work->end - time <= (kind == EDGE_SYNC || !inferred ? CLOCK_SLACK : 0))
		add_edge(builder, kind, work->end_point, time, inferred);
}

static struct stream *
stream_stated_as(const struct device *device, int64_t stated_number)
{
	for (size_t i = 0; i < device->streams.count; i++)
		if (device->streams.list[i]->stated_number == stated_number)
			return device->streams.list[i];
	return NULL;
}

/* The stream on which a call is stated to wait; NULL if it has no work. */
static struct stream *
awaited_stream(const struct builder *builder, const struct event *call)
{
	return stream_stated_as(survey_stream(builder->survey, call->stream)->device,
	                        call->awaited_stream);
}

static uint32_t
recently_ended(const struct process *process, uint32_t age)
{
	return age < MIN(process->ended_count, RECENT_WORK)
	               ? process->ended[(process->ended_count - 1 - age) % RECENT_WORK]
	               : 0;
}

/* The autograd thread and the main one take turns, so they count as one. */
static struct thread *
thread_of(const struct builder *builder, const struct event *event)
{
	struct thread *thread = builder->survey->threads.values[event->place - 1];

	return thread->runs_backward ? thread->process->main : thread;
}

static void
add_stream_waits(struct builder *builder, const struct event *work, const struct stream *stream,
                 uint32_t number)
{
	for (struct stream_wait wait = {.is_last = !number}; !wait.is_last; number++) {
		wait = *(const struct stream_wait *)disk_array_get(&builder->waits, number);
		for (size_t i = 0; i < stream->device->streams.count; i++) {
			const struct stream *other = stream->device->streams.list[i];

			if (other != stream && (!wait.stream || wait.stream == other->number))
				await(builder, EDGE_STREAM_WAIT,
				      last_launched(builder, other, wait.before), work->start,
				      wait.inferred);
		}
	}
}

static void
add_launch(struct builder *builder, uint32_t number, const struct event *work,
           const struct stream *stream)
{
	struct event call = *graph_event(builder->graph, work->origin);
	struct thread *thread = thread_of(builder, &call);

	if (call.stream == stream->number && call.fellow) {
		add_stream_waits(builder, work, stream, call.fellow);
		graph_edit(builder->graph, work->origin)->fellow = 0;
	}
	if (call.end_point) {
		add_edge(builder, EDGE_LAUNCH, call.end_point, work->start, false);
	} else {
		struct edge *edge =
			add_edge(builder, EDGE_LAUNCH, call.start_point, work->start, false);

		edge->length = scaled(edge->length, own_scale(&call));
	}
	if (!thread->waiting_call || !work->is_copy)
		return;
	const struct event *outer = graph_event(builder->graph, thread->waiting_call);

	if (call.start >= outer->start &&
	    (outer->call == CALL_COPY || (outer->call == CALL_ASYNC_COPY && work->is_pageable)))
		thread->awaited_copy = number;
}

/* Work that starts late, and just after other work ends, most likely waited for it. */
static void
infer_late_start(struct builder *builder, const struct event *work, const struct stream *stream)
{
	const struct edge *binding = binding_edge(builder);
	uint32_t number;

	if (binding && binding->recorded <= LATE_START)
		return;
	for (uint32_t age = 0; (number = recently_ended(stream->process, age)); age++) {
		const struct event *other = graph_event(builder->graph, number);

		if (work->start - other->end > NEAR_END)
			return;
		if (other->place != stream->number && other->launched <= work->launched &&
		    survey_stream(builder->survey, other->place)->device == stream->device) {
			await(builder, EDGE_STREAM_WAIT, other, work->start, true);
			return;
		}
	}
}

/*
 * Late work without a call must still move with the run. Until some work with a call has started,
 * it is more likely to be left over from before the recording.
 */
static void
infer_launch(struct builder *builder, const struct event *work, const struct stream *stream)
{
	const struct edge *binding = binding_edge(builder);
	struct process *process = stream->process;

	process->has_launched |= work->origin > 0;
	if (!work->origin && process->has_launched && (!binding || binding->recorded > NEAR_END))
		add_edge(builder, EDGE_LAUNCH, process->main->last_point, work->start, true);
}

/* `from` is the work's start, or the meeting of its ranks. */
static void
add_work_end(struct builder *builder, uint32_t number, uint32_t from)
{
	struct event work = *graph_event(builder->graph, number);
	struct stream *stream = survey_stream(builder->survey, work.place);
	struct edge *edge = add_edge(builder, EDGE_WORK, from, work.end, false);

	edge->length =
		from == work.start_point ? work.length : scaled(edge->length, own_scale(&work));
	uint32_t point =
		add_point(builder, work.source, (struct point){.time = work.end, .event = number});

	graph_edit(builder->graph, number)->end_point = point;
	if (!stream->latest_end_point || work.end >= stream->latest_end) {
		stream->latest_end = work.end;
		stream->latest_end_point = point;
	}
	heap_push(&builder->ends, work.end, number);
}

/* The transfer begins when the last rank has come. */
static void
end_collective(struct builder *builder, uint32_t last, const struct event *work)
{
	struct graph *graph = builder->graph;

	for (uint32_t member = last; member; member = graph_event(graph, member)->fellow)
		add_edge(builder, EDGE_MEETING, graph_event(graph, member)->start_point,
		         work->start, false)
			->usual = 0;
	uint32_t meeting = add_point(builder, work->source,
	                             (struct point){.time = work->start, .event = last});

	for (uint32_t member = last; member; member = graph_event(graph, member)->fellow)
		add_work_end(builder, member, meeting);
}

static void
start_work(struct builder *builder, uint32_t number, const struct event *work)
{
	struct stream *stream = survey_stream(builder->survey, work->place);

	add_edge(builder, EDGE_STREAM, stream->latest_end_point, work->start, false);
	if (work->origin)
		add_launch(builder, number, work, stream);
	infer_late_start(builder, work, stream);
	infer_launch(builder, work, stream);
	uint32_t point = add_point(builder, work->source,
	                           (struct point){.time = work->start, .event = number});

	graph_edit(builder->graph, number)->start_point = point;
	follow(builder, &stream->device->last_point, point);
	stream->last_started = number;
	if (work->fellow && !work->awaits_fellow)
		end_collective(builder, number, work);
	else if (!work->awaits_fellow)
		add_work_end(builder, number, point);
}

static void
end_work(struct builder *builder, uint32_t number, const struct event *work)
{
	const struct stream *stream = survey_stream(builder->survey, work->place);
	struct process *process = stream->process;

	process->ended[process->ended_count++ % RECENT_WORK] = number;
	if (work->origin)
		thread_of(builder, graph_event(builder->graph, work->origin))->process->pending--;
	follow(builder, &stream->device->last_point, work->end_point);
}

static void
keep_wait(struct builder *builder, struct stream_wait wait)
{
	*(struct stream_wait *)disk_array_edit(&builder->waits, ++builder->wait_count) = wait;
}

/* Hands the waits that its stream was told of to a call, for its work. */
static void
note_launch(struct builder *builder, struct thread *thread, uint32_t number,
            const struct event *call)
{
	struct stream *stream = survey_stream(builder->survey, call->stream);
	uint32_t before = builder->wait_count;
	struct stream_wait wait;

	for (size_t at = 0; at < stream->waits.len; at += sizeof wait) {
		memcpy(&wait, stream->waits.ptr + at, sizeof wait);
		keep_wait(builder, wait);
	}
	stream->waits.len = 0;
	if (thread->unstated_wait != NO_TIME)
		keep_wait(builder, (struct stream_wait){thread->unstated_wait, 0, true, false});
	if (call->work == WORK_COMM && thread->last_stream)
		keep_wait(builder,
		          (struct stream_wait){call->start, thread->last_stream, true, false});
	if (builder->wait_count > before) {
		((struct stream_wait *)disk_array_edit(&builder->waits, builder->wait_count))
			->is_last = true;
		graph_edit(builder->graph, number)->fellow = before + 1;
	}
	thread->unstated_wait = NO_TIME;
	thread->last_stream = stream->number;
	thread->process->pending += call->work_count;
}

static void
note_stream_wait(struct builder *builder, struct thread *thread, const struct event *call)
{
	if (!call->is_stated) {
		thread->unstated_wait = call->start;
		return;
	}
	const struct stream *row = survey_stream(builder->survey, call->stream),
			    *awaited = awaited_stream(builder, call);
	struct stream *waiting = stream_stated_as(row->device, row->stated_number);

	if (!waiting || !awaited || waiting->waits.len > DEEPEST_SEARCH)
		return;
	struct stream_wait wait = {call->launched, awaited->number, false, false};

	buf_add(&waiting->waits, KEY_OF(wait));
}

/* The latest work that was launched before the call, and ends inside it. */
static void
infer_awaited(struct builder *builder, const struct thread *thread, const struct event *call)
{
	const struct stream_list *streams = &thread->process->streams;
	struct event latest = {.end = call->start};

	for (size_t i = 0; i < streams->count; i++) {
		const struct event *work = last_launched(builder, streams->list[i], call->start);

		if (work && work->end > latest.end && work->end - call->end <= CLOCK_SLACK)
			latest = *work;
	}
	/* An event may be recorded in the middle of a stream's work. */
	uint32_t number = recently_ended(thread->process, 0);
	const struct event *last = number ? graph_event(builder->graph, number) : NULL;

	if (last && last->launched < call->start && last->end > latest.end)
		latest = *last;
	await(builder, EDGE_SYNC, &latest, call->end, true);
}

static void
await_stream(struct builder *builder, const struct stream *stream, int64_t before,
             const struct event *call, bool inferred)
{
	if (stream)
		await(builder, EDGE_SYNC, last_launched(builder, stream, before), call->end,
		      inferred);
}

static void
add_sync_edges(struct builder *builder, const struct thread *thread, const struct event *call)
{
	const struct stream_list *streams = &thread->process->streams;

	if (call->call == CALL_DEVICE_SYNC) {
		for (size_t i = 0; i < streams->count; i++)
			await_stream(builder, streams->list[i], call->start, call, false);
	} else if (call->call >= CALL_COPY) {
		if (thread->awaited_copy)
			add_edge(builder, EDGE_SYNC,
			         graph_event(builder->graph, thread->awaited_copy)->end_point,
			         call->end, false);
	} else if (call->is_stated) {
		await_stream(builder, awaited_stream(builder, call), call->launched, call, false);
	} else {
		if (call->call == CALL_STREAM_SYNC && thread->last_stream)
			await_stream(builder, survey_stream(builder->survey, thread->last_stream),
			             call->start, call, true);
		infer_awaited(builder, thread, call);
	}
	for (size_t i = 0; i < builder->edge_count; i++)
		builder->edges[i].dropped = call->no_wait;
}

/* The tenth percentile, to the microsecond. */
static int64_t
usual_length(const struct survey *survey, const struct event *call)
{
	const struct call_name *name = survey->call_names.values[call->call_name - 1];
	uint64_t below = name->by_microseconds[0];
	int64_t bin = 0;

	while (10 * below < name->count)
		below += name->by_microseconds[++bin];
	return 1000 * bin + 500;
}

/* A launch blocks when the device's queue is full, until some work has ended. */
static int64_t
add_full_queue_edge(struct builder *builder, const struct thread *thread, const struct event *call,
                    int64_t pending)
{
	uint32_t number = recently_ended(thread->process, 0);

	if (!call->work_count || !call->call_name || pending < FULL_QUEUE || !number)
		return CALL_WITHOUT_WAIT;
	int64_t usual = usual_length(builder->survey, call);
	const struct event *work = graph_event(builder->graph, number);

	if (call->end - call->start > usual + BLOCKED_LAUNCH && work->end > call->start)
		add_edge(builder, EDGE_FULL_QUEUE, work->end_point, call->end, true);
	return usual;
}

static uint32_t
innermost_around(const struct open_slices *slices, int64_t start, int64_t end)
{
	for (size_t i = slices->count; i--;)
		if (slices->list[i].start <= start && slices->list[i].end >= end)
			return slices->list[i].event;
	return 0;
}

static uint32_t
add_thread_point(struct builder *builder, struct thread *thread, uint32_t number, uint32_t source,
                 int64_t time)
{
	const struct open_slices *open = &thread->open;
	uint32_t point = add_point(
		builder, source,
		(struct point){.time = time,
	                       .event = number,
	                       .owner = open->count ? open->list[open->count - 1].event : 0,
	                       .namer =
	                               innermost_around(&thread->frames, thread->last_time, time)});

	follow(builder, &thread->last_point, point);
	thread->last_time = time;
	return point;
}

static double
scale_on(const struct thread *thread)
{
	return thread->open.count ? thread->open.list[thread->open.count - 1].scale : 1;
}

static void
add_thread_edge(struct builder *builder, const struct thread *thread, int64_t time)
{
	struct edge *edge = add_edge(builder, EDGE_THREAD, thread->last_point, time, false);

	edge->length = scaled(edge->length, thread->open.count ? scale_on(thread)
	                                                       : builder->graph->scale_between);
}

static void
end_open_slice(struct builder *builder, struct thread *thread, size_t place)
{
	struct open_slices *open = &thread->open;
	struct open_slice slice = open->list[place];
	struct event event = *graph_event(builder->graph, slice.event);
	int64_t usual = CALL_WITHOUT_WAIT;

	if (slice.event == thread->waiting_call) {
		add_sync_edges(builder, thread, &event);
		thread->waiting_call = thread->awaited_copy = 0;
	}
	if (!builder->edge_count)
		usual = add_full_queue_edge(builder, thread, &event, slice.pending);
	if (builder->edge_count) {
		struct edge *edge =
			add_edge(builder, EDGE_OWN_START, event.start_point, event.end, false);

		edge->length = event.length;
		edge->usual = usual;
	} else {
		add_thread_edge(builder, thread, event.end);
		if (event.end == event.start)
			builder->edges[0].length += event.length;
	}
	uint32_t point = add_thread_point(builder, thread, slice.event, event.source, event.end);

	graph_edit(builder->graph, slice.event)->end_point = point;
	memmove(open->list + place, open->list + place + 1, (--open->count - place) * sizeof slice);
}

/* Of slices that end together, the inner ones end first. */
static void
end_host_slice(struct builder *builder, uint32_t number, const struct event *event)
{
	struct thread *thread = thread_of(builder, event);

	for (size_t place = thread->open.count; place--;) {
		uint32_t other = thread->open.list[place].event;

		if (thread->open.list[place].end <= event->end)
			end_open_slice(builder, thread, place);
		if (other == number)
			return;
	}
}

static void
push_open(struct open_slices *slices, struct open_slice slice)
{
	MEM_ROOM(slices->list, slices->count, slices->cap);
	slices->list[slices->count++] = slice;
}

static void
add_job_edges(struct builder *builder, const struct thread *thread, const struct event *event)
{
	if (event->origin) {
		const struct event *enqueue = graph_event(builder->graph, event->origin);

		add_edge(builder, EDGE_QUEUE,
		         enqueue->end_point ? enqueue->end_point : enqueue->start_point,
		         event->start, false);
	} else {
		add_edge(builder, EDGE_HANDOFF, thread->process->main->last_point, event->start,
		         true);
	}
	add_edge(builder, EDGE_IDLE_THREAD, thread->last_point, event->start, false)->usual = 0;
}

static void
start_host_slice(struct builder *builder, struct thread *thread, uint32_t number,
                 const struct event *event)
{
	double scale = own_scale(event);

	if (!thread->open.count && (event->origin || thread != thread->process->main))
		add_job_edges(builder, thread, event);
	else
		add_thread_edge(builder, thread, event->start);
	uint32_t point = add_thread_point(builder, thread, number, event->source, event->start);

	graph_edit(builder->graph, number)->start_point = point;
	push_open(&thread->open, (struct open_slice){number, event->start, event->end,
	                                             scale == 1 ? scale_on(thread) : scale,
	                                             thread->process->pending});
	if (event->call >= CALL_DEVICE_SYNC && !thread->waiting_call) {
		thread->waiting_call = number;
		thread->waiting_until = event->end;
	}
	heap_push(&builder->ends, event->end, number);
}

/* The point that an event without points of its own moves with. */
static uint32_t
last_point_near(struct builder *builder, const struct event *event)
{
	const struct graph_source *source = builder->graph->sources.values[event->source - 1];
	const struct thread *thread = event->on_device ? NULL : thread_of(builder, event);
	uint32_t point = thread ? thread->last_point
	                        : survey_stream(builder->survey, event->place)->device->last_point;

	if (!point && thread)
		point = thread->process->main->last_point;
	return point || !source->busiest ? point : source->busiest->last_point;
}

static void
start_without_points(struct builder *builder, uint32_t number, const struct event *event)
{
	uint32_t point = last_point_near(builder, event);
	struct event *kept = graph_edit(builder->graph, number);

	kept->start_point = point;
	kept->role = kept->role == ROLE_HOST ? ROLE_FRAME : kept->role;
	if (builder->listen || event->work_count)
		heap_push(&builder->ends, event->end, number);
}

static void
start_on_host(struct builder *builder, uint32_t number, const struct event *event)
{
	struct thread *thread = thread_of(builder, event);
	struct open_slices *frames = &thread->frames;

	/* What a waiting call does inside is part of the wait. */
	if (event->role == ROLE_HOST &&
	    !(thread->waiting_call && event->end <= thread->waiting_until))
		start_host_slice(builder, thread, number, event);
	else
		start_without_points(builder, number, event);
	if (event->work_count)
		note_launch(builder, thread, number, event);
	else if (event->call == CALL_STREAM_WAITS)
		note_stream_wait(builder, thread, event);
	if (event->role == ROLE_MARK)
		return;
	while (frames->count && frames->list[frames->count - 1].end <= event->start)
		frames->count--;
	graph_edit(builder->graph, number)->previous =
		frames->count ? frames->list[frames->count - 1].event : 0;
	push_open(frames, (struct open_slice){number, event->start, event->end, 1, 0});
}

static void
end_until(struct builder *builder, int64_t time)
{
	while (builder->ends.count && builder->ends.items[0].key <= time) {
		uint32_t number = (uint32_t)heap_pop(&builder->ends).value;
		struct event event = *graph_event(builder->graph, number);

		if (event.role == ROLE_WORK) {
			end_work(builder, number, &event);
		} else if (event.role != ROLE_HOST) {
			uint32_t point = last_point_near(builder, &event);

			graph_edit(builder->graph, number)->end_point = point;
		} else if (!event.end_point) {
			end_host_slice(builder, number, &event);
		}
	}
}

void
graph_connect(struct graph *graph, graph_listener *listen, void *state)
{
	struct builder builder = {
		graph, graph->survey, listen, state,
		.waits = disk_array_new(sizeof(struct stream_wait), graph->survey->memory / 32)};

	survey_finish(graph);
	for (uint32_t number = 1; number <= graph->event_count; number++) {
		struct event event = *graph_event(graph, number);

		end_until(&builder, event.start);
		if (event.role == ROLE_WORK)
			start_work(&builder, number, &event);
		else if (event.on_device)
			start_without_points(&builder, number, &event);
		else
			start_on_host(&builder, number, &event);
	}
	end_until(&builder, INT64_MAX);
	disk_array_free(&builder.waits);
	mem_free(builder.ends.items);
	mem_free(builder.edges);
}
