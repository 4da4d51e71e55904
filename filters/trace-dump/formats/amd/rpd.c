/* rpd, the SQLite database of rocmProfileData: calls, the ops that they start, and readings. */
#include "formats/amd/rocm-rows-internal.h"
#include "mem.h"

#define SEVERAL_PIDS (NO_NUMBER + 1)

struct rpd {
	struct database *db;
	struct rocm rocm;
	struct row_cache names, categories, arguments, counter_names;
	struct rows *links, *calls, *kernel_calls, *copy_calls, *readings;
	int64_t only_pid; /* for ops that have no call */
	struct buf sums;
};

static struct row_cache
open_strings(struct database *db, const char *table)
{
	const char *const columns[] = {"id", "string", NULL};

	return row_cache_make(rows_open(db, table, columns), columns);
}

static struct str
string_at(struct rows *rows, int column, struct row_cache *strings)
{
	return cached_text(row_cache_follow(strings, rows_int(rows, column), rows, "string"));
}

static void
read_calls(struct rpd *rpd)
{
	enum { ID, PID, TID, START, END, NAME, ARGUMENTS, DOMAIN };
	struct rows *rows = rows_open(
		rpd->db, "rocpd_api",
		LIST("id", "pid", "tid", "start", "end", "apiName_id", "args_id?", "domain_id?"));
	struct rocm *rocm = &rpd->rocm;

	while (rows_next(rows)) {
		struct rocm_place place = rocm_thread(0, rows_int(rows, PID), rows_int(rows, TID));
		struct event event = {.ts = rows_need(rows, START),
		                      .track = rocm_track(rocm, &place, NULL),
		                      .category = string_at(rows, DOMAIN, &rpd->categories),
		                      .name = string_at(rows, NAME, &rpd->names)};

		if (str_is(event.name, "UserMarker")) {
			event.name = string_at(rows, ARGUMENTS, &rpd->arguments);
			event.class = rocm_marker_class(event.name);
		} else if (rocm->wants_args) {
			rocm_add_arguments(rocm, string_at(rows, ARGUMENTS, &rpd->arguments));
		}
		/* The tracer logs its own work as calls too. */
		if (!event.class &&
		    words_any(event.name, str_starts, LIST("hip", "__hip", "hsa_", "cu", "nccl"))) {
			event.class = CLASS_API;
			rocm_link(rocm, true, 0, rows_int(rows, ID));
		}
		rpd->only_pid = rpd->only_pid == NO_NUMBER || rpd->only_pid == place.pid
		                        ? place.pid
		                        : SEVERAL_PIDS;
		rocm_put_row(rocm, rows, &event, rows_int(rows, END));
	}
	rows_close(rows);
}

static void
add_kernel_args(struct rpd *rpd, int64_t call, int64_t tid)
{
	enum { STREAM = 1, GRID, LDS = GRID + 6, SCRATCH };
	struct rows *rows = rpd->kernel_calls;
	bool found = rows_find(rows, call);
	int64_t launch[LAUNCH_COUNT];

	for (size_t i = 0; i < LAUNCH_COUNT; i++)
		launch[i] = NO_NUMBER;
	for (int i = 0; found && i < 6; i++)
		launch[LAUNCH_GRID_X + i] = rows_int(rows, GRID + i);
	launch[LAUNCH_THREAD] = tid;
	launch[LAUNCH_LDS] = found ? rows_int(rows, LDS) : NO_NUMBER;
	launch[LAUNCH_SCRATCH] = found ? rows_int(rows, SCRATCH) : NO_NUMBER;
	rocm_add_launch(&rpd->rocm, launch);
	if (found)
		rocm_add_text(&rpd->rocm, "stream", rows_text(rows, STREAM));
}

static void
add_copy_args(struct rpd *rpd, int64_t call, int64_t tid)
{
	enum { STREAM = 1, SIZE, SOURCE, DESTINATION };
	struct rows *rows = rpd->copy_calls;
	struct rocm *rocm = &rpd->rocm;

	if (rows_find(rows, call)) {
		rocm_add_int(rocm, "bytes", rows_int(rows, SIZE));
		rocm_add_text(rocm, "stream", rows_text(rows, STREAM));
		rocm_add_text(rocm, "src_address", rows_text(rows, SOURCE));
		rocm_add_text(rocm, "dst_address", rows_text(rows, DESTINATION));
	}
	rocm_add_int(rocm, "tid", tid);
}

/* Names and classifies an op, whose category is its type and whose name is its description. */
static void
describe_op(struct rpd *rpd, struct event *event, int64_t call, int64_t tid)
{
	if (rocm_is_copy(event->category)) {
		event->class = CLASS_MEMORY;
		add_copy_args(rpd, call, tid);
	} else if (event->name.len) {
		add_kernel_args(rpd, call, tid);
		rocm_classify_kernel(&rpd->rocm, event);
		return;
	}
	event->name = event->category;
}

static void
read_ops(struct rpd *rpd)
{
	enum { ID, GPU, QUEUE, START, END, TYPE, DESCRIPTION };
	struct rows *rows = rows_open(
		rpd->db, "rocpd_op",
		LIST("id", "gpuId", "queueId", "start", "end", "opType_id", "description_id"));
	struct rocm *rocm = &rpd->rocm;
	int64_t only_pid = rpd->only_pid == SEVERAL_PIDS ? NO_NUMBER : rpd->only_pid;

	while (rows_next(rows)) {
		int64_t id = rows_int(rows, ID);
		int64_t call = rows_find(rpd->links, id) ? rows_int(rpd->links, 1) : NO_NUMBER;
		bool called = rows_find(rpd->calls, call);
		struct rocm_place place =
			rocm_stream(0, called ? rows_int(rpd->calls, 1) : only_pid,
		                    rows_need(rows, GPU), NO_NUMBER, rows_int(rows, QUEUE));
		struct event event = {.ts = rows_need(rows, START),
		                      .category = string_at(rows, TYPE, &rpd->categories),
		                      .name = string_at(rows, DESCRIPTION, &rpd->names)};

		describe_op(rpd, &event, call, called ? rows_int(rpd->calls, 2) : NO_NUMBER);
		place.lane = event.class ? LANE_WORK : LANE_EVENTS;
		event.track = rocm_track(rocm, &place, NULL);
		rocm_add_counters(rocm, rpd->readings, id, &rpd->counter_names, &rpd->sums);
		rocm_link(rocm, false, 0, call);
		rocm_put_row(rocm, rows, &event, rows_int(rows, END));
	}
	rows_close(rows);
}

static void
read_monitor(struct rpd *rpd)
{
	enum { DEVICE_TYPE, DEVICE, NAME, START, VALUE };
	struct rows *rows =
		rows_open(rpd->db, "rocpd_monitor",
	                  LIST("deviceType?", "deviceId", "monitorType", "start", "value"));

	while (rows_next(rows)) {
		bool on_host = str_is(rows_text(rows, DEVICE_TYPE), "cpu");
		struct rocm_place place =
			rocm_stream(0, NO_NUMBER, on_host ? NO_NUMBER : rows_int(rows, DEVICE),
		                    NO_NUMBER, NO_NUMBER);
		struct event event = {.ts = rows_need(rows, START), .name = rows_text(rows, NAME)};
		double value = rocm_rows_real(rows, VALUE);

		if (rows->bad)
			continue;
		event.track = rocm_counter_track(&rpd->rocm, &place, event.name, STR(""));
		rocm_put_counter(&rpd->rocm, &event, value);
	}
	rows_close(rows);
}

static void
open_lookups(struct rpd *rpd)
{
	struct database *db = rpd->db;

	rpd->names = open_strings(db, "rocpd_string");
	rpd->categories = open_strings(db, "rocpd_string");
	rpd->counter_names = open_strings(db, "rocpd_string");
	rpd->arguments = open_strings(db, database_has(db, "rocpd_ustring") ? "rocpd_ustring"
	                                                                    : "rocpd_string");
	rpd->links = rows_open(db, "rocpd_api_ops", LIST("op_id", "api_id"));
	rpd->calls = rows_open(db, "rocpd_api", LIST("id", "pid", "tid"));
	rpd->kernel_calls = rows_open(db, "rocpd_kernelapi",
	                              LIST("api_ptr_id", "stream?", "gridX?", "gridY?", "gridZ?",
	                                   "workgroupX?", "workgroupY?", "workgroupZ?",
	                                   "groupSegmentSize?", "privateSegmentSize?"));
	rpd->copy_calls = rows_open(db, "rocpd_copyapi",
	                            LIST("api_ptr_id", "stream?", "size?", "src?", "dst?"));
	rpd->readings = rows_open(db, "rocpd_counter", LIST("op_id", "name_id", "value"));
}

static bool
rpd_probe(struct input *in)
{
	struct database *db = database_open(in);

	return database_has(db, "rocpd_op") || database_has(db, "rocpd_api");
}

static int
rpd_read(struct input *in, struct sink *out)
{
	static const char *const needed[] = {"rocpd_api", "rocpd_op", "rocpd_api_ops",
	                                     "rocpd_string"};
	struct rpd rpd = {.db = database_need(in), .only_pid = NO_NUMBER};

	if (!rpd.db)
		return -1;
	for (size_t i = 0; i < LENGTH(needed); i++)
		if (!database_has(rpd.db, needed[i]))
			return database_fail(in, "rpd in an unknown shape: no table %s", needed[i]);
	rpd.rocm = rocm_make(out);
	open_lookups(&rpd);
	read_calls(&rpd);
	read_ops(&rpd);
	read_monitor(&rpd);
	rocm_warn_unread(rpd.db);
	row_cache_free(&rpd.names);
	row_cache_free(&rpd.categories);
	row_cache_free(&rpd.counter_names);
	row_cache_free(&rpd.arguments);
	buf_free(&rpd.sums);
	rocm_finish(&rpd.rocm, in);
	return database_status(rpd.db);
}

const struct reader rpd_reader = {.name = "rpd",
                                  .sure_endings = LIST(".rpd"),
                                  .reads_database = true,
                                  .probe = rpd_probe,
                                  .read = rpd_read};
