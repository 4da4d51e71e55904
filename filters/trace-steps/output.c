/* Writes the steps that were found as records, in time order among those of the input. */
#include <inttypes.h>

#include "steps.h"
#include "text/json.h"

static const struct {
	const char *name, *track, *word;
} bases[] = {
	[BASIS_RANGE] = {"step#", "steps", "range"},
	[BASIS_KERNELS] = {"guessed step#", "guessed steps", "kernels"},
	[BASIS_REPEATS] = {"guessed repeat#", "guessed steps", "repeats"},
};

void
output_add_step(struct finder *finder, const struct step *step)
{
	memcpy(sorter_add(finder->steps, sorter_key(step->span.start), 0, sizeof *step), step,
	       sizeof *step);
}

static void
add_count(struct buf *args, const char *key, int64_t count)
{
	if (count != UNCOUNTED)
		json_add_int(args, key, count);
}

static struct str
describe(const struct step *step, struct buf *args)
{
	static const char *const phases[] = {NULL, "prefill", "decode", "mixed"};

	args->len = 0;
	if (step->batch.phase != PHASE_NONE)
		json_add_text(args, "phase", str_from(phases[step->batch.phase]));
	add_count(args, "tokens", step->batch.tokens);
	add_count(args, "requests", step->batch.requests);
	json_add_int(args, "inferred", step->basis != BASIS_RANGE);
	json_add_text(args, "basis", str_from(bases[step->basis].word));
	add_count(args, "kernels", step->kernels);
	add_count(args, "period_ns", step->period);
	return json_close(args);
}

/* A step has no tid: it begins with a call, so on that thread it would cut through operators. */
static void
put_field(struct finder *finder, const struct step *step, struct str column)
{
	const struct owner *owner = step->owner;

	if (str_is(column, "kind"))
		out_str(STR("slice"));
	else if (str_is(column, "ts"))
		buf_add_int(&out_buf, step->span.start);
	else if (str_is(column, "dur") && !step->span.unended)
		buf_add_int(&out_buf,
		            span_difference(finder->in, step->span.end, step->span.start));
	else if (str_is(column, "source"))
		out_str(owner->source_name);
	else if (str_is(column, "rank"))
		out_str(owner->rank);
	else if (str_is(column, "pid"))
		out_str(owner->pid);
	else if (str_is(column, "process"))
		out_str(owner->process);
	else if (str_is(column, "device"))
		out_str(owner->device);
	else if (str_is(column, "track"))
		out_str(str_from(bases[step->basis].track));
	else if (str_is(column, "class"))
		out_str(STR("step"));
	else if (str_is(column, "name"))
		buf_printf(&out_buf, "%s%" PRId64, bases[step->basis].name, owner->step_count);
	else if (str_is(column, "args"))
		out_str(describe(step, &finder->scratch));
}

static void
put_step(struct finder *finder, struct str item)
{
	struct step step;

	memcpy(&step, item.ptr, sizeof step);
	/* A source's own steps may begin after a server's first range. */
	if (step.owner->source->has_steps)
		return;
	step.owner->step_count++;
	for (int col = 0; col < finder->in->width; col++) {
		if (col)
			buf_add_char(&out_buf, '\t');
		put_field(finder, &step, finder->in->columns[col].name);
	}
	out_line();
}

void
output_merge(struct finder *finder, struct disk_list *held)
{
	struct sorted step;
	bool has_step = sorter_next(finder->steps, &step);

	rec_pass_header(finder->in);
	/* Each step starts with some record, so none is left at the end. */
	for (struct str item; disk_list_next(held, &item);) {
		int64_t ts;

		memcpy(&ts, item.ptr, sizeof ts);
		for (; has_step && sorter_value(step.key) <= ts;
		     has_step = sorter_next(finder->steps, &step))
			put_step(finder, step.data);
		out_str(str_after(item, sizeof ts));
		out_line();
	}
}
