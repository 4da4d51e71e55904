/*
 * gate-samples: turn one run's summary, in order of step, into samples. It drops what is not gated,
 * and the steps that are warm-up or cut short.
 */
#include "base/table.h"
#include "gate-internal.h"
#include "spill/disk-list.h"

/* A short step that takes this many times as long as any other has hung, and was not cut. */
#define HUNG 1.5

struct amount {
	long double count, total;
	bool unended;
};

struct step {
	struct amount records, work; /* the records include the work */
	struct amount slices;        /* those that mark the step, one in each rank */
	bool is_sample;
};

struct run {
	const char *trace;
	int64_t number, warmup;
	bool by_step, any_value, as_selected;
	int step_col, role_col, depth_col, kernel_col, count_col, total_col, quartile_col;
	struct amount records, work, kernels;
	struct table steps;
	struct disk_list *rows;
};

static bool
has_role(const struct run *run, const struct rec *in, const char *role)
{
	return str_is(rec_get(in, run->role_col), role);
}

static bool
gates_only_work(const struct run *run)
{
	return !run->as_selected && run->work.count > 0;
}

static void
add_amount(struct amount *sum, struct amount part)
{
	sum->count += part.count;
	sum->total += part.total;
	sum->unended |= part.unended;
}

static void
read_row(struct run *run, const struct rec *in)
{
	struct str number = rec_get(in, run->step_col);
	struct step outside = {0},
		    *step = number.len ? table_get(&run->steps, number, NULL) : &outside;
	struct amount row = {.count = gate_figure(in, run->count_col, run->trace),
	                     .unended = str_is(rec_get(in, run->depth_col), GATE_UNENDED)};

	if (str_starts(rec_get(in, run->quartile_col), "-") ||
	    str_starts(rec_get(in, run->total_col), "-"))
		msg_fail(
			"%s: what is gated is below 0; give --value a figure that cannot be, as in "
			"'max(delay, 0)'",
			run->trace);
	row.total = gate_figure(in, run->total_col, run->trace);
	if (has_role(run, in, "step")) {
		if (!row.unended)
			add_amount(&step->slices, row);
		return;
	}
	add_amount(&run->records, row);
	add_amount(&step->records, row);
	if (!has_role(run, in, "other")) {
		add_amount(&run->work, row);
		add_amount(&step->work, row);
	}
	if (has_role(run, in, "kernel"))
		add_amount(&run->kernels, row);
	if (number.len)
		disk_list_add_line(run->rows, in->line);
}

static bool
takes_no_time(struct amount amount)
{
	return amount.count > 0 && amount.total == 0 && !amount.unended;
}

static void
check_run(const struct run *run)
{
	if (run->records.count == 0)
		msg_fail("%s: nothing to gate: no record was selected%s", run->trace,
		         run->any_value ? " that has the --value" : "");
	if (!run->any_value && (takes_no_time(run->work) || takes_no_time(run->kernels)))
		msg_fail("%s: %s has a length of 0, so the recording is broken; profile the run "
		         "again",
		         run->trace, takes_no_time(run->work) ? "all work" : "every kernel");
}

static struct amount
gated(const struct run *run, const struct step *step)
{
	return gates_only_work(run) ? step->work : step->records;
}

/* The number of records in a whole step. The warm-up has a say unless two other steps are left. */
static long double
usual_count(const struct run *run, struct step *const *steps, size_t count)
{
	struct gate_list counts = {0};

	for (size_t i = (uint64_t)run->warmup + 1 < count ? (size_t)run->warmup : 0; i < count; i++)
		gate_list_add(&counts, gated(run, steps[i]).count);
	gate_list_sort(&counts);
	long double usual = counts.count ? counts.figures[counts.count / 2] : 0;

	mem_free(counts.figures);
	return usual;
}

/* Drops the step, and says so, if it looks as if the recording began or ended within it. */
static void
drop_if_cut(const struct run *run, struct step *const *steps, size_t count, size_t place)
{
	struct amount own = gated(run, steps[place]);
	long double usual = usual_count(run, steps, count), longest = 0;

	for (size_t i = 0; i < count; i++)
		if (i != place && steps[i]->is_sample)
			longest = fmaxl(longest, gated(run, steps[i]).total);
	if (!steps[place]->is_sample || own.count >= usual || own.unended ||
	    (longest > 0 && own.total > HUNG * longest))
		return;
	steps[place]->is_sample = false;
	msg_note("%s: step %s is left out as cut short: it has %.0Lf of the usual %.0Lf records",
	         run->trace, table_key(&run->steps, steps[place]).ptr, own.count, usual);
}

/* A recording, or a window, cuts at most one step at each end. Other short steps are news. */
static void
choose_whole_steps(const struct run *run, struct step *const *steps, size_t count)
{
	size_t warmup = (size_t)MIN((uint64_t)run->warmup, count);
	long double in_steps = 0, in_samples = 0;

	for (size_t i = 0; i < warmup; i++)
		steps[i]->is_sample = gated(run, steps[i]).unended;
	if (warmup < count) {
		drop_if_cut(run, steps, count, warmup);
		drop_if_cut(run, steps, count, count - 1);
	}
	for (size_t i = 0; i < count; i++) {
		in_steps += gated(run, steps[i]).count;
		in_samples += steps[i]->is_sample ? gated(run, steps[i]).count : 0;
	}
	if (in_steps == 0)
		msg_fail(
			"%s: nothing that is gated is in a step; mark the steps, as PyTorch's "
			"profiler.step() does, name their ranges with --step, or try --guess-steps",
			run->trace);
	if (in_samples == 0)
		msg_fail("%s: of %zu step%s, no whole one is left after the warm-up; "
		         "record more, or lower --warmup",
		         run->trace, count, count > 1 ? "s" : "");
}

static void
choose_steps(const struct run *run)
{
	struct step **steps = mem_resize(NULL, run->steps.count, sizeof(struct step *));
	size_t count = 0;

	for (size_t i = 0; i < run->steps.count; i++) {
		struct step *step = run->steps.values[i];

		step->is_sample = gated(run, step).count > 0 || step->slices.count > 0;
		if (step->is_sample)
			steps[count++] = step;
	}
	if (run->by_step)
		choose_whole_steps(run, steps, count);
	mem_free(steps);
}

static void
put_sample_name(const struct run *run, const struct step *step)
{
	const char *kind = run->as_selected ? "records" : gates_only_work(run) ? "work" : "slices";

	buf_add_int(&out_buf, run->number);
	out_str(STR(":"));
	out_str(table_key(&run->steps, step));
	out_field(str_from(kind));
}

/* Even a step that launched nothing is a sample. Its length is gated only by default. */
static void
put_step(const struct run *run, const struct step *step, int keys)
{
	bool has_length = !run->as_selected && !run->any_value && step->slices.count > 0;
	long double length = has_length ? step->slices.total / step->slices.count : 0;

	put_sample_name(run, step);
	out_str(STR("\t" GATE_WHOLE_STEP "\t"));
	while (keys--)
		out_str(STR("\t"));
	out_int_field(has_length);
	gate_put_figure(length, true);
	gate_put_figure(length, true);
	out_line();
}

static void
put_samples(const struct run *run, struct rec *in)
{
	struct columns keys = gate_keys(in, run->kernel_col + 1, run->count_col);

	out_str(STR("gate_sample\tgate_kind\tgate_depth\tgate_kernel\t"));
	columns_put_names(&keys, in);
	out_str(STR("count\tgate_sum\tgate_quartile"));
	out_line();
	for (struct str line; disk_list_next(run->rows, &line);) {
		rec_replay(in, line.ptr);
		const struct step *step = table_find(&run->steps, rec_get(in, run->step_col));

		if (!step->is_sample || (gates_only_work(run) && has_role(run, in, "other")))
			continue;
		put_sample_name(run, step);
		out_field(rec_get(in, run->depth_col));
		out_field(rec_get(in, run->kernel_col));
		out_field(columns_key(&keys, in));
		out_field(rec_get(in, run->count_col));
		out_field(rec_get(in, run->total_col));
		out_field(rec_get(in, run->quartile_col));
		out_line();
	}
	for (size_t i = 0; run->by_step && i < run->steps.count; i++)
		if (((const struct step *)run->steps.values[i])->is_sample)
			put_step(run, run->steps.values[i], keys.count);
	columns_free(&keys);
}

int
main(int argc, char **argv)
{
	struct run run = {.trace = "-", .warmup = 1, .steps = TABLE_OF(struct step)};
	const struct cli_option options[] = {
		{0, "trace=name", cli_text, &run.trace, "the run's name in messages"},
		{0, "run=n", cli_count, &run.number, "a number that no other run has"},
		{0, "steps", cli_flag, &run.by_step, "drop the warm-up, and steps cut short"},
		{0, "warmup=n", cli_count, &run.warmup, "steps of warm-up (default 1)"},
		{0, "all", cli_flag, &run.as_selected, "keep other records even if there is work"},
		{0, "any-value", cli_flag, &run.any_value,
	         "the figures are not the work's lengths"},
		{0},
	};
	struct rec *in = gate_open(argc, argv, options);

	run.step_col = rec_need(in, "gate_step");
	run.role_col = rec_need(in, "gate_role");
	run.depth_col = rec_need(in, "gate_depth");
	run.kernel_col = rec_need(in, "gate_kernel");
	run.count_col = rec_need(in, "count");
	run.total_col = rec_need(in, "gate_value_total");
	run.quartile_col = rec_need(in, "gate_value_p25");
	run.rows = disk_list_new(SMALL_MEMORY);
	while (rec_next(in))
		read_row(&run, in);
	check_run(&run);
	choose_steps(&run);
	put_samples(&run, in);
	disk_list_free(run.rows);
	table_free(&run.steps);
	return rec_close(in);
}
