/* Passes over all of rocpd's tables of events at once. */
#include "formats/amd/rocpd-internal.h"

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

/* Takes the tables' rows in turn by event, so that the tables they join are passed over once. */
void
rocpd_read_events(struct rocpd *rocpd)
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
