/* The events of a report. Each is a type and one message, whose number says what it is. */
#include <inttypes.h>

#include "formats/nvidia/nsys-rep-internal.h"
#include "input/warning.h"
#include "mem.h"
#include "spill/disk-list.h"
#include "text/json.h"

#define SMALL_FIELDS 24
#define FIRST_BODY 100
#define EARLY_RANGES_MEMORY ((size_t)1 << 20)

/* A message: its numbers, of which an absent one is NO_NUMBER, and the one message inside it. */
struct fields {
	int64_t at[SMALL_FIELDS];
	uint32_t body_number;
	struct str body;
};

/* An export's name for a field. */
struct arg {
	int number;
	const char *key;
};

static void
decode(struct report *report, struct str bytes, struct fields *fields)
{
	struct proto message = proto_open(bytes, &report->corrupt);
	struct field field;

	for (size_t i = 0; i < SMALL_FIELDS; i++)
		fields->at[i] = NO_NUMBER;
	fields->body_number = 0;
	fields->body = STR("");
	while (proto_next(&message, &field)) {
		if (field.type == WIRE_VARINT && field.number < SMALL_FIELDS) {
			fields->at[field.number] = (int64_t)field.value;
		} else if (field.type == WIRE_BYTES && field.number >= FIRST_BODY) {
			fields->body_number = field.number;
			fields->body = field.bytes;
		}
	}
}

static void
add_args(struct report *report, const struct fields *fields, const struct arg *args)
{
	if (sink_drops_args(report->file.out))
		return;
	for (; args->number; args++)
		if (fields->at[args->number] != NO_NUMBER)
			json_add_int(&report->file.args, args->key, fields->at[args->number]);
}

/* NULL, with the error noted, if the report does not have it. */
static struct report_string *
find_string(struct report *report, int64_t id, struct str *text)
{
	if ((uint64_t)id >= report->string_count) {
		report_fail(report, "an event names a string that the report does not have");
		return NULL;
	}
	struct report_string *string = &report->strings[id];

	*text = (struct str){report->string_frame.ptr + string->offset, string->len};
	return string;
}

/* False, with the error noted, if the row lacks what every row has. */
static bool
set_span(struct report *report, struct nsight_row *row, int64_t start, int64_t end)
{
	if (!report_is_sound(report))
		return false;
	if (start == NO_NUMBER || row->owner == NO_NUMBER)
		return report_fail(report, "an event has no start or no process");
	row->event.ts = start;
	row->event.unended = end == NO_NUMBER;
	return row->event.unended || sink_set_end(report->file.out, &row->event, end);
}

static void
put_kernel(struct report *report, struct nsight_row *row, const struct fields *kernel)
{
	enum { NAME = 1, SHORT_NAME = 2, SIZES = 10 };
	static const struct arg args[] = {{21, "registersPerThread"},
	                                  {16, "staticSharedMemory"},
	                                  {17, "dynamicSharedMemory"},
	                                  {18, "localMemoryPerThread"},
	                                  {19, "localMemoryTotal"},
	                                  {20, "gridId"},
	                                  {0}};
	struct str name;
	struct report_string *string = find_string(
		report, kernel->at[kernel->at[NAME] == NO_NUMBER ? SHORT_NAME : NAME], &name);

	if (!string)
		return;
	row->event.category = STR("KERNEL");
	nsight_kernel(&report->file, row, name, &string->class, &kernel->at[SIZES]);
	add_args(report, kernel, args);
	nsight_put(&report->file, row);
}

static void
put_copy(struct report *report, struct nsight_row *row, const struct fields *copy)
{
	enum { KIND = 2 };
	static const struct arg args[] = {{1, "bytes"}, {4, "srcKind"}, {5, "dstKind"}, {0}};

	row->event.category = STR("MEMCPY");
	nsight_copy(&report->file, row, copy->at[KIND]);
	add_args(report, copy, args);
	nsight_put(&report->file, row);
}

static void
put_memset(struct report *report, struct nsight_row *row, const struct fields *fill)
{
	static const struct arg args[] = {{2, "value"}, {1, "bytes"}, {4, "memKind"}, {0}};

	row->event.category = STR("MEMSET");
	nsight_memset(&report->file, row);
	add_args(report, fill, args);
	nsight_put(&report->file, row);
}

static void
hold_sync(struct report *report, struct nsight_row *row, const struct fields *sync)
{
	enum { CUDA_EVENT = 1, TYPE_BEFORE_2025 = 2, RECORDING = 3, TYPE = 4 };
	int64_t type = sync->at[sync->at[TYPE] == NO_NUMBER ? TYPE_BEFORE_2025 : TYPE];

	if (type != NO_NUMBER)
		json_add_int(&report->file.args, "syncType", type);
	row->cuda_event = sync->at[CUDA_EVENT];
	row->recording = sync->at[RECORDING];
	nsight_hold_sync(&report->file, row);
}

static void
hold_recording(struct report *report, struct nsight_row *row, const struct fields *recording)
{
	enum { CUDA_EVENT = 1, RECORDING = 2 };

	row->cuda_event = recording->at[CUDA_EVENT];
	row->recording = recording->at[RECORDING];
	nsight_hold_recording(&report->file, row);
}

static void
refuse_device_row(struct report *report, int64_t type)
{
	report_fail(report,
	            "it holds device work of a kind that cannot be read (type %" PRId64
	            "), such as the replay of a whole graph",
	            type);
}

static void
read_device_row(struct report *report, struct str bytes, int64_t type)
{
	enum { START = 1, END, CORRELATION, DEVICE, CONTEXT, STREAM, PROCESS = 8 };
	static void (*const kinds[])(struct report *, struct nsight_row *,
	                             const struct fields *) = {
		[101 - FIRST_BODY] = put_kernel,     [102 - FIRST_BODY] = put_copy,
		[103 - FIRST_BODY] = put_memset,     [105 - FIRST_BODY] = hold_sync,
		[106 - FIRST_BODY] = hold_recording,
	};
	struct fields common, own;
	struct nsight_row row;

	decode(report, bytes, &common);
	uint32_t kind = common.body_number - FIRST_BODY;

	if (kind >= LENGTH(kinds) || !kinds[kind]) {
		if (report_is_sound(report))
			refuse_device_row(report, type);
		return;
	}
	decode(report, common.body, &own);
	nsight_start_row(&report->file, &row, STR(""));
	row.owner = common.at[PROCESS];
	row.correlation = common.at[CORRELATION];
	row.device = common.at[DEVICE];
	row.context = common.at[CONTEXT];
	row.stream = common.at[STREAM];
	if (!set_span(report, &row, common.at[START], common.at[END]))
		return;
	if (row.device == NO_NUMBER || row.stream == NO_NUMBER)
		report_fail(report, "a device row has no device or no stream");
	else
		kinds[kind](report, &row, &own);
}

/* Where tracing began and ended, and the profiler's notes on calls, which no export shows. */
static bool
is_bookkeeping(int64_t class)
{
	return (class >= 6 && class <= 11) || class == 31 || class == 32 || class == 102 ||
	       class == 103;
}

static void
read_call(struct report *report, struct str bytes)
{
	enum { START = 1, END, CORRELATION, CLASS = 6, NAME, THREAD = 13 };
	enum { RUNTIME = 0, DRIVER = 1, OVERHEAD = 3, C_LIBRARY = 27, BACKTRACE = 67 };
	static const struct arg args[] = {{8, "returnValue"}, {0}};
	struct nsight *file = &report->file;
	struct fields call;
	struct nsight_row row;
	struct str name;

	decode(report, bytes, &call);
	int64_t class = call.at[CLASS];
	bool is_cuda = class == RUNTIME || class == DRIVER || class == BACKTRACE;

	if (!is_cuda && class != OVERHEAD && class != C_LIBRARY) {
		report->left_out[LIBRARY_CALLS] += !report->corrupt && !is_bookkeeping(class);
		return;
	}
	nsight_start_row(file, &row,
	                 is_cuda             ? STR("RUNTIME")
	                 : class == OVERHEAD ? STR("PROFILER_OVERHEAD")
	                                     : STR("OSRT_API"));
	row.owner = call.at[THREAD];
	row.correlation = call.at[CORRELATION];
	if (!set_span(report, &row, call.at[START], call.at[END]) ||
	    !find_string(report, call.at[NAME], &name))
		return;
	if (is_cuda)
		nsight_call(file, &row, name, class);
	else
		nsight_on_host(file, &row, name, NSIGHT_THREAD);
	add_args(report, &call, args);
	nsight_put(file, &row);
}

static void
hold_range(struct report *report, struct str bytes)
{
	if (!report->early_ranges)
		report->early_ranges = disk_list_new(EARLY_RANGES_MEMORY);
	memcpy(disk_list_add(report->early_ranges, bytes.len), bytes.ptr, bytes.len);
}

static void
read_nvtx(struct report *report, struct str bytes, bool may_wait)
{
	enum { TYPE = 1, START, TEXT = 7, THREAD = 9, END, TEXT_ID = 12, DOMAIN_ID };
	struct field text = proto_find(bytes, TEXT, &report->corrupt);
	struct fields range;
	struct nsight_row row;

	decode(report, bytes, &range);
	struct nsight_nvtx nvtx = {.type = range.at[TYPE],
	                           .domain = range.at[DOMAIN_ID],
	                           .text = text.number ? text.bytes : STR("")};

	nsight_start_row(&report->file, &row, STR("NVTX_EVENTS"));
	row.owner = range.at[THREAD];
	if (!set_span(report, &row, range.at[START], range.at[END]) ||
	    (!text.number && range.at[TEXT_ID] != NO_NUMBER &&
	     !find_string(report, range.at[TEXT_ID], &nvtx.text)))
		return;
	if (may_wait && nsight_nvtx_lacks_domain(&report->file, row.owner, &nvtx))
		hold_range(report, bytes);
	else if (nsight_nvtx(&report->file, &row, &nvtx))
		nsight_put(&report->file, &row);
}

/* Its other fields are paths and arguments, which are private. */
static void
read_process(struct report *report, struct str bytes)
{
	enum { PROCESS = 2, FIRST_NAME = 5, NAME = 6 };
	struct str name = proto_find(bytes, NAME, &report->corrupt).bytes;

	name = name.len ? name : proto_find(bytes, FIRST_NAME, &report->corrupt).bytes;
	if (!name.len)
		return;
	struct nsight_process *process = nsight_process(
		&report->file, (int64_t)proto_find(bytes, PROCESS, &report->corrupt).value);

	if (!str_eq(process->name, name))
		process->name = sink_keep(report->file.out, name);
}

static void
read_diagnostic(struct report *report, struct str bytes)
{
	enum { SEVERITY = 3, WARNING = 2, ERROR = 3 };
	uint64_t severity = proto_find(bytes, SEVERITY, &report->corrupt).value;

	report->has_diagnostics |= severity == WARNING || severity == ERROR;
}

/* The types are those of an export's ENUM_NSYS_EVENT_TYPE. */
static void
leave_out(struct report *report, int64_t type)
{
	enum { MAPPED_FILE = 28, SAMPLE = 31, SCHEDULED = 41 };
	enum { KERNEL = 79, MEMORY = 80, GRAPH = 130, COPY = 142 };

	if (type == KERNEL || type == MEMORY || type == GRAPH || type == COPY)
		refuse_device_row(report, type);
	else if (type != MAPPED_FILE)
		report->left_out[type == SAMPLE      ? CPU_SAMPLES
		                 : type == SCHEDULED ? SCHEDULING
		                                     : OTHER_EVENTS]++;
}

static void
read_event(struct report *report, struct str bytes)
{
	enum { TYPE = 1, NVTX = 102, DEVICE_ROW = 107, CALL, DIAGNOSTIC = 110, PROCESS = 113 };
	enum { GRAPH_TYPE = 130 };
	struct proto message = proto_open(bytes, &report->corrupt);
	struct field field, body = {0};
	int64_t type = 0;

	while (proto_next(&message, &field))
		if (field.number == TYPE)
			type = (int64_t)field.value;
		else if (field.type == WIRE_BYTES && field.number >= FIRST_BODY)
			body = field;
	if (!report_is_sound(report))
		return;
	switch (type == GRAPH_TYPE ? 0 : body.number) {
	case DEVICE_ROW:
		read_device_row(report, body.bytes, type);
		break;
	case CALL:
		read_call(report, body.bytes);
		break;
	case NVTX:
		read_nvtx(report, body.bytes, true);
		break;
	case PROCESS:
		read_process(report, body.bytes);
		break;
	case DIAGNOSTIC:
		read_diagnostic(report, body.bytes);
		break;
	default:
		leave_out(report, type);
	}
}

void
report_read_events(struct report *report, struct str frame)
{
	enum { EVENT = 1 };
	struct proto events = proto_open(frame, &report->corrupt);
	struct field event;

	while (proto_next(&events, &event))
		if (event.number == EVENT)
			read_event(report, event.bytes);
	report_is_sound(report);
}

void
report_read_thread_names(struct report *report, struct str frame)
{
	enum { EACH = 1, NAME = 2, THREAD = 4 };
	struct proto threads = proto_open(frame, &report->corrupt);
	struct field each;
	struct fields thread;
	struct str name;

	while (proto_next(&threads, &each)) {
		if (each.number != EACH)
			continue;
		decode(report, each.bytes, &thread);
		if (nsight_has_events(&report->file, thread.at[THREAD]) &&
		    find_string(report, thread.at[NAME], &name))
			nsight_name_thread(&report->file, thread.at[THREAD], name);
	}
}

void
report_finish_events(struct report *report)
{
	static const char *const kinds[KINDS_LEFT_OUT] = {
		[CPU_SAMPLES] = "a CPU sample is not read",
		[SCHEDULING] = "a context switch of a CPU thread is not read",
		[LIBRARY_CALLS] = "a call of a library other than CUDA's or C's is not read",
		[OTHER_EVENTS] = "an event of another kind, such as a GPU metric, is not read",
	};
	struct warning warning = {.kind = WARNING_LEFT_OUT, .file = report->file.in->name};
	struct str range;

	if (report->early_ranges) {
		while (disk_list_next(report->early_ranges, &range))
			read_nvtx(report, range, false);
		disk_list_free(report->early_ranges);
	}
	nsight_put_syncs(&report->file);
	for (size_t i = 0; i < KINDS_LEFT_OUT; i++) {
		warning.count = report->left_out[i];
		if (warning.count)
			warning_tell(warning, "%s", kinds[i]);
	}
	if (report->has_diagnostics && !report->file.has_kernels && !*report->file.in->error)
		warning_tell((struct warning){.kind = WARNING_DOUBTFUL, .file = warning.file},
		             "no kernels were recorded; the report's diagnostics may say why");
}
