/*
 * lost-launches: find the launch calls whose work is not in the trace.
 *
 *   lost-launches CALLS WORK LAUNCHES BEGINS ENDS
 *
 * The calls are in order of ts. The conditions pick those that launch, and those that begin and end
 * the capture of a graph. The work has a launch_ts. For each process that lost work, it writes its
 * source, rank and pid, the count, the ts and name of the first such call, and the number of all
 * its launches.
 *
 * Calls that overlap count as one, since launch_ts cannot tell which of them the work is from.
 * Calls after the last one that has work are not judged: a recording often stops while
 * work is still queued.
 */
#include "base/table.h"
#include "base/units.h"
#include "expr/expr.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "record/span.h"
#include "spill/sorter.h"

#define PROCESS "source,rank,pid"

struct process {
	struct buf first_lost; /* the fields ts and name */
	int64_t launches, lost, captures;
	int64_t without_work; /* calls since the last that had work */
	int64_t call_end;
	bool call_waits; /* the latest call has shown no work yet */
};

struct finder {
	struct rec *in;
	struct expr *launches, *begins_capture, *ends_capture;
	int dur_col, name_col;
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
add_record(const struct finder *finder, struct process *process, int64_t start)
{
	if (expr_holds(finder->launches))
		add_call(finder, process, start);
	else if (expr_holds(finder->begins_capture))
		process->captures++;
	else if (process->captures && expr_holds(finder->ends_capture))
		process->captures--;
}

/* By launch_ts; an item is the address of its process. */
static struct sorter *
read_work(char *path, struct table *processes)
{
	struct rec *in = records_open((char *[]){path, NULL});
	struct columns keys = columns_named(in, PROCESS);
	struct sorter *work = sorter_new(SMALL_MEMORY);
	int launch_col = rec_need(in, "launch_ts");

	for (int64_t launch; rec_next(in);) {
		void *process = columns_entry(&keys, processes, in);

		if (rec_int(in, launch_col, &launch))
			memcpy(sorter_add(work, sorter_key(launch), 0, sizeof process), &process,
			       sizeof process);
	}
	columns_free(&keys);
	rec_free(in);
	return work;
}

static void
match(struct rec *in, char *const *conditions, struct sorter *work, struct table *processes)
{
	const struct finder finder = {in,
	                              expr_condition(in, conditions[0], false),
	                              expr_condition(in, conditions[1], false),
	                              expr_condition(in, conditions[2], false),
	                              rec_need(in, "dur"),
	                              rec_need(in, "name")};
	struct span_columns span_cols = span_columns(in, true);
	struct columns keys = columns_named(in, PROCESS);
	struct sorted item;
	bool has_work = sorter_next(work, &item);

	for (bool has_call = true; has_call;) {
		has_call = rec_next(in);
		int64_t start = has_call ? span_of(&span_cols, in).start : 0;

		for (void *process; has_work && (!has_call || sorter_value(item.key) < start);
		     has_work = sorter_next(work, &item)) {
			memcpy(&process, item.data.ptr, sizeof process);
			add_work(process, sorter_value(item.key));
		}
		if (has_call)
			add_record(&finder, columns_entry(&keys, processes, in), start);
	}
	columns_free(&keys);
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
	char **operands = cli_parse(argc, argv, "calls work launches begins ends", options);
	size_t count = 0;

	while (operands[count])
		count++;
	if (count != 5)
		msg_fail("needs a file of calls, one of work and three conditions; try --help");
	struct table processes = TABLE_OF(struct process);
	struct sorter *work = read_work(operands[1], &processes);
	struct rec *in = records_open((char *[]){operands[0], NULL});

	match(in, operands + 2, work, &processes);
	out_str(STR("source\trank\tpid\tcount\tts\tname\tlaunches"));
	out_line();
	for (size_t i = 0; i < processes.count; i++) {
		const struct process *process = processes.values[i];

		if (process->lost)
			write_loss(process, table_key(&processes, process));
	}
	return rec_close(in);
}
