#include "text/cell.h"

#include <ctype.h>
#include <math.h>

#include "base/number.h"
#include "mem.h"
#include "record/columns.h"
#include "text/kernel-name.h"
#include "text/text.h"

#define ELLIPSIS "\xe2\x80\xa6"
/* More shortened texts than anyone compares by eye. */
#define MOST_REMEMBERED 1000
/* How many bytes before a difference are shown, to reach the start of its word. */
#define LONGEST_WORD 6

enum cell_style
cell_style(struct str column)
{
	if (columns_is_time(column))
		return columns_is_moment(column) ? CELL_MOMENT : CELL_LENGTH;
	if (columns_is_percent(column))
		return str_ends(column, "change") ? CELL_CHANGE : CELL_PERCENT;
	return columns_is_text(column) ? CELL_TEXT : CELL_PLAIN;
}

void
cell_put_text(struct buf *to, struct str field)
{
	struct buf scratch = {0};

	display_put_safe(to, text_of_field(field, &scratch));
	buf_free(&scratch);
}

bool
cell_put(struct buf *to, struct str field, enum cell_style style)
{
	struct number number;

	if (style == CELL_TEXT || !number_parse(field, &number)) {
		display_put_safe(to, field);
		return false;
	}
	double value = number_double(number);

	if (style == CELL_MOMENT && !number.is_real)
		display_put_moment(to, number.whole);
	else if (style == CELL_LENGTH && isfinite(value))
		display_put_length(to, value);
	else if (style == CELL_PERCENT || style == CELL_CHANGE)
		buf_printf(to, "%s%.2f%s", style == CELL_CHANGE && value > 0 ? "+" : "", value,
		           isfinite(value) ? "%" : "");
	else if (number.is_real && field.len > 8 && fabs(value) < 1e15)
		buf_printf(to, fabs(value) < 1e5 ? "%.6g" : "%.0f", value);
	else
		buf_add(to, field);
	return true;
}

/* Without a locale to ask: combining marks take no column, and East Asian text and emoji two. */
static size_t
character_width(uint32_t code)
{
	static const uint32_t wide[][2] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},  {0xac00, 0xd7a3},
	                                   {0xf900, 0xfaff},   {0xfe30, 0xfe6f},  {0xff00, 0xff60},
	                                   {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};

	if ((code >= 0x300 && code < 0x370) || (code >= 0x200b && code <= 0x200f) || code == 0xfe0f)
		return 0;
	for (size_t i = 0; i < LENGTH(wide) && code >= wide[i][0]; i++)
		if (code <= wide[i][1])
			return 2;
	return 1;
}

/* The longest start of `text` that fits `*width` columns; `*width` becomes what it takes. */
static struct str
fitting_start(struct str text, size_t *width)
{
	size_t len = MIN(text_plain_prefix(text, '\\'), *width), used = len;

	while (len < text.len) {
		uint32_t code;
		size_t bytes = text_decode(str_after(text, len), &code),
		       more = character_width(code);

		if (used + more > *width)
			break;
		used += more;
		len += MAX(bytes, 1);
	}
	*width = used;
	return (struct str){text.ptr, len};
}

size_t
cell_width(struct str text)
{
	size_t width = SIZE_MAX;

	fitting_start(text, &width);
	return width;
}

void
cell_put_fitted(struct buf *to, struct str text, size_t width)
{
	struct buf brief = {0};

	if (cell_width(text) <= width) {
		buf_add(to, text);
		return;
	}
	kernel_name_put_brief(&brief, text);
	/* Paths and generated names differ at their ends; a signature's end says least. */
	size_t tail = brief.len == text.len && !str_starts(text, "{") ? width / 3 : 0;

	text = buf_str(&brief);
	size_t whole = cell_width(text), head = width ? width - tail - 1 : 0,
	       skipped = whole - tail + 1;

	if (whole > width) {
		buf_add(to, fitting_start(text, &head));
		buf_add(to, STR(ELLIPSIS));
		text = str_after(text, fitting_start(text, &skipped).len);
	}
	buf_add(to, text);
	buf_free(&brief);
}

/* The rest of `text`, from the word in which it first differs from `other`. */
static struct str
from_difference(struct str text, struct str other)
{
	size_t same = 0;

	while (same < MIN(text.len, other.len) && text.ptr[same] == other.ptr[same])
		same++;
	size_t start = same;

	while (start && same - start < LONGEST_WORD && isalnum((unsigned char)text.ptr[start - 1]))
		start--;
	while (start && start < text.len && (text.ptr[start] & 0xc0) == 0x80)
		start--;
	return str_after(text, start);
}

void
cell_put_distinct(struct buf *to, struct str text, size_t width, struct table *shown)
{
	size_t start = to->len;
	bool fresh;

	cell_put_fitted(to, text, width);
	if (cell_width(text) <= width || width < 2 * LONGEST_WORD ||
	    shown->count >= MOST_REMEMBERED)
		return;
	struct buf *first = table_get(shown, str_after(buf_str(to), start), &fresh);

	if (fresh)
		buf_add(first, text);
	if (str_eq(buf_str(first), text))
		return;
	struct str rest = from_difference(text, buf_str(first));
	size_t room = width / 3, head = width - room - 2;
	struct str part = fitting_start(rest, &room);
	struct buf fitted = {0};

	buf_add(&fitted, str_after(buf_str(to), start));
	to->len = start;
	buf_add(to, fitting_start(buf_str(&fitted), &head));
	buf_add(to, STR(ELLIPSIS));
	buf_add(to, part);
	buf_add(to, part.len < rest.len ? STR(ELLIPSIS) : STR(""));
	buf_free(&fitted);
}
