/*
 * gate-samples: turn one run's summary, in order of step, into samples. It drops what is not gated,
 * and the steps that are warm-up or partial.
 */
#include "base/table.h"
#include "gate-internal.h"
#include "spill/disk-list.h"

struct step {
	int128 records, work; /* how many it has of each */
	bool is_sample;
};

struct run {
	const char *trace;
	int64_t number, warmup;
	bool by_step, prefer_work, only_work;
	int step_col, work_col, depth_col, count_col, total_col;
	struct table steps;
	struct disk_list *rows;
};

static bool
is_work(const struct run *run, const struct rec *in)
{
	return str_is(rec_get(in, run->work_col), "1");
}

static void
read_rows(struct run *run, struct rec *in)
{
	bool selected = false;

	while (rec_next(in)) {
		int128 count = gate_figure(in, run->count_col, run->trace);

		selected = true;
		run->only_work |= run->prefer_work && is_work(run, in);
		if (!rec_get(in, run->step_col).len)
			continue;
		struct step *step = table_get(&run->steps, rec_get(in, run->step_col), NULL);

		step->records += count;
		step->work += is_work(run, in) ? count : 0;
		disk_list_add_line(run->rows, in->line);
	}
	if (!selected)
		msg_fail("%s: nothing to gate: no record was selected", run->trace);
}

static int128
size_of(const struct run *run, const struct step *step)
{
	return run->only_work ? step->work : step->records;
}

/* The number of records in a whole step. The warm-up has a say unless two other steps are left. */
static int128
usual_size(const struct run *run, struct step *const *steps, size_t count)
{
	struct gate_list sizes = {0};

	for (size_t i = (uint64_t)run->warmup + 1 < count ? (size_t)run->warmup : 0; i < count; i++)
		gate_list_add(&sizes, size_of(run, steps[i]));
	gate_list_sort(&sizes);
	int128 usual = sizes.count ? sizes.figures[sizes.count / 2] : 0;

	mem_free(sizes.figures);
	return usual;
}

/* A recording, or a window, cuts steps only at its ends. */
static void
choose_whole_steps(const struct run *run, struct step *const *steps, size_t count)
{
	int128 usual = usual_size(run, steps, count);
	size_t first = (size_t)MIN((uint64_t)run->warmup, count), end = count;

	if (!count)
		msg_fail("%s: nothing that is gated is in a step; mark the steps, as PyTorch's "
		         "profiler.step() does",
		         run->trace);
	while (first < end && size_of(run, steps[first]) < usual)
		first++;
	while (first < end && size_of(run, steps[end - 1]) < usual)
		end--;
	if (first == end)
		msg_fail("%s: of %zu step%s, no whole one is left after the warm-up; record more, "
		         "or "
		         "lower --warmup",
		         run->trace, count, count > 1 ? "s" : "");
	for (size_t i = 0; i < count; i++)
		steps[i]->is_sample = i >= first && i < end;
}

static void
choose_steps(const struct run *run)
{
	struct step **gated = mem_resize(NULL, run->steps.count, sizeof(struct step *));
	size_t count = 0;

	for (size_t i = 0; i < run->steps.count; i++) {
		struct step *step = run->steps.values[i];

		step->is_sample = size_of(run, step) > 0;
		if (step->is_sample)
			gated[count++] = step;
	}
	if (run->by_step)
		choose_whole_steps(run, gated, count);
	mem_free(gated);
}

static void
put_samples(const struct run *run, struct rec *in)
{
	const char *kind = run->only_work ? "work" : run->prefer_work ? "slices" : "records";
	struct columns keys = gate_keys(in, run->depth_col + 1, run->count_col);

	out_str(STR("gate_sample\tgate_kind\tgate_depth\t"));
	columns_put_names(&keys, in);
	out_str(STR("count\ttotal"));
	out_line();
	for (struct str line; disk_list_next(run->rows, &line);) {
		rec_replay(in, line.ptr);
		const struct step *step = table_find(&run->steps, rec_get(in, run->step_col));
		int128 total = gate_figure(in, run->total_col, run->trace);

		if (!step->is_sample || (run->only_work && !is_work(run, in)))
			continue;
		buf_add_int(&out_buf, run->number);
		out_str(STR(":"));
		out_str(rec_get(in, run->step_col));
		out_field(str_from(kind));
		out_field(rec_get(in, run->depth_col));
		out_field(columns_key(&keys, in));
		out_field(rec_get(in, run->count_col));
		gate_put_figure(total);
		out_line();
	}
	columns_free(&keys);
}

int
main(int argc, char **argv)
{
	struct run run = {.trace = "-", .warmup = 1, .steps = TABLE_OF(struct step)};
	bool as_selected = false;
	const struct cli_option options[] = {
		{0, "trace=name", cli_text, &run.trace, "the run's name in messages"},
		{0, "run=n", cli_count, &run.number, "a number that no other run has"},
		{0, "steps", cli_flag, &run.by_step, "drop the warm-up and partial steps"},
		{0, "warmup=n", cli_count, &run.warmup, "steps of warm-up (default 1)"},
		{0, "all", cli_flag, &as_selected, "keep other records even if there is work"},
		{0},
	};
	struct rec *in = gate_open(argc, argv, options);

	run.prefer_work = !as_selected;
	run.step_col = rec_need(in, "gate_step");
	run.work_col = rec_need(in, "gate_work");
	run.depth_col = rec_need(in, "gate_depth");
	run.count_col = rec_need(in, "count");
	run.total_col = rec_need(in, "ns_total");
	run.rows = disk_list_new(SMALL_MEMORY);
	read_rows(&run, in);
	choose_steps(&run);
	put_samples(&run, in);
	disk_list_free(run.rows);
	table_free(&run.steps);
	return rec_close(in);
}
