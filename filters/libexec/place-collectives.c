/*
 * place-collectives: for trace-collectives, give each of a rank's collectives its place.
 *
 * A series is a rank's collectives of one group that have the same sequence number `seq`, or that
 * have none and lie in the same step, their `period`. The records come sorted by series, and in it
 * by launch. Each gets `member`, which tells its rank from all others in the job, `turn`, its
 * place in the series from 1, and `of`, the length of the series.
 */
#include "base/units.h"
#include "record/columns.h"
#include "record/records.h"
#include "spill/disk-list.h"

static void
add_length(struct disk_list *lengths, int64_t length)
{
	if (length)
		memcpy(disk_list_add(lengths, sizeof length), &length, sizeof length);
}

static void
hold_series(struct rec *in, struct columns *keys, struct disk_list *lines,
            struct disk_list *lengths)
{
	struct buf series = {0};
	int64_t length = 0;

	for (; rec_next(in); length++) {
		struct str key = columns_key(keys, in);

		if (!str_eq(key, buf_str(&series))) {
			add_length(lengths, length);
			length = 0;
			series.len = 0;
			buf_add(&series, key);
		}
		disk_list_add_line(lines, in->line);
	}
	add_length(lengths, length);
	buf_free(&series);
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));
	struct columns keys = columns_named(in, "source,rank,group,seq,period");
	int source_col = rec_need(in, "source"), rank_col = rec_need(in, "rank");
	int member_col = rec_add(in, "member");
	int turn_col = rec_add(in, "turn"), of_col = rec_add(in, "of");
	struct disk_list *lines = disk_list_new(SMALL_MEMORY);
	struct disk_list *lengths = disk_list_new(SMALL_MEMORY);
	struct str item, line;

	hold_series(in, &keys, lines, lengths);
	rec_pass_header(in);
	while (disk_list_next(lengths, &item)) {
		int64_t length;

		memcpy(&length, item.ptr, sizeof length);
		for (int64_t turn = 1; turn <= length && disk_list_next(lines, &line); turn++) {
			rec_replay(in, line.ptr);
			struct buf *member = rec_edit(in, member_col);

			buf_add(member, rec_get(in, source_col));
			buf_add_char(member, '/');
			buf_add(member, rec_get(in, rank_col));
			rec_set_int(in, turn_col, turn);
			rec_set_int(in, of_col, length);
			rec_pass(in);
		}
	}
	disk_list_free(lines);
	disk_list_free(lengths);
	return rec_close(in);
}
