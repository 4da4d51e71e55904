/* The inside of the reader of rocprofv3's CSVs: rocprof-csv.c and the files named after it. */
#ifndef ROCPROF_CSV_INTERNAL_H
#define ROCPROF_CSV_INTERNAL_H

#include "containers/csv/csv-table.h"
#include "formats/amd/rocprof-kernels-internal.h"

/* One of the recordings in a run's files; `rocpd convert` can join many. */
struct recording {
	int64_t scope, pid;
	const struct table *agents; /* of its machine; NULL without agent_info */
};

/* What the files of a run tell those after them. */
struct csv_run {
	struct rocm rocm;
	struct table recordings; /* by Guid */
	struct table machines;   /* a table of agents for each Guid */
	enum { AGENTS_LOGICAL, AGENTS_BY_NODE, AGENTS_BY_TYPE } numbering;
	struct counters *counters;
	/* rocprof v2 can write the same work to two files. */
	bool has_kernels, has_copies;
	int64_t last_gpu;
};

/* A file of a run, and the columns that every kind has. */
struct csv_file {
	struct csv_run *run;
	struct csv_table table;
	int guid, category, correlation, start, end;
	int launch[LAUNCH_COUNT];
};

/* NO_NUMBER if the cell is empty or there is no such column. */
static inline int64_t
csv_file_number(const struct csv_file *file, int col)
{
	int64_t number;

	return csv_table_int(&file->table, col, &number) ? number : NO_NUMBER;
}

static inline void
csv_file_launch(const struct csv_file *file, int64_t launch[LAUNCH_COUNT])
{
	for (size_t i = 0; i < LAUNCH_COUNT; i++)
		launch[i] = csv_file_number(file, file->launch[i]);
}

/* Reads a row's start and end; false if the input has an error, from these or earlier cells. */
bool rocprof_csv_times(const struct csv_table *table, int start_col, int end_col, int64_t *start,
                       int64_t *end);

/* The recording that the current row belongs to. */
struct recording *rocprof_recording(const struct csv_file *file);

void rocprof_read_calls(struct csv_file *file);
void rocprof_read_kernels(struct csv_file *file);
void rocprof_read_copies(struct csv_file *file);
void rocprof_read_allocations(struct csv_file *file);
void rocprof_read_graphs(struct csv_file *file);
void rocprof_read_hip_events(struct csv_file *file);

void rocprof_read_agents(struct csv_file *file);
/* The agents of the recording with this Guid, or else the first that were listed, or NULL. */
const struct table *rocprof_machine(const struct csv_run *run, struct str guid);
/* The agent's number as a cell has it, for a place's `device`; NO_NUMBER if it has none. */
int64_t rocprof_agent(const struct csv_file *file, int col);
/* The GPU that a cell names, for args; NO_NUMBER for a CPU or an empty cell. */
int64_t rocprof_device(const struct csv_file *file, int col);
/* Turns the agents of the run's tracks into GPUs, and frees the agents. */
void rocprof_finish_agents(struct csv_run *run);

void rocprof_read_counters(struct csv_file *file);
/* Puts the kernels of a run with counters, and frees the counters. */
void rocprof_finish_counters(struct csv_run *run, struct input *whole);

/* A row for each kernel, counters included: rocprof v1 and v2, and rocprofiler-compute. */
void rocprof_read_results(struct csv_file *file);
void rocprof_v2_read_work(struct csv_file *file);
void rocprof_v2_read_markers(struct csv_file *file);

#endif
