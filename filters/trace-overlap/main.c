/* trace-overlap: where each device's time went: compute, communication, copies or nothing. */
#include "base/table.h"
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/held-records.h"
#include "record/records.h"
#include "spill/sortkey.h"
#include "sweep.h"

#define SUMMARY "count\tspan\tbusy\tcompute\tcomm\tmemory\toverlap\texposed\tidle"
#define BOUNDS "\tfirst_ts\tend_ts"

struct job {
	struct rec *in;
	struct sweeper sweeper;
	struct columns keys;
	struct table devices, accounts;
	int exposed_col;
	bool with_bounds;
};

/* For --each: passes the record on, or holds it until its end. */
static void
pass_each(struct job *job, struct device *device, struct span span, bool is_comm)
{
	struct disk_queue *held = job->sweeper.held;

	held_drain(held);
	if (is_comm && span.end > span.start) {
		sweep_watch(device, span.end, held_hold(held, job->in, job->exposed_col));
		return;
	}
	rec_set(job->in, job->exposed_col, is_comm ? STR("0") : STR(""));
	held_pass(held, job->in);
}

static void
read_records(struct job *job)
{
	struct rec *in = job->in;
	struct span_columns span_cols = span_columns(in, true);
	struct columns device_cols = columns_present(in, "source,rank,device");
	int class_col = rec_need(in, "class"), device_col = rec_find(in, "device");
	size_t since_sweep = 0;
	uint64_t unended = 0;

	rec_need(in, "dur");
	if (job->sweeper.held)
		rec_pass_header(in);
	while (rec_next(in)) {
		struct span span = span_of(&span_cols, in);
		enum work work =
			span.kind == KIND_SLICE ? span_work(in, class_col, device_col) : NOT_WORK;
		struct device *device = NULL;

		unended += work != NOT_WORK && span.unended;
		if (work != NOT_WORK && !span.unended) {
			device = columns_entry(&device_cols, &job->devices, in);
			sweep_add(&job->sweeper, device, span, work,
			          table_get(&job->accounts, columns_key(&job->keys, in), NULL));
		}
		if (!job->sweeper.held)
			continue;
		pass_each(job, device, span, device && work == WORK_COMM);
		if (held_sweep_due(&since_sweep, job->devices.count))
			for (size_t i = 0; i < job->devices.count; i++)
				sweep_until(&job->sweeper, job->devices.values[i], span.start);
	}
	for (size_t i = 0; i < job->devices.count; i++)
		sweep_finish(&job->sweeper, job->devices.values[i]);
	span_warn_unended(unended);
	columns_free(&device_cols);
}

static void
put_figure(int128 figure)
{
	out_str(STR("\t"));
	number_put_whole(&out_buf, figure);
}

static void
write_account(const struct job *job, const struct account *account)
{
	const int128 *figures = account->figures;
	int128 busy = figures[COMPUTE] + figures[EXPOSED] + figures[MEMORY];

	columns_put_key(&job->keys, table_key(&job->accounts, account));
	buf_add_int(&out_buf, account->count);
	put_figure(busy + figures[IDLE]);
	put_figure(busy);
	for (enum figure figure = 0; figure < FIGURES; figure++)
		put_figure(figures[figure]);
	if (job->with_bounds) {
		out_int_field(account->first_start);
		out_int_field(account->last_end);
	}
	out_line();
}

static struct str
summary_columns(const struct job *job)
{
	return job->with_bounds ? STR(SUMMARY BOUNDS) : STR(SUMMARY);
}

/* In the order of the keys, so that ranks and steps count up. */
static void
write_summary(const struct job *job, size_t memory)
{
	struct sorter *sorter = sorter_new(memory);
	struct buf key = {0}, padded = {0};
	struct sorted item;

	for (size_t i = 0; i < job->accounts.count; i++) {
		struct str rest, field;

		key.len = padded.len = 0;
		buf_add(&padded, table_key(&job->accounts, job->accounts.values[i]));
		for (rest = buf_str(&padded); str_split(&rest, '\t', &field);)
			sortkey_put_field(&key, field, false);
		sortkey_add(sorter, &key, KEY_OF(i));
	}
	columns_put_names(&job->keys, job->in);
	out_str(summary_columns(job));
	out_line();
	for (size_t i; sorter_next(sorter, &item);) {
		memcpy(&i, item.data.ptr, sizeof i);
		write_account(job, job->accounts.values[i]);
	}
	sorter_free(sorter);
	buf_free(&key);
	buf_free(&padded);
}

static void
write_intervals(const struct job *job)
{
	static const char *const names[] = {"compute", "comm",    "memory",
	                                    "overlap", "exposed", "idle"};
	struct sorted item;

	out_str(STR("kind\tts\tdur\t"));
	columns_put_names(&job->keys, job->in);
	out_str(STR("track\tname"));
	out_line();
	for (struct interval interval; sorter_next(job->sweeper.intervals, &item);) {
		struct str name = str_from(names[(int)item.tie.ptr[0]]);

		memcpy(&interval, item.data.ptr, sizeof interval);
		out_str(STR("slice"));
		out_int_field(interval.start);
		out_int_field(span_difference(job->in, interval.end, interval.start));
		out_str(STR("\t"));
		columns_put_key(&job->keys, table_key(&job->accounts, interval.account));
		out_str(name);
		out_field(name);
		out_line();
	}
}

int
main(int argc, char **argv)
{
	struct job job = {.devices = TABLE_OF(struct device), .accounts = TABLE_OF(struct account)};
	const char *group = NULL;
	bool intervals = false, each = false;
	size_t memory = SMALL_MEMORY;
	const struct cli_option options[] = {
		{'g', "group=cols", cli_text, &group,
	         "where time is booked (default source,rank,device)"},
		{0, "bounds", cli_flag, &job.with_bounds,
	         "add first_ts and end_ts: where each group's work lies"},
		{0, "intervals", cli_flag, &intervals, "give the figures' intervals as slices"},
		{0, "each", cli_flag, &each,
	         "pass the records on, with exposed on each of class comm"},
		MEMORY_OPTION(&memory),
		{0},
	};
	char **files = cli_parse(argc, argv,
	                         "[-g cols] [--bounds | --intervals | --each] [file ...]", options);

	if (each && (intervals || group))
		msg_fail(
			"--each passes the records on, so neither -g nor --intervals goes with it");
	if (job.with_bounds && (each || intervals))
		msg_fail("--bounds adds to the sums, so it cannot go with --intervals or --each");
	job.in = records_open(files);
	job.keys = group ? columns_named(job.in, group)
	                 : columns_present(job.in, each ? "" : "source,rank,device");
	columns_refuse(&job.keys, job.in,
	               intervals ? STR("kind\tts\tdur\ttrack\tname") : summary_columns(&job));
	job.exposed_col = each ? rec_add(job.in, "exposed") : -1;
	job.sweeper = (struct sweeper){each ? disk_queue_new(memory) : NULL,
	                               intervals ? sorter_new(memory) : NULL};
	read_records(&job);
	if (each)
		held_drain(job.sweeper.held);
	else if (intervals)
		write_intervals(&job);
	else
		write_summary(&job, memory);
	return rec_close(job.in);
}
