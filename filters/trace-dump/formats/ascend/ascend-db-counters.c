/* Sampled counters: a record for each row and value column. */
#include "formats/ascend/ascend-db-internal.h"
#include "mem.h"

enum { TIME, DEVICE, VALUE, FIRST_PART };

/* In a name, # stands for the next of `parts` as a number, and $ for it as a string's id. */
static const struct series {
	const char *table, *value, *name, *parts[2];
} all_series[] = {
	{"AICORE_FREQ", "freq", "AI Core Freq", {0}},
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
};

static struct str
make_name(struct ascend_db *file, struct rows *rows, const char *pattern)
{
	int part = FIRST_PART;

	file->text.len = 0;
	for (; *pattern; pattern++) {
		if (*pattern == '#')
			buf_add(&file->text, rows_text(rows, part++));
		else if (*pattern == '$')
			buf_add(&file->text, ascend_string(file, rows, part++)->text);
		else
			buf_add_char(&file->text, *pattern);
	}
	return sink_keep(file->out, buf_str(&file->text));
}

static void
read_series(struct ascend_db *file, const struct series *series)
{
	struct rows *rows = rows_open(file->db, series->table,
	                              LIST("timestampNs|timestamp|time_stamp", "deviceId?",
	                                   series->value, series->parts[0], series->parts[1]));
	struct ascend_place place = {ASCEND_COUNTER + (series - all_series),
	                             NO_NUMBER,
	                             NO_NUMBER,
	                             NO_NUMBER,
	                             NO_NUMBER,
	                             NO_NUMBER};

	while (rows_next(rows)) {
		struct event event = ascend_event(file);

		place.device = ascend_id(rows, DEVICE);
		place.first = series->parts[0] ? rows_int(rows, FIRST_PART) : NO_NUMBER;
		place.second = series->parts[1] ? rows_int(rows, FIRST_PART + 1) : NO_NUMBER;
		event.track = ascend_track(file, place);
		if (!event.track->name.len)
			event.track->name = make_name(file, rows, series->name);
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

void
ascend_read_counters(struct ascend_db *file)
{
	/* Releases differ in which values they sample. */
	for (size_t i = 0; i < LENGTH(all_series); i++)
		if (database_has_column(file->db, all_series[i].table, all_series[i].value))
			read_series(file, &all_series[i]);
}
