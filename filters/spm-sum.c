/* spm-sum: each shader engine's sum of each SPM counter, and a check of one of them. */
#include <inttypes.h>

#include "base/number.h"
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "rec.h"
#include "record/records.h"

struct range {
	int64_t low, high;
	bool given;
};

struct sum {
	uint64_t total;  /* wraps into `carries` */
	int64_t carries; /* each worth 2^64 */
	uint64_t absent;
};

struct engine {
	uint64_t count;
	struct sum sums[]; /* one for each counter */
};

struct job {
	struct rec *in;
	int se_col, *cols;
	size_t counters;
	struct table engines;
};

static const char *
parse_expected(const char *text, void *target)
{
	struct range *range = target;

	range->given = num_int(str_from(text), &range->low);
	range->high = range->low;
	return range->given ? NULL : "a whole number";
}

static const char *
parse_range(const char *text, void *target)
{
	struct range *range = target;
	struct str high = str_from(text), low;

	str_split(&high, ',', &low);
	range->given = num_int(low, &range->low) && num_int(high, &range->high) &&
	               range->low <= range->high;
	return range->given ? NULL : "LOW,HIGH: two whole numbers, the lower first";
}

static bool
is_counter(struct str name)
{
	int64_t number;

	return name.len > 1 && name.ptr[0] == 'c' && num_int(str_after(name, 1), &number);
}

static void
find_columns(struct job *job)
{
	struct rec *in = job->in;
	struct buf name = {0};

	job->se_col = rec_need(in, "se");
	job->cols = mem_resize(NULL, (size_t)in->width, sizeof *job->cols);
	for (int col = 0; col < in->width; col++) {
		name.len = 0;
		buf_add(&name, in->columns[col].name);
		if (is_counter(buf_str(&name)))
			job->cols[job->counters++] = rec_need(in, buf_cstr(&name));
	}
	if (!job->counters)
		rec_need(in, "c0");
	job->engines.value_size = sizeof(struct engine) + job->counters * sizeof(struct sum);
	buf_free(&name);
}

static inline void
add_record(const struct job *job, struct engine *engine)
{
	const struct rec *in = job->in;

	engine->count++;
	for (size_t i = 0; i < job->counters; i++) {
		struct sum *sum = &engine->sums[i];
		struct str field = rec_get(in, job->cols[i]);
		uint64_t small;
		int64_t value;

		if (field.len - 1 < 8 && num_digits(field.ptr, field.len, &small))
			sum->carries += __builtin_add_overflow(sum->total, small, &sum->total);
		else if (rec_int(in, job->cols[i], &value))
			sum->carries +=
				__builtin_add_overflow(sum->total, (uint64_t)value, &sum->total) -
				(value < 0);
		else
			sum->absent++;
	}
}

static int128
total_of(const struct sum *sum)
{
	return (int128)sum->carries * ((int128)1 << 64) + sum->total;
}

static void
put_sums(const struct job *job)
{
	out_str(STR("se\tcount"));
	for (size_t i = 0; i < job->counters; i++)
		out_field(job->in->columns[job->cols[i]].name);
	out_line();
	for (size_t e = 0; e < job->engines.count; e++) {
		const struct engine *engine = job->engines.values[e];

		out_str(table_key(&job->engines, engine));
		out_int_field((int64_t)engine->count);
		for (size_t i = 0; i < job->counters; i++) {
			buf_add_char(&out_buf, '\t');
			if (engine->sums[i].absent < engine->count)
				number_put_whole(&out_buf, total_of(&engine->sums[i]));
		}
		out_line();
	}
}

static size_t
counter_named(const struct job *job, const char *name)
{
	for (size_t i = 0; i < job->counters; i++)
		if (str_is(job->in->columns[job->cols[i]].name, name))
			return i;
	msg_fail("--counter '%s': %s has no such counter", name, job->in->name);
}

static void
check(const struct job *job, size_t counter, const struct range *range)
{
	struct str name = job->in->columns[job->cols[counter]].name;
	struct buf miss = {0};

	for (size_t e = 0; range->given && e < job->engines.count; e++) {
		const struct engine *engine = job->engines.values[e];
		struct str se = table_key(&job->engines, engine);
		bool summed = engine->sums[counter].absent < engine->count;
		int128 total = total_of(&engine->sums[counter]);

		/* The global counters are other ones, and are checked only alone. */
		if (str_is(se, "global") && job->engines.count > 1)
			continue;
		if (summed && total >= range->low && total <= range->high)
			continue;
		miss.len = 0;
		if (summed)
			number_put_whole(&miss, total);
		buf_printf(&miss, "%s, not %" PRId64, summed ? "" : "nothing", range->low);
		if (range->high != range->low)
			buf_printf(&miss, " to %" PRId64, range->high);
		msg_note("engine %s: %.*s sums to %s", se.ptr, STR_SHOWN(name), buf_cstr(&miss));
		out_check_failed(STR(""));
	}
	buf_free(&miss);
}

int
main(int argc, char **argv)
{
	const char *se = NULL, *counter = NULL;
	struct range expected = {0}, range = {0};
	const struct cli_option options[] = {
		{0, "se=n", cli_text, &se, "only this shader engine"},
		{0, "expect=n", parse_expected, &expected, "the sum that each engine must have"},
		{0, "range=low,high", parse_range, &range, "the same, with both ends included"},
		{0, "counter=name", cli_text, &counter, "the counter to check (default c0)"},
		{0},
	};
	struct job job = {
		.in = records_open(cli_parse(argc, argv, "[option ...] [file ...]", options))};
	bool checks = expected.given || range.given;

	if (counter && !checks)
		msg_fail("--counter needs --expect or --range");
	find_columns(&job);
	size_t checked = checks ? counter_named(&job, counter ? counter : "c0") : 0;

	while (rec_next(job.in)) {
		struct str engine = rec_get(job.in, job.se_col);

		if (!se || str_is(engine, se))
			add_record(&job, table_get(&job.engines, engine, NULL));
	}
	if (!job.engines.count && (se || checks))
		msg_fail("%s: no samples%s%s", job.in->name, se ? " of shader engine " : "",
		         se ? se : "");
	put_sums(&job);
	check(&job, checked, &expected);
	check(&job, checked, &range);
	return rec_close(job.in);
}
