/* The events of rocprofv3's JSON, which give the records that its CSVs do. */
#include <math.h>

#include "formats/amd/rocprof-json-internal.h"
#include "mem.h"
#include "spill/sorter.h"

#define SORT_MEMORY ((size_t)4 << 20)

static bool
has_failed(const struct rocprof_json *file)
{
	return *file->walk.in->error;
}

static void
fail_unlisted(struct rocprof_json *file, const char *what, struct str id, const char *list)
{
	if (id.len)
		input_fail(file->walk.in, "%s %.*s is not in the %s before this event", what,
		           STR_SHOWN(id), list);
	else
		input_fail(file->walk.in, "this event names no %s", what);
}

/* NO_NUMBER for a CPU, and for the agent 0 that stands for none. */
static int64_t
device_of(struct rocprof_json *file, enum member member)
{
	struct str id = file->object.values[member];
	const int64_t *device = id.len ? table_find(&file->process.agents, id) : NULL;

	if (!device && id.len && !str_is(id, "0"))
		fail_unlisted(file, "agent", id, "agents");
	return device ? *device : NO_NUMBER;
}

/* Sets the start, the category, and the operation as the name; returns the end. */
static int64_t
start_event(struct rocprof_json *file, struct event *event)
{
	const struct json_object *object = &file->object;
	const struct json_kind *kind = (const struct json_kind *)file->process.kinds.ptr;
	uint64_t place = (uint64_t)json_object_need(object, MEMBER_KIND),
		 operation = (uint64_t)json_object_need(object, MEMBER_OPERATION);

	*event = (struct event){.ts = json_object_need(object, MEMBER_START)};
	if (place >= file->process.kinds.len / sizeof *kind) {
		fail_unlisted(file, "kind", object->values[MEMBER_KIND], "strings");
		return NO_NUMBER;
	}
	kind += place;
	event->class = kind->class;
	event->category = kind->name;
	event->name = operation < kind->operation_count ? kind->operations[operation] : kind->name;
	return json_object_need(object, MEMBER_END);
}

static struct rocm_place
thread_of(const struct rocprof_json *file)
{
	return rocm_thread(file->process.scope, file->process.pid,
	                   json_object_int(&file->object, MEMBER_THREAD));
}

static void
put_event(struct rocprof_json *file, struct rocm_place place, struct event *event, int64_t end)
{
	if (has_failed(file))
		return;
	event->track = rocm_track(&file->rocm, &place, NULL);
	rocm_put(&file->rocm, event, end);
}

static void
add_arguments(struct rocprof_json *file)
{
	struct json_object *argument = &file->element;
	struct str list = file->object.values[MEMBER_ARGS];
	size_t count = 0;

	while (file->rocm.wants_args && json_object_next(argument, &list)) {
		struct str name = argument->values[MEMBER_NAME];

		if (!str_starts(name, "\"") ||
		    rocm_is_private(json_object_text(argument, MEMBER_TYPE)))
			continue;
		/* A C name has no escapes. */
		rocm_add_value(&file->rocm, (struct str){name.ptr + 1, name.len - 2},
		               json_object_text(argument, MEMBER_VALUE));
		count++;
	}
	if (count > 1)
		rocm_drop_repeats(&file->rocm);
}

void
rocprof_json_take_call(struct rocprof_json *file)
{
	struct event event;
	int64_t end = start_event(file, &event);

	if (event.class == CLASS_API)
		rocm_link(&file->rocm, true, file->process.scope,
		          json_object_int(&file->object, MEMBER_CORRELATION));
	add_arguments(file);
	put_event(file, thread_of(file), &event, end);
}

/* Returns the kernel's name. */
static struct str
read_dispatch(struct rocprof_json *file, struct dispatch *dispatch)
{
	const struct json_object *object = &file->object;
	const struct json_process *process = &file->process;
	struct str id = object->values[MEMBER_KERNEL], external = object->values[MEMBER_EXTERNAL];
	const struct json_symbol *symbol = id.len ? table_find(&process->symbols, id) : NULL;
	const struct str *region = external.len && process->regions.count
	                                   ? table_find(&process->regions, external)
	                                   : NULL;
	int64_t *launch = dispatch->launch;

	if (!symbol) {
		fail_unlisted(file, "kernel", id, "kernel_symbols");
		return STR("");
	}
	dispatch->place = rocm_stream(process->scope, process->pid, device_of(file, MEMBER_AGENT),
	                              json_object_int(object, MEMBER_STREAM),
	                              json_object_int(object, MEMBER_QUEUE));
	dispatch->recording = NO_NUMBER;
	dispatch->correlation = json_object_int(object, MEMBER_CORRELATION);
	dispatch->region = region ? *region : STR("");
	launch[LAUNCH_DISPATCH] = json_object_int(object, MEMBER_DISPATCH);
	launch[LAUNCH_THREAD] = json_object_int(object, MEMBER_THREAD);
	launch[LAUNCH_KERNEL] = json_object_int(object, MEMBER_KERNEL);
	for (unsigned i = 0; i < 6; i++)
		launch[LAUNCH_GRID_X + i] = json_object_int(object, MEMBER_GRID + i);
	launch[LAUNCH_GRID_SIZE] = launch[LAUNCH_WORKGROUP_SIZE] = NO_NUMBER;
	launch[LAUNCH_LDS] = json_object_int(object, MEMBER_LDS);
	launch[LAUNCH_SCRATCH] = json_object_int(object, MEMBER_SCRATCH);
	memcpy(&launch[LAUNCH_VGPR], symbol->registers, sizeof symbol->registers);
	return symbol->name;
}

void
rocprof_json_take_kernel(struct rocprof_json *file)
{
	struct dispatch dispatch;
	struct str name = read_dispatch(file, &dispatch);

	dispatch.start = json_object_need(&file->object, MEMBER_START);
	dispatch.end = json_object_need(&file->object, MEMBER_END);
	if (!has_failed(file))
		rocprof_add_kernel(&file->rocm, file->process.counters, &dispatch, name);
}

void
rocprof_json_take_counters(struct rocprof_json *file)
{
	struct json_process *process = &file->process;
	struct dispatch dispatch;
	struct str kernel = read_dispatch(file, &dispatch),
		   readings = file->object.values[MEMBER_READINGS];

	dispatch.start = json_object_int(&file->object, MEMBER_START);
	dispatch.end = json_object_int(&file->object, MEMBER_END);
	/* The 2024 releases leave the times out, or write 0. */
	if (!process->counters)
		process->counters = rocprof_counters_new(dispatch.start > 0);
	while (!has_failed(file) && json_object_next(&file->element, &readings)) {
		struct str id = file->element.values[MEMBER_COUNTER],
			   text = json_object_text(&file->element, MEMBER_VALUE);
		const struct str *name = id.len ? table_find(&process->counter_names, id) : NULL;
		struct number value;

		if (name)
			rocprof_add_reading(process->counters, &dispatch, kernel, *name,
			                    number_parse(text, &value) ? number_double(value)
			                                               : NAN);
		else
			fail_unlisted(file, "counter", id, "counters");
	}
}

void
rocprof_json_take_copy(struct rocprof_json *file)
{
	const struct json_object *object = &file->object;
	struct rocm *rocm = &file->rocm;
	struct event event;
	int64_t end = start_event(file, &event), from = device_of(file, MEMBER_SOURCE),
		to = device_of(file, MEMBER_DESTINATION);

	event.class = CLASS_MEMORY;
	rocm_add_int(rocm, "bytes", json_object_int(object, MEMBER_BYTES));
	rocm_add_int(rocm, "dst_device", from == NO_NUMBER ? NO_NUMBER : to);
	rocm_add_int(rocm, "tid", json_object_int(object, MEMBER_THREAD));
	rocm_link(rocm, false, file->process.scope, json_object_int(object, MEMBER_CORRELATION));
	put_event(file,
	          rocm_stream(file->process.scope, file->process.pid, from == NO_NUMBER ? to : from,
	                      json_object_int(object, MEMBER_STREAM), NO_NUMBER),
	          &event, end);
}

void
rocprof_json_take_allocation(struct rocprof_json *file)
{
	struct event event;
	int64_t end = start_event(file, &event);

	rocm_add_int(&file->rocm, "bytes", json_object_int(&file->object, MEMBER_ALLOCATED));
	rocm_add_text(&file->rocm, "address", json_object_text(&file->object, MEMBER_ADDRESS));
	rocm_add_int(&file->rocm, "on_device", device_of(file, MEMBER_AGENT));
	rocm_add_allocation(&file->rocm, event.name,
	                    json_object_int(&file->object, MEMBER_ALLOCATED),
	                    rocm_address(json_object_text(&file->object, MEMBER_ADDRESS)),
	                    device_of(file, MEMBER_AGENT));
	put_event(file, thread_of(file), &event, end);
}

/* In the sort by correlation, a text precedes its marker. */
enum marker_item { ITEM_TEXT, ITEM_MARKER };

struct marker {
	struct rocm_place place;
	int64_t start, end;
	struct str category, operation;
	int64_t class;
};

static void
hold(struct rocprof_json *file, int64_t correlation, enum marker_item item, struct str data)
{
	struct json_process *process = &file->process;

	if (has_failed(file))
		return;
	if (!process->markers)
		process->markers = sorter_new(SORT_MEMORY);
	char *at = sorter_add(process->markers, sorter_key(correlation), 1, data.len);

	*at = (char)item;
	memcpy(at + 1, data.ptr, data.len);
}

void
rocprof_json_take_marker_text(struct rocprof_json *file)
{
	hold(file, json_object_need(&file->object, MEMBER_KEY), ITEM_TEXT,
	     json_object_text(&file->object, MEMBER_VALUE));
}

void
rocprof_json_take_marker(struct rocprof_json *file)
{
	struct event event;
	int64_t end = start_event(file, &event);
	const struct marker marker = {thread_of(file), event.ts,   end,
	                              event.category,  event.name, event.class};

	hold(file, json_object_int(&file->object, MEMBER_CORRELATION), ITEM_MARKER, KEY_OF(marker));
}

static void
put_marker(struct rocm *rocm, struct str data, const struct buf *text)
{
	struct marker marker;

	memcpy(&marker, data.ptr, sizeof marker);
	bool has_text = text && marker.class == CLASS_RANGE;
	struct event event = {.ts = marker.start,
	                      .class = has_text ? rocm_marker_class(buf_str(text)) : CLASS_NONE,
	                      .track = rocm_track(rocm, &marker.place, NULL),
	                      .category = marker.category,
	                      .name = has_text ? buf_str(text) : marker.operation};

	rocm_put(rocm, &event, marker.end);
}

void
rocprof_json_put_markers(struct rocprof_json *file)
{
	struct sorter *markers = file->process.markers;
	struct buf text = {0};
	uint64_t key_of_text = 0;

	if (!markers)
		return;
	for (struct sorted item; sorter_next(markers, &item);) {
		if (item.tie.ptr[0] == ITEM_TEXT) {
			key_of_text = item.key;
			text.len = 0;
			buf_add(&text, item.data);
		} else {
			put_marker(&file->rocm, item.data,
			           key_of_text && item.key == key_of_text ? &text : NULL);
		}
	}
	buf_free(&text);
	sorter_free(markers);
}
