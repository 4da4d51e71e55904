/* npu_module_mem.csv: the memory that each of CANN's modules had reserved, a sample a row. */
#include "base/number.h"
#include "containers/csv/csv-table.h"
#include "formats/ascend/ascend-internal.h"

static bool
is_header(const struct csv_table *table)
{
	return csv_table_column(table, "Component") >= 0;
}

/* Releases differ in the unit. */
static int
find_reserved(const struct csv_table *table, int64_t *bytes_a_unit)
{
	int col = csv_table_column(table, "Total Reserved(KB)");

	*bytes_a_unit = col >= 0 ? 1 << 10 : 1 << 20;
	return col >= 0 ? col : csv_table_need(table, "Total Reserved(MB)");
}

static struct track *
find_track(struct sink *out, struct buf *key, struct str module, struct str device)
{
	bool fresh;

	key->len = 0;
	buf_add(key, STR("module "));
	buf_add(key, device);
	buf_add_char(key, '\0');
	buf_add(key, module);
	struct track *track = sink_track(out, buf_str(key), &fresh);

	if (!fresh)
		return track;
	track->name = sink_keepf(out, "Module %.*s/Reserved", STR_SHOWN(module));
	if (!str_starts(device, "NPU:") ||
	    !num_int(str_after(device, strlen("NPU:")), &track->device) || track->device < 0)
		track->device = NO_NUMBER;
	return track;
}

static void
read_samples(struct csv_table *table, struct sink *out)
{
	int64_t bytes_a_unit;
	int module = csv_table_need(table, "Component"),
	    time = csv_table_need(table, "Timestamp(us)"),
	    reserved = find_reserved(table, &bytes_a_unit),
	    device = csv_table_column(table, "Device");
	struct buf text = {0};

	while (csv_table_next(table)) {
		struct event event = {.kind = KIND_COUNTER, .category = STR("NPU_MODULE_MEM")};
		double amount;

		if (!csv_table_decimal(table, time, 3, &event.ts) ||
		    !csv_table_real(table, reserved, &amount))
			continue;
		amount *= (double)bytes_a_unit;
		/* The driver gives -1 where it could not tell. */
		if (!(amount >= 0 && amount < 0x1p62))
			continue;
		event.track = find_track(out, &text, csv_table_text(table, module),
		                         csv_table_text(table, device));
		event.name = event.track->name;
		text.len = 0;
		buf_add_int(&text, (int64_t)(amount + 0.5));
		event.value = buf_str(&text);
		sink_put(out, &event);
	}
	buf_free(&text);
}

void
ascend_read_module_memory(const char *path, struct sink *out)
{
	struct input *in = input_open(path);
	struct csv_table table = {0};

	if (csv_table_open(&table, in, is_header))
		read_samples(&table, out);
	csv_table_close(&table);
	ascend_close_companion(in);
}
