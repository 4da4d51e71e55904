/* MindStudio Insight's text-mode database: a Chrome trace in tables, which is read as one. */
#include "containers/sqlite/database.h"
#include "formats/ascend/ascend-internal.h"
#include "formats/chrome/chrome.h"
#include "sink/args.h"

struct insight {
	struct chrome chrome;
	struct database *db;
	struct rows *threads;
	struct table parents; /* int64_t, by pid */
	struct buf ts, dur, args;
};

static bool
probe(struct input *in)
{
	struct database *db = database_open(in);

	return database_has(db, "thread") && database_has(db, "process") &&
	       database_has_column(db, "slice", "track_id");
}

static struct str *
start_event(struct insight *file, struct str phase)
{
	struct chrome_event *event = &file->chrome.event;

	memset(event->fields, 0, sizeof event->fields);
	event->args.len = event->arg_count = file->args.len = 0;
	event->fields[KEY_PH] = phase;
	return event->fields;
}

static struct str
as_microseconds(struct buf *to, int64_t ns)
{
	to->len = 0;
	number_put_fixed(to, ns, 3);
	return buf_str(to);
}

static void
take_metadata(struct insight *file, struct str what, const char *key, struct str value,
              struct str pid, struct str tid)
{
	struct str *fields = start_event(file, STR("M"));

	fields[KEY_NAME] = what;
	fields[KEY_PID] = pid;
	fields[KEY_TID] = tid;
	args_add_text(file->chrome.out, &file->args, key, value);
	json_close(&file->args);
	chrome_event_set_args(&file->chrome.event, &file->args);
	chrome_take_event(&file->chrome);
}

static void
read_names(struct insight *file)
{
	struct rows *rows =
		rows_open(file->db, "process", LIST("pid", "process_name", "label?", "parentPid?"));
	int64_t parent;

	while (rows_next(rows)) {
		struct str pid = rows_text(rows, 0);

		take_metadata(file, STR("process_name"), "name", rows_text(rows, 1), pid, pid);
		take_metadata(file, STR("process_labels"), "labels", rows_text(rows, 2), pid, pid);
		if (num_int(rows_text(rows, 3), &parent) && parent)
			*(int64_t *)table_get(&file->parents, pid, NULL) = parent;
	}
	rows = rows_open(file->db, "thread", LIST("pid", "tid", "thread_name"));
	while (rows_next(rows))
		take_metadata(file, STR("thread_name"), "name", rows_text(rows, 2),
		              rows_text(rows, 0), rows_text(rows, 1));
}

/* Each table of events is read with these columns first. */
enum { TIME, NAME, CATEGORY, OWNER, ARGS, OWN };

static void
take_event(struct insight *file, struct rows *rows, struct str *fields)
{
	struct chrome_event *event = &file->chrome.event;

	fields[KEY_TS] = as_microseconds(&file->ts, rows_need(rows, TIME));
	fields[KEY_NAME] = rows_text(rows, NAME);
	fields[KEY_CAT] = rows_text(rows, CATEGORY);
	if (!fields[KEY_PID].ptr) {
		if (!rows_find(file->threads, rows_need(rows, OWNER))) {
			rows_fail(rows, "its track_id is not in the table thread");
			return;
		}
		fields[KEY_PID] = rows_text(file->threads, 1);
		fields[KEY_TID] = rows_text(file->threads, 2);
	}
	buf_add(&file->args, rows_text(rows, ARGS));
	event->scan.repairs = 0;
	if (!chrome_event_set_args(event, &file->args))
		rows_fail(rows, "args is invalid JSON: %s", event->scan.fault);
	json_report_repairs(&event->scan, file->chrome.out);
	const int64_t *parent = table_find(&file->parents, fields[KEY_PID]);

	if (parent && !rows->bad) {
		json_reopen(&event->args);
		json_add_int(&event->args, "parent_pid", *parent);
		json_close(&event->args);
	}
	if (!rows->bad)
		chrome_take_event(&file->chrome);
}

static void
read_events(struct insight *file)
{
	struct rows *rows =
		rows_open(file->db, "slice",
	                  LIST("timestamp", "name", "cat?", "track_id", "args?", "duration"));

	while (rows_next(rows)) {
		struct str *fields = start_event(file, STR("X"));
		int64_t dur = rows_int(rows, OWN);

		if (dur != NO_NUMBER)
			fields[KEY_DUR] = as_microseconds(&file->dur, dur);
		take_event(file, rows, fields);
	}
	rows = rows_open(
		file->db, "flow",
		LIST("timestamp", "name?", "cat?", "track_id", "args?", "flow_id", "type"));
	while (rows_next(rows)) {
		struct str *fields = start_event(file, rows_text(rows, OWN + 1));

		if (!words_any(fields[KEY_PH], str_is, LIST("s", "t", "f")))
			rows_fail(rows, "type is not s, t or f");
		fields[KEY_ID] = rows_text(rows, OWN);
		fields[KEY_BP] = STR("e");
		take_event(file, rows, fields);
	}
	rows = rows_open(file->db, "counter", LIST("timestamp", "name", "cat?", "pid", "args"));
	while (rows_next(rows)) {
		struct str *fields = start_event(file, STR("C"));

		fields[KEY_PID] = rows_text(rows, OWNER);
		take_event(file, rows, fields);
	}
}

static int
read_database(struct input *in, struct sink *out)
{
	struct insight file = {.db = database_need(in), .parents = TABLE_OF(int64_t)};

	if (!file.db)
		return -1;
	if (!probe(in))
		return database_fail(in, "the table slice, thread or process is missing");
	file.chrome = chrome_start(in, out);
	file.threads = rows_open(file.db, "thread", LIST("track_id", "pid", "tid"));
	read_names(&file);
	read_events(&file);
	chrome_finish(&file.chrome);
	ascend_warn_of_unread(in);
	table_free(&file.parents);
	buf_free(&file.ts);
	buf_free(&file.dur);
	buf_free(&file.args);
	return database_status(file.db);
}

const struct reader insight_reader = {.name = "insight",
                                      .endings = LIST(".db"),
                                      .reads_database = true,
                                      .probe = probe,
                                      .read = read_database};
