/* The event tables of an Nsight export. Columns that have no other place go to args. */
#include <strings.h>

#include "formats/nvidia/nsight-internal.h"
#include "mem.h"
#include "sink/comm.h"
#include "text/json.h"

#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define MOST_COLUMNS 128
#define BACKTRACE_CLASS 67

#define ON_DEVICE                                                                                  \
	"start", "end", "globalPid", "correlationId?", "deviceId", "contextId?", "streamId"
#define ON_HOST(name) "start", "end", "globalTid", "correlationId?", name

/* Fills in the event; false if the row gives no record. */
typedef bool describer(struct nsight *file, struct rows *rows, struct event *event);

/* Processes reuse each other's correlation ids. */
static void
add_launch(struct nsight *file, struct rows *rows, const struct track *track, bool origin)
{
	int64_t correlation = rows_int(rows, CORRELATION);

	if (correlation <= 0)
		return;
	buf_add(&file->link, origin ? STR("launch>") : STR("launch<"));
	buf_add(&file->link, track->pid);
	buf_add_char(&file->link, '.');
	buf_add_int(&file->link, correlation);
}

/* A sync row may state device 0 wherever it ran, so it takes that of its context's work. */
static bool
on_device(struct nsight *file, struct rows *rows, struct event *event, enum nsight_lane lane)
{
	struct nsight_place place = {lane, rows_need(rows, OWNER), rows_need(rows, DEVICE),
	                             rows_need(rows, STREAM)};
	const int64_t context[] = {place.id, rows_int(rows, CONTEXT)};
	const struct track *before = file->last_track;

	if (lane == NSIGHT_SYNC) {
		const int64_t *device = table_find(&file->devices, KEY_OF(context));

		place.device = device ? *device : place.device;
	}
	event->track = nsight_track(file, place);
	if (lane == NSIGHT_STREAM && event->track != before)
		*(int64_t *)table_get(&file->devices, KEY_OF(context), NULL) = place.device;
	add_launch(file, rows, event->track, false);
	return true;
}

bool
nsight_on_host(struct nsight *file, struct rows *rows, struct event *event, enum nsight_lane lane)
{
	event->track = nsight_track(
		file, (struct nsight_place){lane, rows_need(rows, OWNER), NO_NUMBER, NO_NUMBER});
	return true;
}

static void
add_triple(struct buf *args, struct str key, struct rows *rows, int first)
{
	for (int i = 0; i < 3; i++)
		if (rows->cells[first + i].type != CELL_INT)
			return;
	buf_add_char(args, args->len ? ',' : '{');
	buf_add(args, key);
	for (int i = 0; i < 3; i++) {
		buf_add_int(args, rows->cells[first + i].whole);
		buf_add_char(args, i < 2 ? ',' : ']');
	}
}

static bool
describe_kernel(struct nsight *file, struct rows *rows, struct event *event)
{
	struct string *name = rows_string(rows, DEVICE_OWN, file->strings);

	if (!name->note)
		name->note = (int)sink_kernel_class(file->out, name->text);
	file->has_kernels = true;
	event->name = name->text;
	event->class = (enum event_class)name->note;
	const char *collective =
		event->class == CLASS_COMM ? comm_kernel_collective(name->text) : NULL;

	if (collective)
		json_add_text(&file->args, "collective", str_from(collective));
	add_triple(&file->args, STR("\"grid\":["), rows, DEVICE_OWN + 1);
	add_triple(&file->args, STR("\"block\":["), rows, DEVICE_OWN + 4);
	return on_device(file, rows, event, NSIGHT_STREAM);
}

static bool
describe_copy(struct nsight *file, struct rows *rows, struct event *event)
{
	static const char *const names[] = {
		"Memcpy",
		"Memcpy HtoD",
		"Memcpy DtoH",
		"Memcpy HtoA",
		"Memcpy AtoH",
		"Memcpy AtoA",
		"Memcpy AtoD",
		"Memcpy DtoA",
		"Memcpy DtoD",
		"Memcpy HtoH",
		"Memcpy PtoP",
		"Memcpy Unified HtoD",
		"Memcpy Unified DtoH",
		"Memcpy Unified DtoD",
	};
	uint64_t kind = (uint64_t)rows_int(rows, DEVICE_OWN);

	event->name = str_from(names[kind < LENGTH(names) ? kind : 0]);
	event->class = CLASS_MEMORY;
	return on_device(file, rows, event,
	                 kind >= 11 && kind <= 13 ? NSIGHT_MIGRATIONS : NSIGHT_STREAM);
}

static bool
describe_memset(struct nsight *file, struct rows *rows, struct event *event)
{
	event->name = STR("Memset");
	event->class = CLASS_MEMORY;
	return on_device(file, rows, event, NSIGHT_STREAM);
}

static bool
describe_graph(struct nsight *file, struct rows *rows, struct event *event)
{
	sink_repair(file->out, "a graph's replay is one slice; nsys profile "
	                       "--cuda-graph-trace=node records its kernels");
	file->name.len = 0;
	buf_add(&file->name, STR("Graph "));
	buf_add(&file->name, rows_text(rows, DEVICE_OWN));
	file->has_kernels = true;
	event->name = buf_str(&file->name);
	event->class = CLASS_COMPUTE;
	return on_device(file, rows, event, NSIGHT_STREAM);
}

static bool
describe_sync(struct nsight *file, struct rows *rows, struct event *event)
{
	event->name = STR("Sync");
	event->class = CLASS_SYNC;
	return on_device(file, rows, event, NSIGHT_SYNC);
}

static bool
describe_plain(struct nsight *file, struct rows *rows, struct event *event)
{
	event->name = rows_string(rows, NAME, file->strings)->text;
	return nsight_on_host(file, rows, event, NSIGHT_THREAD);
}

/* cudaMalloc_v3020 is cudaMalloc, but cuMemAlloc_v2 is a function's own name. */
static struct str
without_version(struct str name)
{
	size_t len = name.len;

	while (len && (unsigned)(name.ptr[len - 1] - '0') < 10)
		len--;
	bool versioned = name.len - len >= 4 && name.len - len <= 5 &&
	                 str_ends((struct str){name.ptr, len}, "_v");

	return versioned ? (struct str){name.ptr, len - 2} : name;
}

static bool
describe_call(struct nsight *file, struct rows *rows, struct event *event)
{
	describe_plain(file, rows, event);
	event->name = without_version(event->name);
	if (rows_int(rows, HOST_OWN) == BACKTRACE_CLASS)
		return true;
	event->class = CLASS_API;
	add_launch(file, rows, event->track, true);
	return true;
}

/* Older releases write these as NVTX ranges. */
static bool
describe_mpi(struct nsight *file, struct rows *rows, struct event *event)
{
	event->class = CLASS_RANGE;
	return describe_plain(file, rows, event);
}

/* Work comes before syncs, which need its devices. */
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
	{CUPTI "SYNCHRONIZATION", describe_sync, {ON_DEVICE}},
	{CUPTI "RUNTIME", describe_call, {ON_HOST("nameId"), "eventClass?"}},
	{"NVTX_EVENTS",
         nsight_describe_nvtx,
         {ON_HOST("textId?"), "text", "eventType", "domainId?", "jsonTextId?"}},
	{"MPI_P2P_EVENTS", describe_mpi, {ON_HOST("textId")}},
	{"MPI_COLLECTIVES_EVENTS", describe_mpi, {ON_HOST("textId")}},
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

/* Appends the table's other columns to the `count` in `columns`, and returns how many there are. */
static int
add_other_columns(struct nsight *file, const char *table, const char **columns, int count)
{
	/* Other spellings of the name, ids into tables that are not read, and raw bytes. */
	static const char *const useless[] = {"shortName", "mangledName", "callchainId",
	                                      "eventClass", "binaryData"};
	const char *column;

	for (size_t i = 0; count < MOST_COLUMNS && (column = database_column(file->db, table, i));
	     i++)
		if (!is_listed(column, columns, count) &&
		    !is_listed(column, useless, LENGTH(useless)) && !strpbrk(column, "?|"))
			columns[count++] = column;
	return count;
}

static void
read_table(struct nsight *file, const struct event_table *table)
{
	const char *columns[MOST_COLUMNS + 1] = {0};
	struct str category = str_from(table->name);
	int own = 0;

	for (; table->columns[own]; own++)
		columns[own] = table->columns[own];
	int all = sink_drops_args(file->out) ? own
	                                     : add_other_columns(file, table->name, columns, own);
	struct rows *rows = rows_open(file->db, table->name, columns);

	category = str_after(category, str_starts(category, CUPTI) ? strlen(CUPTI) : 0);
	while (rows_next(rows)) {
		struct event event = {.kind = KIND_SLICE, .category = category};

		file->args.len = file->link.len = 0;
		if (!table->describe(file, rows, &event) || !rows_span(rows, START, END, &event))
			continue;
		for (int i = own; i < all; i++)
			if (rows->cells[i].type != CELL_NULL)
				rows_add_arg(rows, i, &file->args, NULL, file->out);
		event.unended &= event.kind == KIND_SLICE;
		event.args = json_close(&file->args);
		event.link = buf_str(&file->link);
		sink_put(file->out, &event);
	}
	rows_close(rows);
}

void
nsight_read_events(struct nsight *file)
{
	for (size_t i = 0; i < LENGTH(event_tables); i++)
		read_table(file, &event_tables[i]);
}
