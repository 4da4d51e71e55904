/* The counters of an Nsight export: sampled GPU metrics, and the memory that CUDA has allocated. */
#include <inttypes.h>

#include "formats/allocation.h"
#include "formats/nvidia/nsight-export-internal.h"
#include "mem.h"
#include "spill/sorter.h"
#include "text/json.h"

#define SORT_MEMORY ((size_t)4 << 20)
#define MEMORY_TABLE "CUDA_GPU_MEMORY_USAGE_EVENTS"
/* The low byte of a source of metrics is its GPU's own number. */
#define GPU_BITS 0xff

enum memory_kind { PAGEABLE, PINNED };

struct memory_change {
	int64_t owner, device, kind, correlation, address;
	int64_t bytes; /* negative for a free */
};

static struct track *
metric_track(struct nsight *file, struct rows *rows)
{
	int64_t source = rows_int(rows, 0), metric = rows_need(rows, 1);

	return nsight_track(
		file, (struct nsight_place){NSIGHT_METRIC, source, source & GPU_BITS, metric});
}

static void
read_metrics(struct export *export)
{
	enum { TIME = 2, VALUE };
	struct nsight *file = &export->file;
	struct rows *rows = rows_open(export->db, "TARGET_INFO_GPU_METRICS",
	                              LIST("typeId?", "metricId", "metricName"));
	struct nsight_row row;

	while (rows_next(rows))
		metric_track(file, rows)->name = sink_keep(file->out, rows_text(rows, 2));
	rows = rows_open(export->db, "GPU_METRICS",
	                 LIST("typeId?", "metricId", "timestamp", "value"));
	while (rows_next(rows)) {
		struct track *track = metric_track(file, rows);

		if (!track->name.ptr)
			track->name = sink_keepf(file->out, "metric %" PRId64, rows_int(rows, 1));
		nsight_start_row(file, &row, STR("GPU_METRICS"));
		row.event.kind = KIND_COUNTER;
		row.event.ts = rows_need(rows, TIME);
		row.event.track = track;
		row.event.name = track->name;
		file->name.len = 0;
		if (!rows_put_number(rows, VALUE, &file->name, file->out) || rows->bad)
			continue;
		row.event.value = buf_str(&file->name);
		nsight_put(file, &row);
	}
}

static void
sort_allocations(struct export *export, struct sorter *sorter)
{
	enum { TIME, OWNER, DEVICE, KIND, CORRELATION, ADDRESS, BYTES, OPERATION };
	struct rows *rows =
		rows_open(export->db, MEMORY_TABLE,
	                  LIST("start", "globalPid", "deviceId", "memKind", "correlationId?",
	                       "address?", "bytes", "memoryOperationType"));

	while (rows_next(rows)) {
		int64_t ts = rows_need(rows, TIME), frees = rows_need(rows, OPERATION);
		struct memory_change change = {
			.owner = rows_need(rows, OWNER),
			.device = rows_need(rows, DEVICE),
			.kind = rows_need(rows, KIND),
			.correlation = rows_int(rows, CORRELATION),
			.address = rows_int(rows, ADDRESS),
			.bytes = rows_need(rows, BYTES),
		};

		if (change.bytes < 0)
			rows_fail(rows, "bytes is negative");
		if (frees != 0 && frees != 1)
			rows_fail(rows, "memoryOperationType is neither 0 nor 1");
		if (rows->bad)
			continue;
		change.bytes = frees ? -change.bytes : change.bytes;
		if (change.kind == PAGEABLE || change.kind == PINNED)
			change.device = NO_NUMBER;
		memcpy(sorter_add(sorter, sorter_key(ts), 0, sizeof change), &change,
		       sizeof change);
	}
	rows_close(rows);
}

static struct str
memory_name(int64_t kind)
{
	static const char *const names[] = {
		"Pageable memory", "Pinned memory",        "Device memory",         "Array memory",
		"Managed memory",  "Device static memory", "Managed static memory",
	};

	return str_from((uint64_t)kind < LENGTH(names) ? names[kind] : "Other memory");
}

static void
put_total(struct nsight *file, int64_t ts, const struct memory_change *change, struct table *totals)
{
	const struct nsight_place place = {NSIGHT_MEMORY, change->owner, change->device,
	                                   change->kind};
	int128 *total = table_get(totals, KEY_OF(place), NULL);
	struct nsight_row row;

	*total += change->bytes;
	file->name.len = 0;
	number_put_whole(&file->name, *total);
	nsight_start_row(file, &row, STR(MEMORY_TABLE));
	row.event.kind = KIND_COUNTER;
	row.event.ts = ts;
	row.event.track = nsight_track(file, place);
	row.event.name = row.event.track->name = memory_name(change->kind);
	row.event.value = buf_str(&file->name);
	json_add_int(&file->args, "bytes", change->bytes);
	if (change->address != NO_NUMBER)
		json_add_int(&file->args, "address", change->address);
	if (change->device != NO_NUMBER && change->bytes) {
		struct allocation allocation = allocation_of(change->bytes);

		allocation.block = change->address;
		allocation.device = change->device;
		allocation.pool = row.event.name;
		allocation_add(file->out, &file->args, &allocation);
	}
	row.correlation = change->correlation;
	nsight_link(file, &row, false);
	nsight_put(file, &row);
}

/* The table has allocations and frees, not always in time order; the counter is their sum. */
static void
read_memory(struct export *export)
{
	struct sorter *sorter = sorter_new(SORT_MEMORY);
	struct table totals = TABLE_OF(int128);
	struct memory_change change;
	struct sorted item;

	sort_allocations(export, sorter);
	while (sorter_next(sorter, &item)) {
		memcpy(&change, item.data.ptr, sizeof change);
		put_total(&export->file, sorter_value(item.key), &change, &totals);
	}
	sorter_free(sorter);
	table_free(&totals);
}

void
export_read_counters(struct export *export)
{
	read_metrics(export);
	if (database_has(export->db, MEMORY_TABLE))
		read_memory(export);
}
