/* Which of the tables that are not read hold events. */
#include "containers/sqlite/database.h"
#include "formats/ascend/ascend-internal.h"
#include "text/text.h"

/* Insight copies a table under such a name before it changes it; kernel_detail repeats slices. */
static struct str
name_unless_copy(const char *table)
{
	struct str name = str_from(table);
	bool is_copy = str_is(name, "kernel_detail") ||
	               (str_starts(name, "_") && text_find(name, STR("_old_")));

	return is_copy ? STR("") : name;
}

void
ascend_warn_of_unread(struct input *in)
{
	database_warn_of_unread(database_open(in),
	                        LIST("startNs", "timestampNs", "timestamp", "time_stamp",
	                             "start_time", "startTime", "allocationTime",
	                             "allocation_time"),
	                        name_unless_copy);
}
