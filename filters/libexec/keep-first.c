/*
 * keep-first: keep the first record of each group, in the order of their arrival. It can give that
 * record the sums of its whole group, so that one record is both an example and a tally.
 */
#include "base/number.h"
#include "base/table.h"
#include "cli.h"
#include "record/columns.h"
#include "record/records.h"

struct group {
	struct buf first;
	int128 sums[];
};

static void
add_record(struct group *group, const struct rec *in, const struct columns *summed)
{
	if (!group->first.len) {
		buf_add(&group->first, in->line);
		buf_add_char(&group->first, '\n');
	}
	for (int i = 0; i < summed->count; i++) {
		int64_t value;

		if (rec_int(in, summed->cols[i], &value))
			group->sums[i] += value;
	}
}

static void
pass_group(const struct group *group, struct rec *in, const struct columns *summed)
{
	rec_replay(in, group->first.ptr);
	for (int i = 0; i < summed->count; i++)
		number_put_whole(rec_edit(in, summed->cols[i]), group->sums[i]);
	rec_pass(in);
}

int
main(int argc, char **argv)
{
	const char *key_list = "", *sum_list = "";
	const struct cli_option options[] = {
		{'g', "group=cols", cli_text, &key_list,
	         "the key columns (default none: one group)"},
		{0, "sum=cols", cli_text, &sum_list, "replace these whole numbers by their sums"},
		{0},
	};
	struct rec *in =
		records_open(cli_parse(argc, argv, "[-g cols] [--sum cols] [file ...]", options));
	struct columns keys = columns_named(in, key_list), summed = columns_named(in, sum_list);
	struct table groups = {.value_size = sizeof(struct group) +
	                                     (size_t)summed.count * sizeof(int128)};

	columns_want_all(in);
	while (rec_next(in))
		add_record(table_get(&groups, columns_key(&keys, in), NULL), in, &summed);
	rec_pass_header(in);
	for (size_t i = 0; i < groups.count; i++)
		pass_group(groups.values[i], in, &summed);
	return rec_close(in);
}
