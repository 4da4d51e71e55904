/*
 * rocpd, the SQLite database of rocprofv3 and rocprofiler-systems. This file finds each process's
 * set of tables and its shape. The vendor's views are slow and drop rows, so only tables are read.
 */
#include "formats/amd/rocpd-internal.h"

#include "mem.h"
#include "text/json.h"

static struct rows *
open_events(struct rocpd *rocpd, const struct rocpd_table *table)
{
	bool is_point = strcmp(table->name, "sample") == 0, tracked = is_point || rocpd->tracked;
	const char *const times[2][2][2] = {{{"start", "end"}, {"start_id", "end_id"}},
	                                    {{"timestamp", "end?"}, {"timestamp_id", "end_id?"}}};
	const char *columns[COL_OWN + MOST_OWN_COLUMNS] = {
		times[is_point][rocpd->timestamped][0],
		times[is_point][rocpd->timestamped][1],
		"event_id",
		table->name_column,
		tracked ? "track_id" : "track_id?",
		tracked ? "pid?" : "pid",
		"tid?",
		"agent_id?",
		"queue_id?",
		"stream_id?",
	};

	memcpy(&columns[COL_OWN], table->own, sizeof table->own);
	return rocpd_open(rocpd, table->name, columns);
}

/* A table that is being read, at its next row. */
struct scan {
	const struct rocpd_table *table;
	struct rows *rows;
	int64_t event_id;
	const char *unit; /* of the row's place in messages */
};

/* False, with the table closed, after its last row. */
static inline bool
advance(struct rocpd *rocpd, struct scan *scan)
{
	if (rocpd->unknown_shape || !rows_next(scan->rows)) {
		rows_close(scan->rows);
		return false;
	}
	scan->event_id = rows_int(scan->rows, COL_EVENT);
	scan->unit = rocpd->in->unit;
	return true;
}

/*
 * Reads every table of events, or none if one has an unknown shape. It takes their rows in turn by
 * event, so that the tables they join are passed over once.
 */
static void
read_events(struct rocpd *rocpd)
{
	struct scan scans[ROCPD_TABLES];
	struct rocpd_row row;
	size_t count = 0;

	for (size_t i = 0; i < ROCPD_TABLES; i++)
		scans[i] = (struct scan){.table = &rocpd_tables[i],
		                         .rows = open_events(rocpd, &rocpd_tables[i])};
	for (size_t i = 0; i < ROCPD_TABLES; i++)
		if (advance(rocpd, &scans[i]))
			scans[count++] = scans[i];
	while (count) {
		struct scan *first = scans;

		for (size_t i = 1; i < count; i++)
			first = scans[i].event_id < first->event_id ? &scans[i] : first;
		rocpd->in->unit = first->unit;
		rocpd->in->place = (uint64_t)first->rows->id;
		if (rocpd_start_row(rocpd, &row, first->rows))
			first->table->put(rocpd, &row);
		if (!advance(rocpd, first))
			*first = scans[--count];
	}
}

#define METADATA "rocpd_metadata"
#define KERNELS "rocpd_kernel_dispatch"

static const char *const needed_tables[] = {
	"string",          "event",           "info_process",
	"info_thread",     "info_agent",      "info_kernel_symbol",
	"region",          "kernel_dispatch", "memory_copy",
	"memory_allocate", "sample",          "track"};

static const char *
table_named(struct rocpd *rocpd, const char *table)
{
	rocpd->table_name.len = 0;
	buf_printf(&rocpd->table_name, "rocpd_%s%s", table, rocpd->suffix);
	return buf_cstr(&rocpd->table_name);
}

static void
refuse_shape(struct rocpd *rocpd, const char *table, const char *column)
{
	struct str version = rocpd->version.len ? buf_str(&rocpd->version) : STR("(not stated)");

	rocpd->unknown_shape = true;
	database_fail(rocpd->in,
	              "rocpd schema version %.*s in an unknown shape: no %s%s%stable rocpd_%s",
	              STR_SHOWN(version), column ? "column " : "", column ? column : "",
	              column ? " in " : "", table);
}

struct rows *
rocpd_open(struct rocpd *rocpd, const char *table, const char *const *columns)
{
	const char *name = table_named(rocpd, table);

	for (size_t i = 0; columns[i] && database_has(rocpd->db, name); i++)
		if (!str_ends(str_from(columns[i]), "?") &&
		    !database_has_column(rocpd->db, name, columns[i]))
			refuse_shape(rocpd, table, columns[i]);
	return rows_open(rocpd->db, name, columns);
}

static struct row_cache
open_cache(struct rocpd *rocpd, const char *table, const char *const *columns)
{
	return row_cache_make(rocpd_open(rocpd, table, columns), columns);
}

static void
open_lookups(struct rocpd *rocpd)
{
	bool has_categories = database_has(rocpd->db, table_named(rocpd, "info_category"));

	rocpd->names = open_cache(rocpd, "string", LIST("id", "string"));
	rocpd->categories = has_categories ? open_cache(rocpd, "info_category", LIST("id", "name"))
	                                   : open_cache(rocpd, "string", LIST("id", "string"));
	rocpd->processes = open_cache(rocpd, "info_process", LIST("id", NO_TEXT, "pid"));
	rocpd->threads = open_cache(rocpd, "info_thread", LIST("id", "name?", "tid"));
	rocpd->agents = open_cache(rocpd, "info_agent", LIST("id", "type", "type_index"));
	rocpd->queues = open_cache(rocpd, "info_queue", LIST("id", "name?"));
	rocpd->streams = open_cache(rocpd, "info_stream", LIST("id", "name?"));
	rocpd->counters = open_cache(rocpd, "info_pmc", LIST("id", "name", "agent_id?"));
	rocpd->tracks = open_cache(rocpd, "track",
	                           LIST("id", NO_TEXT, "pid", "tid", "agent_id?", "queue_id?",
	                                "stream_id?", "name_id?"));
	rocpd->symbols = open_cache(
		rocpd, "info_kernel_symbol",
		LIST("id", "display_name", "arch_vgpr_count?", "accum_vgpr_count?", "sgpr_count?"));
	rocpd->mangled_symbols =
		open_cache(rocpd, "info_kernel_symbol", LIST("id", "kernel_name?"));

	rocpd->events =
		rocpd_open(rocpd, "event",
	                   LIST("id", "category_id", "stack_id", "correlation_id?", "extdata?"));
	rocpd->args = rocpd_open(rocpd, "arg", LIST("event_id", "name", "value", "type?"));
	rocpd->times = rocpd_open(rocpd, "timestamp", LIST("id", "value"));
	rocpd->readings_by_event = rocpd_open(rocpd, "pmc_event",
	                                      LIST("event_id", "pmc_id", "value", "sample_id?",
	                                           "xcc?", "shader_engine?", "instance?"));
	rocpd->readings_by_sample = rocpd_open(rocpd, "pmc_event",
	                                       LIST("sample_id?", "pmc_id", "value", "sample_id?",
	                                            "xcc?", "shader_engine?", "instance?"));
}

static void
close_lookups(struct rocpd *rocpd)
{
	struct row_cache *caches[] = {
		&rocpd->names,   &rocpd->categories,      &rocpd->processes, &rocpd->threads,
		&rocpd->agents,  &rocpd->queues,          &rocpd->streams,   &rocpd->tracks,
		&rocpd->symbols, &rocpd->mangled_symbols, &rocpd->counters};
	struct rows *tables[] = {rocpd->events, rocpd->args, rocpd->times, rocpd->readings_by_event,
	                         rocpd->readings_by_sample};

	for (size_t i = 0; i < LENGTH(caches); i++)
		row_cache_free(caches[i]);
	for (size_t i = 0; i < LENGTH(tables); i++)
		rows_close(tables[i]);
}

static void
read_version(struct rocpd *rocpd)
{
	struct rows *rows = rocpd_open(rocpd, "metadata", LIST("tag", "value"));

	while (!rocpd->version.len && rows_next(rows))
		if (str_is(rows_text(rows, 0), "schema_version"))
			buf_add(&rocpd->version, rows_text(rows, 1));
	rows_close(rows);
}

/* Version 4 is unsettled, so the columns tell the shape, whatever the number. */
static void
find_shape(struct rocpd *rocpd)
{
	struct str version = buf_str(&rocpd->version), major;

	for (size_t i = 0; i < LENGTH(needed_tables); i++)
		if (!database_has(rocpd->db, table_named(rocpd, needed_tables[i])))
			refuse_shape(rocpd, needed_tables[i], NULL);
	const char *kernels = table_named(rocpd, "kernel_dispatch");

	rocpd->tracked = !database_has_column(rocpd->db, kernels, "agent_id");
	rocpd->timestamped = database_has_column(rocpd->db, kernels, "start_id");
	if (rocpd->timestamped && !database_has(rocpd->db, table_named(rocpd, "timestamp")))
		refuse_shape(rocpd, "timestamp", NULL);
	str_split(&version, '.', &major);
	if (!rocpd->unknown_shape && !str_is(major, "3") && !str_is(major, "4"))
		sink_repair(rocpd->rocm->out, "the schema version is unknown; read by its columns");
}

/* What launchers tell a process. One inside another comes first, as torchrun does under srun. */
static const struct {
	const char *rank, *size;
} launchers[] = {
	{"RANK", "WORLD_SIZE"},
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
	{"PMI_RANK", "PMI_SIZE"},
	{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

/* -1 unless it is set to a number. */
static int64_t
variable(struct rocpd *rocpd, struct str environment, const char *name)
{
	int64_t value = -1;

	num_int(json_text(json_get(environment, str_from(name)), &rocpd->text), &value);
	return value;
}

/* Nothing else of the environment is used, since it may hold secrets. */
static int64_t
stated_rank(struct rocpd *rocpd)
{
	struct rows *rows = rocpd_open(rocpd, "info_process", LIST("environment?"));
	struct str environment = rows_next(rows) ? rows_text(rows, 0) : STR("");
	int64_t found = NO_NUMBER;

	for (size_t i = 0; i < LENGTH(launchers) && found == NO_NUMBER; i++) {
		int64_t rank = variable(rocpd, environment, launchers[i].rank),
			size = variable(rocpd, environment, launchers[i].size);

		if (size > 1 && rank >= 0 && rank < size)
			found = rank;
	}
	if (rows_next(rows))
		found = NO_NUMBER;
	rows_close(rows);
	return found;
}

static void
read_models(struct rocpd *rocpd)
{
	struct sink *out = rocpd->rocm->out;
	struct rows *rows = rocpd_open(rocpd, "info_agent",
	                               LIST("type", "type_index", "product_name?", "name?"));

	while (rows_next(rows))
		if (str_is(rows_text(rows, 0), "GPU"))
			sink_set_model(
				out, rows_int(rows, 1),
				sink_model_name(out, rows_text(rows, 2), rows_text(rows, 3)));
	rows_close(rows);
}

static void
read_set(struct rocpd *rocpd)
{
	read_version(rocpd);
	find_shape(rocpd);
	rocpd->rocm->rank = stated_rank(rocpd);
	open_lookups(rocpd);
	read_events(rocpd);
	if (sink_wants_model(rocpd->rocm->out))
		read_models(rocpd);
	close_lookups(rocpd);
	buf_free(&rocpd->version);
	buf_free(&rocpd->table_name);
	buf_free(&rocpd->key);
	buf_free(&rocpd->text);
	buf_free(&rocpd->mended);
	buf_free(&rocpd->sums);
}

static size_t
count_tables(struct database *db, const char *prefix)
{
	size_t count = 0;

	for (size_t i = 0; database_table(db, i); i++)
		count += str_starts(str_from(database_table(db, i)), prefix);
	return count;
}

/* rpd has a table of metadata too. */
static bool
rocpd_probe(struct input *in)
{
	struct database *db = database_open(in);

	return count_tables(db, KERNELS) || (count_tables(db, METADATA) && !rpd_reader.probe(in));
}

static int
rocpd_read(struct input *in, struct sink *out)
{
	struct database *db = database_need(in);

	if (!db)
		return -1;
	/* A set that has lost one of the two tables is still found, and then refused. */
	size_t sets = count_tables(db, METADATA), kernel_sets = count_tables(db, KERNELS);
	const char *prefix = kernel_sets > sets ? KERNELS : METADATA, *table;
	struct rocm rocm = rocm_make(out);
	int64_t number = 0;

	for (size_t i = 0; (table = database_table(db, i)); i++)
		if (str_starts(str_from(table), prefix))
			read_set(&(struct rocpd){.in = in,
			                         .db = db,
			                         .rocm = &rocm,
			                         .suffix = table + strlen(prefix),
			                         .scope = MAX(sets, kernel_sets) > 1 ? ++number
			                                                             : 0});
	if (!sets && !kernel_sets)
		database_fail(in, "is no rocpd database: no table " METADATA);
	rocm_warn_unread(db);
	rocm_finish(&rocm, in);
	return database_status(db);
}

const struct reader rocpd_reader = {.name = "rocpd",
                                    .endings = LIST(".db"),
                                    .sure_endings = LIST("_results.db"),
                                    .reads_database = true,
                                    .probe = rocpd_probe,
                                    .read = rocpd_read,
                                    .claim_folder = rocm_claim_package};
