/*
 * find-passes: for trace-stages, cut a process's fwdbwd links into forward and backward passes.
 *
 * The links come sorted by process and forward time, and `turns` marks those that the backward
 * order shows to be the last of a micro-batch. A micro-batch runs backward in the reverse of its
 * forward order, so it also ends before a link that goes backward later than the one before it.
 */
#include "base/units.h"
#include "record/columns.h"
#include "record/records.h"
#include "spill/disk-list.h"

struct pass {
	int64_t start, end;
	bool ended;
};

/* One micro-batch in one virtual stage. */
struct round_trip {
	struct pass forward, backward;
};

struct process {
	struct buf key; /* source, rank and pid */
	struct round_trip trip;
	bool trip_is_open;
	struct disk_list *trips; /* those that are closed, in forward order */
	int64_t count;
	/* How many trips from the first on go backward in their forward order. */
	int64_t in_order, in_order_until;
	/* The trip that goes backward first, from 0, and when. */
	int64_t first_back, first_back_ts;
};

struct link_columns {
	int from_ts, from_end, to_ts, to_end, turns;
};

static void
close_trip(struct process *process)
{
	int64_t back_ts = process->trip.backward.start;
	bool is_first = !process->count;

	if (!process->trip_is_open)
		return;
	if (is_first)
		process->trips = disk_list_new(SMALL_MEMORY);
	if (is_first || back_ts < process->first_back_ts) {
		process->first_back = process->count;
		process->first_back_ts = back_ts;
	}
	if (is_first ||
	    (process->in_order == process->count && back_ts > process->in_order_until)) {
		process->in_order = process->count + 1;
		process->in_order_until = back_ts;
	}
	memcpy(disk_list_add(process->trips, sizeof process->trip), &process->trip,
	       sizeof process->trip);
	process->count++;
	process->trip_is_open = false;
}

static void
add_link(struct process *process, const struct rec *in, const struct link_columns *cols)
{
	struct pass *forward = &process->trip.forward, *backward = &process->trip.backward;
	int64_t from_ts, to_ts;

	if (!rec_int(in, cols->from_ts, &from_ts) || !rec_int(in, cols->to_ts, &to_ts))
		rec_fail(in, "a link needs from_ts and to_ts");
	if (to_ts > backward->start)
		close_trip(process);
	if (!process->trip_is_open) {
		process->trip_is_open = true;
		forward->start = from_ts;
		backward->ended = rec_int(in, cols->to_end, &backward->end);
	}
	forward->ended = rec_int(in, cols->from_end, &forward->end);
	backward->start = to_ts;
	if (str_is(rec_get(in, cols->turns), "1"))
		close_trip(process);
}

/*
 * Under an interleaved schedule, a round of micro-batches passes forward through each virtual stage
 * in turn, and the last stage goes backward first. The trips of one micro-batch share its number.
 */
static int64_t
batch_of_trip(const struct process *process, int64_t trip)
{
	int64_t round = process->in_order;
	int64_t stages = process->first_back % round ? 1 : process->first_back / round + 1;

	return trip / (round * stages) * round + trip % round;
}

static void
put_pass(const struct process *process, struct str name, int64_t batch, struct pass pass)
{
	if (!pass.ended)
		return;
	out_str(buf_str(&process->key));
	out_field(name);
	out_int_field(batch);
	out_int_field(pass.start);
	out_int_field(pass.end);
	out_line();
}

static void
end_process(struct process *process)
{
	struct str item;

	close_trip(process);
	if (!process->count)
		return;
	for (int64_t i = 0; disk_list_next(process->trips, &item); i++) {
		struct round_trip trip;

		memcpy(&trip, item.ptr, sizeof trip);
		put_pass(process, STR("forward"), batch_of_trip(process, i), trip.forward);
		put_pass(process, STR("backward"), batch_of_trip(process, i), trip.backward);
	}
	disk_list_free(process->trips);
	buf_free(&process->key);
	*process = (struct process){0};
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));
	struct columns keys = columns_named(in, "source,rank,process");
	const struct link_columns cols = {
		.from_ts = rec_need(in, "from_ts"),
		.from_end = rec_need(in, "from_end"),
		.to_ts = rec_need(in, "to_ts"),
		.to_end = rec_need(in, "to_end"),
		.turns = rec_need(in, "turns"),
	};
	struct process process = {0};

	out_str(STR("source\trank\tpid\tname\tbatch\tts\tend"));
	out_line();
	while (rec_next(in)) {
		struct str key = columns_key(&keys, in);

		if (!str_eq(key, buf_str(&process.key))) {
			end_process(&process);
			buf_add(&process.key, key);
		}
		add_link(&process, in, &cols);
	}
	end_process(&process);
	return rec_close(in);
}
