/* Nsight Systems' SQLite export: which tables are read, and those that describe the capture. */
#include <ctype.h>

#include "formats/nvidia/nsight-export-internal.h"
#include "formats/nvidia/nvidia-internal.h"

/* Eighteen years: no capture is that long, and no Unix time that early. */
#define EARLIEST_UNIX_NS ((int64_t)1 << 59)

static bool
probe(struct input *in)
{
	struct database *db = database_open(in);

	/* nvprof's databases have CUPTI's tables too. */
	if (database_has(db, "StringTable") && !database_has(db, "StringIds"))
		return false;
	return database_has(db, "META_DATA_EXPORT") || database_has(db, "EXPORT_META_DATA") ||
	       database_has(db, "CUPTI_ACTIVITY_KIND_KERNEL") || database_has(db, "NVTX_EVENTS") ||
	       (database_has(db, "StringIds") &&
	        (database_has(db, "TARGET_INFO_SESSION_START_TIME") ||
	         database_has(db, "ThreadNames") ||
	         database_has(db, "CUPTI_ACTIVITY_KIND_RUNTIME")));
}

static void
read_ranks(struct export *export)
{
	struct rows *rows = rows_open(export->db, "MPI_RANKS", LIST("globalTid?", "rank?"));

	while (rows_next(rows))
		if (rows_int(rows, 1) >= 0)
			nsight_process(&export->file, rows_int(rows, 0))->rank = rows_int(rows, 1);
}

static void
read_names(struct export *export)
{
	struct nsight *file = &export->file;
	struct rows *rows = rows_open(export->db, "ThreadNames", LIST("globalTid", "nameId"));

	while (rows_next(rows))
		if (nsight_has_events(file, rows_int(rows, 0)))
			nsight_name_thread(file, rows_int(rows, 0),
			                   rows_string(rows, 1, export->strings)->text);
	rows = rows_open(export->db, "PROCESSES", LIST("globalPid", "name"));
	while (rows_next(rows))
		if (nsight_has_events(file, rows_int(rows, 0)) && rows_text(rows, 1).len)
			nsight_process(file, rows_int(rows, 0))->name =
				sink_keep(file->out, rows_text(rows, 1));
}

/* Older exports give CUDA's numbers only for the machine as a whole. */
static void
read_gpus(struct export *export)
{
	struct rows *rows =
		rows_open(export->db, "TARGET_INFO_CUDA_DEVICE", LIST("gpuId?", "cudaId?", "pid?"));

	while (rows_next(rows))
		if (rows_int(rows, 0) >= 0 && rows_int(rows, 1) >= 0)
			nsight_note_gpu(&export->file, rows_int(rows, 2), rows_int(rows, 1),
			                rows_int(rows, 0));
	if (export->file.gpus.count)
		return;
	rows = rows_open(export->db, "TARGET_INFO_GPU", LIST("id?", "cuDevice?"));
	while (rows_next(rows))
		if (rows_int(rows, 0) >= 0 && rows_int(rows, 1) >= 0)
			nsight_note_gpu(&export->file, NO_NUMBER, rows_int(rows, 1),
			                rows_int(rows, 0));
}

static void
read_models(struct export *export)
{
	struct nsight *file = &export->file;
	struct rows *rows =
		rows_open(export->db, "TARGET_INFO_GPU", LIST("id?", "cuDevice?", "name?"));

	while (rows_next(rows)) {
		int64_t gpu = rows_int(rows, 0);
		struct str *model = table_get(&file->models, KEY_OF(gpu), NULL);

		*model = sink_keep(file->out, rows_text(rows, 2));
		sink_set_model(file->out, rows_int(rows, 1), *model);
	}
}

/* nsys export --ts-normalize writes Unix times, and still states the session's start. */
static void
read_session(struct export *export)
{
	struct nsight *file = &export->file;
	struct rows *rows =
		rows_open(export->db, "TARGET_INFO_SESSION_START_TIME", LIST("utcEpochNs?"));

	if (rows_next(rows))
		sink_set_epoch(file->out,
		               file->earliest >= EARLIEST_UNIX_NS ? 0 : rows_int(rows, 0));
	rows = rows_open(export->db, "DIAGNOSTIC_EVENT", LIST("severity?"));
	while (!file->has_kernels && rows_next(rows))
		if (rows_int(rows, 0) == 2 || rows_int(rows, 0) == 3)
			sink_repair(file->out,
			            "no kernels were recorded; the text of this row may say why");
}

/* Nsight names its tables of events in capitals, which tells them from those that people add. */
static struct str
name_if_nsights(const char *table)
{
	return isupper((unsigned char)table[0]) && !islower((unsigned char)table[1])
	               ? str_from(table)
	               : STR("");
}

static int
read_export(struct input *in, struct sink *out)
{
	struct export export = {
		.file = nsight_open(in, out),
		.db = database_need_table(in, "StringIds"),
		.last_mpi_calls = TABLE_OF(struct mpi_call),
	};

	if (!export.db)
		return -1;
	export.strings = strings_load(export.db, "StringIds", "id", "value");
	read_ranks(&export);
	export_load_groups(&export);
	export_read_events(&export);
	export_read_counters(&export);
	read_session(&export);
	read_names(&export);
	read_gpus(&export);
	if (sink_wants_model(out))
		read_models(&export);
	database_warn_of_unread(export.db, LIST("start", "timestamp"), name_if_nsights);
	export_free_groups(&export);
	nsight_close(&export.file);
	table_free(&export.last_mpi_calls);
	return database_status(export.db);
}

const struct reader nsight_reader = {.name = "nsight",
                                     .endings = LIST(".sqlite"),
                                     .reads_database = true,
                                     .probe = probe,
                                     .read = read_export,
                                     .in_run = nvidia_in_run};
