/* Turns the cycle of a stream's kernels into steps, and guesses a server's phases. */
#include <inttypes.h>

#include "cycle.h"
#include "mem.h"
#include "msg.h"
#include "steps.h"

/* With more rare kernels than one in this many, something runs only at the ends. */
#define KERNELS_PER_RARE 500
/* A repeat that runs one attention kernel this often holds a whole model, not a few layers. */
#define LEAST_LAYERS 8
#define ONE_GRAPH_PCT 90

struct times {
	int64_t start, end, launch;
};

/* The kernels of one stream. */
struct run {
	struct finder *finder;
	struct stream *stream;
	struct sequence sequence;
	struct disk_array times;
	struct cycle cycle;
};

static struct times
times_at(struct run *run, uint64_t place)
{
	return *(const struct times *)disk_array_get(&run->times, place);
}

static struct kernel_sign
sign_of(const struct run *run, uint32_t name)
{
	return ((const struct kernel_name *)run->finder->names.values[name])->sign;
}

/* A server replays decoding as one graph, and other batches as a graph a layer or with none. */
static enum phase
guess_phase(struct run *run, uint64_t from, uint64_t to)
{
	unsigned named = PHASE_NONE;
	uint64_t in_launch = 0, in_largest = 0, in_graphs = 0;
	int64_t launch = NO_LAUNCH;
	bool uses_cache = false;

	for (uint64_t place = from; place < to; place++) {
		struct kernel_sign sign = sign_of(run, sequence_at(&run->sequence, place));
		int64_t previous = launch;

		launch = times_at(run, place).launch;
		in_launch = launch == previous && launch != NO_LAUNCH ? in_launch + 1 : 1;
		in_largest = MAX(in_largest, in_launch);
		in_graphs += in_launch > 1;
		named |= sign.phase;
		uses_cache |= sign.uses_cache;
	}
	if (!uses_cache)
		return PHASE_NONE;
	if (in_graphs && 100 * in_largest >= ONE_GRAPH_PCT * (to - from))
		return PHASE_DECODE;
	if (named != PHASE_NONE)
		return (enum phase)named;
	return 2 * in_graphs > to - from ? PHASE_MIXED : PHASE_NONE;
}

/* How often the commonest kernel that uses a server's cache ran. */
static uint64_t
attention_count(const struct run *run)
{
	const struct sequence *sequence = &run->sequence;
	uint64_t most = 0;

	for (size_t i = 0; i < sequence->distinct_count; i++)
		if (sign_of(run, sequence->distinct[i]).uses_cache)
			most = MAX(most, sequence->tallies[sequence->distinct[i]].count);
	return most;
}

/* The kernels from `from` up to `to`, as a step of the process that launched them or of the device.
 */
static struct step
step_between(struct run *run, uint64_t from, uint64_t to, bool on_host)
{
	struct step step = {
		.owner = on_host ? run->stream->launcher : run->stream->device,
		.basis = BASIS_KERNELS,
		.batch = {guess_phase(run, from, to), UNCOUNTED, UNCOUNTED},
		.kernels = (int64_t)(to - from),
		.period = UNCOUNTED,
	};
	bool is_last = to == run->sequence.length;

	if (on_host) {
		step.span.start = times_at(run, from).launch;
		step.span.end = is_last ? step.owner->last_call_end : times_at(run, to).launch;
	} else {
		step.span.start = times_at(run, from).start;
		step.span.end = is_last ? times_at(run, to - 1).end : times_at(run, to).start;
	}
	step.span.end = MAX(step.span.start, step.span.end);
	return step;
}

/* Walks over the repeats: each is the places from `from` up to `to`, and holds `anchor`. */
struct walk {
	uint64_t from, to, anchor, next_anchor;
};

static struct walk
walk_start(const struct run *run)
{
	uint64_t first = run->sequence.tallies[run->cycle.anchor].first;

	return (struct walk){.to = first - run->cycle.lead, .next_anchor = first};
}

static bool
walk_on(struct run *run, struct walk *walk)
{
	uint64_t length = run->sequence.length, usual = run->cycle.usual;

	if (walk->next_anchor == length)
		return false;
	walk->from = walk->to;
	walk->anchor = walk->next_anchor;
	walk->next_anchor = sequence_next(&run->sequence, run->cycle.anchor, walk->anchor);
	if (walk->next_anchor < length) {
		walk->to = walk->next_anchor -
		           MIN(run->cycle.lead, walk->next_anchor - walk->anchor - 1);
		return true;
	}
	/* Steps differ by a few kernels. A tenth more is something else, and a tenth less a part.
	 */
	if (length - walk->from < usual - usual / 10)
		return false;
	walk->to = length - walk->from <= usual + usual / 10 ? length : walk->from + usual;
	return true;
}

/* False if the host's time cannot tell the repeats apart, as when one graph holds several. */
static bool
are_launched_in_turn(struct run *run)
{
	if (!run->stream->launcher)
		return false;
	for (struct walk walk = walk_start(run); walk_on(run, &walk);)
		if (walk.to < run->sequence.length &&
		    times_at(run, walk.to).launch <= times_at(run, walk.from).launch)
			return false;
	return true;
}

/* True for the first message about a source, since its other processes mostly do the same. */
static bool
may_tell(const struct run *run)
{
	struct source *source = run->stream->device->source;
	bool is_first = !source->was_told;

	source->was_told = true;
	return is_first && !run->finder->quiet;
}

static struct str
source_name(const struct run *run)
{
	struct str name = run->stream->device->source_name;

	return name.len ? name : STR("the input");
}

static void
add_repeats(struct run *run, enum basis basis)
{
	const uint64_t length = run->sequence.length;
	bool on_host = are_launched_in_turn(run);
	struct walk walk = walk_start(run);

	while (walk_on(run, &walk)) {
		struct step step = step_between(run, walk.from, walk.to, on_host);

		step.basis = basis;
		if (basis == BASIS_REPEATS)
			step.batch.phase = PHASE_NONE;
		if (walk.next_anchor < length)
			step.period = span_difference(run->finder->in,
			                              times_at(run, walk.next_anchor).start,
			                              times_at(run, walk.anchor).start);
		output_add_step(run->finder, &step);
	}
	if (basis == BASIS_KERNELS && walk.to < length && may_tell(run))
		msg_note(
			"warning: %.*s: the last %" PRIu64 " kernels are no whole step; if the "
			"recording began inside a step, the edges of the guessed steps are shifted",
			STR_SHOWN(source_name(run)), length - walk.to);
}

static void
guess_run(struct run *run)
{
	const struct cycle *cycle = &run->cycle;
	const uint64_t length = run->sequence.length, attentions = attention_count(run);

	if (!cycle_find(&run->sequence, &run->cycle)) {
		if (may_tell(run))
			msg_note("warning: %.*s: no steps found, since nothing repeats in the "
			         "order of "
			         "its kernels; record three steps or more, or put a range around "
			         "each "
			         "and name it with --step",
			         STR_SHOWN(source_name(run)));
		return;
	}
	bool are_layers = attentions && attentions < LEAST_LAYERS * cycle->count;

	if (!are_layers && (attentions || KERNELS_PER_RARE * cycle->rare <= length)) {
		add_repeats(run, BASIS_KERNELS);
	} else if (are_layers && cycle->rare && cycle->longest <= cycle->usual + cycle->usual / 4) {
		/* Nothing comes between the layers, so they are one pass through the model. */
		struct step step = step_between(run, 0, length, run->stream->launcher);

		output_add_step(run->finder, &step);
	} else if (run->finder->takes_repeats) {
		add_repeats(run, BASIS_REPEATS);
	} else if (may_tell(run)) {
		msg_note("warning: %.*s: no steps found; %" PRIu64 " kernels repeat %" PRIu64
		         " times, but may be a model's layers; if they are steps, use trace-steps "
		         "--repeats",
		         STR_SHOWN(source_name(run)), cycle->usual, cycle->count);
	}
}

static bool
belongs_to_run(const struct kernel *kernel)
{
	const struct stream *stream = kernel->stream;

	/* Work with no call is the tail of a step from before the recording. */
	if (stream->launcher)
		return stream->launcher->busiest == stream && kernel->launch != NO_LAUNCH;
	return stream->device->busiest == stream;
}

void
guess_steps(struct finder *finder)
{
	struct run run = {
		.finder = finder,
		.sequence = sequence_new(finder->names.count, finder->memory / 8),
		.times = disk_array_new(sizeof(struct times), finder->memory / 16),
	};
	uint64_t line = UINT64_MAX;

	for (struct sorted item; sorter_next(finder->kernels, &item);) {
		struct kernel kernel;

		memcpy(&kernel, item.data.ptr, sizeof kernel);
		if (kernel.line == line || !belongs_to_run(&kernel))
			continue;
		if (run.stream && run.stream != kernel.stream) {
			guess_run(&run);
			sequence_clear(&run.sequence);
		}
		line = kernel.line;
		run.stream = kernel.stream;
		*(struct times *)disk_array_edit(&run.times, run.sequence.length) =
			(struct times){kernel.start, kernel.end, kernel.launch};
		sequence_add(&run.sequence, (uint32_t)kernel.name);
	}
	if (run.stream)
		guess_run(&run);
	sequence_free(&run.sequence);
	disk_array_free(&run.times);
}
