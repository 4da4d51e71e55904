/* Nsight Systems' SQLite export. Times are nanoseconds since the capture began. */
#include "formats/nvidia/nsight-internal.h"

#include "formats/reader.h"

static bool
probe(struct input *in)
{
	struct database *db = database_open(in);

	return database_has(db, "META_DATA_EXPORT") || database_has(db, "EXPORT_META_DATA") ||
	       database_has(db, "CUPTI_ACTIVITY_KIND_KERNEL") || database_has(db, "NVTX_EVENTS");
}

static void
read_session(struct nsight *file)
{
	struct rows *rows =
		rows_open(file->db, "TARGET_INFO_SESSION_START_TIME", LIST("utcEpochNs?"));

	if (rows_next(rows))
		sink_set_epoch(file->out, rows_int(rows, 0));
	rows = rows_open(file->db, "DIAGNOSTIC_EVENT", LIST("severity?"));
	while (!file->has_kernels && rows_next(rows))
		if (rows_int(rows, 0) == 2 || rows_int(rows, 0) == 3)
			sink_repair(file->out,
			            "no kernels were recorded; the text of this row may say why");
}

static int
read_export(struct input *in, struct sink *out)
{
	struct nsight file = {
		.db = database_need_table(in, "StringIds"),
		.out = out,
		.devices = TABLE_OF(int64_t),
		.domains = TABLE_OF(struct str),
		.threads = TABLE_OF(struct str),
	};

	if (!file.db)
		return -1;
	file.strings = strings_load(file.db, "StringIds", "id", "value");
	nsight_read_events(&file);
	read_session(&file);
	nsight_name_tracks(&file);
	table_free(&file.devices);
	table_free(&file.domains);
	table_free(&file.threads);
	buf_free(&file.args);
	buf_free(&file.link);
	buf_free(&file.name);
	return database_status(file.db);
}

static bool
probe_report(struct input *in)
{
	return str_starts(input_peek(in, 32), "NVIDIA Tegra Profiler Report");
}

static int
refuse_report(struct input *in, struct sink *out)
{
	struct str name = str_from(strcmp(in->name, "-") == 0 ? "NAME.nsys-rep" : in->name);
	int stem = (int)(name.len - (str_ends(name, ".nsys-rep") ? strlen(".nsys-rep") : 0));

	(void)out;
	return input_refuse(in,
	                    "this is an Nsight Systems report; export it first: nsys export --type "
	                    "sqlite -o %.*s.sqlite %s",
	                    stem, name.ptr, name.ptr);
}

const struct reader nsight_reader = {.name = "nsight", .probe = probe, .read = read_export};
const struct reader nsys_rep_reader = {
	.name = "nsys-rep", .probe = probe_report, .read = refuse_report};
