/* The columns of a record: finding, adding and rewriting them. */
#include <strings.h>

#include "mem.h"
#include "rec.h"

static const struct {
	const char *columns, *maker;
} makers[] = {
	{" kind ts dur source rank pid process tid device track ", "trace-dump"},
	{" class category name value link args ", "trace-dump"},
	{" depth ", "trace-depth"},
	{" self ", "trace-depth --self"},
	{" parent ", "trace-depth --parent"},
	{" stack ", "trace-depth --stack"},
	{" row ", "trace-depth --rows"},
	{" launch_ts delay api op range step ", "trace-link"},
	{" forward_op ", "trace-link --forward"},
	{" wait cause ", "trace-gaps"},
	{" bin_ts ", "trace-bin"},
	{" count total pct mean min max stddev ", "trace-stat"},
	{" span busy compute comm memory overlap exposed idle ", "trace-overlap"},
	{" status total_base total_delta total_change count_change mean_change ", "trace-diff"},
	{" sample tick se c0 ", "spm-extract"},
};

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
	if (strchr("{[", in->header.ptr[0]))
		rec_fail(in, "no column '%s': this looks like JSON; read it through trace-dump",
		         name);
	if (in->width > 1 ? strstr(in->header.ptr, "\t\t") : memchr(in->lines, '\t', in->whole))
		rec_fail(in, "no column '%s': remove the lines above the header", name);
	if (in->width == 1 && strpbrk(in->header.ptr, ",; "))
		rec_fail(in, "no column '%s': the header has no tabs between its names", name);
	for (col = 0; col < in->width; col++) {
		struct str other = in->columns[col].name;
		size_t start = strspn(other.ptr, "\" "), end = start + strlen(name);

		if (strncasecmp(other.ptr + start, name, strlen(name)) == 0 &&
		    end + strspn(other.ptr + end, "\" ") == other.len)
			rec_fail(in, "no column '%s', but one is spelled '%.*s'", name,
			         STR_SHOWN(other));
	}
	buf_printf(&text, " %s ", name);
	for (size_t i = 0; i < LENGTH(makers); i++)
		if (strstr(makers[i].columns, buf_cstr(&text)))
			rec_fail(in, "no column '%s'; %s adds it", name, makers[i].maker);
	if (strncmp(name, "args.", 5) == 0)
		rec_fail(in, "no column '%s'; trace-cut -a %s adds it", name, name);
	text.len = 0;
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

/* Appends the input's columns from `first` up to `last`, copying unedited stretches whole. */
static void
format_columns(const struct rec *in, struct buf *to, int first, int last, int marked, size_t *mark)
{
	for (int col = MIN(MAX(first, in->first_edited), last); col <= last; col++) {
		if (col < last && !in->columns[col].set)
			continue;
		if (first < col) {
			buf_add_bytes(to, in->line.ptr + in->starts[first],
			              in->starts[col] - in->starts[first]);
			to->ptr[to->len - 1] = '\t';
		}
		first = col + 1;
		if (col == last)
			break;
		*mark = col == marked ? to->len : *mark;
		buf_add(to, buf_str(&in->columns[col].value));
		buf_add_char(to, '\t');
	}
}

size_t
rec_format(struct rec *in, struct buf *to, int col)
{
	int before = in->added ? in->args_col : in->width;
	size_t mark = 0;

	format_columns(in, to, 0, before, col, &mark);
	for (int i = in->width; i < in->width + in->added; i++) {
		mark = i == col ? to->len : mark;
		if (in->columns[i].set)
			buf_add(to, buf_str(&in->columns[i].value));
		buf_add_char(to, '\t');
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
