/*
 * rocprof v1. Its CSV is its database's table KERN: a row for each kernel, counters included.
 * rocprof v2 and rocprofiler-compute write the same table, with some or all columns renamed.
 */
#include <strings.h>

#include "formats/amd/rocm-rows-internal.h"
#include "formats/amd/rocprof-csv-internal.h"
#include "input/warning.h"
#include "mem.h"

enum { NAME, BEGIN, END, GPU, QUEUE, PID, FIRST_LAUNCH };

/* KERN's columns. Any other goes to the args under its own name, as counters do. */
static const struct {
	const char *name;
	enum launch launch;
	const char *renamed;
} known[] = {
	{.name = "KernelName", .renamed = "Kernel_Name"},
	{.name = "BeginNs", .renamed = "Start_Timestamp"},
	{.name = "EndNs", .renamed = "End_Timestamp"},
	{.name = "gpu-id", .renamed = "GPU_ID"},
	{.name = "queue-id", .renamed = "Queue_ID"},
	{.name = "pid"},
	{"Index", LAUNCH_DISPATCH, "Dispatch_ID"},
	{"tid", LAUNCH_THREAD, NULL},
	{"grd", LAUNCH_GRID_SIZE, "Grid_Size"},
	{"wgr", LAUNCH_WORKGROUP_SIZE, "Workgroup_Size"},
	{"lds", LAUNCH_LDS, "LDS_Per_Workgroup"},
	{"scr", LAUNCH_SCRATCH, "Scratch_Per_Workitem"},
	{"vgpr", LAUNCH_VGPR, NULL},
	{"arch_vgpr", LAUNCH_VGPR, NULL},
	{"accum_vgpr", LAUNCH_ACCUM_VGPR, NULL},
	{"sgpr", LAUNCH_SGPR, NULL},
	{"Kernel_ID", LAUNCH_KERNEL, NULL},
};

static bool
is_other(const char *column)
{
	for (size_t i = 0; i < LENGTH(known); i++)
		if (strcasecmp(column, known[i].name) == 0 ||
		    (known[i].renamed && strcasecmp(column, known[i].renamed) == 0))
			return false;
	return *column && strcasecmp(column, "DurationNs") != 0;
}

/* The database keeps the CSV's quotes. */
static struct str
without_quotes(struct str name)
{
	bool quoted = name.len >= 2 && str_starts(name, "\"") && str_ends(name, "\"");

	return quoted ? (struct str){name.ptr + 1, name.len - 2} : name;
}

/* `numbers` has a value for each of `known` after the name. The caller adds the other columns. */
static struct event
start_kernel(struct rocm *rocm, struct str name, const int64_t *numbers)
{
	struct rocm_place place =
		rocm_stream(0, numbers[PID], numbers[GPU], NO_NUMBER, numbers[QUEUE]);
	struct event event = {
		.ts = numbers[BEGIN], .track = rocm_track(rocm, &place, NULL), .name = name};
	int64_t launch[LAUNCH_COUNT];

	for (size_t i = 0; i < LAUNCH_COUNT; i++)
		launch[i] = NO_NUMBER;
	for (size_t i = FIRST_LAUNCH; i < LENGTH(known); i++)
		if (numbers[i] != NO_NUMBER)
			launch[known[i].launch] = numbers[i];
	rocm_add_launch(rocm, launch);
	rocm_classify_kernel(rocm, &event);
	return event;
}

static void
find_columns(const struct csv_table *table, int *cols)
{
	for (size_t i = 0; i < LENGTH(known); i++) {
		cols[i] = csv_table_column(table, known[i].name);
		if (cols[i] < 0 && known[i].renamed)
			cols[i] = csv_table_column(table, known[i].renamed);
	}
	bool is_v1 = csv_table_column(table, known[NAME].name) >= 0;

	if (cols[BEGIN] < 0 && cols[END] < 0)
		input_refuse(table->in,
		             is_v1 ? "no column BeginNs; record with rocprof --timestamp on"
		                   : "lists kernels without their times");
	for (size_t i = 0; i <= GPU; i++)
		if (cols[i] < 0)
			csv_table_need(table, is_v1 ? known[i].name : known[i].renamed);
}

void
rocprof_read_results(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct rocm *rocm = &file->run->rocm;
	int cols[LENGTH(known)], die = csv_table_column(table, "XCC_Index");
	int64_t numbers[LENGTH(known)], last_begin = NO_NUMBER;
	struct warning repeats = {.kind = WARNING_LEFT_OUT, .file = table->in->name};

	if (file->run->has_kernels) {
		warning_skip(table->in->name, "it repeats the kernels of its run");
		return;
	}
	bool *others = mem_alloc((size_t)table->width);

	find_columns(table, cols);
	for (int col = 0; col < table->width; col++)
		others[col] = col != file->correlation && is_other(table->names[col].ptr);
	table->undoubled = cols[NAME];
	while (csv_table_next(table)) {
		int64_t correlation = csv_file_number(file, file->correlation);

		for (size_t i = GPU; i < LENGTH(known); i++)
			numbers[i] = csv_file_number(file, cols[i]);
		if (!rocprof_csv_times(table, cols[BEGIN], cols[END], &numbers[BEGIN],
		                       &numbers[END]))
			break;
		/* v2 can repeat a kernel for each die of its GPU. */
		if (die >= 0 && numbers[BEGIN] == last_begin) {
			repeats.count++;
			continue;
		}
		struct event event = start_kernel(rocm, csv_table_text(table, cols[NAME]), numbers);

		for (int col = 0; col < table->width; col++)
			if (others[col])
				rocm_add_value(rocm, table->names[col], csv_table_text(table, col));
		rocm_drop_repeats(rocm);
		rocm_link(rocm, false, 0, correlation);
		rocm_put(rocm, &event, numbers[END]);
		last_begin = numbers[BEGIN];
		file->run->has_kernels = true;
		file->run->last_gpu = numbers[GPU];
	}
	if (repeats.count)
		warning_tell(repeats, "left out the counters of a kernel's further XCCs");
	mem_free(others);
}

static bool
has_rows(struct database *db, const char *table)
{
	struct rows *rows = rows_open(db, table, LIST("Index?"));
	bool any = rows_next(rows);

	rows_close(rows);
	return any;
}

/* `known`, of which those after the GPU may be missing, and then the table's other columns. */
static const char **
list_kernel_columns(struct database *db, struct arena *arena)
{
	size_t count = 0, listed = 0;

	while (database_column(db, "KERN", count))
		count++;
	const char **columns = arena_alloc(arena, (LENGTH(known) + count + 1) * sizeof *columns);

	for (; listed < LENGTH(known); listed++) {
		const char *name = known[listed].name;

		columns[listed] =
			listed <= GPU || database_has_column(db, "KERN", name) ? name : NO_TEXT;
	}
	for (size_t i = 0; i < count; i++)
		if (is_other(database_column(db, "KERN", i)) &&
		    !strpbrk(database_column(db, "KERN", i), "?|"))
			columns[listed++] = database_column(db, "KERN", i);
	return columns;
}

static void
read_kernels(struct database *db, struct rocm *rocm)
{
	struct arena arena = {0};
	const char **columns = list_kernel_columns(db, &arena);
	struct rows *rows = rows_open(db, "KERN", columns);
	int64_t numbers[LENGTH(known)];

	while (rows_next(rows)) {
		for (int i = BEGIN; i < (int)LENGTH(known); i++)
			numbers[i] = i <= GPU ? rows_need(rows, i) : rows_int(rows, i);
		struct event event =
			start_kernel(rocm, without_quotes(rows_text(rows, NAME)), numbers);

		for (int i = LENGTH(known); columns[i]; i++)
			rocm_add_value(rocm, str_from(columns[i]), rows_text(rows, i));
		rocm_drop_repeats(rocm);
		rocm_put_row(rocm, rows, &event, numbers[END]);
	}
	rows_close(rows);
	arena_free(&arena);
}

static void
read_calls(struct database *db, struct rocm *rocm, const char *table, enum event_class class,
           bool links)
{
	enum { CALL_PID = END + 1, CALL_TID, CALL_INDEX, CALL_ARGUMENTS };
	struct rows *rows = rows_open(
		db, table, LIST("Name", "BeginNs", "EndNs", "pid", "tid", "Index?", "args?"));

	while (rows_next(rows)) {
		struct rocm_place place =
			rocm_thread(0, rows_int(rows, CALL_PID), rows_int(rows, CALL_TID));
		struct event event = {.ts = rows_need(rows, BEGIN),
		                      .track = rocm_track(rocm, &place, NULL),
		                      .name = without_quotes(rows_text(rows, NAME))};

		event.class = class == CLASS_RANGE ? rocm_marker_class(event.name) : class;
		if (links)
			rocm_link(rocm, true, 0, rows_int(rows, CALL_INDEX));
		rocm_add_arguments(rocm, rows_text(rows, CALL_ARGUMENTS));
		rocm_put_row(rocm, rows, &event, rows_int(rows, END));
	}
	rows_close(rows);
}

static void
read_work(struct database *db, struct rocm *rocm, const char *table, bool copies)
{
	enum { WORK_TID = PID + 1, WORK_INDEX, WORK_STREAM };
	struct rows *rows = rows_open(db, table,
	                              LIST("Name", "BeginNs", "EndNs", "dev-id?", "queue-id?",
	                                   "pid?", "tid?", "Index?", "stream-id?"));

	while (rows_next(rows)) {
		struct rocm_place place = rocm_stream(0, rows_int(rows, PID), rows_int(rows, GPU),
		                                      NO_NUMBER, rows_int(rows, QUEUE));
		struct event event = {.class = CLASS_MEMORY,
		                      .ts = rows_need(rows, BEGIN),
		                      .track = rocm_track(rocm, &place, NULL),
		                      .name = without_quotes(rows_text(rows, NAME))};

		if (!copies)
			rocm_classify_kernel(rocm, &event);
		rocm_add_int(rocm, "tid", rows_int(rows, WORK_TID));
		rocm_add_value(rocm, STR("stream"), rows_text(rows, WORK_STREAM));
		rocm_link(rocm, false, 0, rows_int(rows, WORK_INDEX));
		rocm_put_row(rocm, rows, &event, rows_int(rows, END));
	}
	rows_close(rows);
}

static bool
rocprof_db_probe(struct input *in)
{
	return database_has(database_open(in), "KERN");
}

static int
rocprof_db_read(struct input *in, struct sink *out)
{
	struct database *db = database_need(in);

	if (!db)
		return -1;
	if (!database_has(db, "KERN"))
		return database_fail(in, "is no database of rocprof: no table KERN");
	struct rocm rocm = rocm_make(out);

	read_calls(db, &rocm, "rocTX", CLASS_RANGE, false);
	read_calls(db, &rocm, "HIP", CLASS_API, true);
	read_calls(db, &rocm, "HSA", CLASS_API, false);
	/* OPS has the same kernels as KERN, with their links. An empty KERN can lack columns. */
	bool has_kernels = has_rows(db, "KERN");

	if (has_rows(db, "OPS"))
		read_work(db, &rocm, "OPS", false);
	else if (has_kernels)
		read_kernels(db, &rocm);
	read_work(db, &rocm, "COPY", true);
	rocm_warn_unread(db);
	rocm_finish(&rocm, in);
	return database_status(db);
}

const struct reader rocprof_db_reader = {.name = "rocprof-db",
                                         .endings = LIST(".db"),
                                         .reads_database = true,
                                         .probe = rocprof_db_probe,
                                         .read = rocprof_db_read};
