/* Says what is wrong with a database that no other reader knows. */
#include "containers/sqlite/database.h"
#include "formats/reader.h"

static bool
probe(struct input *in)
{
	return database_open(in);
}

static int
explain(struct input *in, struct sink *out)
{
	struct database *db = database_need(in);

	(void)out;
	if (!db || database_status(db) < 0)
		return -1;
	if (database_has(db, "StepTraceTime") || database_has(db, "CommAnalyzerTime"))
		return input_refuse(in, "holds an Ascend run's totals, not its events; read "
		                        "ascend_pytorch_profiler*.db or trace_view.json beside it");
	if (database_has(db, "MsprofTx") || database_has(db, "MsprofTxEx") ||
	    database_has(db, "StepTrace"))
		return input_refuse(in, "has times in ticks and no clock; name its PROF_* folder");
	if (database_has(db, "StringTable"))
		return input_refuse(in,
		                    "is a database of nvprof or the Visual Profiler, which this "
		                    "does not read; record the program with nsys profile");
	if (!database_table(db, 0))
		return database_fail(in, "the database has no tables; if it had a -wal file, keep "
		                         "that beside it");
	return input_refuse(in,
	                    "is an SQLite database, but of no profiler that this reads; its first "
	                    "table is %.100s",
	                    database_table(db, 0));
}

const struct reader sqlite_reader = {
	.name = "sqlite", .only_refuses = true, .probe = probe, .read = explain};
