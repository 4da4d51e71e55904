/* The columns of a record: finding, adding and rewriting them. */
#include "mem.h"
#include "rec.h"

int
rec_find(struct rec *in, const char *name)
{
	for (int col = 0; col < in->width; col++) {
		if (str_is(in->columns[col].name, name)) {
			in->wanted = MAX(in->wanted, (size_t)col + 1);
			return col;
		}
	}
	return -1;
}

int
rec_need(struct rec *in, const char *name)
{
	int col = rec_find(in, name);
	struct buf text = {0};

	if (col >= 0)
		return col;
	if (rec_checks.missing)
		rec_checks.missing(in, name);
	for (col = 0; col < in->width; col++)
		buf_printf(&text, " %.*s", STR_SHOWN(in->columns[col].name));
	rec_fail(in, "no column '%s'; the columns are%s", name, buf_cstr(&text));
}

int
rec_add(struct rec *in, const char *name)
{
	int col = rec_find(in, name);

	if (col >= 0)
		return col;
	for (col = in->width; col < in->width + in->added; col++)
		if (str_is(in->columns[col].name, name))
			return col;
	rec_find(in, "args");
	in->columns = mem_resize(in->columns, (size_t)col + 1, sizeof *in->columns);
	in->columns[col] = (struct rec_column){.name = str_from(name)};
	in->added++;
	return col;
}

struct buf *
rec_edit(struct rec *in, int col)
{
	in->first_edited = MIN(in->first_edited, col);
	in->columns[col].set = true;
	in->columns[col].value.len = 0;
	return &in->columns[col].value;
}

static inline void
put_field(struct buf *to, struct str text)
{
	char *at = buf_room(to, text.len + 1);

	to->len += text.len + 1;
	*(text.len ? str_copy_padded(at, text) : at) = '\t';
}

/* Appends the input's columns from `first` up to `last`, copying unedited stretches whole. */
static inline void
format_columns(const struct rec *in, struct buf *to, int first, int last, int marked, size_t *mark)
{
	for (int col = MIN(MAX(first, in->first_edited), last); col <= last; col++) {
		if (col < last && !in->columns[col].set)
			continue;
		if (first < col)
			put_field(to, (struct str){in->line.ptr + in->starts[first],
			                           in->starts[col] - in->starts[first] - 1});
		first = col + 1;
		if (col == last)
			break;
		*mark = col == marked ? to->len : *mark;
		put_field(to, buf_str(&in->columns[col].value));
	}
}

size_t
rec_format(struct rec *in, struct buf *to, int col)
{
	int before = in->added ? in->args_col : in->width;
	size_t mark = 0;

	format_columns(in, to, 0, before, col, &mark);
	for (int i = in->width; i < in->width + in->added; i++) {
		const struct buf *value = &in->columns[i].value;

		mark = i == col ? to->len : mark;
		put_field(to, (struct str){value->ptr, in->columns[i].set ? value->len : 0});
	}
	format_columns(in, to, before, in->width, col, &mark);
	to->len--;
	return mark;
}

void
rec_pass_header(struct rec *in)
{
	for (int i = 0; i < in->width + in->added; i++) {
		int past = i - in->args_col;
		int col = past < 0 ? i : past < in->added ? in->width + past : i - in->added;

		(i ? out_field : out_str)(in->columns[col].name);
	}
	out_line();
}

void
rec_fail_int(const struct rec *in, int col)
{
	rec_fail(in, "%.*s is '%.*s', not a whole number that fits 64 bits",
	         STR_SHOWN(in->columns[col].name), STR_SHOWN(rec_get(in, col)));
}
