/*
 * sum-calls: add up work by key and kernel, and count the calls that it came from.
 *
 *   sum-calls CALL KERNEL KEY [KEY ...] <work
 *
 * The operands are NAME=EXPRESSION. Work on one device with one call and the same keys is one call,
 * which counts for the kernel of its first record. The rows are those of
 * `trace-stat -g KEYS,KERNEL --value dur,calls`, in the order of their arrival.
 */
#include "base/figures.h"
#include "base/units.h"
#include "expr/item.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "spill/sorter.h"

struct sum {
	struct figures dur, calls;
};

struct summer {
	struct items call, kernel, keys;
	struct columns device_cols;
	struct table devices, groups; /* only the addresses of their values matter */
	struct table sums;
	struct sorter *calls; /* a tie tells the call; the data is the address of its sum */
	struct buf key, tie, last_tie;
};

/* True if `tie` differs from `last`, which it then becomes. */
static bool
is_new(struct buf *last, struct str tie)
{
	if (str_eq(tie, buf_str(last)))
		return false;
	last->len = 0;
	buf_add(last, tie);
	return true;
}

static void
add_record(struct summer *summer, const struct rec *in, int64_t dur)
{
	struct buf *key = &summer->key, *tie = &summer->tie;

	key->len = tie->len = 0;
	items_put(&summer->keys, in, key);
	const void *owners[] = {columns_entry(&summer->device_cols, &summer->devices, in),
	                        table_get(&summer->groups, buf_str(key), NULL)};

	buf_add(tie, KEY_OF(owners));
	items_put(&summer->call, in, tie);
	buf_add_char(key, '\t');
	items_put(&summer->kernel, in, key);
	void *address = table_get(&summer->sums, buf_str(key), NULL);
	struct sum *sum = address;
	int64_t time = 0;

	figures_add_whole(&sum->dur, dur);
	if (!is_new(&summer->last_tie, buf_str(tie))) {
		figures_add_whole(&sum->calls, 0);
		return;
	}
	/* A call is mostly a time, by which the work comes nearly sorted. */
	num_int_padded(str_after(buf_str(tie), sizeof owners), &time);
	char *at = sorter_add(summer->calls, sorter_key(time), tie->len, sizeof address);

	memcpy(at, tie->ptr, tie->len);
	memcpy(at + tie->len, &address, sizeof address);
}

static void
count_calls(struct summer *summer)
{
	summer->last_tie.len = 0;
	for (struct sorted item; sorter_next(summer->calls, &item);) {
		void *sum;

		memcpy(&sum, item.data.ptr, sizeof sum);
		figures_add(&((struct sum *)sum)->calls,
		            number_whole(is_new(&summer->last_tie, item.tie)));
	}
}

static void
write_sums(const struct summer *summer)
{
	items_put_names(&summer->keys, &out_buf);
	out_str(STR("\t"));
	items_put_names(&summer->kernel, &out_buf);
	out_field(STR("count\ttotal\tmean\tmin\tmax\tstddev\t"
	              "calls_total\tcalls_mean\tcalls_min\tcalls_max\tcalls_stddev"));
	out_line();
	for (size_t i = 0; i < summer->sums.count; i++) {
		const struct sum *sum = summer->sums.values[i];

		out_str(table_key(&summer->sums, sum));
		out_int_field(figures_summary(&sum->dur).count);
		figures_put_mergeable(&out_buf, &sum->dur);
		figures_put_mergeable(&out_buf, &sum->calls);
		out_line();
	}
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	char **operands = cli_parse(argc, argv, "call kernel key ...", options);

	if (!operands[0] || !operands[1] || !operands[2])
		msg_fail("needs a call, a kernel and a key; try --help");
	struct rec *in = records_open((char *[]){NULL});
	struct summer summer = {.device_cols = columns_named(in, "source,rank,device"),
	                        .devices = TABLE_OF(char),
	                        .groups = TABLE_OF(char),
	                        .sums = TABLE_OF(struct sum),
	                        .calls = sorter_new(DEFAULT_MEMORY)};
	int dur_col = rec_need(in, "dur");

	for (size_t i = 0; operands[i]; i++)
		items_add(i == 0   ? &summer.call
		          : i == 1 ? &summer.kernel
		                   : &summer.keys,
		          in, operands[i]);
	for (int64_t dur; rec_next(in);)
		if (rec_int(in, dur_col, &dur))
			add_record(&summer, in, dur);
	count_calls(&summer);
	write_sums(&summer);
	return rec_close(in);
}
