/* What the planes, lines and events of XLA's profiler mean. */
#include <inttypes.h>

#include "base/number.h"
#include "base/units.h"
#include "formats/xla/xla-internal.h"
#include "mem.h"
#include "sink/comm.h"
#include "sink/words.h"
#include "text/json.h"
#include "text/text.h"

enum plane_kind { PLANE_OTHER, PLANE_HOST, PLANE_GPU, PLANE_TPU };

enum line_kind {
	LINE_OTHER, /* on a device, it repeats or spans the work */
	LINE_THREAD,
	LINE_STREAM,
	LINE_TPU_OPS,
	LINE_TPU_MODULES,
	LINE_TPU_COUNTERS,
	LINE_STEPS,
	LINE_RANGES,
};

struct xla_line {
	enum line_kind kind;
	struct track *track;
};

/* The program that a TPU runs. */
struct run {
	int64_t end;
	size_t link_len;
	char link[STR_PADDING];
};

struct xla
xla_start(struct input *in, struct sink *out)
{
	return (struct xla){.in = in, .out = out, .runs = TABLE_OF(struct run *)};
}

void
xla_finish(struct xla *xla)
{
	table_free(&xla->runs);
	buf_free(&xla->name);
	buf_free(&xla->link);
	buf_free(&xla->text);
}

static enum plane_kind
kind_of_plane(struct str name, int64_t *device)
{
	bool is_gpu = str_starts(name, "/device:GPU:");

	*device = NO_NUMBER;
	if (!is_gpu && !str_starts(name, "/device:TPU:"))
		return str_is(name, "/host:CPU") ? PLANE_HOST : PLANE_OTHER;
	struct str rest = str_after(name, strlen("/device:GPU:")),
		   digits = units_take_digits(&rest);

	if (rest.len || !units_decimal(digits, 0, device))
		return PLANE_OTHER;
	return is_gpu ? PLANE_GPU : PLANE_TPU;
}

bool
xla_knows_plane(struct str name)
{
	return kind_of_plane(name, &(int64_t){0}) != PLANE_OTHER;
}

static enum line_kind
kind_of_line(enum plane_kind plane, struct str name)
{
	if (plane == PLANE_OTHER || plane == PLANE_HOST)
		return plane == PLANE_HOST ? LINE_THREAD : LINE_OTHER;
	if (plane == PLANE_GPU && str_starts(name, "Stream #"))
		return LINE_STREAM;
	if (plane == PLANE_TPU && str_is(name, "XLA Ops"))
		return LINE_TPU_OPS;
	if (plane == PLANE_TPU && str_is(name, "XLA Modules"))
		return LINE_TPU_MODULES;
	if (plane == PLANE_TPU && str_is(name, "_counters_"))
		return LINE_TPU_COUNTERS;
	if (words_any(name, str_is, LIST("XLA Modules", "XLA TraceMe", "TensorFlow Name Scope")))
		return LINE_RANGES;
	return str_is(name, "Steps") ? LINE_STEPS : LINE_OTHER;
}

enum xla_stat
xla_stat_named(struct str name)
{
	static const char *const names[STAT_OTHER] = {
		[STAT_CORRELATION_ID] = "correlation_id",
		[STAT_KERNEL_DETAILS] = "kernel_details",
		[STAT_MEMCPY_DETAILS] = "memcpy_details",
		[STAT_MEMSET_DETAILS] = "memset_details",
		[STAT_HLO_CATEGORY] = "hlo_category",
		[STAT_HLO_OP] = "hlo_op",
		[STAT_LONG_NAME] = "long_name",
		[STAT_STEP_NUM] = "step_num",
		[STAT_RUN_ID] = "run_id",
		[STAT_DEVICE_ORDINAL] = "device_ordinal",
		[STAT_ORIGIN_TYPE] = "_pt",
		[STAT_ORIGIN] = "_p",
		[STAT_TARGET_TYPE] = "_ct",
		[STAT_TARGET] = "_c",
	};
	enum xla_stat stat = 0;

#pragma GCC unroll 16
	for (; stat < STAT_OTHER; stat++)
		if (str_is(name, names[stat]))
			break;
	return stat;
}

void
xla_set_text(struct xla_stats *stats, enum xla_stat stat, struct str text)
{
	struct number number;
	bool is_number = text.len && (*text.ptr == '-' || (unsigned)(*text.ptr - '0') < 10) &&
	                 number_parse(text, &number) && !number.is_real;

	stats->present |= 1U << stat;
	stats->values[stat] = (struct xla_value){text, is_number ? (uint64_t)number.whole : 0};
}

static bool
has(const struct xla_event *source, enum xla_stat stat)
{
	return source->stats.present >> stat & 1;
}

static struct str
text_of(const struct xla_event *source, enum xla_stat stat)
{
	return has(source, stat) ? source->stats.values[stat].text : STR("");
}

static uint64_t
number_of(const struct xla_event *source, enum xla_stat stat)
{
	return has(source, stat) ? source->stats.values[stat].number : 0;
}

/* A TPU's operations have no id. Each belongs to the run that was written last before it. */
static bool
follow_run(struct event *event)
{
	struct run *run = event->track->note;

	if (event->class == CLASS_RANGE) {
		run->end = event->ts + event->dur;
		run->link_len = event->link.len < sizeof run->link ? event->link.len : 0;
		memcpy(run->link, event->link.ptr, run->link_len);
	} else if (event->ts <= run->end) {
		event->link = (struct str){run->link, run->link_len};
	}
	return true;
}

struct xla_line *
xla_add_line(struct xla *xla, struct str key, struct str plane, int64_t id, struct str name)
{
	struct xla_line *line = sink_alloc(xla->out, sizeof *line);
	struct track *track = sink_track(xla->out, key, NULL);
	enum plane_kind kind = kind_of_plane(plane, &track->device);

	*line = (struct xla_line){kind_of_line(kind, name), track};
	track->pid = track->tid = STR("");
	track->name =
		name.len ? sink_keep(xla->out, name) : sink_keepf(xla->out, "thread %" PRId64, id);
	if (kind == PLANE_OTHER)
		track->name = sink_keepf(xla->out, "%.*s %s", STR_SHOWN(plane), track->name.ptr);
	if (kind == PLANE_HOST)
		track->tid = sink_keepf(xla->out, "%" PRId64, id);
	if (line->kind == LINE_TPU_OPS || line->kind == LINE_TPU_MODULES) {
		struct run **run = table_get(&xla->runs, KEY_OF(track->device), NULL);

		track->note = *run = *run ? *run : sink_alloc(xla->out, sizeof **run);
		track->amend = follow_run;
	}
	return line;
}

/* Appends a link whose id is a pair of numbers, which the file writes signed or unsigned. */
static void
link_pair(struct xla *xla, enum link_type type, bool origin, uint64_t first, uint64_t second)
{
	link_add_number(&xla->link, type, origin, first);
	buf_add_char(&xla->link, '.');
	number_put_whole(&xla->link, second);
}

static void
link_correlation(struct xla *xla, const struct xla_event *source, bool origin)
{
	if (number_of(source, STAT_CORRELATION_ID))
		link_add_number(&xla->link, LINK_LAUNCH, origin,
		                number_of(source, STAT_CORRELATION_ID));
}

/* The details of a copy are words such as "kind:pinned size:4096". */
static void
add_bytes(struct buf *args, struct str details)
{
	int64_t bytes;

	for (struct str word, key; str_split(&details, ' ', &word);)
		if (str_split(&word, ':', &key) &&
		    (str_is(key, "size") || str_is(key, "num_bytes")) && word.len &&
		    units_decimal(word, 0, &bytes)) {
			json_add_int(args, "bytes", bytes);
			return;
		}
}

static enum event_class
classify_on_stream(struct xla *xla, const struct xla_event *source)
{
	link_correlation(xla, source, false);
	if (has(source, STAT_MEMCPY_DETAILS) || has(source, STAT_MEMSET_DETAILS)) {
		add_bytes(source->args,
		          text_of(source, has(source, STAT_MEMCPY_DETAILS) ? STAT_MEMCPY_DETAILS
		                                                           : STAT_MEMSET_DETAILS));
		return CLASS_MEMORY;
	}
	/* Newer tracers show as kernels the copies that older ones show as copies. */
	if (words_any(source->name, str_starts,
	              LIST("__amd_rocclr_copyBuffer", "__amd_rocclr_fillBuffer")))
		return CLASS_MEMORY;
	if (!has(source, STAT_KERNEL_DETAILS))
		return CLASS_NONE;
	if (sink_kernel_class(xla->out, source->name) != CLASS_COMM)
		return CLASS_COMPUTE;
	struct str operation = text_of(source, STAT_HLO_OP);
	const char *collective = comm_kernel_collective(source->name);

	if (!collective)
		collective = text_find(operation, STR("collective-permute"))
		                     ? "send_recv"
		                     : comm_collective(operation);
	if (collective)
		json_add_text(source->args, "collective", str_from(collective));
	return CLASS_COMM;
}

/* The collective that the name of an instruction or its category holds, or NULL. */
static const char *
hlo_collective(struct str text)
{
	static const char *const collectives[][2] = {
		{"all-reduce", "all_reduce"},
		{"all-gather", "all_gather"},
		{"all-to-all", "all_to_all"},
		{"reduce-scatter", "reduce_scatter"},
		{"collective-permute", "collective_permute"},
		{"collective-broadcast", "collective_broadcast"},
		{"collective-", "collective"},
	};

	for (size_t i = 0; i < LENGTH(collectives); i++)
		if (text_find(text, str_from(collectives[i][0])))
			return collectives[i][1];
	return NULL;
}

static enum event_class
classify_tpu_operation(struct xla *xla, const struct xla_event *source)
{
	struct str category = text_of(source, STAT_HLO_CATEGORY);
	const char *collective = hlo_collective(category);

	/* These enclose other operations. */
	if (words_any(category, str_is, LIST("while", "conditional", "call", "megacore fusion")))
		return CLASS_NONE;
	if (!collective && str_starts(category, "async-"))
		collective = hlo_collective(source->name);
	if (collective) {
		json_add_text(source->args, "collective", str_from(collective));
		return CLASS_COMM;
	}
	if (words_any(category, str_is,
	              LIST("copy-start", "copy-done", "async-start", "async-done")))
		return CLASS_MEMORY;
	return sink_user_kernel_class(xla->out, source->name);
}

/* TensorFlow calls an operator SCOPE:TYPE, and displays the type. */
static bool
is_tensorflow_operator(struct str long_name)
{
	struct str scope;

	return long_name.len && str_split(&long_name, ':', &scope) && scope.len && long_name.len &&
	       !memchr(long_name.ptr, ':', long_name.len);
}

static enum event_class
classify_on_thread(struct xla *xla, const struct xla_event *source, struct event *event)
{
	bool enqueues = str_is(source->name, "DoEnqueueProgram");

	if (!source->duration_ps)
		event->kind = KIND_INSTANT;
	link_correlation(xla, source, true);
	if (enqueues && has(source, STAT_RUN_ID))
		link_pair(xla, LINK_LAUNCH, true, number_of(source, STAT_DEVICE_ORDINAL),
		          number_of(source, STAT_RUN_ID));
	if (has(source, STAT_ORIGIN))
		link_pair(xla, LINK_FLOW, true, number_of(source, STAT_ORIGIN_TYPE),
		          number_of(source, STAT_ORIGIN));
	if (has(source, STAT_TARGET))
		link_pair(xla, LINK_FLOW, false, number_of(source, STAT_TARGET_TYPE),
		          number_of(source, STAT_TARGET));
	if (enqueues || has(source, STAT_CORRELATION_ID))
		return CLASS_API;
	if (has(source, STAT_STEP_NUM)) {
		xla->name.len = 0;
		buf_add(&xla->name, source->name);
		buf_printf(&xla->name, "#%" PRId64, (int64_t)number_of(source, STAT_STEP_NUM));
		event->name = buf_str(&xla->name);
		return CLASS_STEP;
	}
	if (has(source, STAT_HLO_OP) || is_tensorflow_operator(text_of(source, STAT_LONG_NAME)))
		return CLASS_OP;
	/* A dollar starts a Python frame. Nothing tells the user's ranges from the runtime's. */
	return event->kind == KIND_INSTANT || str_starts(source->name, "$") ? CLASS_NONE
	                                                                    : CLASS_RANGE;
}

/* A sample for each stat that is a number, but for those that give the time again. */
static void
put_counters(struct xla *xla, struct track *track, int64_t ts, struct str args)
{
	struct number number;

	for (struct str key, value; json_next_member(&args, &key, &value);) {
		if (str_ends(key, "_ps") || !number_parse(json_text(value, &xla->text), &number))
			continue;
		struct event event = {.kind = KIND_COUNTER,
		                      .track = track,
		                      .ts = ts,
		                      .name = text_of_json(key, &xla->name)};

		xla->text.len = 0;
		number_put(&xla->text, number);
		event.value = buf_str(&xla->text);
		sink_put(xla->out, &event);
	}
}

static int64_t
whole_ns(int64_t ps)
{
	return ps / 1000 - (ps % 1000 < 0);
}

/* Both ends are cut to nanoseconds, so that what nests in the file still nests. */
static bool
set_times(const struct xla_event *source, struct event *event)
{
	int64_t start = whole_ns(source->offset_ps), end_ps;

	if (__builtin_add_overflow(source->offset_ps, source->duration_ps, &end_ps))
		return false;
	event->dur = whole_ns(end_ps) - start;
	return !__builtin_add_overflow(source->base_ns, start, &event->ts);
}

void
xla_put(struct xla *xla, const struct xla_line *line, const struct xla_event *source)
{
	struct event event = {.track = line->track,
	                      .name = source->name,
	                      .category = text_of(source, STAT_HLO_CATEGORY)};

	if (!set_times(source, &event)) {
		input_fail(xla->in, "the time of '%.*s' does not fit 64 bits",
		           STR_SHOWN(event.name));
		return;
	}
	xla->link.len = 0;
	switch (line->kind) {
	case LINE_THREAD:
		event.class = classify_on_thread(xla, source, &event);
		break;
	case LINE_STREAM:
		event.class = classify_on_stream(xla, source);
		break;
	case LINE_TPU_OPS:
		event.class = classify_tpu_operation(xla, source);
		break;
	case LINE_TPU_MODULES:
		event.class = CLASS_RANGE;
		if (has(source, STAT_RUN_ID))
			link_pair(xla, LINK_LAUNCH, false, (uint64_t)line->track->device,
			          number_of(source, STAT_RUN_ID));
		break;
	case LINE_TPU_COUNTERS:
		put_counters(xla, line->track, event.ts, json_close(source->args));
		return;
	case LINE_STEPS:
	case LINE_RANGES:
		event.class = line->kind == LINE_STEPS ? CLASS_STEP : CLASS_RANGE;
		break;
	case LINE_OTHER:
		break;
	}
	event.link = buf_str(&xla->link);
	event.args = json_close(source->args);
	sink_put(xla->out, &event);
}
