/* kernel_details.csv and op_summary_*.csv: a kernel or collective a row, in microseconds. */
#include <inttypes.h>
#include <strings.h>

#include "base/number.h"
#include "containers/csv/csv-table.h"
#include "formats/ascend/ascend-internal.h"
#include "formats/hardware-counters.h"
#include "mem.h"
#include "sink/args.h"
#include "text/json.h"
#include "text/text.h"

struct kernels {
	struct csv_table table;
	struct sink *out;
	int name, core, start, dur, stream, device;
	int first_counter; /* the columns from here on are counters */
	struct buf *keys;  /* of each column, as `,"KEY":`; empty for one that is no arg */
	struct buf args, number;
};

/* What the database calls the same things. */
static const char *const keys[][2] = {
	{"Type", "opType"},
	{"OP Type", "opType"},
	{"Accelerator Core", "taskType"},
	{"Task Type", "taskType"},
	{"Block Dim", "blockDim"},
	{"Block Num", "blockDim"},
	{"Mix Block Dim", "mixBlockDim"},
	{"Mix Block Num", "mixBlockDim"},
	{"Input Shapes", "inputShapes"},
	{"Input Data Types", "inputDataTypes"},
	{"Input Formats", "inputFormats"},
	{"Output Shapes", "outputShapes"},
	{"Output Data Types", "outputDataTypes"},
	{"Output Formats", "outputFormats"},
	{"Task ID", "taskId"},
	{"Model ID", "modelId"},
	{"Context ID", "contextId"},
	{"Step Id", "stepId"},
};

static bool
is_word(struct str text, const char *word)
{
	return text.len == strlen(word) && strncasecmp(text.ptr, word, text.len) == 0;
}

static int
either(const struct csv_table *table, const char *one, const char *other)
{
	int col = csv_table_column(table, one);

	return col >= 0 ? col : csv_table_column(table, other);
}

static bool
has_kernels(const struct csv_table *table)
{
	bool has_name = either(table, "Name", "Op Name") >= 0;
	bool has_core = either(table, "Accelerator Core", "Task Type") >= 0;

	/* Any two, so that the message can name the column that is missing. */
	return has_name + has_core +
	               (either(table, "Start Time(us)", "Task Start Time(us)") >= 0) >=
	       2;
}

/* op_statistic.csv, api_statistic.csv and step_trace_time.csv. */
static bool
has_totals(const struct csv_table *table)
{
	return (either(table, "Core Type", "API Name") >= 0 &&
	        csv_table_column(table, "Count") >= 0) ||
	       csv_table_column(table, "Communication(Not Overlapped)") >= 0;
}

static bool
is_header(const struct csv_table *table)
{
	return has_kernels(table) || has_totals(table);
}

static bool
probe(struct input *in)
{
	return csv_table_probe(in, is_header);
}

static int
need_either(const struct csv_table *table, const char *one, const char *other)
{
	int col = either(table, one, other);

	return col >= 0 ? col : csv_table_need(table, one);
}

static void
find_columns(struct kernels *file)
{
	const struct csv_table *table = &file->table;

	file->name = need_either(table, "Name", "Op Name");
	file->core = need_either(table, "Accelerator Core", "Task Type");
	file->start = need_either(table, "Start Time(us)", "Task Start Time(us)");
	file->dur = need_either(table, "Duration(us)", "Task Duration(us)");
	file->table.takes_total = file->name == 0;
	file->stream = csv_table_column(table, "Stream ID");
	file->device = either(table, "Device_id", "Device Id");
	file->first_counter = either(table, "aicore_time(us)", "aiv_time(us)");
	if (file->first_counter < 0)
		file->first_counter = table->width;
	file->keys = mem_alloc((size_t)table->width * sizeof *file->keys);
	for (int col = 0; col < table->width && !sink_drops_args(file->out); col++) {
		struct str key = table->names[col];

		if (col == file->name || col == file->start || col == file->dur ||
		    col == file->stream || col == file->device || !key.len)
			continue;
		for (size_t i = 0; i < LENGTH(keys); i++)
			if (is_word(key, keys[i][0]))
				key = str_from(keys[i][1]);
		json_key(&file->keys[col], key);
	}
}

/* Where semicolons separate cells, commas are decimal. A shape such as 8,128 is no number. */
static void
put_value(struct kernels *file, struct str column, struct str text)
{
	const char *comma =
		file->table.row.separator == ',' ? NULL : memchr(text.ptr, ',', text.len);
	struct str number = text;

	if (comma) {
		file->number.len = 0;
		buf_add(&file->number, text);
		file->number.ptr[comma - text.ptr] = '.';
		number = buf_str(&file->number);
	}
	if (json_is_number(number))
		buf_add(&file->args, number);
	else if (number_is_grouped(text) && !text_find(column, STR("hape")))
		input_fail(file->table.in, "%.*s '%.*s' " NUMBER_GROUPED, STR_SHOWN(column),
		           STR_SHOWN(text));
	else
		args_put_text(file->out, &file->args, text);
}

static struct str
make_args(struct kernels *file, const struct event *event)
{
	bool has_counters = false;

	file->args.len = 0;
	if (event->class == CLASS_COMM) {
		ascend_add_collective(&file->args, &(struct ascend_collective){.name = event->name,
		                                                               .count = NO_NUMBER});
		ascend_add_group_of_name(&file->args, event->name);
	}
	for (int col = 0; col < file->table.width; col++) {
		struct buf *key = &file->keys[col];
		struct str text = key->len ? csv_table_text(&file->table, col) : STR("");

		if (!text.len || str_is(text, "4294967295") || str_is(text, "4294967295.0"))
			continue;
		if (col >= file->first_counter && !has_counters) {
			hardware_counters_begin(&file->args);
			has_counters = true;
		}
		key->ptr[0] = file->args.len ? ',' : '{';
		buf_add(&file->args, buf_str(key));
		put_value(file, file->table.names[col], text);
	}
	return json_close(&file->args);
}

static struct track *
find_track(struct kernels *file, bool is_collective)
{
	int64_t key[] = {0, NO_NUMBER, is_collective};
	bool fresh;

	csv_table_int(&file->table, file->device, &key[0]);
	if (!is_collective)
		csv_table_int(&file->table, file->stream, &key[1]);
	struct track *track = sink_track(file->out, KEY_OF(key), &fresh);

	if (fresh) {
		track->device = key[0];
		track->name = is_collective ? STR("Communication")
		              : key[1] == NO_NUMBER
		                      ? STR("Kernels")
		                      : sink_keepf(file->out, "Stream %" PRId64, key[1]);
	}
	return track;
}

static bool
count_collective_once(struct event *event)
{
	if (*(const bool *)event->track->note && ascend_runs_collective(event->name, STR("")))
		event->class = CLASS_NONE;
	return true;
}

/* A kernel that HCCL runs has the core of a collective, but is on a stream. */
static bool
is_hccl_kernel(struct str name)
{
	return str_ends(name, "AivKernel") || str_ends(name, "AicpuKernel");
}

static bool
is_collective(const struct event *event)
{
	return !is_hccl_kernel(event->name) &&
	       (is_word(event->category, "HCCL") || is_word(event->category, "COMMUNICATION") ||
	        (!event->category.len && str_starts(event->name, "hcom_")));
}

/* All but the track. False at the end, and at a fault. */
static bool
next_event(struct kernels *file, struct event *event)
{
	struct csv_table *table = &file->table;

	if (!csv_table_next(table))
		return false;
	*event = (struct event){.name = csv_table_text(table, file->name),
	                        .category = csv_table_text(table, file->core)};
	if (!csv_table_decimal(table, file->start, 3, &event->ts) ||
	    !csv_table_decimal(table, file->dur, 3, &event->dur)) {
		input_fail(table->in, "the row has no start or no duration");
		return false;
	}
	event->class = is_collective(event)
	                       ? CLASS_COMM
	                       : ascend_kernel_class(file->out, event->name, event->category);
	event->args = make_args(file, event);
	return !*table->in->error;
}

static void
read_kernels(struct kernels *file)
{
	bool *has_collectives = sink_alloc(file->out, sizeof *has_collectives);

	find_columns(file);
	sink_set_epoch(file->out, 0);
	ascend_find_rank(file->table.in->name, file->out);
	for (struct event event; next_event(file, &event);) {
		event.track = find_track(file, is_collective(&event));
		*has_collectives |= is_collective(&event);
		if (is_hccl_kernel(event.name)) {
			event.track->amend = count_collective_once;
			event.track->note = has_collectives;
		}
		if (!*file->table.in->error)
			sink_put(file->out, &event);
	}
}

static void
close_kernels(struct kernels *file)
{
	for (int col = 0; file->keys && col < file->table.width; col++)
		buf_free(&file->keys[col]);
	mem_free(file->keys);
	buf_free(&file->args);
	buf_free(&file->number);
	csv_table_close(&file->table);
}

void
ascend_list_kernels(const char *path, struct sink *out,
                    void (*take)(void *state, const struct event *kernel), void *state)
{
	struct input *in = input_open(path);
	struct kernels file = {.out = out};

	if (csv_table_open(&file.table, in, has_kernels)) {
		find_columns(&file);
		for (struct event event; next_event(&file, &event);)
			if (!is_collective(&event) && event.args.len && event.name.len)
				take(state, &event);
	}
	close_kernels(&file);
	ascend_close_companion(in);
}

static int
read_csv(struct input *in, struct sink *out)
{
	struct kernels file = {.out = out};

	if (csv_table_open(&file.table, in, is_header) && has_kernels(&file.table))
		read_kernels(&file);
	else
		input_refuse(in, "holds an Ascend run's totals, not its events; read "
		                 "trace_view.json or kernel_details.csv beside it");
	close_kernels(&file);
	return *in->error ? -1 : 0;
}

const struct reader ascend_csv_reader = {.name = "ascend-csv", .probe = probe, .read = read_csv};
