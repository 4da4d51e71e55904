/*
 * lost-launches: find the launch calls whose work is not in the trace.
 *
 * It reads calls and linked work, in order of `at`, which is a call's start
 * and the launch_ts of work. `role` is launch, work, or capture and captured, which begin and end
 * the capture of a graph. For each process that lost work, it writes its source, rank and pid, the
 * count, the ts and name of the first such call, and the number of all its launches.
 *
 * Calls that overlap count as one, since `at` cannot tell which of them the work is from.
 * Calls after the last one that has work are not judged: a recording often stops while
 * work is still queued.
 */
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "record/columns.h"
#include "record/records.h"

struct process {
	struct buf first_lost; /* the fields ts and name */
	int64_t launches, lost, captures;
	int64_t without_work; /* calls since the last that had work */
	int64_t call_end;
	bool call_waits; /* the latest call has shown no work yet */
};

struct finder {
	struct rec *in;
	int role_col, at_col, dur_col, name_col;
};

static void
add_call(const struct finder *finder, struct process *process, int64_t start)
{
	int64_t dur = 0, end;

	rec_int(finder->in, finder->dur_col, &dur);
	if (process->captures || (process->launches && start < process->call_end) ||
	    __builtin_add_overflow(start, dur, &end))
		return;
	if (!process->lost && !process->without_work) {
		process->first_lost.len = 0;
		buf_add_int(&process->first_lost, start);
		buf_add_char(&process->first_lost, '\t');
		buf_add(&process->first_lost, rec_get(finder->in, finder->name_col));
	}
	process->launches++;
	process->without_work++;
	process->call_end = end;
	process->call_waits = true;
}

static void
add_work(struct process *process, int64_t launch)
{
	if (process->call_waits && launch <= process->call_end)
		process->without_work--;
	process->lost += process->without_work;
	process->without_work = 0;
	process->call_waits = false;
}

static void
add_record(const struct finder *finder, struct process *process)
{
	struct str role = rec_get(finder->in, finder->role_col);
	int64_t at = 0;

	rec_int(finder->in, finder->at_col, &at);
	if (str_is(role, "work"))
		add_work(process, at);
	else if (str_is(role, "launch"))
		add_call(finder, process, at);
	else
		process->captures = MAX(process->captures + (str_is(role, "capture") ? 1 : -1), 0);
}

static void
write_loss(const struct process *process, struct str key)
{
	out_str(key);
	out_int_field(process->lost);
	out_field(buf_str(&process->first_lost));
	out_int_field(process->launches);
	out_line();
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));
	const struct finder finder = {in, rec_need(in, "role"), rec_need(in, "at"),
	                              rec_need(in, "dur"), rec_need(in, "name")};
	struct columns keys = columns_named(in, "source,rank,pid");
	struct table processes = TABLE_OF(struct process);

	while (rec_next(in))
		add_record(&finder, table_get(&processes, columns_key(&keys, in), NULL));
	out_str(STR("source\trank\tpid\tcount\tts\tname\tlaunches"));
	out_line();
	for (size_t i = 0; i < processes.count; i++) {
		const struct process *process = processes.values[i];

		if (process->lost)
			write_loss(process, table_key(&processes, process));
	}
	columns_free(&keys);
	return rec_close(in);
}
