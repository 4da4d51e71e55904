/*
 * place-collectives: for trace-collectives, give each of a rank's collectives its place.
 *
 * The records come in the order of their launch. Each gets `member`, which tells its rank from all
 * others in the job, `index`, its place among that rank's collectives of the same group and step,
 * from 1, and `of`, the number of those.
 */
#include "base/table.h"
#include "base/units.h"
#include "record/columns.h"
#include "record/records.h"
#include "spill/disk-list.h"

struct series {
	int64_t count, placed;
};

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));
	struct columns keys = columns_named(in, "source,rank,group,step");
	int source_col = rec_need(in, "source"), rank_col = rec_need(in, "rank");
	int member_col = rec_add(in, "member");
	int index_col = rec_add(in, "index"), of_col = rec_add(in, "of");
	struct table all_series = TABLE_OF(struct series);
	struct disk_list *held = disk_list_new(SMALL_MEMORY);
	struct str line;

	while (rec_next(in)) {
		struct series *series = table_get(&all_series, columns_key(&keys, in), NULL);

		series->count++;
		disk_list_add_line(held, in->line);
	}
	rec_pass_header(in);
	while (disk_list_next(held, &line)) {
		rec_replay(in, line.ptr);
		struct series *series = table_get(&all_series, columns_key(&keys, in), NULL);
		struct buf *member = rec_edit(in, member_col);

		buf_add(member, rec_get(in, source_col));
		buf_add_char(member, '/');
		buf_add(member, rec_get(in, rank_col));
		rec_set_int(in, index_col, ++series->placed);
		rec_set_int(in, of_col, series->count);
		rec_pass(in);
	}
	disk_list_free(held);
	return rec_close(in);
}
