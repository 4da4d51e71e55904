/* The event tables of an Nsight export. Columns that have no other place go to args. */
#include <strings.h>

#include "formats/nvidia/nsight-export-internal.h"
#include "mem.h"
#include "text/json.h"

#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define MOST_COLUMNS 128

/* Each table is read with one of these lists of columns, and then with its own. */
#define ON_DEVICE                                                                                  \
	"start", "end", "globalPid", "correlationId?", "deviceId", "contextId?", "streamId"
#define ON_HOST(name) "start", "end", "globalTid", "correlationId?", name

enum { START, END, OWNER, CORRELATION, DEVICE, CONTEXT, STREAM, DEVICE_OWN };
enum { NAME = CORRELATION + 1, HOST_OWN };

/* Fills in the row; false if it gives no record. */
typedef bool describer(struct export *export, struct rows *rows, struct nsight_row *row);

static void
take_device_columns(struct rows *rows, struct nsight_row *row)
{
	row->owner = rows_need(rows, OWNER);
	row->device = rows_need(rows, DEVICE);
	row->stream = rows_need(rows, STREAM);
	row->context = rows_int(rows, CONTEXT);
	row->correlation = rows_int(rows, CORRELATION);
}

static bool
describe_kernel(struct export *export, struct rows *rows, struct nsight_row *row)
{
	struct string *name = rows_string(rows, DEVICE_OWN, export->strings);
	const struct cell *cells = &rows->cells[DEVICE_OWN + 1];
	int64_t sizes[6];

	for (size_t i = 0; i < LENGTH(sizes); i++)
		sizes[i] = cells[i].type == CELL_INT ? cells[i].whole : NO_NUMBER;
	take_device_columns(rows, row);
	row->event.label_memo = string_label_memo(name, row->event.category);
	nsight_kernel(&export->file, row, name->text, &name->note, sizes);
	return true;
}

static bool
describe_copy(struct export *export, struct rows *rows, struct nsight_row *row)
{
	take_device_columns(rows, row);
	nsight_copy(&export->file, row, rows_int(rows, DEVICE_OWN));
	return true;
}

static bool
describe_memset(struct export *export, struct rows *rows, struct nsight_row *row)
{
	take_device_columns(rows, row);
	nsight_memset(&export->file, row);
	return true;
}

static bool
describe_graph(struct export *export, struct rows *rows, struct nsight_row *row)
{
	take_device_columns(rows, row);
	nsight_graph(&export->file, row, rows_text(rows, DEVICE_OWN));
	return true;
}

static bool
describe_sync(struct export *export, struct rows *rows, struct nsight_row *row)
{
	(void)export;
	take_device_columns(rows, row);
	row->cuda_event = rows_int(rows, DEVICE_OWN);
	row->recording = rows_int(rows, DEVICE_OWN + 1);
	return true;
}

static bool
describe_plain(struct export *export, struct rows *rows, struct nsight_row *row)
{
	struct string *name = rows_string(rows, NAME, export->strings);

	row->event.label_memo = string_label_memo(name, row->event.category);
	row->owner = rows_need(rows, OWNER);
	nsight_on_host(&export->file, row, name->text, NSIGHT_THREAD);
	return true;
}

static bool
describe_call(struct export *export, struct rows *rows, struct nsight_row *row)
{
	struct string *name = rows_string(rows, NAME, export->strings);

	row->event.label_memo = string_label_memo(name, row->event.category);
	row->owner = rows_need(rows, OWNER);
	row->correlation = rows_int(rows, CORRELATION);
	nsight_call(&export->file, row, name->text, rows_int(rows, HOST_OWN));
	return true;
}

static bool
describe_nvtx(struct export *export, struct rows *rows, struct nsight_row *row)
{
	enum { TEXT = HOST_OWN, TYPE, DOMAIN, JSON, PAYLOAD };
	struct nsight_nvtx nvtx = {.type = rows_need(rows, TYPE), .domain = rows_int(rows, DOMAIN)};

	if (rows->cells[JSON].type != CELL_NULL)
		nvtx.json = rows_string(rows, JSON, export->strings)->text;
	nvtx.text = rows->cells[TEXT].type != CELL_NULL
	                    ? rows_text(rows, TEXT)
	                    : rows_string(rows, NAME, export->strings)->text;
	row->owner = rows_int(rows, OWNER);
	if (!nsight_nvtx(&export->file, row, &nvtx))
		return false;
	rows_need(rows, OWNER);
	if (rows->cells[PAYLOAD].type == CELL_TEXT && !rows->bad)
		export_describe_nccl(export, row, rows_text(rows, PAYLOAD));
	return true;
}

/*
 * Older releases write these as NVTX ranges. A call has a row for each request that it names, as
 * MPI_Waitall does, and only the first gives a record.
 */
static bool
describe_mpi(struct export *export, struct rows *rows, struct nsight_row *row)
{
	const struct mpi_call call = {rows_int(rows, START), rows_int(rows, END),
	                              rows_int(rows, NAME)};
	bool fresh;

	row->event.class = CLASS_RANGE;
	describe_plain(export, rows, row);
	struct mpi_call *last = table_get(&export->last_mpi_calls, KEY_OF(row->owner), &fresh);

	if (!fresh && memcmp(last, &call, sizeof call) == 0)
		return false;
	*last = call;
	return true;
}

static bool
describe_mpi_collective(struct export *export, struct rows *rows, struct nsight_row *row)
{
	int64_t handle = rows_int(rows, HOST_OWN);

	if (!describe_mpi(export, rows, row))
		return false;
	rows_add_arg(rows, HOST_OWN, &export->file.args, NULL, export->file.out);
	export_add_mpi_group_size(export, row->owner, handle, rows_int(rows, START));
	return true;
}

static const struct event_table {
	const char *name;
	describer *describe;
	const char *columns[16];
} event_tables[] = {
	{CUPTI "KERNEL",
         describe_kernel,
         {ON_DEVICE, "demangledName|shortName", "gridX?", "gridY?", "gridZ?", "blockX?", "blockY?",
          "blockZ?"}},
	{CUPTI "MEMCPY", describe_copy, {ON_DEVICE, "copyKind"}},
	{CUPTI "MEMSET", describe_memset, {ON_DEVICE}},
	{CUPTI "GRAPH_TRACE", describe_graph, {ON_DEVICE, "graphId"}},
	{CUPTI "SYNCHRONIZATION", describe_sync, {ON_DEVICE, "eventId?", "eventSyncId?"}},
	{CUPTI "RUNTIME", describe_call, {ON_HOST("nameId"), "eventClass?"}},
	{"NVTX_EVENTS",
         describe_nvtx,
         {ON_HOST("textId?"), "text", "eventType", "domainId?", "jsonTextId?", "binaryData?"}},
	{"MPI_P2P_EVENTS", describe_mpi, {ON_HOST("textId")}},
	{"MPI_COLLECTIVES_EVENTS", describe_mpi_collective, {ON_HOST("textId"), "commHandle?"}},
	{"MPI_START_WAIT_EVENTS", describe_mpi, {ON_HOST("textId")}},
	{"MPI_OTHER_EVENTS", describe_mpi, {ON_HOST("textId")}},
	{"OSRT_API", describe_plain, {ON_HOST("nameId")}},
	{"PROFILER_OVERHEAD", describe_plain, {ON_HOST("nameId")}},
	{CUPTI "OVERHEAD", describe_plain, {ON_HOST("nameId")}},
};

static bool
is_listed(const char *column, const char *const *list, int count)
{
	size_t len = strlen(column);

	for (int i = 0; i < count; i++)
		if (strncasecmp(list[i], column, len) == 0 && strchr("?|", list[i][len]))
			return true;
	return false;
}

/* Appends the table's other columns to the `count` in `columns`. */
static void
add_other_columns(struct export *export, const char *table, const char **columns, int count)
{
	/* Other spellings of the name, ids into tables that are not read, and raw bytes. */
	static const char *const useless[] = {"shortName", "mangledName", "callchainId",
	                                      "eventClass", "binaryData"};
	const char *column;

	for (size_t i = 0; count < MOST_COLUMNS && (column = database_column(export->db, table, i));
	     i++)
		if (!is_listed(column, columns, count) &&
		    !is_listed(column, useless, LENGTH(useless)) && !strpbrk(column, "?|"))
			columns[count++] = column;
}

static void
read_table(struct export *export, const struct event_table *table)
{
	struct nsight *file = &export->file;
	const char *columns[MOST_COLUMNS + 1] = {0};
	struct str category = str_from(table->name);
	struct nsight_row row;
	int own = 0;

	for (; table->columns[own]; own++)
		columns[own] = table->columns[own];
	if (!sink_drops_args(file->out))
		add_other_columns(export, table->name, columns, own);
	struct rows *rows = rows_open(export->db, table->name, columns);

	rows_set_rest(rows, own);
	category = str_after(category, str_starts(category, CUPTI) ? strlen(CUPTI) : 0);
	while (rows_next(rows)) {
		nsight_start_row(file, &row, category);
		if (!table->describe(export, rows, &row) ||
		    !rows_span(rows, START, END, &row.event))
			continue;
		rows_add_rest(rows, &file->args, file->out);
		if (table->describe == describe_sync)
			nsight_hold_sync(file, &row);
		else
			nsight_put(file, &row);
	}
	rows_close(rows);
	if (table->describe == describe_sync)
		nsight_put_syncs(file);
}

static void
read_recordings(struct export *export)
{
	struct rows *rows = rows_open(
		export->db, CUPTI "CUDA_EVENT",
		LIST("globalPid?", "correlationId?", "streamId?", "eventId?", "eventSyncId?"));
	struct nsight_row row = {0};

	while (rows_next(rows)) {
		row.owner = rows_int(rows, 0);
		row.correlation = rows_int(rows, 1);
		row.stream = rows_int(rows, 2);
		row.cuda_event = rows_int(rows, 3);
		row.recording = rows_int(rows, 4);
		if (!rows->bad && row.stream != NO_NUMBER)
			nsight_hold_recording(&export->file, &row);
	}
	rows_close(rows);
}

/* Work and recordings come before the syncs, which need them. */
void
export_read_events(struct export *export)
{
	read_recordings(export);
	for (size_t i = 0; i < LENGTH(event_tables); i++)
		read_table(export, &event_tables[i]);
}
