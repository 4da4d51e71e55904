#include "census.h"

#include <inttypes.h>

#include "base/figures.h"
#include "base/table.h"
#include "mem.h"
#include "record/columns.h"
#include "record/side-file.h"

#define SECOND INT64_C(1000000000)

struct second {
	int64_t number, count, work, first, last, latest_end;
};

struct source {
	struct second *seconds;
	size_t count, cap;
};

struct kind_of_record {
	struct source *source;
	struct figures starts;
};

struct census {
	struct rec *in;
	struct columns keys, rank_cols;
	int source_col, class_col, model_col;
	struct table kinds, sources;
	struct table
		ranks; /* each is a table of its slices' kinds by class, for those with no model */
};

struct census *
census_new(struct rec *in)
{
	struct census *census = mem_alloc(sizeof *census);

	*census = (struct census){.in = in,
	                          .keys = columns_present(in, "source,rank,kind,class,model"),
	                          .rank_cols = columns_present(in, "source,rank"),
	                          .class_col = rec_need(in, "class"),
	                          .model_col = rec_find(in, "model"),
	                          .ranks = TABLE_OF(struct table),
	                          .source_col = rec_need(in, "source"),
	                          .kinds = TABLE_OF(struct kind_of_record),
	                          .sources = TABLE_OF(struct source)};
	return census;
}

static void
add_to_second(struct source *source, int64_t start, int64_t end, bool is_work)
{
	int64_t number = start <= 0 ? -1 : start / SECOND;

	if (!source->count || source->seconds[source->count - 1].number != number) {
		MEM_ROOM(source->seconds, source->count, source->cap);
		source->seconds[source->count++] =
			(struct second){.number = number, .first = start, .latest_end = end};
	}
	struct second *second = &source->seconds[source->count - 1];

	second->count++;
	second->work += is_work;
	second->last = start;
	second->latest_end = MAX(second->latest_end, end);
}

/* Joining the whole key for every record would take a tenth of the pass. */
static struct kind_of_record *
kind_of(struct census *census, struct span span)
{
	const struct rec *in = census->in;
	struct kind_of_record *unlisted = NULL, **kind = &unlisted;

	if (span.kind == KIND_SLICE && !rec_get(in, census->model_col).len) {
		struct table *by_class = columns_entry(&census->rank_cols, &census->ranks, in);

		by_class->value_size = sizeof(void *);
		kind = table_get(by_class, rec_get(in, census->class_col), NULL);
	}
	if (!*kind)
		*kind = table_get(&census->kinds, columns_key(&census->keys, in), NULL);
	return *kind;
}

void
census_add(struct census *census, struct span span, bool is_work)
{
	struct kind_of_record *kind = kind_of(census, span);

	if (!kind->source)
		kind->source =
			table_get(&census->sources, rec_get(census->in, census->source_col), NULL);
	figures_add_whole(&kind->starts, span.start);
	add_to_second(kind->source, span.start, span.unended ? span.start : span.end, is_work);
}

void
census_write_kinds(const struct census *census, const char *path)
{
	struct side_file side = side_file_open(path);

	for (int i = 0; i < census->keys.count; i++)
		buf_printf(&side.text, "%.*s\t",
		           STR_SHOWN(census->in->columns[census->keys.cols[i]].name));
	buf_add(&side.text, STR("count\tts_total\tts_mean\tts_min\tts_max\tts_stddev"));
	side_file_line(&side);
	for (size_t i = 0; i < census->kinds.count; i++) {
		const struct kind_of_record *kind = census->kinds.values[i];

		buf_add(&side.text, table_key(&census->kinds, kind));
		buf_printf(&side.text, "\t%" PRId64, figures_summary(&kind->starts).count);
		figures_put_mergeable(&side.text, &kind->starts);
		side_file_line(&side);
	}
	side_file_close(&side);
}

static void
write_source(struct side_file *side, struct str name, const struct source *source)
{
	for (size_t i = 0; i < source->count; i++) {
		const struct second *second = &source->seconds[i];

		buf_add(&side->text, name);
		buf_printf(&side->text,
		           "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64,
		           second->count, second->work, second->first, second->last,
		           second->latest_end);
		side_file_line(side);
	}
}

void
census_write_seconds(const struct census *census, const char *path)
{
	struct side_file side = side_file_open(path);

	buf_add(&side.text, STR("source\tcount\twork\tfirst\tlast\tlatest_end"));
	side_file_line(&side);
	for (size_t i = 0; i < census->sources.count; i++)
		write_source(&side, table_key(&census->sources, census->sources.values[i]),
		             census->sources.values[i]);
	side_file_close(&side);
}
