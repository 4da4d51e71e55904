#include "record/columns.h"

#include "base/number.h"
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "text/text.h"

static struct columns
look_up(struct rec *in, const char *list, int (*find)(struct rec *, const char *))
{
	struct columns columns = {.cols = mem_resize(NULL, strlen(list) + 1, sizeof(int))};
	struct str rest = *list ? str_from(list) : (struct str){0}, item;

	while (str_split(&rest, ',', &item)) {
		columns.joined.len = 0;
		buf_add(&columns.joined, item);
		int col = find(in, buf_cstr(&columns.joined));

		for (int i = 0; i < columns.count; i++)
			if (columns.cols[i] == col)
				msg_fail("'%s' names a column twice", list);
		if (col >= 0)
			columns.cols[columns.count++] = col;
	}
	return columns;
}

struct columns
columns_named(struct rec *in, const char *list)
{
	return look_up(in, list, rec_need);
}

struct columns
columns_present(struct rec *in, const char *list)
{
	return look_up(in, list, rec_find);
}

struct columns
columns_first(struct rec *in, int count)
{
	struct columns columns = {.cols = mem_resize(NULL, (size_t)count, sizeof(int))};

	columns_want_all(in);
	for (; columns.count < count; columns.count++)
		columns.cols[columns.count] = columns.count;
	return columns;
}

struct columns
columns_of_timeline(struct rec *in)
{
	return columns_present(in, "source,pid,tid,device,track");
}

bool
columns_hold(const struct columns *columns, int col)
{
	for (int i = 0; i < columns->count; i++)
		if (columns->cols[i] == col)
			return true;
	return false;
}

static void
add_if_present(struct columns *columns, struct rec *in, const char *name)
{
	int col = rec_find(in, name);

	if (col < 0 || columns_hold(columns, col))
		return;
	columns->cols = mem_resize(columns->cols, (size_t)columns->count + 1, sizeof(int));
	columns->cols[columns->count++] = col;
}

struct columns
columns_on_one_clock(struct rec *in, const char *list)
{
	struct columns columns = list ? columns_named(in, list) : columns_of_timeline(in);

	add_if_present(&columns, in, "source");
	if (list && columns_hold(&columns, rec_find(in, "device")))
		add_if_present(&columns, in, "rank");
	return columns;
}

struct str
columns_key(struct columns *columns, const struct rec *in)
{
	struct buf *joined = &columns->joined;

	if (columns->count == 1)
		return rec_get(in, columns->cols[0]);
	joined->len = 0;
	char *start = buf_room(joined, in->line.len), *at = start;

	for (int i = 0, count = columns->count; i < count; i++) {
		at = str_copy_padded(at, rec_get(in, columns->cols[i]));
		*at++ = '\t';
	}
	return str_between(start, columns->count ? at - 1 : at);
}

static struct str
stretch_of(const struct columns *columns, const struct rec *in)
{
	struct str last = rec_get(in, columns->last_col);

	return columns->count
	               ? str_between(rec_get(in, columns->first_col).ptr, last.ptr + last.len)
	               : STR("");
}

void *
columns_entry(struct columns *columns, struct table *table, const struct rec *in)
{
	if (columns->entry && str_eq(stretch_of(columns, in), buf_str(&columns->stretch)))
		return columns->entry;
	for (int i = 0; !columns->entry && i < columns->count; i++) {
		columns->first_col = MIN(i ? columns->first_col : in->width, columns->cols[i]);
		columns->last_col = MAX(columns->last_col, columns->cols[i]);
	}
	columns->stretch.len = 0;
	buf_add(&columns->stretch, stretch_of(columns, in));
	return columns->entry = table_get(table, columns_key(columns, in), NULL);
}

void
columns_put_names(const struct columns *columns, const struct rec *in)
{
	for (int i = 0; i < columns->count; i++) {
		out_str(in->columns[columns->cols[i]].name);
		out_str(STR("\t"));
	}
}

void
columns_put_key(const struct columns *columns, struct str key)
{
	out_str(key);
	if (columns->count)
		out_str(STR("\t"));
}

void
columns_refuse(const struct columns *columns, const struct rec *in, struct str made)
{
	for (struct str name; str_split(&made, '\t', &name);)
		for (int i = 0; i < columns->count; i++)
			if (str_eq(in->columns[columns->cols[i]].name, name))
				msg_fail("cannot group by '%.*s', a column of the output; rename "
				         "it with trace-cut",
				         STR_SHOWN(name));
}

void
columns_free(struct columns *columns)
{
	mem_free(columns->cols);
	buf_free(&columns->joined);
	buf_free(&columns->stretch);
}

static bool
is_listed(struct str word, const char *list)
{
	struct str rest = str_from(list), item;

	while (str_split(&rest, ' ', &item))
		if (str_eq(item, word))
			return true;
	return false;
}

static bool
is_figure(struct str word)
{
	bool percentile = word.len > 1 && word.ptr[0] == 'p' && (unsigned)(word.ptr[1] - '0') < 10;

	return percentile || is_listed(word, "total mean min max stddev median mad");
}

bool
columns_is_time(struct str name)
{
	for (;;) {
		if (is_listed(name, "span busy compute comm memory overlap exposed idle"))
			return true;
		struct str word = text_take_last(&name, '_');

		if (is_listed(word, "ts dur ns self wait delay overrun transfer") ||
		    (!name.len && is_figure(word)))
			return true;
		if (!name.len || !(is_figure(word) || is_listed(word, "base delta")))
			return false;
	}
}

bool
columns_is_moment(struct str name)
{
	struct str word = text_take_last(&name, '_');

	return str_is(word, "ts") ||
	       (is_listed(word, "min max mean median") && str_is(text_take_last(&name, '_'), "ts"));
}

bool
columns_is_percent(struct str name)
{
	return is_listed(text_take_last(&name, '_'), "pct change");
}

bool
columns_is_whole(struct str name)
{
	return columns_is_time(name) || is_listed(name, "count rank pid tid device depth");
}

bool
columns_is_text(struct str name)
{
	return is_listed(text_take_last(&name, '_'),
	                 "kind source process track class category name link parent stack api op "
	                 "range cause status group collective");
}

void
columns_check_time(const struct rec *in, int col)
{
	struct str name = in->columns[col].name, field = rec_get(in, col);

	if (number_is_grouped(field) && columns_is_time(name))
		rec_fail(in, "%.*s '%.*s' " NUMBER_GROUPED, STR_SHOWN(name), STR_SHOWN(field));
}

void
columns_check_figure(const struct rec *in, int col)
{
	struct str name = in->columns[col].name, field = rec_get(in, col), rest = field;

	units_take(&rest, '-');
	bool has_comma = units_take_digits(&rest).len && units_take(&rest, ',') &&
	                 units_take_digits(&rest).len && !rest.len;

	if ((has_comma || number_is_grouped(field)) &&
	    (is_listed(name, "count value") || columns_is_percent(name)))
		rec_fail(in,
		         "%.*s '%.*s' has a decimal comma or a thousands separator; save plain "
		         "numbers",
		         STR_SHOWN(name), STR_SHOWN(field));
}

void
columns_want_all(struct rec *in)
{
	in->wanted = (size_t)in->width;
}
