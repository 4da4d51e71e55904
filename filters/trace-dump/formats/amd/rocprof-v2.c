/*
 * What only rocprof v2 writes: hcc_ops_trace and async_copy_trace, which name no GPU or queue, and
 * roctx_trace. Its calls read as rocprofv3's do, and its kernels as those of v1.
 *
 *   Domain,Operation,Kernel_Name,Start_Timestamp,Stop_Timestamp,Correlation_ID
 *   HIP_OPS_DOMAIN,"KernelExecution","gemm",2143674432317505,2143674432324258,7
 */
#include "formats/amd/rocprof-csv-internal.h"
#include "input/warning.h"

static void
warn(const struct csv_file *file, enum warning_kind kind, uint64_t count, const char *what)
{
	if (count)
		warning_tell((struct warning){.kind = kind,
		                              .file = file->table.in->name,
		                              .count = count},
		             "%s", what);
}

void
rocprof_v2_read_work(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct csv_run *run = file->run;
	const bool had_kernels = run->has_kernels, had_copies = run->has_copies;
	int operation = csv_table_need(table, "Operation"),
	    kernel = csv_table_column(table, "Kernel_Name"),
	    start = csv_table_need(table, "Start_Timestamp"),
	    stop = csv_table_need(table, "Stop_Timestamp");
	struct rocm_place place = rocm_stream(0, NO_NUMBER, run->last_gpu, NO_NUMBER, NO_NUMBER);
	uint64_t repeated = 0, placed = 0;

	while (csv_table_next(table)) {
		struct event event = {.category = csv_table_text(table, operation),
		                      .name = csv_table_text(table, kernel)};
		bool is_copy = rocm_is_copy(event.category), is_kernel = !is_copy && event.name.len;
		int64_t correlation = csv_file_number(file, file->correlation), end;

		if (!rocprof_csv_times(table, start, stop, &event.ts, &end))
			break;
		if ((is_copy && had_copies) || (is_kernel && had_kernels)) {
			repeated++;
			continue;
		}
		event.class = is_copy ? CLASS_MEMORY : CLASS_NONE;
		if (is_kernel)
			rocm_classify_kernel(&run->rocm, &event);
		else
			event.name = event.category;
		place.lane = event.class ? LANE_WORK : LANE_EVENTS;
		event.track = rocm_track(&run->rocm, &place, NULL);
		rocm_link(&run->rocm, false, 0, correlation);
		rocm_put(&run->rocm, &event, end);
		run->has_copies |= is_copy;
		placed++;
	}
	warn(file, WARNING_LEFT_OUT, repeated,
	     "left out work that another file of the run has too");
	warn(file, WARNING_DOUBTFUL, placed, "the file names no GPU, so all its work is on one");
}

/* A row with no message ends a range, but nothing tells a range's start from a mark. */
void
rocprof_v2_read_markers(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct rocm *rocm = &file->run->rocm;
	int message = csv_table_need(table, "Message"), time = csv_table_need(table, "Timestamp");
	const struct rocm_place place = rocm_thread(0, NO_NUMBER, NO_NUMBER);
	uint64_t ends = 0;

	table->undoubled = message;
	while (csv_table_next(table)) {
		struct event event = {.class = CLASS_RANGE,
		                      .track = rocm_track(rocm, &place, NULL),
		                      .category = csv_table_text(table, file->category),
		                      .name = csv_table_cell(table, message)};
		int64_t end;

		if (!event.name.len)
			ends++;
		else if (rocprof_csv_times(table, time, time, &event.ts, &end))
			rocm_put(rocm, &event, end);
	}
	warn(file, WARNING_LEFT_OUT, ends,
	     "left out the ends of ranges, since the file does not tell their starts from marks");
}
