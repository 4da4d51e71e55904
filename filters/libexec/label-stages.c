/*
 * label-stages: for trace-stages, turn passes and transfers into slices, each with its micro-batch.
 *
 * The records come sorted by process and time. A send belongs to the pass before it, and a receive
 * to the one after. The time between passes becomes a bubble, which belongs to the pass after it.
 */
#include "base/units.h"
#include "mem.h"
#include "record/columns.h"
#include "record/records.h"
#include "record/span.h"
#include "spill/disk-list.h"

#define PASSES STR("passes")
#define TRANSFERS STR("point to point")

struct stage {
	int64_t start, dur;
};

struct process {
	struct buf key;   /* source and pid */
	struct buf owner; /* source, rank and pid */
	struct buf batch; /* of the latest pass; empty before the first */
	int64_t busy_until;
	struct disk_list *receives; /* that wait for their pass, or NULL */
};

static void
set_text(struct buf *buf, struct str text)
{
	buf->len = 0;
	buf_add(buf, text);
}

static void
put_stage(const struct process *process, struct str track, struct str name, struct stage stage)
{
	out_str(STR("slice"));
	out_int_field(stage.start);
	out_int_field(stage.dur);
	out_field(buf_str(&process->owner));
	out_field(track);
	out_field(name);
	out_field(buf_str(&process->batch));
	out_line();
}

static void
hold_receive(struct process *process, struct stage stage)
{
	if (!process->receives)
		process->receives = disk_list_new(SMALL_MEMORY);
	memcpy(disk_list_add(process->receives, sizeof stage), &stage, sizeof stage);
}

/* Makes `batch` the current one, and gives it the receives that waited. */
static void
start_batch(struct process *process, struct str batch)
{
	struct stage stage;
	struct str item;

	set_text(&process->batch, batch);
	if (!process->receives)
		return;
	while (disk_list_next(process->receives, &item)) {
		memcpy(&stage, item.ptr, sizeof stage);
		put_stage(process, TRANSFERS, STR("recv"), stage);
	}
	disk_list_free(process->receives);
	process->receives = NULL;
}

static void
put_pass(struct process *process, const struct rec *in, struct str name, struct str batch,
         struct stage pass)
{
	int64_t idle_since = process->batch.len ? process->busy_until : pass.start;

	start_batch(process, batch);
	if (pass.start > idle_since)
		put_stage(process, PASSES, STR("bubble"),
		          (struct stage){idle_since, span_difference(in, pass.start, idle_since)});
	process->busy_until = MAX(idle_since, pass.start + pass.dur);
	put_stage(process, PASSES, name, pass);
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));
	struct columns keys = columns_named(in, "source,pid");
	struct columns owner_cols = columns_named(in, "source,rank,pid");
	int name_col = rec_need(in, "name"), batch_col = rec_need(in, "batch");
	int ts_col = rec_need(in, "ts"), end_col = rec_need(in, "end");
	struct process process = {0};

	out_str(STR("kind\tts\tdur\tsource\trank\tpid\ttrack\tname\tbatch"));
	out_line();
	while (rec_next(in)) {
		struct str key = columns_key(&keys, in), name = rec_get(in, name_col);
		int64_t start, end;

		if (!rec_int(in, ts_col, &start) || !rec_int(in, end_col, &end))
			rec_fail(in, "a stage needs ts and end");
		struct stage stage = {start, span_difference(in, end, start)};

		if (!str_eq(key, buf_str(&process.key))) {
			start_batch(&process, STR(""));
			set_text(&process.key, key);
		}
		set_text(&process.owner, columns_key(&owner_cols, in));
		if (str_is(name, "recv"))
			hold_receive(&process, stage);
		else if (str_starts(name, "send"))
			put_stage(&process, TRANSFERS, name, stage);
		else
			put_pass(&process, in, name, rec_get(in, batch_col), stage);
	}
	start_batch(&process, STR(""));
	return rec_close(in);
}
