/*
 * Nsight Compute's CSV: hardware counters for each launch, and no start times. The details page
 * has a row for each launch and metric. The raw page has a row of units, then one for each launch.
 */
#include <inttypes.h>

#include "base/units.h"
#include "formats/hardware-counters.h"
#include "formats/nvidia/ncu-internal.h"
#include "formats/nvidia/nvidia-csv-internal.h"
#include "input/warning.h"
#include "mem.h"
#include "sink/args.h"

#define FIRST_NAMES LIST("ID", "Process ID", "Process Name")
#define SUMMARY_NAMES LIST("Process ID", "Process Name", "Host Name")
#define DURATION_METRIC "gpu__time_duration.sum"

enum column {
	ID,
	PID,
	PROCESS,
	HOST,
	KERNEL,
	WALL_TIME,
	CONTEXT,
	STREAM,
	BLOCK,
	GRID,
	DEVICE,
	CAPABILITY,
	MODEL,
	SECTION,
	METRIC,
	UNIT,
	VALUE,
	COLUMNS
};

static const char *const column_names[COLUMNS] = {
	"ID",
	"Process ID",
	"Process Name",
	"Host Name",
	"Kernel Name",
	"Kernel Time",
	"Context",
	"Stream",
	"Block Size",
	"Grid Size",
	"Device",
	"CC",
	"device__attribute_display_name",
	"Section Name",
	"Metric Name",
	"Metric Unit",
	"Metric Value",
};

struct launch {
	int64_t id, pid, device, stream, dur;
	enum event_class class;
	struct buf name, process, model, args;
};

struct unit {
	struct str name;
	int places; /* as ncu_unit_places gives them */
};

struct ncu {
	struct printed_table table;
	struct sink *out;
	int cols[COLUMNS];
	struct unit *units; /* of the raw page's columns; no `name.ptr` for one that is no metric */
	struct table last_use; /* uint64_t: for each key of args, the last launch that had it */
	struct launch launch;
	bool in_launch;
	uint64_t launches, untimed;
	int64_t clock;
	struct buf number, key;
};

static struct str
text_of(const struct ncu *file, enum column column)
{
	return csv_table_text(&file->table.csv, file->cols[column]);
}

static int64_t
number_of(const struct ncu *file, enum column column)
{
	int64_t number;

	return csv_table_int(&file->table.csv, file->cols[column], &number) ? number : NO_NUMBER;
}

static struct track *
find_track(struct ncu *file, const struct launch *launch)
{
	const int64_t key[] = {launch->pid, launch->device == NO_NUMBER ? 0 : launch->device,
	                       launch->stream};
	bool fresh;
	struct track *track = sink_track(file->out, KEY_OF(key), &fresh);

	if (!fresh)
		return track;
	if (launch->pid != NO_NUMBER)
		track->pid = sink_keepf(file->out, "%" PRId64, launch->pid);
	track->process = sink_keep(file->out, buf_str(&launch->process));
	track->device = key[1];
	track->model = sink_keep(file->out, buf_str(&launch->model));
	track->name = launch->stream == NO_NUMBER
	                      ? STR("stream")
	                      : sink_keepf(file->out, "stream %" PRId64, launch->stream);
	return track;
}

static void
finish_launch(struct ncu *file)
{
	struct launch *launch = &file->launch;

	if (!file->in_launch)
		return;
	const struct event event = {
		.kind = KIND_SLICE,
		.class = launch->class,
		.ts = file->clock,
		.dur = launch->dur == NO_NUMBER ? 0 : launch->dur,
		.track = find_track(file, launch),
		.name = buf_str(&launch->name),
		.args = json_close(&launch->args),
	};

	file->in_launch = false;
	file->untimed += launch->dur == NO_NUMBER;
	sink_put(file->out, &event);
	file->clock += event.dur <= INT64_MAX - file->clock ? event.dur : 0;
}

static void
add_value(struct ncu *file, struct str key, struct str text, int places)
{
	struct buf *args = &file->launch.args;

	args_add_key(file->out, args, key);
	if (ncu_number(&file->number, text, places))
		buf_add(args, buf_str(&file->number));
	else
		args_put_text(file->out, args, text);
}

static void
start_launch(struct ncu *file, int64_t id)
{
	struct launch *launch = &file->launch;
	struct event kernel = {.name = csv_table_cell(&file->table.csv, file->cols[KERNEL])};
	int64_t sizes[6];

	launch->id = id;
	launch->pid = number_of(file, PID);
	launch->device = number_of(file, DEVICE);
	launch->stream = number_of(file, STREAM);
	launch->dur = NO_NUMBER;
	launch->class = kernel.class = sink_kernel_class(file->out, kernel.name);
	launch->name.len = launch->process.len = launch->model.len = launch->args.len = 0;
	buf_add(&launch->name, kernel.name);
	buf_add(&launch->process, text_of(file, PROCESS));
	buf_add(&launch->model, text_of(file, MODEL));
	json_add_int(&launch->args, "ID", id);
	if (text_of(file, CONTEXT).len)
		add_value(file, STR("Context"), text_of(file, CONTEXT), 0);
	if (text_of(file, CAPABILITY).len)
		args_add_text(file->out, &launch->args, "CC", text_of(file, CAPABILITY));
	ncu_triple(text_of(file, GRID), sizes);
	ncu_triple(text_of(file, BLOCK), sizes + 3);
	nvidia_add_kernel_args(&launch->args, &kernel, sizes);
	hardware_counters_begin(&launch->args);
	file->in_launch = !*file->table.csv.in->error;
	file->launches++;
}

static void
take_duration(struct ncu *file, struct str unit, struct str value)
{
	struct input *in = file->table.csv.in;
	int places = nvidia_time_places(unit);

	if (places < 0)
		input_fail(in, "the duration's unit '%.*s' is no known unit of time",
		           STR_SHOWN(unit));
	else if (!ncu_number(&file->number, value, places) ||
	         strpbrk(buf_cstr(&file->number), "-eE") ||
	         !units_decimal(buf_str(&file->number), 0, &file->launch.dur))
		input_fail(in, "the duration '%.*s' is not a number like 1,234.56",
		           STR_SHOWN(value));
}

/* False if this launch's args have that key already. */
static bool
claim_key(struct ncu *file, struct str key)
{
	uint64_t *last_use = table_get(&file->last_use, key, NULL);
	bool is_free = *last_use < file->launches;

	*last_use = MAX(*last_use, file->launches);
	return is_free;
}

static struct unit
unit_named(struct str name)
{
	return (struct unit){name, ncu_unit_places(name)};
}

static void
add_metric(struct ncu *file, struct str section, struct str name, struct unit unit,
           struct str value)
{
	struct launch *launch = &file->launch;
	bool is_first = claim_key(file, name);

	if (!value.len || str_is(value, "no data") || str_is(value, "n/a"))
		return;
	if (launch->dur == NO_NUMBER && (str_is(name, DURATION_METRIC) || str_is(name, "Duration")))
		take_duration(file, unit.name, value);
	if (launch->device == NO_NUMBER && str_is(name, "launch__device_id"))
		num_int(value, &launch->device);
	if (!is_first) {
		file->key.len = 0;
		buf_add(&file->key, section);
		buf_add(&file->key, STR(": "));
		buf_add(&file->key, name);
		name = buf_str(&file->key);
	}
	if (!is_first && (!section.len || !claim_key(file, name)))
		sink_repair(file->out, "a launch has a metric twice, and keeps the first");
	else if (launch->args.len > CSV_MAX_ROW)
		input_fail(file->table.csv.in, "the metrics of one launch take more than %zu MiB",
		           CSV_MAX_ROW >> 20);
	else
		add_value(file, name, value, unit.places);
}

/* A row with no metric is advice in prose. */
static void
read_details_row(struct ncu *file, int64_t id)
{
	if (file->table.restarted || id != file->launch.id ||
	    number_of(file, PID) != file->launch.pid)
		finish_launch(file);
	if (!file->in_launch)
		start_launch(file, id);
	if (text_of(file, METRIC).len)
		add_metric(file, text_of(file, SECTION), text_of(file, METRIC),
		           unit_named(text_of(file, UNIT)), text_of(file, VALUE));
}

/* The attributes of the device are the same in every row. */
static void
read_units(struct ncu *file)
{
	const struct csv_table *csv = &file->table.csv;

	file->units = sink_alloc(file->out, (size_t)csv->width * sizeof *file->units);
	for (int col = 0; col < csv->width; col++)
		if (!str_starts(csv->names[col], "device__attribute_"))
			file->units[col] =
				unit_named(sink_keep(file->out, csv_table_text(csv, col)));
	for (size_t i = 0; i < COLUMNS; i++)
		if (file->cols[i] >= 0)
			file->units[file->cols[i]] = (struct unit){0};
}

static void
read_raw_row(struct ncu *file, int64_t id)
{
	const struct csv_table *csv = &file->table.csv;

	start_launch(file, id);
	for (int col = 0; col < csv->width; col++)
		if (file->units[col].name.ptr)
			add_metric(file, STR(""), csv->names[col], file->units[col],
			           csv_table_text(csv, col));
	if (!*csv->in->error)
		finish_launch(file);
}

static void
read_row(struct ncu *file)
{
	int64_t id = number_of(file, ID);
	bool is_raw = file->cols[METRIC] < 0;

	if (id == NO_NUMBER && is_raw && (!file->units || file->table.restarted))
		read_units(file);
	else if (id == NO_NUMBER)
		input_fail(file->table.csv.in, "the row has no ID");
	else if (!is_raw)
		read_details_row(file, id);
	else if (file->units)
		read_raw_row(file, id);
	else
		input_fail(file->table.csv.in, "the row of units below the header is missing");
}

static void
find_columns(struct ncu *file)
{
	struct csv_table *csv = &file->table.csv;
	bool has_details = csv_table_column(csv, column_names[METRIC]) >= 0;

	for (int i = 0; i < COLUMNS; i++) {
		bool needed = i == ID || i == KERNEL || (has_details && i >= UNIT);

		file->cols[i] = (needed ? csv_table_need : csv_table_column)(csv, column_names[i]);
		/* Only rows of advice have the columns after the value. */
		if (has_details)
			csv->least_width = MAX(csv->least_width, file->cols[i] + 1);
	}
	for (const char *const *key = LIST("ID", "Context", "CC", "collective", "grid", "block",
	                                   "hardware_counters");
	     *key; key++)
		*(uint64_t *)table_get(&file->last_use, str_from(*key), NULL) = UINT64_MAX;
}

static void
warn_of_times(const struct ncu *file, const struct input *in)
{
	struct warning warning = {.kind = WARNING_DOUBTFUL, .file = in->name};

	if (file->launches)
		warning_tell(warning,
		             "Nsight Compute gives no start times, so the launches are laid "
		             "end to end; gaps and overlap mean nothing");
	warning.count = file->untimed;
	if (file->untimed)
		warning_tell(warning,
		             "a launch lasts 0, because it lacks the metric " DURATION_METRIC);
}

static bool
is_binary_report(struct input *in)
{
	struct str head = input_peek(in, sizeof "NVR");

	return head.len >= sizeof "NVR" && memcmp(head.ptr, "NVR", sizeof "NVR") == 0;
}

static bool
probe(struct input *in)
{
	return is_binary_report(in) || printed_table_probe(in, FIRST_NAMES) ||
	       printed_table_probe(in, SUMMARY_NAMES);
}

static int
read_csv(struct input *in, struct sink *out)
{
	const char *const *first_names = FIRST_NAMES;
	struct ncu file = {.out = out, .last_use = TABLE_OF(uint64_t)};

	if (is_binary_report(in))
		return input_refuse(
			in,
			"is a report of Nsight Compute; print it first: ncu --import %s "
			"--csv --page raw",
			strcmp(in->name, "-") == 0 ? "NAME.ncu-rep" : in->name);
	if (printed_table_probe(in, SUMMARY_NAMES) && !printed_table_probe(in, first_names))
		return input_refuse(in,
		                    "is Nsight Compute's summary, which has no launches; run ncu "
		                    "without --print-summary");
	if (printed_table_open(&file.table, in, first_names))
		find_columns(&file);
	while (printed_table_next(&file.table))
		read_row(&file);
	/* After a fault the last launch may lack metrics, but what it has is right. */
	if (!*in->error || file.launch.dur != NO_NUMBER)
		finish_launch(&file);
	if (!*in->error || sink_tracks(out)->count)
		warn_of_times(&file, in);
	csv_table_close(&file.table.csv);
	table_free(&file.last_use);
	buf_free(&file.launch.name);
	buf_free(&file.launch.process);
	buf_free(&file.launch.model);
	buf_free(&file.launch.args);
	buf_free(&file.number);
	buf_free(&file.key);
	return *in->error ? -1 : 0;
}

const struct reader ncu_reader = {.name = "ncu", .probe = probe, .read = read_csv};
