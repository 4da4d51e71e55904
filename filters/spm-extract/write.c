#include "write.h"

#include <inttypes.h>

#include "base/number.h"
#include "out.h"

/* Counters alternate between the even and the odd line of each pair. */
static size_t
word_of_counter(size_t counter)
{
	return counter / PAIR_WORDS * PAIR_WORDS + counter % 2 * LINE_WORDS +
	       counter % PAIR_WORDS / 2;
}

static size_t
counter_of_word(size_t word)
{
	return word / PAIR_WORDS * PAIR_WORDS + word % LINE_WORDS * 2 +
	       word % PAIR_WORDS / LINE_WORDS;
}

/* -1 for the high half of a wide counter, the timestamp, and what the global segment lacks. */
static inline int64_t
counter_value(const struct job *job, const uint16_t *segment, int64_t se, size_t counter)
{
	size_t word = word_of_counter(counter);

	if (se == GLOBAL)
		return word < TICK_WORDS || word >= segment_start(job, 0) ? -1 : segment[word];
	if (counter >= 2 * (size_t)job->wide)
		return segment[word];
	return counter % 2 ? -1 : segment[word] | (int64_t)segment[word + LINE_WORDS] << 16;
}

static void
put_engine(int64_t se)
{
	if (se == GLOBAL)
		out_str(STR("global"));
	else
		buf_add_int(&out_buf, se);
}

static void
put_row(const struct job *job, const struct sample *sample, int64_t se)
{
	const uint16_t *segment = sample->dump->words + segment_start(job, se);

	buf_add_int(&out_buf, sample->number);
	buf_add_char(&out_buf, '\t');
	number_put_whole(&out_buf, sample->tick);
	out_field(buf_str(&sample->delta));
	out_field(buf_str(&sample->ts));
	buf_add_char(&out_buf, '\t');
	put_engine(se);
	char *at = buf_room(&out_buf, (size_t)job->counters * NUM_ROOM);

	for (size_t counter = 0; counter < (size_t)job->counters; counter++) {
		int64_t value = counter_value(job, segment, se, counter);

		*at++ = '\t';
		at = value < 0 ? at : num_put(at, value);
	}
	out_buf.len = (size_t)(at - out_buf.ptr);
	out_line();
}

static void
put_counter_name(int64_t se, size_t counter)
{
	out_str(se == GLOBAL ? STR("\t") : STR("\tse"));
	put_engine(se);
	out_str(STR(".c"));
	buf_add_int(&out_buf, (int64_t)counter);
}

static void
put_records(const struct job *job, const struct sample *sample, int64_t se)
{
	const uint16_t *segment = sample->dump->words + segment_start(job, se);

	for (size_t counter = 0; counter < (size_t)job->counters; counter++) {
		int64_t value = counter_value(job, segment, se, counter);

		if (value < 0)
			continue;
		out_str(STR("counter\t"));
		out_str(buf_str(&sample->ts));
		out_str(STR("\t0\t"));
		out_str(buf_str(&job->source));
		out_str(STR("\t\t\t\t"));
		out_int_field(job->device);
		put_counter_name(se, counter);
		out_str(STR("\t\t\tspm"));
		put_counter_name(se, counter);
		out_int_field(value);
		out_str(STR("\t\t{\"sample\":"));
		buf_add_int(&out_buf, sample->number);
		out_str(se == GLOBAL ? STR("") : STR(",\"se\":"));
		if (se != GLOBAL)
			buf_add_int(&out_buf, se);
		buf_add_char(&out_buf, '}');
		out_line();
	}
}

static void
put_words(const struct job *job, const struct sample *sample, int64_t se)
{
	const struct dump *dump = sample->dump;
	size_t start = segment_start(job, se);

	for (size_t word = start; word < segment_start(job, se + 1); word++) {
		char hex[4];

		for (size_t i = 0; i < sizeof hex; i++)
			hex[i] = "0123456789abcdef"[dump->words[word] >> (12 - 4 * i) & 15];
		buf_add_int(&out_buf,
		            sample->number * (int64_t)dump->options->sample_words + (int64_t)word);
		out_int_field(sample->number);
		out_field(buf_str(&sample->delta));
		buf_add_char(&out_buf, '\t');
		put_engine(se);
		out_str(word < TICK_WORDS ? STR("\ttick") : STR("\tc"));
		buf_add_int(&out_buf,
		            (int64_t)(word < TICK_WORDS ? word : counter_of_word(word - start)));
		out_field(dump->texts ? str_from(dump->texts[word])
		                      : (struct str){hex, sizeof hex});
		out_line();
	}
}

void
write_sample(const struct job *job, const struct sample *sample)
{
	void (*put)(const struct job *, const struct sample *, int64_t) = job->as_words ? put_words
	                                                                  : job->as_long
	                                                                          ? put_records
	                                                                          : put_row;

	if (job->with_global || job->as_words)
		put(job, sample, GLOBAL);
	for (int64_t se = 0; se < job->engines; se++)
		if (job->se == NOT_GIVEN || job->se == se)
			put(job, sample, se);
}

void
write_header(const struct job *job)
{
	if (job->as_words)
		out_str(STR("word\tsample\tdelta\tse\tname\ttext"));
	else if (job->as_long)
		out_str(STR("kind\tts\tdur\tsource\trank\tpid\tprocess\ttid\tdevice\ttrack\tdepth\t"
		            "class\tcategory\tname\tvalue\tlink\targs"));
	else
		out_str(STR("sample\ttick\tdelta\tts\tse"));
	for (int64_t i = 0; !job->as_words && !job->as_long && i < job->counters; i++)
		buf_printf(&out_buf, "\tc%" PRId64, i);
	out_line();
}
