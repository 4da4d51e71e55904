/* Releases keep adding tables, so one of events that is not read is named. */
#include "containers/sqlite/database.h"
#include "formats/ascend/ascend-internal.h"
#include "input/warning.h"
#include "text/text.h"

static bool
has_times(struct database *db, const char *table)
{
	static const char *const times[] = {"startNs",        "timestampNs",     "timestamp",
	                                    "time_stamp",     "start_time",      "startTime",
	                                    "allocationTime", "allocation_time", NULL};

	for (const char *const *column = times; *column; column++)
		if (database_has_column(db, table, *column))
			return true;
	return false;
}

/* Insight copies a table under such a name before it changes it; kernel_detail repeats slices. */
static bool
is_copy(struct str table)
{
	return str_is(table, "kernel_detail") ||
	       (str_starts(table, "_") && text_find(table, STR("_old_")));
}

void
ascend_warn_of_unread(struct input *in)
{
	struct database *db = database_open(in);
	const char *table;

	for (size_t i = 0; !*in->error && (table = database_table(db, i)); i++)
		if (!is_copy(str_from(table)) && has_times(db, table) &&
		    database_left_unread(db, table))
			warning_tell((struct warning){.kind = WARNING_LEFT_OUT, .file = in->name},
			             "the events of the table %s are not read", table);
}
