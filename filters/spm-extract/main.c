/* spm-extract: a dump of AMD's streaming performance monitor to records. */
#include <inttypes.h>
#include <unistd.h>

#include "base/number.h"
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "out.h"
#include "text/text.h"
#include "write.h"

#define USUAL_COUNTERS 16
#define MOST_LINES 128
#define MOST_ENGINES 256

/* How often a sign of the wrong geometry was seen, and in which sample first. */
struct oddity {
	int64_t count, first;
};

static void
set_times(const struct job *job, struct sample *sample)
{
	uint64_t before = sample->tick;

	memcpy(&sample->tick, sample->dump->words, sizeof sample->tick);
	sample->delta.len = sample->ts.len = 0;
	if (sample->number)
		number_put_whole(&sample->delta, (int128)sample->tick - before);
	if (!job->hz)
		return;
	int128 ts = number_divide((int128)sample->tick * 1000000000, job->hz);

	if (ts > INT64_MAX)
		msg_fail("%s: sample %" PRId64
		         ": the time is past what 64 bits hold; check the geometry",
		         sample->dump->name, sample->number);
	buf_add_int(&sample->ts, (int64_t)ts);
}

/* True if an engine has data in words that the usual 16 counters leave out. */
static bool
has_more_counters(const struct job *job, const uint16_t *words)
{
	unsigned bits = 0;

	for (size_t line = segment_start(job, 0); line < segment_start(job, job->engines);
	     line += LINE_WORDS)
		for (size_t word = USUAL_COUNTERS / 2; word < LINE_WORDS; word++)
			bits |= words[line + word];
	return bits;
}

static bool
is_blank(const struct dump *dump)
{
	return !dump->words[0] &&
	       memcmp(dump->words, dump->words + 1, 2 * (dump->options->sample_words - 1)) == 0;
}

static void
notice(struct oddity *oddity, bool seen, const struct sample *sample)
{
	if (seen && !oddity->count++)
		oddity->first = sample->number;
}

static void
warn(const struct oddity *oddity, const char *path, const char *what)
{
	if (oddity->count)
		msg_note("%s: sample %" PRId64 ": warning: %s (%" PRId64 " time%s)", path,
		         oddity->first, what, oddity->count, oddity->count == 1 ? "" : "s");
}

static void
extract(struct job *job, const char *path, const struct dump_options *options)
{
	struct oddity blank = {0}, unordered = {0}, hidden = {0};
	struct dump dump;
	struct sample sample = {.dump = &dump};

	job->source.len = 0;
	text_put_field(&job->source, str_from(path));
	for (dump_open(&dump, path, options); dump_next(&dump); sample.number++) {
		uint64_t before = sample.tick;

		set_times(job, &sample);
		notice(&blank, is_blank(&dump), &sample);
		notice(&unordered, sample.number && sample.tick <= before && !is_blank(&dump),
		       &sample);
		notice(&hidden, job->default_counters && has_more_counters(job, dump.words),
		       &sample);
		write_sample(job, &sample);
	}
	warn(&blank, path, "all words are 0, as in unused buffer; --size leaves it out");
	warn(&unordered, path, "the timestamp falls or repeats; check the geometry");
	warn(&hidden, path, "counters after c15 hold data; --counters 32 gives them");
	dump_close(&dump);
	buf_free(&sample.delta);
	buf_free(&sample.ts);
}

static const char *
parse_whole(const char *text, void *target)
{
	return num_int(str_from(text), target) && *(int64_t *)target != NOT_GIVEN
	               ? NULL
	               : "a whole number";
}

static const char *
parse_rate(const char *text, void *target)
{
	return units_decimal(str_from(text), 0, target) && *(int64_t *)target > 0
	               ? NULL
	               : "ticks a second, such as 100e6";
}

static void
need_range(const char *option, int64_t value, int64_t least, int64_t most)
{
	if (value < least || value > most)
		msg_fail("--%s %" PRId64 ": expected %" PRId64 " to %" PRId64, option, value, least,
		         most);
}

static void
settle_options(struct job *job, struct dump_options *options)
{
	need_range("global-lines", job->global_lines, 2, MOST_LINES);
	need_range("se-lines", job->se_lines, 0, MOST_LINES);
	need_range("engines", job->engines, 1, MOST_ENGINES);
	if (job->global_lines % 2 || job->se_lines % 2)
		msg_fail("lines come in pairs, so --global-lines and --se-lines are even");
	if (job->se != NOT_GIVEN && (!job->se_lines || job->se < 0 || job->se >= job->engines))
		msg_fail("no shader engine %" PRId64 "; the engines are 0 to %" PRId64 "%s",
		         job->se, job->engines - 1, job->se_lines ? "" : ", and have no counters");
	int64_t room = (job->se_lines ? job->se_lines : job->global_lines) * LINE_WORDS;

	job->default_counters = !job->counters && job->se_lines == 2 && !job->as_words;
	if (!job->counters)
		job->counters = job->se_lines == 2 ? USUAL_COUNTERS : room;
	need_range("counters", job->counters, 1, room);
	need_range("wide", job->wide, 0, room / 2);
	if (job->as_long && job->as_words)
		msg_fail("give either --long or --words");
	if (options->skip && !options->binary)
		msg_fail("--skip is for a binary dump; give -b");
	if (job->as_long && !job->hz) {
		msg_note("warning: without --hz, a tick counts as a nanosecond");
		job->hz = 1000000000;
	}
	options->sample_words = segment_start(job, job->engines);
	job->with_global |= !job->se_lines;
	job->engines = job->se_lines ? job->engines : 0;
}

int
main(int argc, char **argv)
{
	struct job job = {.global_lines = 2, .se_lines = 2, .engines = 4, .se = NOT_GIVEN};
	struct dump_options wanted = {.size = -1};
	const struct cli_option options[] = {
		{'b', "binary", cli_flag, &wanted.binary, "bare samples, not a word a line"},
		{0, "se=n", parse_whole, &job.se, "only this shader engine"},
		{0, "global", cli_flag, &job.with_global, "the global counters too"},
		{0, "size=bytes", parse_whole, &wanted.size, "read only this much; -1 for all"},
		{0, "skip=bytes", cli_count, &wanted.skip, "a binary dump's header"},
		{0, "engines=n", cli_count, &job.engines, "shader engines in a sample (default 4)"},
		{0, "se-lines=n", cli_count, &job.se_lines, "lines of each engine (default 2)"},
		{0, "global-lines=n", cli_count, &job.global_lines, "global lines (default 2)"},
		{0, "counters=n", units_positive, &job.counters,
	         "counters to give (default 16 of 2 lines, else all)"},
		{0, "wide=n", cli_count, &job.wide, "the first n pairs are 32-bit counters"},
		{0, "hz=rate", parse_rate, &job.hz, "ticks a second, for ts"},
		{0, "long", cli_flag, &job.as_long, "a counter record for each value"},
		{0, "device=n", cli_count, &job.device, "the device of those records (default 0)"},
		{0, "words", cli_flag, &job.as_words, "each word's place and text"},
		{0},
	};
	char **operands = cli_parse(argc, argv, "[option ...] [file ...]", options);

	settle_options(&job, &wanted);
	if (!*operands && isatty(0))
		msg_fail("no dump given; name a file, or try --help");
	write_header(&job);
	if (!*operands)
		extract(&job, "-", &wanted);
	for (; *operands; operands++)
		extract(&job, *operands, &wanted);
	return out_close();
}
