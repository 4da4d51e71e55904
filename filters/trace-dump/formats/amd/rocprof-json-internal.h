/* The inside of the reader of rocprofv3's JSON: rocprof-json.c and the files named after it. */
#ifndef ROCPROF_JSON_INTERNAL_H
#define ROCPROF_JSON_INTERNAL_H

#include "containers/json/json-walk.h"
#include "formats/amd/rocprof-kernels-internal.h"

/* The members that are used, of objects of every kind. rocprof-json-object.c has their paths. */
enum member {
	MEMBER_KIND,
	MEMBER_OPERATION,
	MEMBER_CORRELATION,
	MEMBER_EXTERNAL,
	MEMBER_START,
	MEMBER_END,
	MEMBER_THREAD,
	MEMBER_STREAM,
	MEMBER_AGENT,
	MEMBER_QUEUE,
	MEMBER_KERNEL,
	MEMBER_DISPATCH,
	MEMBER_GRID,                        /* x, y and z */
	MEMBER_WORKGROUP = MEMBER_GRID + 3, /* likewise */
	MEMBER_LDS = MEMBER_WORKGROUP + 3,
	MEMBER_SCRATCH,
	MEMBER_SOURCE,
	MEMBER_DESTINATION,
	MEMBER_BYTES,
	MEMBER_ALLOCATED,
	MEMBER_ADDRESS,
	MEMBER_ARGS,
	MEMBER_READINGS,
	MEMBER_COUNTER,
	MEMBER_PID,
	MEMBER_ID,
	MEMBER_TYPE,
	MEMBER_GPU_NUMBER,
	MEMBER_PRODUCT,
	MEMBER_NAME,
	MEMBER_KEY,
	MEMBER_VALUE,
	MEMBER_OPERATIONS,
	MEMBER_KERNEL_NAME,
	MEMBER_VGPR,
	MEMBER_ACCUM_VGPR,
	MEMBER_SGPR,
	MEMBER_COUNT
};

/* The latest object of a list, and its layout, which the next one most likely has too. */
struct json_object {
	struct json_walk *walk;
	/* As written, in the input, until it is read on; empty for a member that is not there. */
	struct str values[MEMBER_COUNT + 1];
	struct buf steps, between; /* what stood before each value, and after the last */
	struct buf path, text;
};

/* A json_parser, whose state is a json_object. */
const char *json_object_parse(void *state, const char *at);
/* Takes the next element off a list that is one of an object's values; false after the last. */
bool json_object_next(struct json_object *element, struct str *list);
void json_object_free(struct json_object *object);
/* Unquoted, until the next call on this object. */
struct str json_object_text(struct json_object *object, enum member member);
/* Notes, as the input's error, that a member is missing or no whole number. */
int64_t json_object_fail(const struct json_object *object, enum member member);

/* NO_NUMBER if the member is not there, or after an error. */
static inline int64_t
json_object_int(const struct json_object *object, enum member member)
{
	int64_t number = NO_NUMBER;

	if (!object->values[member].len || num_int_padded(object->values[member], &number))
		return number;
	return json_object_fail(object, member);
}

static inline int64_t
json_object_need(const struct json_object *object, enum member member)
{
	return object->values[member].len ? json_object_int(object, member)
	                                  : json_object_fail(object, member);
}

struct json_kind {
	struct str name, *operations;
	size_t operation_count;
	enum event_class class;
};

struct json_symbol {
	struct str name;
	int64_t registers[3]; /* from LAUNCH_VGPR on */
};

/* What one process's lists tell those after them. Ids are keys as they were written. */
struct json_process {
	int64_t scope, pid, gpu_count;
	struct table agents;                 /* int64_t: the device, or NO_NUMBER */
	struct table symbols;                /* struct json_symbol */
	struct table counter_names, regions; /* struct str */
	struct buf kinds;                    /* struct json_kind */
	struct arena texts;
	struct counters *counters;
	struct sorter *markers; /* and their texts, of which there is one for each */
};

struct rocprof_json {
	struct json_walk walk;
	struct rocm rocm;
	struct json_object object, element;
	struct json_process process;
	void (*take)(struct rocprof_json *file); /* for the objects of the current list */
};

/* rocprof-json-events.c: each takes the file's `object`. */
void rocprof_json_take_call(struct rocprof_json *file);
void rocprof_json_take_kernel(struct rocprof_json *file);
void rocprof_json_take_counters(struct rocprof_json *file);
void rocprof_json_take_copy(struct rocprof_json *file);
void rocprof_json_take_allocation(struct rocprof_json *file);
void rocprof_json_take_marker(struct rocprof_json *file);
void rocprof_json_take_marker_text(struct rocprof_json *file);
/* Puts the markers, with their texts, and frees them. */
void rocprof_json_put_markers(struct rocprof_json *file);

#endif
