/* The cuda_gpu_trace report of nsys stats: device work, with neither calls nor processes. */
#include <inttypes.h>

#include "base/units.h"
#include "formats/nvidia/nvidia-csv-internal.h"
#include "mem.h"
#include "sink/comm.h"
#include "text/json.h"
#include "text/text.h"

#define FIRST_NAMES LIST("Start", "Duration", "CorrId")

enum { START, DURATION, CORRELATION };
/* The numbers of a kernel's launch, after the six sizes. */
enum { LAUNCH_REGISTERS = 6, LAUNCH_CORRELATION, LAUNCH_NUMBERS };

/* What a kernel's name tells. Zeroed, it is yet to be found out. */
struct kernel {
	enum event_class class;
	uint32_t label_memo;
	const char *collective;
};

/* A column whose name ends in its unit, and the places by which that moves the point. */
struct measure {
	int col, places;
};

struct gpu_trace {
	struct printed_table table;
	struct sink *out;
	int start_places, duration_places;
	int name, device, stream, launch[LAUNCH_NUMBERS], source_kind, target_kind;
	struct measure bytes;
	struct buf args, copy_name;
};

/* What stands in the parentheses that end the text; empty if it has none. */
static struct str
in_parentheses(struct str text)
{
	size_t start = text.len;

	while (start && text.ptr[start - 1] != '(')
		start--;
	return start && str_ends(text, ")") ? (struct str){text.ptr + start, text.len - start - 1}
	                                    : STR("");
}

static int
time_places(const struct csv_table *csv, int col)
{
	int places = nvidia_time_places(in_parentheses(csv->names[col]));

	if (places < 0)
		input_fail(csv->in, "the column %.*s has no known unit of time",
		           STR_SHOWN(csv->names[col]));
	return places;
}

static struct measure
find_bytes(const struct csv_table *csv)
{
	static const struct {
		const char *name;
		int places;
	} spellings[] = {
		{"Bytes", 0},      {"Bytes (B)", 0},  {"Bytes (KB)", 3},
		{"Bytes (MB)", 6}, {"Bytes (GB)", 9},
	};
	struct measure bytes = {-1, 0};

	for (size_t i = 0; i < LENGTH(spellings) && bytes.col < 0; i++)
		bytes = (struct measure){csv_table_column(csv, spellings[i].name),
		                         spellings[i].places};
	return bytes;
}

static void
find_columns(struct gpu_trace *file)
{
	static const char *const sizes[] = {"GrdX", "GrdY", "GrdZ", "BlkX", "BlkY", "BlkZ"};
	const struct csv_table *csv = &file->table.csv;

	file->start_places = time_places(csv, START);
	file->duration_places = time_places(csv, DURATION);
	file->name = csv_table_need(csv, "Name");
	file->device = csv_table_need(csv, "Device");
	file->stream = csv_table_need(csv, "Strm");
	for (size_t i = 0; i < LENGTH(sizes); i++)
		file->launch[i] = csv_table_column(csv, sizes[i]);
	file->launch[LAUNCH_REGISTERS] = csv_table_column(csv, "Reg/Trd");
	file->launch[LAUNCH_CORRELATION] = CORRELATION;
	file->source_kind = csv_table_column(csv, "SrcMemKd");
	file->target_kind = csv_table_column(csv, "DstMemKd");
	file->bytes = find_bytes(csv);
}

static int64_t
number_in(const struct gpu_trace *file, int col)
{
	int64_t number;

	return csv_table_int(&file->table.csv, col, &number) ? number : NO_NUMBER;
}

static void
add_number(struct buf *args, const char *key, int64_t number)
{
	if (number != NO_NUMBER)
		json_add_int(args, key, number);
}

static void
add_launch(struct buf *args, const int64_t *launch)
{
	nvidia_add_sizes(args, launch);
	add_number(args, "registersPerThread", launch[LAUNCH_REGISTERS]);
	add_number(args, "correlationId", launch[LAUNCH_CORRELATION]);
}

static void
have_launches_drafted(struct gpu_trace *file)
{
	struct csv_ahead *ahead = &file->table.csv.ahead;

	*ahead = (struct csv_ahead){.memo_size = sizeof(struct kernel),
	                            .memo_col = file->name,
	                            .draft = add_launch,
	                            .draft_count = LAUNCH_NUMBERS};
	memcpy(ahead->draft_cols, file->launch, sizeof file->launch);
}

static void
describe_launch(struct gpu_trace *file)
{
	struct str draft = file->table.csv.draft;
	int64_t launch[LAUNCH_NUMBERS];

	if (draft.len) {
		buf_add_char(&file->args, file->args.len ? ',' : '{');
		buf_add(&file->args, str_after(draft, strlen("{")));
		return;
	}
	for (size_t i = 0; i < LAUNCH_NUMBERS; i++)
		launch[i] = number_in(file, file->launch[i]);
	add_launch(&file->args, launch);
}

static void
describe_kernel(struct gpu_trace *file, struct event *event)
{
	struct kernel *memo = file->table.csv.memo, *kernel = memo ? memo : &(struct kernel){0};

	if (kernel->class == CLASS_NONE) {
		kernel->class = sink_kernel_class(file->out, event->name);
		if (kernel->class == CLASS_COMM)
			kernel->collective = comm_kernel_collective(event->name);
	}
	event->category = STR("KERNEL");
	event->class = kernel->class;
	event->label_memo = memo ? &memo->label_memo : NULL;
	if (kernel->collective)
		json_add_text(&file->args, "collective", str_from(kernel->collective));
	describe_launch(file);
}

/* As the SQLite export numbers it. */
static int64_t
memory_kind(const struct gpu_trace *file, int col)
{
	static const char *const kinds[] = {"Pageable", "Pinned",        "Device",        "Array",
	                                    "Managed",  "Device Static", "Managed Static"};
	struct str text = csv_table_text(&file->table.csv, col);

	for (size_t i = 0; i < LENGTH(kinds); i++)
		if (str_is(text, kinds[i]))
			return (int64_t)i;
	return NO_NUMBER;
}

/* The label is like [CUDA memcpy Host-to-Device], or [CUDA Unified Memory memcpy HtoD]. */
static struct str
name_copy(struct buf *name, struct str label)
{
	struct str word, direction = STR(""), from, to;

	name->len = 0;
	buf_add(name, STR("Memcpy"));
	while (str_split(&label, ' ', &word)) {
		if (str_is(word, "Unified"))
			buf_add(name, STR(" Unified"));
		direction = word;
	}
	if (direction.len == strlen("HtoD]")) {
		buf_printf(name, " %.4s", direction.ptr);
	} else if (str_split(&direction, '-', &from) && str_split(&direction, '-', &word) &&
	           str_split(&direction, '-', &to) && from.len && to.len) {
		buf_printf(name, " %cto%c", from.ptr[0], to.ptr[0]);
	}
	return buf_str(name);
}

static void
describe_memory(struct gpu_trace *file, struct event *event)
{
	bool fills = str_starts(event->name, "[CUDA memset");
	int64_t bytes;

	event->class = CLASS_MEMORY;
	event->category = fills ? STR("MEMSET") : STR("MEMCPY");
	event->name = fills ? STR("Memset") : name_copy(&file->copy_name, event->name);
	if (csv_table_decimal(&file->table.csv, file->bytes.col, file->bytes.places, &bytes)) {
		json_add_int(&file->args, "bytes", bytes);
		if (file->bytes.places)
			sink_repair(file->out,
			            "the table rounds sizes, so args.bytes is not exact");
	}
	add_number(&file->args, fills ? "memKind" : "srcKind",
	           memory_kind(file, file->source_kind));
	add_number(&file->args, "dstKind", memory_kind(file, file->target_kind));
	add_number(&file->args, "correlationId", number_in(file, CORRELATION));
}

/* A device is like "NVIDIA H100 (0)". */
static struct track *
find_track(struct gpu_trace *file, bool migrates)
{
	const struct csv_table *csv = &file->table.csv;
	struct str device = csv_table_text(csv, file->device), number = in_parentheses(device);
	int64_t key[] = {0, migrates ? NO_NUMBER : number_in(file, file->stream)};
	bool fresh;

	if (!num_int(number, &key[0]) && !num_int(device, &key[0]))
		input_fail(csv->in, "Device '%.*s' does not end in a number", STR_SHOWN(device));
	if (!migrates && key[1] == NO_NUMBER)
		input_fail(csv->in, "the row has no Strm");
	struct track *track = sink_track(file->out, KEY_OF(key), &fresh);

	if (fresh) {
		device.len = number.len ? device.len - number.len - strlen("()") : 0;
		sink_set_model(file->out, key[0], text_trim(device));
		track->device = key[0];
		track->name = migrates ? STR("unified memory")
		                       : sink_keepf(file->out, "stream %" PRId64, key[1]);
	}
	return track;
}

static void
read_row(struct gpu_trace *file)
{
	const struct csv_table *csv = &file->table.csv;
	struct event event = {.kind = KIND_SLICE, .name = csv_table_text(csv, file->name)};

	if (!csv_table_decimal(csv, START, file->start_places, &event.ts) ||
	    !csv_table_decimal(csv, DURATION, file->duration_places, &event.dur)) {
		input_fail(csv->in, "the row has no start or no duration");
		return;
	}
	file->args.len = 0;
	if (str_starts(event.name, "[CUDA ") && str_ends(event.name, "]"))
		describe_memory(file, &event);
	else
		describe_kernel(file, &event);
	event.args = json_close(&file->args);
	event.track = find_track(file, str_starts(event.name, "Memcpy Unified"));
	if (!*csv->in->error)
		sink_put(file->out, &event);
}

static bool
probe(struct input *in)
{
	return printed_table_probe(in, FIRST_NAMES);
}

static int
read_gpu_trace(struct input *in, struct sink *out)
{
	const char *const *first_names = FIRST_NAMES;
	struct gpu_trace file = {.out = out};

	if (printed_table_open(&file.table, in, first_names)) {
		find_columns(&file);
		have_launches_drafted(&file);
	}
	while (printed_table_next(&file.table))
		read_row(&file);
	csv_table_close(&file.table.csv);
	buf_free(&file.args);
	buf_free(&file.copy_name);
	return *in->error ? -1 : 0;
}

const struct reader nsys_csv_reader = {.name = "nsys-csv", .probe = probe, .read = read_gpu_trace};
