/* rocprofv3's counter_collection: a row for each dispatch and counter, which repeats the kernel. */
#include <math.h>

#include "formats/amd/rocprof-csv-internal.h"
#include "mem.h"

struct columns {
	int counter, value, kernel, agent, queue, pid;
	bool timed;
};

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
read_row(struct csv_file *file, const struct columns *cols)
{
	const struct csv_table *table = &file->table;
	int64_t pid = csv_file_number(file, cols->pid);
	int64_t recording = file->guid < 0 ? NO_NUMBER : rocprof_recording(file)->scope;
	struct dispatch row = {
		.recording = recording,
		.place = rocm_stream(file->guid < 0 ? scope_of(file->run, pid) : recording, pid,
	                             rocprof_agent(file, cols->agent), NO_NUMBER,
	                             csv_file_number(file, cols->queue)),
		.correlation = csv_file_number(file, file->correlation),
	};
	double value = NAN;

	csv_file_launch(file, row.launch);
	csv_table_real(table, cols->value, &value);
	if (row.launch[LAUNCH_DISPATCH] == NO_NUMBER)
		input_fail(table->in, "Dispatch_Id is empty");
	if (cols->timed)
		rocprof_csv_times(table, file->start, file->end, &row.start, &row.end);
	if (!*table->in->error)
		rocprof_add_reading(file->run->counters, &row, csv_table_text(table, cols->kernel),
		                    csv_table_text(table, cols->counter), value);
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
		file->start >= 0 || file->end >= 0,
	};

	rocprof_finish_counters(file->run, table->in);
	file->run->counters = rocprof_counters_new(cols.timed);
	csv_table_need(table, "Dispatch_Id");
	if (cols.timed) {
		csv_table_need(table, "Start_Timestamp");
		csv_table_need(table, "End_Timestamp");
	}
	while (csv_table_next(table))
		read_row(file, &cols);
}

void
rocprof_finish_counters(struct csv_run *run, struct input *whole)
{
	if (run->counters && !rocprof_join_counters(&run->rocm, run->counters))
		input_refuse(whole, "the counters have no column Start_Timestamp; name the "
		                    "kernel_trace of their run too");
	run->counters = NULL;
}
