/*
 * Picks the members out of the objects of rocprofv3's JSON. Those of one list differ only in their
 * values, so what stands between the values is learnt from one and then only compared.
 */
#include "formats/amd/rocprof-json-internal.h"
#include "mem.h"

#define MOST_STEPS 256
#define MOST_LEVELS 4

static const char *const paths[MEMBER_COUNT] = {
	[MEMBER_KIND] = "kind",
	[MEMBER_OPERATION] = "operation",
	[MEMBER_CORRELATION] = "correlation_id.internal",
	[MEMBER_EXTERNAL] = "correlation_id.external",
	[MEMBER_START] = "start_timestamp",
	[MEMBER_END] = "end_timestamp",
	[MEMBER_THREAD] = "thread_id",
	[MEMBER_STREAM] = "stream_id.handle",
	[MEMBER_AGENT] = "agent_id.handle",
	[MEMBER_QUEUE] = "queue_id.handle",
	[MEMBER_KERNEL] = "kernel_id",
	[MEMBER_DISPATCH] = "dispatch_id",
	[MEMBER_GRID] = "grid_size.x",
	[MEMBER_GRID + 1] = "grid_size.y",
	[MEMBER_GRID + 2] = "grid_size.z",
	[MEMBER_WORKGROUP] = "workgroup_size.x",
	[MEMBER_WORKGROUP + 1] = "workgroup_size.y",
	[MEMBER_WORKGROUP + 2] = "workgroup_size.z",
	[MEMBER_LDS] = "group_segment_size",
	[MEMBER_SCRATCH] = "private_segment_size",
	[MEMBER_SOURCE] = "src_agent_id.handle",
	[MEMBER_DESTINATION] = "dst_agent_id.handle",
	[MEMBER_BYTES] = "bytes",
	[MEMBER_ALLOCATED] = "allocation_size",
	[MEMBER_ADDRESS] = "address",
	[MEMBER_ARGS] = "args",
	[MEMBER_READINGS] = "records",
	[MEMBER_COUNTER] = "counter_id.handle",
	[MEMBER_PID] = "pid",
	[MEMBER_ID] = "id.handle",
	[MEMBER_TYPE] = "type",
	[MEMBER_GPU_NUMBER] = "logical_node_type_id",
	[MEMBER_PRODUCT] = "product_name",
	[MEMBER_NAME] = "name",
	[MEMBER_KEY] = "key",
	[MEMBER_VALUE] = "value",
	[MEMBER_OPERATIONS] = "operations",
	[MEMBER_KERNEL_NAME] = "formatted_kernel_name",
	[MEMBER_VGPR] = "arch_vgpr_count",
	[MEMBER_ACCUM_VGPR] = "accum_vgpr_count",
	[MEMBER_SGPR] = "sgpr_count",
};

struct step {
	uint32_t gap;    /* the length of what precedes the value */
	uint32_t member; /* MEMBER_COUNT for a value that is not used */
};

/* Anything but an object whose members are wanted. */
static inline const char *
skip_value(struct json_object *object, const char *at)
{
	struct json_scan *scan = object->walk->scan;
	struct str text;

	if (*at == '"')
		return json_scan_string(scan, at, &text, &object->text);
	if ((*at | 0x20) == '{') {
		object->text.len = 0;
		return json_copy_value(scan, at, &object->text);
	}
	const char *end = json_skip_word(at);

	return end > at ? end : json_fault(scan, at, "expected a value");
}

/* NULL if the object has another layout, or any fault. */
static const char *
follow_layout(struct json_object *object, const char *at)
{
	const struct step *step = (const struct step *)object->steps.ptr;
	const char *expected = object->between.ptr, *end = object->walk->scan->end;

	for (size_t left = object->steps.len / sizeof *step; left; left--, step++) {
		if (step->gap > (size_t)(end - at) || memcmp(at, expected, step->gap) != 0)
			return NULL;
		expected += step->gap;
		at += step->gap;
		if (left == 1)
			return at;
		const char *value = at;

		if (*at == '{' || !(at = skip_value(object, at)))
			return NULL;
		object->values[step->member] = str_between(value, at);
	}
	return NULL;
}

static void
add_step(struct json_object *object, struct str gap, uint32_t member)
{
	const struct step step = {(uint32_t)gap.len, member};

	if (object->steps.len > MOST_STEPS * sizeof step)
		return;
	buf_add(&object->steps, KEY_OF(step));
	buf_add(&object->between, gap);
}

static uint32_t
member_at(struct str path)
{
	uint32_t member = 0;

	while (member < MEMBER_COUNT && !str_is(path, paths[member]))
		member++;
	return member;
}

static const char *learn_object(struct json_object *object, const char *at, const char **last_value,
                                int level);

static const char *
learn_member(struct json_object *object, const char *at, const char **last_value, int level)
{
	struct json_scan *scan = object->walk->scan;
	struct str key;

	if (*at != '"')
		return json_fault(scan, at, "expected a key in quotes");
	if (!(at = json_scan_string(scan, at, &key, &object->text)))
		return NULL;
	if (*(at = json_skip_space(at)) != ':')
		return json_fault(scan, at, "expected a colon");
	const char *value = json_skip_space(at + 1);

	if (*value == '{' && level < MOST_LEVELS) {
		/* These two only wrap members that other objects have directly. */
		if (!str_is(key, "dispatch_info") && !str_is(key, "dispatch_data")) {
			buf_add(&object->path, key);
			buf_add_char(&object->path, '.');
		}
		return learn_object(object, value, last_value, level + 1);
	}
	buf_add(&object->path, key);
	uint32_t member = member_at(buf_str(&object->path));

	if (!(at = skip_value(object, value)))
		return NULL;
	add_step(object, str_between(*last_value, value), member);
	object->values[member] = str_between(value, at);
	return *last_value = at;
}

static const char *
learn_object(struct json_object *object, const char *at, const char **last_value, int level)
{
	size_t base = object->path.len;

	for (at = json_skip_space(at + 1); *at != '}';) {
		object->path.len = base;
		if (!(at = learn_member(object, at, last_value, level)))
			return NULL;
		if (*(at = json_skip_space(at)) == ',')
			at = json_skip_space(at + 1);
		else if (*at != '}')
			return json_fault(object->walk->scan, at,
			                  "expected a comma or a closing bracket");
	}
	return at + 1;
}

const char *
json_object_parse(void *state, const char *at)
{
	struct json_object *object = state;
	const char *end = follow_layout(object, at), *last_value = at;

	if (end)
		return end;
	memset(object->values, 0, sizeof object->values);
	object->steps.len = object->between.len = object->path.len = 0;
	end = *at == '{' ? learn_object(object, at, &last_value, 0)
	                 : json_fault(object->walk->scan, at, "expected an object");
	if (end)
		add_step(object, str_between(last_value, end), MEMBER_COUNT);
	if (!end || object->steps.len > MOST_STEPS * sizeof(struct step))
		object->steps.len = 0;
	return end;
}

bool
json_object_next(struct json_object *element, struct str *list)
{
	if (!list->len)
		return false;
	const char *end = list->ptr + list->len, *at = json_skip_space(list->ptr);

	if ((*at != '[' && *at != ',') || *(at = json_skip_space(at + 1)) == ']')
		return false;
	if (!(at = json_object_parse(element, at)) || at > end) {
		input_fail(element->walk->in,
		           "a list in this object holds something else than objects");
		return false;
	}
	*list = str_between(at, end);
	return true;
}

struct str
json_object_text(struct json_object *object, enum member member)
{
	struct str text = object->values[member];

	if (str_starts(text, "\""))
		json_scan_string(object->walk->scan, text.ptr, &text, &object->text);
	return text.len ? text : STR("");
}

int64_t
json_object_fail(const struct json_object *object, enum member member)
{
	struct str value = object->values[member];

	if (value.len)
		input_fail(object->walk->in, "%s '%.*s' is no whole number that 64 bits hold",
		           paths[member], STR_SHOWN(value));
	else
		input_fail(object->walk->in, "this object has no %s", paths[member]);
	return NO_NUMBER;
}

void
json_object_free(struct json_object *object)
{
	buf_free(&object->steps);
	buf_free(&object->between);
	buf_free(&object->path);
	buf_free(&object->text);
}
