/* Sampled counters: a record for each row and value column. */
#include <inttypes.h>

#include "formats/ascend/ascend-db-internal.h"
#include "mem.h"

enum { TIME, DEVICE, VALUE, FIRST_PART };

/*
 * Without a `value`, each column that is no time, device or part is one, and * in the name stands
 * for that column's. Other signs stand for the next of `parts`: # as a number, $ as a string's id,
 * @ as a module's, and ~ as a die, which chips with one do not name.
 */
static const struct series {
	const char *table, *value, *name, *parts[2];
} all_series[] = {
	{"AICORE_FREQ", "freq", "AI Core Freq~", {"dieId?"}},
	{"NPU_MEM", "ddr", "$/DDR", {"type"}},
	{"NPU_MEM", "hbm", "$/HBM", {"type"}},
	{"HBM", "bandwidth", "HBM # $/Bandwidth", {"hbmId", "type"}},
	{"DDR", "read", "Read", {0}},
	{"DDR", "write", "Write", {0}},
	{"LLC", "hitRate", "LLC # $/Hit Rate", {"llcId", "mode"}},
	{"LLC", "throughput", "LLC # $/Throughput", {"llcId", "mode"}},
	{"ACC_PMU", "readBwLevel", "Accelerator #/readBwLevel", {"accId"}},
	{"ACC_PMU", "writeBwLevel", "Accelerator #/writeBwLevel", {"accId"}},
	{"ACC_PMU", "readOstLevel", "Accelerator #/readOstLevel", {"accId"}},
	{"ACC_PMU", "writeOstLevel", "Accelerator #/writeOstLevel", {"accId"}},
	{"SOC_BANDWIDTH_LEVEL", "l2BufferBwLevel", "L2 Buffer Bw Level", {0}},
	{"SOC_BANDWIDTH_LEVEL", "mataBwLevel", "Mata Bw Level", {0}},
	{"CPU_USAGE", "usage", "CPU #", {"cpuId"}},
	{"HOST_MEM_USAGE", "usage", "Memory Usage", {0}},
	{"HOST_DISK_USAGE", "usage", "Disk Usage", {0}},
	{"HOST_NETWORK_USAGE", "usage", "Network Usage", {0}},
	{"SAMPLE_PMU_TIMELINE", "freq", "$ Core #/Freq", {"coreType", "coreId"}},
	{"SAMPLE_PMU_TIMELINE", "usage", "$ Core #/Usage", {"coreType", "coreId"}},
	{"SAMPLE_PMU_TIMELINE", "totalCycle", "$ Core #/Total Cycle", {"coreType", "coreId"}},
	{"MEMORY_RECORD", "totalAllocated", "$/Allocated", {"component"}},
	{"MEMORY_RECORD", "totalReserved", "$/Reserved", {"component"}},
	{"MEMORY_RECORD", "totalActive", "$/Active", {"component"}},
	{"NPU_MODULE_MEM", "totalReserved", "Module @/Reserved", {"moduleId"}},
	{"QOS", "bandwidth", "QoS $~/Bandwidth", {"eventName", "dieId?"}},
	{"NIC", NULL, "NIC #/*", {"funcId"}},
	{"ROCE", NULL, "RoCE #/*", {"funcId"}},
	{"NETDEV_STATS", NULL, "Network/*", {0}},
	{"PCIE", NULL, "PCIe/*", {0}},
	{"HCCS", NULL, "HCCS/*", {0}},
	{"UB", NULL, "UB #/*", {"portId"}},
	{"SIO", NULL, "SIO $/*", {"name"}},
};

static void
add_module(struct ascend_db *file, int64_t id)
{
	struct rows *modules = rows_open(file->db, "ENUM_MODULE", LIST("id", "name"));

	if (rows_find(modules, id))
		buf_add(&file->text, rows_text(modules, 1));
	else
		buf_add_int(&file->text, id);
	rows_close(modules);
}

static void
add_die(struct ascend_db *file, int64_t die)
{
	if (die >= 0)
		buf_printf(&file->text, " Die %" PRId64, die);
}

static struct str
make_name(struct ascend_db *file, struct rows *rows, const char *pattern, const char *column)
{
	int part = FIRST_PART;

	file->text.len = 0;
	for (; *pattern; pattern++) {
		if (*pattern == '#')
			buf_add(&file->text, rows_text(rows, part++));
		else if (*pattern == '$')
			buf_add(&file->text, ascend_string(file, rows, part++)->text);
		else if (*pattern == '@')
			add_module(file, rows_need(rows, part++));
		else if (*pattern == '~')
			add_die(file, ascend_id(rows, part++));
		else if (*pattern == '*')
			buf_add(&file->text, str_from(column));
		else
			buf_add_char(&file->text, *pattern);
	}
	return sink_keep(file->out, buf_str(&file->text));
}

static void
read_series(struct ascend_db *file, const struct series *series, const char *column, int64_t lane)
{
	struct rows *rows = rows_open(file->db, series->table,
	                              LIST("timestampNs|timestamp|time_stamp", "deviceId?", column,
	                                   series->parts[0], series->parts[1]));
	struct ascend_place place = {lane, NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_NUMBER};

	while (rows_next(rows)) {
		struct event event = ascend_event(file);

		place.device = ascend_id(rows, DEVICE);
		place.first = series->parts[0] ? rows_int(rows, FIRST_PART) : NO_NUMBER;
		place.second = series->parts[1] ? rows_int(rows, FIRST_PART + 1) : NO_NUMBER;
		event.track = ascend_track(file, place);
		if (!event.track->name.len)
			event.track->name = make_name(file, rows, series->name, column);
		event.kind = KIND_COUNTER;
		event.ts = rows_need(rows, TIME);
		event.category = str_from(series->table);
		event.name = event.track->name;
		file->text.len = 0;
		if (!rows_put_number(rows, VALUE, &file->text, file->out))
			continue;
		event.value = buf_str(&file->text);
		ascend_put(file, rows, &event);
	}
	rows_close(rows);
}

static bool
is_value(const struct series *series, const char *column)
{
	return !words_any(
		str_from(column), str_is,
		LIST("timestampNs", "timestamp", "time_stamp", "deviceId", series->parts[0]));
}

void
ascend_read_counters(struct ascend_db *file)
{
	int64_t lane = ASCEND_COUNTER;
	const char *column;

	for (const struct series *series = all_series; series < all_series + LENGTH(all_series);
	     series++) {
		/* Releases differ in which values they sample. */
		if (series->value && database_has_column(file->db, series->table, series->value))
			read_series(file, series, series->value, lane++);
		for (size_t i = 0;
		     !series->value && (column = database_column(file->db, series->table, i)); i++)
			if (is_value(series, column))
				read_series(file, series, column, lane++);
	}
}
