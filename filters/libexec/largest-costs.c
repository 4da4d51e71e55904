/*
 * largest-costs: from trace-overlap's row for each device, the costs that a report explains: the
 * largest, and then each other one that takes a notable share of the time. If no work took time,
 * there is none.
 *
 *   order cost called time   its place from 1, its column, its name in a sentence, and its sum
 *   devices span comm        of all devices
 *   shares                   "77% compute, 23% idle time", without those that round to 0%
 */
#include "base/number.h"
#include "cli.h"
#include "record/records.h"

/* The columns before COSTS divide the span among them. */
enum { COMPUTE, EXPOSED, MEMORY, IDLE, COSTS, SPAN = COSTS, COMM, COLUMNS };

static const char *const names[COLUMNS] = {"compute", "exposed", "memory", "idle", "span", "comm"};
static const char *const called[COSTS] = {"compute", "exposed communication", "memory copies",
                                          "idle time"};

struct totals {
	int64_t devices;
	int128 of[COLUMNS];
};

static struct totals
add_up(struct rec *in)
{
	struct totals totals = {0};
	int cols[COLUMNS];

	for (int i = 0; i < COLUMNS; i++)
		cols[i] = rec_need(in, names[i]);
	for (; rec_next(in); totals.devices++) {
		for (int i = 0; i < COLUMNS; i++) {
			int64_t time;

			if (rec_int(in, cols[i], &time))
				totals.of[i] += time;
		}
	}
	return totals;
}

static void
put_time(int128 time)
{
	number_put_whole(&out_buf, time);
	out_str(STR("\t"));
}

static void
put_cost(const struct totals *totals, int cost, int order)
{
	const char *separator = "";

	buf_printf(&out_buf, "%d\t%s\t%s\t", order, names[cost], called[cost]);
	put_time(totals->of[cost]);
	put_time(totals->of[SPAN]);
	put_time(totals->of[COMM]);
	for (int i = 0; i < COSTS; i++) {
		if (200 * totals->of[i] <= totals->of[SPAN])
			continue;
		buf_printf(&out_buf, "%s%.0f%% %s", separator,
		           100 * (double)totals->of[i] / (double)totals->of[SPAN], called[i]);
		separator = ", ";
	}
	out_int_field(totals->devices);
	out_line();
}

/* Compute is what the device is for, so it takes more of it to be worth a line. */
static bool
is_notable(const struct totals *totals, int cost)
{
	return (cost == COMPUTE ? 5 : 10) * totals->of[cost] > totals->of[SPAN];
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));
	struct totals totals = add_up(in);
	int largest = 0, order = 1;

	out_str(STR("order\tcost\tcalled\ttime\tspan\tcomm\tshares\tdevices"));
	out_line();
	if (totals.of[SPAN] == totals.of[IDLE])
		return rec_close(in);
	for (int cost = 1; cost < COSTS; cost++)
		if (totals.of[cost] > totals.of[largest])
			largest = cost;
	put_cost(&totals, largest, order);
	for (int cost = 0; cost < COSTS; cost++)
		if (cost != largest && is_notable(&totals, cost))
			put_cost(&totals, cost, ++order);
	return rec_close(in);
}
