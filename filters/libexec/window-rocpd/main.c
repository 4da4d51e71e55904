/*
 * window-rocpd: for rocpd-time-window, copy rocpd databases into a new one, less the events that
 * lie outside a window of time.
 *
 * A recording is a set of tables whose names share a suffix. Its tables are told apart by their
 * columns, so that those of later versions are windowed too. A row with times is kept by them. The
 * rows of `event` and `timestamp` go when the last row that refers to them goes, and with an event
 * go its details, such as arguments and counters. All else is copied whole.
 */
#define _XOPEN_SOURCE 700 /* realpath */
#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/units.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "out.h"
#include "references.h"

struct job {
	sqlite3 *db; /* the output, with the current input attached as `input` */
	const char *input, *output;
	const char *suffix; /* of the current recording */
	int64_t start, end;
	bool overlap, nothing;
};

/* The columns that hold a row's start and end, or else their ids in the table `timestamp`. */
static const struct timing {
	const char *start, *end;
	bool by_id;
} timings[] = {
	{"start", "end", false},
	{"timestamp", "timestamp", false},
	{"start_id", "end_id", true},
	{"timestamp_id", "timestamp_id", true},
};

/* The first column of a query's rows. */
struct texts {
	char **items;
	size_t count, cap;
};

static _Noreturn void
fail(const struct job *job)
{
	int code = sqlite3_extended_errcode(job->db);
	bool writing = code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || !job->input;

	msg_fail("%s: %s%s", writing ? job->output : job->input, sqlite3_errmsg(job->db),
	         code == SQLITE_NOTADB ? "; -o needs rocpd databases that are not compressed" : "");
}

static char *
made(char *text)
{
	if (!text)
		msg_fail("out of memory");
	return text;
}

/* Runs the first statement only, since some come from an input's schema. */
static struct texts
run_list(const struct job *job, const char *format, va_list arguments)
{
	char *sql = made(sqlite3_vmprintf(format, arguments));
	struct texts rows = {0};
	sqlite3_stmt *statement;
	int result = sqlite3_prepare_v2(job->db, sql, -1, &statement, NULL);

	if (result != SQLITE_OK)
		fail(job);
	while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
		MEM_ROOM(rows.items, rows.count, rows.cap);
		rows.items[rows.count++] =
			made(sqlite3_mprintf("%s", sqlite3_column_text(statement, 0)));
	}
	if (result != SQLITE_DONE)
		fail(job);
	sqlite3_finalize(statement);
	sqlite3_free(sql);
	return rows;
}

static void
texts_free(struct texts *texts)
{
	for (size_t i = 0; i < texts->count; i++)
		sqlite3_free(texts->items[i]);
	mem_free(texts->items);
}

/* The formats are sqlite3_mprintf's: %w in a quoted name, and %Q for a string. */
static struct texts
query(const struct job *job, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct texts rows = run_list(job, format, arguments);

	va_end(arguments);
	return rows;
}

/* True if the statement gave a row. */
static bool
run(const struct job *job, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct texts rows = run_list(job, format, arguments);

	va_end(arguments);
	texts_free(&rows);
	return rows.count > 0;
}

static bool
has_column(const struct job *job, const char *table, const char *column)
{
	return run(job, "SELECT 1 FROM pragma_table_info(%Q, 'input') WHERE name = %Q", table,
	           column);
}

/* Left to itself, SQLite makes -wal and -shm files beside a database that it only reads. */
static const char *
access_that_writes_nothing(const char *path)
{
	static const char *const endings[] = {"-wal", "-shm", "-journal"};
	bool has[LENGTH(endings)];

	for (size_t i = 0; i < LENGTH(endings); i++) {
		char *beside = made(sqlite3_mprintf("%s%s", path, endings[i]));

		has[i] = access(beside, F_OK) == 0;
		sqlite3_free(beside);
	}
	if (has[0])
		return has[1] ? "readonly_shm=1" : "vfs=unix-none";
	return has[2] ? "" : "immutable=1";
}

static void
attach_input(const struct job *job)
{
	char *path = realpath(job->input, NULL);
	struct buf escaped = {0};

	if (!path)
		msg_fail("%s: %s", job->input, strerror(errno));
	for (const char *at = path; *at; at++)
		buf_printf(&escaped, "%%%02x", (unsigned char)*at);
	const char *how = access_that_writes_nothing(path);

	/* Without locks, a log can be read only in exclusive mode, which indexes it in memory. */
	run(job, "PRAGMA locking_mode = %s", strstr(how, "unix-none") ? "EXCLUSIVE" : "NORMAL");
	run(job, "ATTACH 'file:%q?mode=ro&%q' AS input", buf_cstr(&escaped), how);
	buf_free(&escaped);
	free(path);
}

/* Repeats the input's CREATE statements of some types, for what the output does not have yet. */
static void
copy_schema(const struct job *job, const char *types)
{
	struct texts statements =
		query(job,
	              "SELECT sql FROM input.sqlite_master WHERE type IN (%s) AND sql NOT NULL "
	              "AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\' "
	              "AND name NOT IN (SELECT name FROM main.sqlite_master) ORDER BY rowid",
	              types);

	for (size_t i = 0; i < statements.count; i++)
		run(job, "%s", statements.items[i]);
	texts_free(&statements);
}

static void
copy_rows(const struct job *job, const char *table, const char *condition)
{
	run(job, "INSERT INTO main.\"%w\" SELECT * FROM input.\"%w\" AS this WHERE %s", table,
	    table, condition);
	run(job, "DELETE FROM temp.uncopied WHERE name = %Q", table);
}

static const struct timing *
timing_of(const struct job *job, const char *table)
{
	if (str_starts(str_from(table), "rocpd_info_"))
		return NULL;
	for (const struct timing *timing = timings; timing < timings + LENGTH(timings); timing++)
		if (has_column(job, table, timing->start) && has_column(job, table, timing->end))
			return timing;
	return NULL;
}

static char *
time_in(const struct job *job, const char *column, bool by_id)
{
	if (!by_id)
		return made(sqlite3_mprintf("this.\"%w\"", column));
	return made(sqlite3_mprintf(
		"(SELECT value FROM input.\"rocpd_timestamp%w\" WHERE id = this.\"%w\")",
		job->suffix, column));
}

/* Wraps a condition, which it frees, so that each row's reference through `column` is noted. */
static char *
referring(const struct job *job, const char *table, const char *column, enum target target,
          char *condition)
{
	if (!has_column(job, table, column))
		return condition;
	return made(sqlite3_mprintf("refer(%d, this.\"%w\", %z)", target, column, condition));
}

static void
copy_timed(const struct job *job, const char *table, const struct timing *timing)
{
	char *start = time_in(job, timing->start, timing->by_id);
	char *end = time_in(job, timing->end, timing->by_id);
	char *inside = made(sqlite3_mprintf("%d AND %s >= %lld AND %s <= %lld", !job->nothing,
	                                    job->overlap ? end : start, (long long)job->start,
	                                    job->overlap ? start : end, (long long)job->end));

	inside = referring(job, table, "event_id", TARGET_EVENT, inside);
	if (timing->by_id) {
		inside = referring(job, table, timing->start, TARGET_TIMESTAMP, inside);
		inside = referring(job, table, timing->end, TARGET_TIMESTAMP, inside);
	}
	copy_rows(job, table, inside);
	sqlite3_free(inside);
	sqlite3_free(end);
	sqlite3_free(start);
}

/* The recording's tables that are still to be copied, and have this column. */
static struct texts
uncopied_with(const struct job *job, const char *column)
{
	return query(job,
	             "SELECT name FROM temp.uncopied WHERE suffix = %Q AND name NOT GLOB "
	             "'rocpd_info_*' AND %Q IN (SELECT c.name FROM "
	             "pragma_table_info(uncopied.name, 'input') c)",
	             job->suffix, column);
}

/* Copies the rows whose `column` is no id of a row of `target` that has lost its references. */
static void
copy_still_used(const struct job *job, const char *table, const char *column, enum target target)
{
	char *used = made(sqlite3_mprintf("NOT is_abandoned(%d, this.%s)", target, column));

	copy_rows(job, table, used);
	sqlite3_free(used);
}

static void
copy_timed_tables(const struct job *job)
{
	struct texts tables =
		query(job, "SELECT name FROM temp.uncopied WHERE suffix = %Q", job->suffix);

	for (size_t i = 0; i < tables.count; i++) {
		const char *table = tables.items[i];
		const struct timing *timing = timing_of(job, table);

		if (timing)
			copy_timed(job, table, timing);
	}
	texts_free(&tables);
}

/* A counter that was sampled inside a kernel goes with its sample, and keeps the kernel's event. */
static void
copy_sampled(const struct job *job, const char *table)
{
	bool has_event = has_column(job, table, "event_id");
	char *kept = made(sqlite3_mprintf(
		"iif(sample_id NOT NULL, sample_id IN (SELECT id FROM main.\"rocpd_sample%w\"), "
		"NOT is_abandoned(%d, %s))",
		job->suffix, TARGET_EVENT, has_event ? "this.event_id" : "NULL"));

	copy_rows(job, table, kept);
	sqlite3_free(kept);
	if (!has_event)
		return;
	/* Only now, so that no row's fate depends on the rows before it. */
	run(job, "SELECT count(refer(%d, event_id, 0)) FROM input.\"%w\"", TARGET_EVENT, table);
	run(job, "SELECT count(refer(%d, event_id, 1)) FROM main.\"%w\"", TARGET_EVENT, table);
}

static void
copy_details(const struct job *job)
{
	struct texts sampled = uncopied_with(job, "sample_id");

	for (size_t i = 0; i < sampled.count; i++)
		copy_sampled(job, sampled.items[i]);
	struct texts details = uncopied_with(job, "event_id");

	for (size_t i = 0; i < details.count; i++)
		copy_still_used(job, details.items[i], "event_id", TARGET_EVENT);
	texts_free(&details);
	texts_free(&sampled);
}

static void
copy_recording(const struct job *job)
{
	static const char *const targets[TARGETS] = {"event", "timestamp"};
	struct references references;

	if (!references_open(&references, job->db))
		fail(job);
	copy_timed_tables(job);
	copy_details(job);
	for (enum target i = 0; i < TARGETS; i++) {
		char *table = made(sqlite3_mprintf("rocpd_%s%s", targets[i], job->suffix));

		if (run(job, "SELECT 1 FROM temp.uncopied WHERE name = %Q", table))
			copy_still_used(job, table, "id", i);
		sqlite3_free(table);
	}
	references_close(&references);
}

/* Fills temp.uncopied with the input's tables, each with the longest suffix that fits it. */
static void
list_tables(const struct job *job)
{
	run(job, "WITH recording AS (SELECT substr(name, length('rocpd_kernel_dispatch') + 1) AS "
	         "suffix FROM input.sqlite_master WHERE type = 'table' "
	         "AND name GLOB 'rocpd_kernel_dispatch*') "
	         "INSERT INTO temp.uncopied SELECT name, (SELECT suffix FROM recording "
	         "WHERE name GLOB 'rocpd_*' AND substr(name, length(name) - length(suffix) + 1) = "
	         "suffix ORDER BY length(suffix) DESC) FROM input.sqlite_master "
	         "WHERE type = 'table' AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\'");
	if (!run(job, "SELECT 1 FROM temp.uncopied WHERE suffix NOT NULL"))
		msg_fail("%s: is no rocpd database, which -o needs; for the records of a window, "
		         "use trace-window",
		         job->input);
	struct texts repeated = query(job, "SELECT name FROM temp.uncopied "
	                                   "WHERE name IN (SELECT name FROM main.sqlite_master)");

	if (repeated.count)
		msg_fail("%s: an earlier input has the table %s too; give each recording once",
		         job->input, repeated.items[0]);
	run(job, "INSERT INTO temp.parts SELECT name, substr(name, 1, length(name) - "
	         "length(suffix)), (SELECT group_concat(c.name) FROM "
	         "pragma_table_info(uncopied.name, 'input') c) "
	         "FROM temp.uncopied WHERE suffix NOT NULL");
}

/* A view can join only tables with the same columns, and only one thing can have its name. */
static void
check_can_be_joined(const struct job *job)
{
	struct texts unlike = query(job, "SELECT view FROM temp.parts GROUP BY view "
	                                 "HAVING count(DISTINCT columns) > 1 OR max(name = view)");

	if (unlike.count)
		msg_fail("%s: its %s differs from that of an earlier input; "
		         "write each version of the schema to an output of its own",
		         job->input, unlike.items[0]);
}

/* A later version might refer to a timed row in a way that we do not know. */
static void
check_references(const struct job *job)
{
	struct texts broken = query(
		job,
		"SELECT name FROM input.sqlite_master m WHERE type = 'table' AND name GLOB "
		"'rocpd_*' AND EXISTS (SELECT 1 FROM pragma_foreign_key_check(m.name, 'main')) "
		"AND (SELECT count(*) FROM pragma_foreign_key_check(m.name, 'main')) > "
		"(SELECT count(*) FROM pragma_foreign_key_check(m.name, 'input'))");

	if (broken.count)
		msg_fail("%s: %s refers to rows outside the window in a way that is not supported",
		         job->input, broken.items[0]);
}

static void
copy_input(struct job *job, bool is_first)
{
	attach_input(job);
	run(job, "BEGIN");
	list_tables(job);
	if (!is_first)
		check_can_be_joined(job);
	copy_schema(job, "'table'");
	struct texts suffixes =
		query(job, "SELECT DISTINCT suffix FROM temp.uncopied WHERE suffix NOT NULL");

	for (size_t i = 0; i < suffixes.count; i++) {
		job->suffix = suffixes.items[i];
		copy_recording(job);
	}
	struct texts others = query(job, "SELECT name FROM temp.uncopied");

	for (size_t i = 0; i < others.count; i++)
		copy_rows(job, others.items[i], "1");
	copy_schema(job, "'index', 'view', 'trigger'");
	check_references(job);
	run(job, "COMMIT");
	run(job, "DETACH input");
	texts_free(&others);
	texts_free(&suffixes);
}

/* The vendor's other views are built on those that have a table's name without its suffix. */
static void
join_recordings(const struct job *job)
{
	struct texts views = query(job, "SELECT DISTINCT view FROM temp.parts");

	for (size_t i = 0; i < views.count; i++) {
		const char *view = views.items[i];
		struct texts all =
			query(job,
		              "SELECT group_concat(printf('SELECT * FROM \"%%w\"', name), "
		              "' UNION ALL ') FROM temp.parts WHERE view = %Q",
		              view);

		run(job, "DROP VIEW IF EXISTS main.\"%w\"", view);
		run(job, "CREATE VIEW main.\"%w\" AS %s", view, all.items[0]);
		texts_free(&all);
	}
	texts_free(&views);
}

/* The script removes the file if we fail, so there is nothing to roll back. */
static void
open_output(struct job *job, const char *path)
{
	sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
	if (sqlite3_open_v2(path, &job->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL))
		fail(job);
	sqlite3_db_config(job->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(job->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(job->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	sqlite3_drop_modules(job->db, NULL);
	run(job, "PRAGMA journal_mode = OFF");
	run(job, "PRAGMA synchronous = OFF");
	run(job, "PRAGMA ignore_check_constraints = ON");
	run(job, "CREATE TABLE temp.uncopied (name, suffix)");
	run(job, "CREATE TABLE temp.parts (name, view, columns)");
}

static const char *
parse_time(const char *text, void *target)
{
	return units_time(str_from(text), target) ? NULL : "a time";
}

int
main(int argc, char **argv)
{
	struct job job = {.start = INT64_MIN, .end = INT64_MAX, .output = "the output"};
	const char *into = NULL;
	const struct cli_option options[] = {
		{0, "into=file", cli_text, &into, "the empty file to fill"},
		{0, "name=text", cli_text, &job.output, "what messages call it"},
		{0, "start=time", parse_time, &job.start, "the window's start"},
		{0, "end=time", parse_time, &job.end, "its end"},
		{0, "overlap", cli_flag, &job.overlap, "keep what touches the window too"},
		{0, "nothing", cli_flag, &job.nothing, "the window lies outside the trace"},
		{0},
	};
	char **inputs = cli_parse(argc, argv, "--into file [option ...] database ...", options);

	msg_tool = "rocpd-time-window";
	if (!into || !inputs[0])
		msg_fail("needs --into and a database");
	open_output(&job, into);
	for (char **input = inputs; *input; input++) {
		job.input = *input;
		copy_input(&job, input == inputs);
	}
	job.input = NULL;
	if (inputs[1])
		join_recordings(&job);
	if (sqlite3_close(job.db) != SQLITE_OK)
		fail(&job);
	return out_close();
}
