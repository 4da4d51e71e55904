/*
 * rocprofv3's counter_collection has a row for each dispatch and counter, and each repeats the
 * kernel. Its rows and the kernel file's meet in a sort; a dispatch that only it has stands alone.
 */
#include <math.h>

#include "formats/amd/rocprof-csv-internal.h"
#include "mem.h"
#include "spill/sorter.h"

#define SORT_MEMORY ((size_t)8 << 20)

/* The order of the items that share a key. */
enum item { ITEM_READING, ITEM_TRACED, ITEM_COUNTED };

/* Tells apart the dispatches under one key: files can join processes, whose ids repeat. */
struct identity {
	int64_t recording, thread, dispatch;
};

struct reading {
	struct identity of;
	int64_t pid;
	struct rocm_sum sum;
};

struct counters {
	struct sorter *items;
	struct table names; /* of counters; each value is its own index */
	/* The 2024 releases have no times here, and may have no Dispatch_Id in the kernel file. */
	bool timed, any_joined;
	struct buf readings, done, sums; /* of the current key */
};

struct columns {
	int counter, value, kernel, agent, queue, pid;
};

static struct identity
identity_of(const struct dispatch *dispatch)
{
	return (struct identity){dispatch->recording, dispatch->launch[LAUNCH_THREAD],
	                         dispatch->launch[LAUNCH_DISPATCH]};
}

static bool
may_agree(int64_t a, int64_t b)
{
	return a == b || a == NO_NUMBER || b == NO_NUMBER;
}

static bool
may_be_same(struct identity a, struct identity b)
{
	return may_agree(a.recording, b.recording) && may_agree(a.thread, b.thread) &&
	       may_agree(a.dispatch, b.dispatch);
}

static void
add_item(struct counters *counters, const struct dispatch *dispatch, enum item item,
         struct str fixed, struct str name)
{
	int64_t key = counters->timed ? dispatch->launch[LAUNCH_DISPATCH] : dispatch->correlation;
	char *at = sorter_add(counters->items, sorter_key(key), 1, fixed.len + name.len);

	*at++ = (char)item;
	memcpy(at, fixed.ptr, fixed.len);
	memcpy(at + fixed.len, name.ptr, name.len);
}

void
rocprof_hold_kernel(struct csv_run *run, const struct dispatch *dispatch, struct str name)
{
	add_item(run->counters, dispatch, ITEM_TRACED, KEY_OF(*dispatch), name);
}

/* Where a counter file has no Guid, the process tells whose calls these are, if anyone's. */
static int64_t
scope_of(const struct csv_run *run, int64_t pid)
{
	for (size_t i = 0; i < run->recordings.count; i++) {
		const struct recording *recording = run->recordings.values[i];

		if (recording->pid == pid)
			return recording->scope;
	}
	return run->recordings.count ? MAX(pid, 0) + (int64_t)run->recordings.count : 0;
}

static void
read_row(struct csv_file *file, const struct columns *cols, struct identity *before)
{
	const struct csv_table *table = &file->table;
	struct counters *counters = file->run->counters;
	int64_t pid = csv_file_number(file, cols->pid);
	int64_t recording = file->guid < 0 ? NO_NUMBER : rocprof_recording(file)->scope;
	struct dispatch row = {
		.recording = recording,
		.place = rocm_stream(file->guid < 0 ? scope_of(file->run, pid) : recording, pid,
	                             rocprof_agent(file, cols->agent), NO_NUMBER,
	                             csv_file_number(file, cols->queue)),
		.correlation = csv_file_number(file, file->correlation),
	};
	bool fresh;
	int64_t *counter =
		table_get(&counters->names, csv_table_text(table, cols->counter), &fresh);

	if (fresh)
		*counter = (int64_t)counters->names.count - 1;
	csv_file_launch(file, row.launch);
	struct reading reading = {identity_of(&row), pid, {*counter, NAN}};

	csv_table_real(table, cols->value, &reading.sum.value);
	if (reading.of.dispatch == NO_NUMBER)
		input_fail(table->in, "Dispatch_Id is empty");
	if (counters->timed)
		rocprof_csv_times(table, file->start, file->end, &row.start, &row.end);
	if (*table->in->error)
		return;
	add_item(counters, &row, ITEM_READING, KEY_OF(reading), STR(""));
	if (counters->timed && !str_eq(KEY_OF(*before), KEY_OF(reading.of)))
		add_item(counters, &row, ITEM_COUNTED, KEY_OF(row),
		         csv_table_text(table, cols->kernel));
	*before = reading.of;
}

void
rocprof_read_counters(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	/* rocprofiler-compute calls the agent its GPU. */
	const char *agent = csv_table_column(table, "GPU_ID") < 0 ? "Agent_Id" : "GPU_ID";
	const struct columns cols = {
		csv_table_need(table, "Counter_Name"), csv_table_need(table, "Counter_Value"),
		csv_table_need(table, "Kernel_Name"),  csv_table_need(table, agent),
		csv_table_column(table, "Queue_Id"),   csv_table_column(table, "Process_Id"),
	};
	struct identity before = {NO_NUMBER, NO_NUMBER, NO_NUMBER};

	rocprof_finish_counters(file->run, table->in);
	struct counters *counters = file->run->counters = mem_alloc(sizeof *counters);

	*counters = (struct counters){.items = sorter_new(SORT_MEMORY),
	                              .names = TABLE_OF(int64_t),
	                              .timed = file->start >= 0 || file->end >= 0};
	csv_table_need(table, "Dispatch_Id");
	if (counters->timed) {
		csv_table_need(table, "Start_Timestamp");
		csv_table_need(table, "End_Timestamp");
	}
	while (csv_table_next(table))
		read_row(file, &cols, &before);
}

/* Adds the dispatch's counters to the args. They also know its process. */
static void
add_sums(struct csv_run *run, struct dispatch *dispatch)
{
	struct counters *counters = run->counters;
	const struct table *names = &counters->names;
	const struct reading *readings = (const struct reading *)counters->readings.ptr;

	counters->sums.len = 0;
	for (size_t i = 0; i < counters->readings.len / sizeof *readings; i++) {
		if (!may_be_same(readings[i].of, identity_of(dispatch)))
			continue;
		rocm_sum_add(&counters->sums, readings[i].sum);
		counters->any_joined = true;
		if (dispatch->place.pid == NO_NUMBER)
			dispatch->place.pid = readings[i].pid;
	}
	const struct rocm_sum *sums = (const struct rocm_sum *)counters->sums.ptr;

	for (size_t i = 0; i < counters->sums.len / sizeof *sums; i++)
		rocm_add_sum(&run->rocm, table_key(names, names->values[sums[i].counter]),
		             sums[i].value);
	rocm_drop_repeats(&run->rocm);
}

static bool
is_done(const struct counters *counters, struct identity id)
{
	const struct identity *done = (const struct identity *)counters->done.ptr;

	for (size_t i = 0; i < counters->done.len / sizeof *done; i++)
		if (may_be_same(id, done[i]))
			return true;
	return false;
}

static void
put_dispatch(struct csv_run *run, enum item item, struct str data)
{
	struct dispatch dispatch;

	memcpy(&dispatch, data.ptr, sizeof dispatch);
	struct identity id = identity_of(&dispatch);

	if (item == ITEM_COUNTED && is_done(run->counters, id))
		return;
	buf_add(&run->counters->done, KEY_OF(id));
	rocm_add_launch(&run->rocm, dispatch.launch);
	add_sums(run, &dispatch);
	rocprof_put_kernel(&run->rocm, &dispatch, str_after(data, sizeof dispatch));
}

void
rocprof_finish_counters(struct csv_run *run, struct input *whole)
{
	struct counters *counters = run->counters;
	struct sorted item;

	if (!counters)
		return;
	for (uint64_t key = 0; sorter_next(counters->items, &item); key = item.key) {
		if (item.key != key)
			counters->readings.len = counters->done.len = 0;
		if (item.tie.ptr[0] == ITEM_READING)
			buf_add(&counters->readings, item.data);
		else
			put_dispatch(run, (enum item)item.tie.ptr[0], item.data);
	}
	if (!counters->timed && !counters->any_joined)
		input_refuse(whole, "the counters have no column Start_Timestamp; name the "
		                    "kernel_trace of their run too");
	sorter_free(counters->items);
	table_free(&counters->names);
	buf_free(&counters->readings);
	buf_free(&counters->done);
	buf_free(&counters->sums);
	mem_free(counters);
	run->counters = NULL;
}
