/*
 * average-counters: the mean of each hardware counter for each `name`, the most device time first.
 *
 * The counters are the numbers in args after the member hardware_counters. Sources that have the
 * same counters are one pass, such as the ranks of a job. Each pass runs every kernel again, so
 * `count` is that of the pass with the most launches, while `mean` is of the times in all passes.
 */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "text/json.h"
#include "text/text.h"

#define OWN_COLUMNS 3

struct counter {
	struct buf name;
	bool is_named, is_matched; /* by --value: in full, and in any way */
	bool is_used;
};

struct mean {
	long double sum;
	int64_t count;
};

struct kernel {
	struct str name;
	int128 total;
	int64_t timed, count;
	struct mean *means; /* by the counter's number */
	size_t mean_count;
};

struct source {
	struct table counters; /* a set */
	uint64_t pass;         /* a hash of that set */
	struct table launches; /* of int64_t, by kernel */
};

struct pattern {
	char *text;
};

struct averager {
	struct table kernels, sources, numbers;
	struct counter *counters;
	size_t counter_cap, used_counters;
	struct pattern *patterns;
	size_t pattern_count, pattern_cap;
	int64_t limit, digits;
	struct buf text;
};

static const char *
add_patterns(const char *list, void *target)
{
	struct averager *all = target;
	struct str rest = str_from(list), item;

	if (!rest.len)
		return "names of counters";
	while (str_split(&rest, ',', &item)) {
		struct buf text = {0};

		buf_add(&text, item);
		buf_add_char(&text, '\0');
		MEM_ROOM(all->patterns, all->pattern_count, all->pattern_cap);
		all->patterns[all->pattern_count++] = (struct pattern){text.ptr};
	}
	return NULL;
}

static bool
matches(const struct pattern *pattern, struct counter *counter)
{
	const char *name = buf_cstr(&counter->name);

	return strcmp(pattern->text, name) == 0 || fnmatch(pattern->text, name, 0) == 0;
}

/* `key` lies in args, between its quotes. */
static size_t
number_of(struct averager *all, struct str key)
{
	bool fresh;
	size_t *number = table_get(&all->numbers, key, &fresh);

	if (!fresh)
		return *number;
	*number = all->numbers.count - 1;
	MEM_ROOM(all->counters, *number, all->counter_cap);
	struct counter *counter = &all->counters[*number];

	*counter = (struct counter){.is_matched = !all->pattern_count};
	text_put_field(&counter->name,
	               json_text((struct str){key.ptr - 1, key.len + 2}, &all->text));
	for (size_t i = 0; i < all->pattern_count; i++) {
		counter->is_named |= str_is(buf_str(&counter->name), all->patterns[i].text);
		counter->is_matched |= matches(&all->patterns[i], counter);
	}
	return *number;
}

static void
add_reading(struct kernel *kernel, size_t number, long double value)
{
	if (number >= kernel->mean_count) {
		size_t count = number + 1 + number / 2;

		kernel->means = mem_resize(kernel->means, count, sizeof *kernel->means);
		memset(kernel->means + kernel->mean_count, 0,
		       (count - kernel->mean_count) * sizeof *kernel->means);
		kernel->mean_count = count;
	}
	kernel->means[number].sum += value;
	kernel->means[number].count++;
}

/* NULL if the record has none of the counters. */
static struct kernel *
take_counters(struct averager *all, struct source *source, struct str name, struct str args)
{
	struct kernel *kernel = NULL;
	struct number value;
	bool is_marked = false, fresh;

	for (struct str key, text; json_next_member(&args, &key, &text);) {
		is_marked |= str_is(key, "hardware_counters");
		if ((!is_marked && !all->pattern_count) || !number_parse(text, &value) ||
		    !isfinite(number_double(value)))
			continue;
		size_t number = number_of(all, key);
		struct counter *counter = &all->counters[number];

		if (is_marked || counter->is_named) {
			table_get(&source->counters, KEY_OF(number), &fresh);
			source->pass += fresh ? table_hash(key) : 0;
		}
		if (!(is_marked ? counter->is_matched : counter->is_named))
			continue;
		all->used_counters += !counter->is_used;
		counter->is_used = true;
		kernel = kernel ? kernel : table_get(&all->kernels, name, NULL);
		add_reading(kernel, number, number_value(value));
	}
	return kernel;
}

static void
read_records(struct averager *all, struct rec *in)
{
	int source_col = rec_need(in, "source"), name_col = rec_need(in, "name");
	int dur_col = rec_need(in, "dur"), args_col = rec_need(in, "args");

	while (rec_next(in)) {
		bool fresh;
		struct source *source = table_get(&all->sources, rec_get(in, source_col), &fresh);
		int64_t dur;

		if (fresh)
			*source = (struct source){TABLE_OF(char), 0, TABLE_OF(int64_t)};
		struct kernel *kernel =
			take_counters(all, source, rec_get(in, name_col), rec_get(in, args_col));

		if (!kernel)
			continue;
		kernel->name = table_key(&all->kernels, kernel);
		++*(int64_t *)table_get(&source->launches, kernel->name, NULL);
		if (rec_int(in, dur_col, &dur)) {
			kernel->total += dur;
			kernel->timed++;
		}
	}
}

/* Returns the launches of each kernel in each pass: a table, by pass, of tables, by name. */
static struct table
gather_passes(const struct averager *all)
{
	struct table passes = TABLE_OF(struct table);

	for (size_t i = 0; i < all->sources.count; i++) {
		const struct source *source = all->sources.values[i];

		for (size_t k = 0; k < source->launches.count; k++) {
			const int64_t *launches = source->launches.values[k];
			struct table *pass = table_get(&passes, KEY_OF(source->pass), NULL);

			pass->value_size = sizeof *launches;
			*(int64_t *)table_get(pass, table_key(&source->launches, launches), NULL) +=
				*launches;
		}
	}
	return passes;
}

static void
count_launches(const struct averager *all)
{
	struct table passes = gather_passes(all);
	size_t uneven = 0;

	for (size_t k = 0; k < all->kernels.count; k++) {
		struct kernel *kernel = all->kernels.values[k];
		int64_t fewest = INT64_MAX;

		for (size_t i = 0; i < passes.count; i++) {
			const int64_t *launches = table_find(passes.values[i], kernel->name);

			kernel->count = MAX(kernel->count, launches ? *launches : 0);
			fewest = MIN(fewest, launches ? *launches : 0);
		}
		uneven += fewest != kernel->count;
	}
	if (uneven)
		msg_note("warning: for %zu of %zu kernels the passes differ in the number of "
		         "launches, "
		         "so the counters of a row may be of different work",
		         uneven, all->kernels.count);
	for (size_t i = 0; i < passes.count; i++)
		table_free(passes.values[i]);
	table_free(&passes);
}

static void
check_counters(const struct averager *all)
{
	for (size_t i = 0; i < all->pattern_count; i++) {
		bool found = false;

		for (size_t n = 0; n < all->numbers.count && !found; n++)
			found = all->counters[n].is_used &&
			        matches(&all->patterns[i], &all->counters[n]);
		if (!found)
			msg_fail("no kernel has a counter '%s'; leave out --value to see those it "
			         "has",
			         all->patterns[i].text);
	}
	if (!all->used_counters)
		msg_fail("no kernel has hardware counters; record them with rocprofv3 --pmc, with "
		         "ncu --csv, or on Ascend with aic_metrics at Level1");
}

static int128
mean_time(const struct kernel *kernel)
{
	return kernel->timed ? number_divide(kernel->total, kernel->timed) : 0;
}

static int
compare_kernels(const void *a, const void *b)
{
	const struct kernel *one = *(void *const *)a, *other = *(void *const *)b;
	int128 more = mean_time(other) * other->count - mean_time(one) * one->count;

	return more ? (more > 0) - (more < 0) : strcmp(one->name.ptr, other->name.ptr);
}

static void
put_kernel(const struct kernel *kernel)
{
	out_str(kernel->name);
	out_int_field(kernel->count);
	out_str(STR("\t"));
	if (kernel->timed)
		number_put_whole(&out_buf, mean_time(kernel));
}

static bool
has_mean(const struct kernel *kernel, size_t number)
{
	return number < kernel->mean_count && kernel->means[number].count;
}

/* Rounding keeps every digit before the point. */
static void
put_mean(struct averager *all, const struct kernel *kernel, size_t number)
{
	out_str(STR("\t"));
	if (!has_mean(kernel, number))
		return;
	double mean =
		(double)(kernel->means[number].sum / (long double)kernel->means[number].count);

	if (all->digits) {
		all->text.len = 0;
		buf_printf(&all->text, "%.*g", (int)MIN(all->digits, 17), mean);
		if (strstr(buf_cstr(&all->text), "e+")) {
			all->text.len = 0;
			buf_printf(&all->text, "%.0f", mean);
		}
		mean = strtod(buf_cstr(&all->text), NULL);
	}
	number_put_real(&out_buf, mean);
}

static void
put_wide(struct averager *all, void *const *kernels, size_t count)
{
	if (all->used_counters + OWN_COLUMNS > REC_MAX_COLUMNS)
		msg_fail("%zu counters are too many for a row; pick some with --value",
		         all->used_counters);
	for (size_t n = 0; n < all->numbers.count; n++) {
		struct str name = buf_str(&all->counters[n].name);
		bool is_taken = !name.len || str_is(name, "name") || str_is(name, "count") ||
		                str_is(name, "mean") || str_is(name, "args");

		if (!all->counters[n].is_used)
			continue;
		out_str(is_taken ? STR("\tcounter_") : STR("\t"));
		out_str(name);
	}
	out_line();
	for (size_t k = 0; k < count; k++) {
		put_kernel(kernels[k]);
		for (size_t n = 0; n < all->numbers.count; n++)
			if (all->counters[n].is_used)
				put_mean(all, kernels[k], n);
		out_line();
	}
}

static void
put_long(struct averager *all, void *const *kernels, size_t count)
{
	out_str(STR("\tcounter\tvalue"));
	out_line();
	for (size_t k = 0; k < count; k++) {
		for (size_t n = 0; n < all->numbers.count; n++) {
			if (!has_mean(kernels[k], n))
				continue;
			put_kernel(kernels[k]);
			out_str(STR("\t"));
			out_str(buf_str(&all->counters[n].name));
			put_mean(all, kernels[k], n);
			out_line();
		}
	}
}

int
main(int argc, char **argv)
{
	static struct averager all = {.limit = INT64_MAX};
	bool is_long = false;
	const struct cli_option options[] = {
		{0, "value=counters", add_patterns, &all, "only these; * and ? are wildcards"},
		{'n', "limit=n", cli_count, &all.limit, "only the first n kernels"},
		{0, "digits=n", cli_count, &all.digits, "round the means to n digits"},
		{0, "long", cli_flag, &is_long, "a record for each kernel and counter"},
		{0},
	};
	struct rec *in = records_open(cli_parse(argc, argv, "[option ...] [file ...]", options));

	all.kernels = TABLE_OF(struct kernel);
	all.sources = TABLE_OF(struct source);
	all.numbers = TABLE_OF(size_t);
	read_records(&all, in);
	check_counters(&all);
	count_launches(&all);
	qsort(all.kernels.values, all.kernels.count, sizeof *all.kernels.values, compare_kernels);
	out_str(STR("name\tcount\tmean"));
	(is_long ? put_long : put_wide)(&all, all.kernels.values,
	                                MIN(all.kernels.count, (size_t)all.limit));
	return rec_close(in);
}
