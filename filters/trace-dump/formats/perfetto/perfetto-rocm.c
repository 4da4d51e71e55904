/* The conventions of rocprofv3, rocprofiler-systems and omnitrace in Perfetto traces. */
#include <ctype.h>

#include "formats/perfetto/perfetto-internal.h"
#include "mem.h"
#include "sink/comm.h"
#include "sink/words.h"
#include "text/json.h"

enum role { ROLE_API, ROLE_RANGE, ROLE_KERNEL, ROLE_COPY, ROLE_EITHER, ROLE_NONE };

#define CATEGORY(name, role)                                                                       \
	{                                                                                          \
		{name, sizeof(name) - 1}, role                                                     \
	}

static const struct {
	struct str name;
	enum role role;
} categories[] = {
	CATEGORY("hip_api", ROLE_API),
	CATEGORY("hsa_api", ROLE_API),
	CATEGORY("rccl_api", ROLE_API),
	CATEGORY("rocdecode_api", ROLE_API),
	CATEGORY("rocjpeg_api", ROLE_API),
	CATEGORY("hip", ROLE_API),
	CATEGORY("marker_api", ROLE_RANGE),
	CATEGORY("user", ROLE_RANGE),
	CATEGORY("kernel_dispatch", ROLE_KERNEL),
	CATEGORY("memory_copy", ROLE_COPY),
	CATEGORY("device_hip", ROLE_EITHER),
	CATEGORY("hip_stream", ROLE_EITHER),
};

/* rocprofiler-systems and omnitrace put "rocm_" before most of them. */
static enum role
role_of(struct str category)
{
	/* With its prefix this is omnitrace's runtime; without, it may be anybody's word. */
	if (!category.len || str_is(category, "hip"))
		return ROLE_NONE;
	category = str_after(category, str_starts(category, "rocm_") ? 5 : 0);
#pragma GCC unroll 16
	for (size_t i = 0; i < LENGTH(categories); i++)
		if (str_eq(categories[i].name, category))
			return categories[i].role;
	return ROLE_NONE;
}

bool
perfetto_is_rocm_device(struct str category)
{
	enum role role = role_of(category);

	return role == ROLE_KERNEL || role == ROLE_COPY || role == ROLE_EITHER;
}

static struct str
annotation(const struct perfetto *perfetto, const char *key)
{
	return json_get(buf_str(&perfetto->args), str_from(key));
}

/* An agent is a number, or a string such as "Agent-4" or "GPU-0". */
static int64_t
agent_in(const struct perfetto *perfetto, const char *key)
{
	struct str json = annotation(perfetto, key);
	int64_t number;

	json.len -= str_ends(json, "\"");
	while (json.len && !isdigit((unsigned char)json.ptr[0]))
		json = str_after(json, 1);
	return num_int(json, &number) ? number : NO_NUMBER;
}

static int64_t
device_of(const struct perfetto *perfetto, const struct event *event)
{
	/* A copy to the host lies on a track named after the CPU, but is the GPU's work. */
	const char *const keys[] = {str_ends(event->name, "DEVICE_TO_HOST") ? "debug.src_agent"
	                                                                    : "debug.dst_agent",
	                            "debug.agent", "debug.node_id", "debug.device"};
	int64_t device = NO_NUMBER;

	for (size_t i = 0; i < LENGTH(keys) && device == NO_NUMBER; i++)
		device = agent_in(perfetto, keys[i]);
	return device;
}

static enum event_class
device_class(struct perfetto *perfetto, enum role role, struct str name)
{
	struct str operation = annotation(perfetto, "debug.op");

	if (role == ROLE_COPY ||
	    (role == ROLE_EITHER &&
	     (str_is(operation, "\"COPY\"") || annotation(perfetto, "debug.dst_agent").len)))
		return CLASS_MEMORY;
	if (role == ROLE_KERNEL || str_is(operation, "\"DISPATCH\"") ||
	    annotation(perfetto, "debug.kernel_id").len)
		return sink_kernel_class(perfetto->out, name);
	return CLASS_NONE;
}

static void
add_neutral_args(struct perfetto *perfetto, const struct event *event)
{
	const char *collective =
		event->class == CLASS_COMM ? comm_kernel_collective(event->name) : NULL;
	int64_t bytes = -1;

	if (event->class == CLASS_MEMORY &&
	    !num_int(annotation(perfetto, "debug.copy_bytes"), &bytes))
		num_int(annotation(perfetto, "debug.bytes"), &bytes);
	json_reopen(&perfetto->args);
	if (bytes >= 0)
		json_add_int(&perfetto->args, "bytes", bytes);
	if (collective)
		json_add_text(&perfetto->args, "collective", str_from(collective));
	json_close(&perfetto->args);
}

/* rocprofv3 has one track for a stream's number, on whatever GPUs, so its slices need not nest. */
static void
place_on_device(struct perfetto *perfetto, struct event *event, int *phase)
{
	int64_t dur;
	bool whole =
		*phase == 'B' && num_int(annotation(perfetto, "debug.delta_ns"), &dur) && dur >= 0;

	if (whole) {
		event->dur = dur;
		*phase = 'X';
	}
	event->track =
		perfetto_device_track(perfetto, event->track, device_of(perfetto, event), whole);
}

bool
perfetto_classify_rocm(struct perfetto *perfetto, struct event *event, int *phase)
{
	enum role role = role_of(event->category);

	if (role == ROLE_RANGE)
		event->class = words_step_or(event->name, CLASS_RANGE);
	if (role == ROLE_NONE || role == ROLE_RANGE)
		return false;
	event->class = role == ROLE_API ? CLASS_API : device_class(perfetto, role, event->name);
	if (role != ROLE_API && event->name.ptr) {
		place_on_device(perfetto, event, phase);
		add_neutral_args(perfetto, event);
		((struct descriptor *)event->track->note)->communicates |=
			event->class == CLASS_COMM;
		/* A flow's id is the correlation mixed with the process, so it hides a 0. */
		if (str_is(annotation(perfetto, "debug.corr_id"), "0"))
			return true;
	}
	/* One call can have several targets, and the clocks can disagree: the track tells the
	 * direction. */
	const struct numbers *lists[] = {&perfetto->flow_ids, &perfetto->last_flow_ids};

	for (size_t list = 0; list < LENGTH(lists); list++)
		for (size_t i = 0; i < lists[list]->count; i++)
			perfetto_link(perfetto, event, lists[list]->values[i]);
	return true;
}
