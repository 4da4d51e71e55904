/* Nsight Systems' SQLite export. Times are nanoseconds since the capture began. */
#include "formats/nvidia/nsight-internal.h"

#include <inttypes.h>

#include "formats/reader.h"

#define ID_BITS 0xffffff
#define NO_STREAM 4294967295

struct process {
	struct str name;
	int64_t rank;
};

struct track *
nsight_track(struct nsight *file, struct nsight_place place)
{
	bool fresh;

	if (file->last_track && memcmp(&place, &file->last_place, sizeof place) == 0)
		return file->last_track;
	file->last_place = place;
	file->last_track = sink_track(file->out, KEY_OF(place), &fresh);
	if (fresh)
		file->last_track->pid =
			sink_keepf(file->out, "%" PRId64, nsight_process(place.id) & ID_BITS);
	return file->last_track;
}

static struct nsight_place
place_of(const struct nsight *file, const struct track *track)
{
	struct nsight_place place;

	memcpy(&place, table_key(sink_tracks(file->out), track).ptr, sizeof place);
	return place;
}

static struct process *
process_of(const struct table *processes, int64_t id)
{
	int64_t key = nsight_process(id);

	return table_find(processes, KEY_OF(key));
}

static void
learn_from_thread(struct process *process, int64_t id, struct str name)
{
	if (process && (id & ID_BITS) == (nsight_process(id) & ID_BITS) && !process->name.len)
		process->name = name;
	if (process && str_starts(name, "MPI Rank "))
		num_int(str_after(name, strlen("MPI Rank ")), &process->rank);
}

/* The tables of names list the whole machine, so only the processes with events are looked at. */
static void
read_thread_names(struct nsight *file, const struct table *processes)
{
	struct rows *rows = rows_open(file->db, "ThreadNames", LIST("globalTid", "nameId"));
	int64_t id;

	while (rows_next(rows)) {
		id = rows_int(rows, 0);
		if (!process_of(processes, id))
			continue;
		struct str name = sink_keep(file->out, rows_string(rows, 1, file->strings)->text);
		struct str *known = table_get(&file->threads, KEY_OF(id), NULL);

		*known = known->len ? *known : name;
		learn_from_thread(process_of(processes, id), id, name);
	}
	for (size_t i = 0; i < file->threads.count; i++) {
		const struct str *name = file->threads.values[i];

		memcpy(&id, table_key(&file->threads, name).ptr, sizeof id);
		learn_from_thread(process_of(processes, id), id, *name);
	}
}

static void
read_processes(struct nsight *file, const struct table *processes)
{
	struct rows *rows = rows_open(file->db, "PROCESSES", LIST("globalPid", "name"));
	struct process *process;

	while (rows_next(rows))
		if ((process = process_of(processes, rows_int(rows, 0))) && rows_text(rows, 1).len)
			process->name = sink_keep(file->out, rows_text(rows, 1));
	rows = rows_open(file->db, "MPI_RANKS", LIST("globalTid?", "rank?"));
	while (rows_next(rows))
		if ((process = process_of(processes, rows_int(rows, 0))) && rows_int(rows, 1) >= 0)
			process->rank = rows_int(rows, 1);
}

static struct str
track_name(struct nsight *file, struct nsight_place place)
{
	const struct str *stated = table_find(&file->threads, KEY_OF(place.id));
	struct sink *out = file->out;

	if (place.lane == NSIGHT_MIGRATIONS)
		return STR("unified memory");
	if (place.lane == NSIGHT_SYNC && place.stream == NO_STREAM)
		return STR("device (sync)");
	if (place.lane >= NSIGHT_STREAM)
		return sink_keepf(out, "stream %" PRId64 "%s", place.stream,
		                  place.lane == NSIGHT_SYNC ? " (sync)" : "");
	struct str name = stated && stated->len
	                          ? *stated
	                          : sink_keepf(out, "thread %" PRId64, place.id & ID_BITS);

	return place.lane == NSIGHT_THREAD ? name : sink_keepf(out, "%s (ranges)", name.ptr);
}

/* Gives the tracks all but their pid, once the events are read. */
static void
name_tracks(struct nsight *file)
{
	const struct table *tracks = sink_tracks(file->out);
	struct table processes = TABLE_OF(struct process);

	for (size_t i = 0; i < tracks->count; i++) {
		int64_t key = nsight_process(place_of(file, tracks->values[i]).id);

		((struct process *)table_get(&processes, KEY_OF(key), NULL))->rank = NO_NUMBER;
	}
	read_thread_names(file, &processes);
	read_processes(file, &processes);
	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		struct nsight_place place = place_of(file, track);
		const struct process *process = process_of(&processes, place.id);

		track->process = process->name;
		track->rank = process->rank;
		track->device = place.device;
		track->name = track_name(file, place);
		if (place.lane < NSIGHT_STREAM)
			track->tid = sink_keepf(file->out, "%" PRId64, place.id & ID_BITS);
	}
	table_free(&processes);
}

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
	name_tracks(&file);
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

const struct reader nsight_reader = {.name = "nsight",
                                     .endings = LIST(".sqlite"),
                                     .reads_database = true,
                                     .probe = probe,
                                     .read = read_export};
const struct reader nsys_rep_reader = {
	.name = "nsys-rep", .probe = probe_report, .read = refuse_report};
