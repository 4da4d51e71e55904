/*
 * The CSVs of rocprofv3 and its forerunners, one for each kind of event.
 * A file is known by its header:
 *
 *   "Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp",...
 *   "HIP_RUNTIME_API_EXT","hipLaunchKernel",717,717,3,1520113899684965,1520113901491622
 */
#include "formats/amd/rocprof-csv-internal.h"

#include "mem.h"

/* The other names are those of rocprofiler-compute and of the 2024 releases. */
static const char *const launch_names[LAUNCH_COUNT][4] = {
	{"Dispatch_Id"},
	{"Thread_Id"},
	{"Kernel_Id"},
	{"Grid_Size_X"},
	{"Grid_Size_Y"},
	{"Grid_Size_Z"},
	{"Workgroup_Size_X"},
	{"Workgroup_Size_Y"},
	{"Workgroup_Size_Z"},
	{"Grid_Size"},
	{"Workgroup_Size"},
	{"LDS_Block_Size", "LDS_Per_Workgroup", "Group_Segment_Size"},
	{"Scratch_Size", "Scratch_Per_Workitem", "Private_Segment_Size"},
	{"VGPR_Count", "Arch_VGPR"},
	{"Accum_VGPR_Count", "Accum_VGPR"},
	{"SGPR_Count", "SGPR"},
};

static void
refuse_summary(struct csv_file *file)
{
	input_refuse(file->table.in, "holds rocprof's statistics, not a trace");
}

static void
refuse_samples(struct csv_file *file)
{
	input_refuse(file->table.in, "holds samples of the program counter, not a trace");
}

static void
refuse_ids(struct csv_file *file)
{
	input_refuse(file->table.in,
	             "is a working file of rocprofiler-compute; name its pmc_perf.csv");
}

/* Two columns tell a kind, so that a file that has lost a third gets a message about that. */
static const struct kind_of_file {
	const char *columns[2];
	void (*read)(struct csv_file *file);
	bool timed;
} kinds[] = {
	{{"GPU_ID", "Counter_Id"}, refuse_ids, false},
	{{"Counter_Name", "Counter_Value"}, rocprof_read_counters, false},
	{{"GPU_ID", "Kernel_Name"}, rocprof_read_results, false},
	{{"Domain", "Stop_Timestamp"}, rocprof_v2_read_work, false},
	{{"Domain", "ROCTX_ID"}, rocprof_v2_read_markers, false},
	{{"Domain", "Function"}, rocprof_read_calls, true},
	{{"Domain", "Start_Timestamp"}, rocprof_read_calls, true},
	{{"Kind", "Kernel_Name"}, rocprof_read_kernels, true},
	{{"Kind", "Kernel_Id"}, rocprof_read_kernels, true},
	{{"Kernel_Name", "Start_Timestamp"}, rocprof_read_kernels, true},
	{{"Kind", "Direction"}, rocprof_read_copies, true},
	{{"Kind", "Kernel_Dispatch_Count"}, rocprof_read_graphs, true},
	{{"Kind", "Event_Handle"}, rocprof_read_hip_events, true},
	{{"Kind", "Operation"}, rocprof_read_allocations, true},
	{{"KernelName", "BeginNs"}, rocprof_read_results, false},
	{{"KernelName", "gpu-id"}, rocprof_read_results, false},
	{{"Logical_Node_Id", "Agent_Type"}, rocprof_read_agents, false},
	{{"Calls", "TotalDurationNs"}, refuse_summary, false},
	{{"Sample_Timestamp", "Exec_Mask"}, refuse_samples, false},
	{{"GPU_ID", "PC_Sample"}, refuse_samples, false},
};

static const struct kind_of_file *
kind_of(const struct csv_table *table)
{
	for (size_t i = 0; i < LENGTH(kinds); i++)
		if (csv_table_column(table, kinds[i].columns[0]) >= 0 &&
		    csv_table_column(table, kinds[i].columns[1]) >= 0)
			return &kinds[i];
	return NULL;
}

static bool
is_header(const struct csv_table *table)
{
	return kind_of(table);
}

static void
find_columns(struct csv_file *file, bool timed)
{
	const struct csv_table *table = &file->table;
	int (*find_time)(const struct csv_table *, const char *) =
		timed ? csv_table_need : csv_table_column;
	int domain = csv_table_column(table, "Domain");

	file->guid = csv_table_column(table, "Guid");
	file->category = domain >= 0 ? domain : csv_table_column(table, "Kind");
	file->correlation = csv_table_column(table, "Correlation_Id");
	file->start = find_time(table, "Start_Timestamp");
	file->end = find_time(table, "End_Timestamp");
	for (size_t i = 0; i < LAUNCH_COUNT; i++) {
		file->launch[i] = -1;
		for (const char *const *name = launch_names[i]; *name && file->launch[i] < 0;
		     name++)
			file->launch[i] = csv_table_column(table, *name);
	}
}

static void
read_file(struct csv_run *run, struct input *in)
{
	struct csv_file file = {.run = run};

	if (csv_table_open(&file.table, in, is_header)) {
		const struct kind_of_file *kind = kind_of(&file.table);

		find_columns(&file, kind->timed);
		file.table.ends_in_times =
			file.end == file.table.width - 1 && file.start == file.end - 1;
		kind->read(&file);
	}
	csv_table_close(&file.table);
}

static struct csv_run
start_run(struct sink *out)
{
	return (struct csv_run){.rocm = rocm_make(out),
	                        .recordings = TABLE_OF(struct recording),
	                        .machines = TABLE_OF(struct table)};
}

static void
finish_run(struct csv_run *run, struct input *whole)
{
	rocprof_finish_counters(run, whole);
	rocprof_finish_agents(run);
	table_free(&run->recordings);
	rocm_finish(&run->rocm, whole);
}

static bool
rocprof_csv_probe(struct input *in)
{
	return csv_table_probe(in, is_header);
}

static int
rocprof_csv_read(struct input *in, struct sink *out)
{
	struct csv_run run = start_run(out);

	read_file(&run, in);
	finish_run(&run, in);
	return *in->error ? -1 : 0;
}

static void
rocprof_csv_read_run(struct run_files *files, struct sink *out)
{
	struct csv_run run = start_run(out);

	for (struct input *in; (in = files->next(files));)
		read_file(&run, in);
	finish_run(&run, files->whole);
}

const struct reader rocprof_csv_reader = {
	.name = "rocprof-csv",
	.probe = rocprof_csv_probe,
	.read = rocprof_csv_read,
	.claim_folder = rocm_claim_workload,
	.in_run = rocm_in_run,
	.read_run = rocprof_csv_read_run,
};
