/* trace-diff: join a summary to a baseline, and say how far each figure moved. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/table.h"
#include "base/units.h"
#include "change.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "record/spreadsheet.h"
#include "spill/sorter.h"
#include "text/text.h"
#include "text/utf16.h"

#define FOR_TRACES "to compare two traces, use trace-compare"

enum role { ROLE_LABEL, ROLE_KEY, ROLE_FIGURE, ROLE_TEXT };

/* One for each column of the input. A text is a column of names among the figures. */
struct column {
	enum role role;
	int in_base; /* -1 if the baseline lacks it */
	int base_col, delta_col, change_col;
};

struct base_row {
	size_t line; /* in `lines` */
	bool seen;
};

struct job {
	struct rec *in, *base;
	struct column *columns;
	struct columns keys, base_keys;
	int status_col;
	struct table rows;
	struct buf lines;
	struct sorter *new_keys; /* may go to disk, so that memory follows the baseline alone */
	struct arena names;
};

static const char *
column_name(struct job *job, const struct rec *in, int col, const char *suffix)
{
	struct buf name = {0};

	buf_add(&name, in->columns[col].name);
	buf_add(&name, str_from(suffix));
	const char *kept = arena_keep(&job->names, buf_str(&name)).ptr;

	buf_free(&name);
	return kept;
}

/* A path differs from run to run, so `source` is no key by default, and one side may lack it. */
static void
need_columns_of(struct job *job, const struct rec *one, struct rec *other)
{
	for (int col = 0; col < one->width; col++) {
		const char *name = column_name(job, one, col, "");

		if (rec_find(other, name) >= 0 || strcmp(name, "source") == 0)
			continue;
		/* It tells of a name that is in other letters. */
		for (int i = 0; i < other->width; i++)
			if (strncasecmp(other->columns[i].name.ptr, name, strlen(name)) == 0 &&
			    other->columns[i].name.len == strlen(name))
				rec_need(other, name);
		rec_fail(job->base, "the baseline has other columns: '%s' is only in %s", name,
		         one == job->base ? "this header" : "the input");
	}
}

static void
find_keys(struct job *job, const char *named, int count_col)
{
	int source_col = rec_find(job->in, "source"), kept = 0;

	if (!named && count_col < 0)
		rec_fail(job->in,
		         "no column 'count', before which a summary has its keys; "
		         "summarise with trace-stat, or name the keys with -k; " FOR_TRACES);
	job->keys = named ? columns_named(job->in, named) : columns_first(job->in, count_col);
	job->base_keys = columns_first(job->base, job->keys.count);
	for (int i = 0; i < job->keys.count; i++) {
		int col = job->keys.cols[i];

		if (!named && col == source_col)
			continue;
		job->columns[col].role = ROLE_KEY;
		job->base_keys.cols[kept] = rec_need(job->base, column_name(job, job->in, col, ""));
		job->keys.cols[kept++] = col;
	}
	job->keys.count = job->base_keys.count = kept;
}

static int
add_column(struct job *job, const char *name)
{
	if (rec_find(job->in, name) >= 0)
		rec_fail(job->in, "has a column '%s' already; drop it with trace-cut -x", name);
	return rec_add(job->in, name);
}

static void
find_columns(struct job *job, const char *keys)
{
	struct rec *in = job->in;
	int count_col = rec_find(in, "count");

	columns_want_all(in);
	need_columns_of(job, in, job->base);
	need_columns_of(job, job->base, in);
	job->columns = mem_alloc((size_t)in->width * sizeof *job->columns);
	find_keys(job, keys, count_col);
	job->status_col = add_column(job, "status");
	for (int col = 0; col < in->width; col++) {
		struct column *column = &job->columns[col];
		const char *name = column_name(job, in, col, "");

		column->in_base = rec_find(job->base, name);
		if (column->role == ROLE_KEY || col < count_col || strcmp(name, "args") == 0)
			continue;
		column->role = columns_is_text(str_from(name)) ? ROLE_TEXT : ROLE_FIGURE;
		column->base_col = add_column(job, column_name(job, in, col, "_base"));
		if (column->role == ROLE_TEXT)
			continue;
		column->delta_col = add_column(job, column_name(job, in, col, "_delta"));
		column->change_col = add_column(job, column_name(job, in, col, "_change"));
	}
}

/* False if it is absent. */
static bool
figure_of(const struct rec *in, int col, struct number *figure)
{
	struct str field = rec_get(in, col);

	if (field.len && !number_of_field(field, figure))
		rec_fail(in, "%.*s is '%.*s', not a plain number", STR_SHOWN(in->columns[col].name),
		         STR_SHOWN(field));
	if (field.len && figure->is_real)
		columns_check_time(in, col);
	return field.len > 0;
}

/* Fields are parted by commas here, since a message cannot show a tab. */
static _Noreturn void
fail_repeated(const char *file, uint64_t line, struct str key)
{
	struct buf shown = {0};
	struct str field;

	while (str_split(&key, '\t', &field))
		buf_printf(&shown, "%.*s%s", STR_SHOWN(field), key.ptr ? "," : "");
	msg_fail("%s:%" PRIu64
	         ": the key '%s' is repeated; summarise by the keys, or name more with -k",
	         file, line, buf_cstr(&shown));
}

static void
read_baseline(struct job *job, struct spreadsheet *file)
{
	struct rec *base = job->base;

	while (spreadsheet_next(file)) {
		struct str key = columns_key(&job->base_keys, base);
		bool fresh;
		struct base_row *row = table_get(&job->rows, key, &fresh);

		if (!fresh)
			fail_repeated(base->name, base->line_number, key);
		for (int col = 0; col < job->in->width; col++)
			if (job->columns[col].role == ROLE_FIGURE)
				figure_of(base, job->columns[col].in_base, &(struct number){0});
		row->line = job->lines.len;
		buf_add(&job->lines, base->line);
		buf_add_char(&job->lines, '\n');
	}
	if (!job->rows.count)
		msg_fail("%s: the baseline has no records, so there is nothing to compare",
		         base->name);
}

/* Writes the current record beside this row of the baseline, or beside none. */
static void
write_joined(struct job *job, const struct base_row *row, const char *status)
{
	struct rec *in = job->in;

	if (row)
		rec_replay(job->base, job->lines.ptr + row->line);
	rec_set(in, job->status_col, str_from(status));
	for (int col = 0; col < in->width; col++) {
		const struct column *column = &job->columns[col];
		struct number base = {0}, now = {0};

		if (column->role < ROLE_FIGURE)
			continue;
		if (row)
			rec_set(in, column->base_col, rec_get(job->base, column->in_base));
		else if (column->role == ROLE_FIGURE)
			rec_set_int(in, column->base_col, 0);
		if (column->role == ROLE_TEXT || !figure_of(in, col, &now) ||
		    (row && !figure_of(job->base, column->in_base, &base)))
			continue;
		change_put_delta(rec_edit(in, column->delta_col), base, now);
		change_put_percent(rec_edit(in, column->change_col), base, now);
	}
	rec_pass(in);
}

static void
join_input(struct job *job)
{
	struct rec *in = job->in;
	bool empty = true;

	for (; rec_next(in); empty = false) {
		struct str key = columns_key(&job->keys, in);
		struct base_row *row = table_find(&job->rows, key);

		if (row && row->seen)
			fail_repeated(in->name, in->line_number, key);
		if (row) {
			row->seen = true;
		} else {
			char *item = sorter_add(job->new_keys, table_hash(key), key.len, 8);

			memcpy(item, key.ptr, key.len);
			sorter_put_tie(item + key.len, in->line_number);
		}
		write_joined(job, row, row ? "both" : "new");
	}
	if (empty)
		msg_fail("%s: no records, which would pass any threshold", in->name);
}

static void
check_new_keys(struct job *job)
{
	struct buf last = {0};
	struct sorted item;

	for (bool first = true; sorter_next(job->new_keys, &item); first = false) {
		if (!first && str_eq(item.tie, buf_str(&last)))
			fail_repeated(job->in->name, sorter_get_tie(item.data.ptr), item.tie);
		last.len = 0;
		buf_add(&last, item.tie);
	}
	buf_free(&last);
}

static void
write_gone(struct job *job)
{
	struct buf line = {0};

	for (size_t i = 0; i < job->rows.count; i++) {
		const struct base_row *row = job->rows.values[i];

		if (row->seen)
			continue;
		rec_replay(job->base, job->lines.ptr + row->line);
		line.len = 0;
		for (int col = 0; col < job->in->width; col++) {
			const struct column *column = &job->columns[col];

			if (column->role == ROLE_FIGURE)
				buf_add_char(&line, '0');
			else if (column->role != ROLE_TEXT)
				buf_add(&line, rec_get(job->base, column->in_base));
			buf_add_char(&line, col + 1 < job->in->width ? '\t' : '\n');
		}
		rec_replay(job->in, line.ptr);
		write_joined(job, row, "gone");
	}
	buf_free(&line);
}

/* The name of this filter suggests that it takes two traces. */
static void
refuse_trace(const char *path)
{
	struct stat status;
	char bytes[64];

	if (strcmp(path, "-") == 0 || stat(path, &status) != 0)
		return;
	if (S_ISDIR(status.st_mode))
		msg_fail("%s: Is a directory, not a table; " FOR_TRACES, path);
	FILE *file = S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;

	if (!file)
		return;
	struct str start = {bytes, fread(bytes, 1, sizeof bytes, file)};

	fclose(file);
	if (utf16_order(start) == UTF16_NONE &&
	    (memchr(start.ptr, '\0', start.len) || str_starts(start, "\x28\xb5\x2f\xfd")))
		msg_fail("%s: is binary or compressed, not a table; " FOR_TRACES, path);
	start = text_trim(start);
	if (str_starts(start, "{") ||
	    (str_starts(start, "[") && str_starts(text_trim(str_after(start, 1)), "{")))
		msg_fail("%s: is JSON, not a table; " FOR_TRACES, path);
}

int
main(int argc, char **argv)
{
	const char *keys = NULL;
	size_t memory = SMALL_MEMORY;
	const struct cli_option options[] = {
		{'k', "key=cols", cli_text, &keys,
	         "columns to join on (default: those before count, but source)"},
		MEMORY_OPTION(&memory),
		{0},
	};
	char **operands = cli_parse(argc, argv, "[-k cols] baseline [file ...]", options);

	if (!*operands)
		msg_fail("no baseline given; try --help");
	if (strcmp(operands[0], "-") == 0 && (!operands[1] || strcmp(operands[1], "-") == 0))
		msg_fail("the baseline and the input cannot both be standard input");
	refuse_trace(operands[0]);
	struct spreadsheet *file = spreadsheet_open(operands[0]);
	struct job job = {.base = spreadsheet_records(file),
	                  .in = records_open(operands + 1),
	                  .rows = TABLE_OF(struct base_row),
	                  .new_keys = sorter_new(memory)};

	find_columns(&job, keys);
	read_baseline(&job, file);
	rec_pass_header(job.in);
	join_input(&job);
	check_new_keys(&job);
	write_gone(&job);
	spreadsheet_free(file);
	return rec_close(job.in);
}
