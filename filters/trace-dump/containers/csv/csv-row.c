#include "containers/csv/csv-row.h"

#include <csv.h>

#include "base/bytes16.h"
#include "mem.h"

#define BLOCK 64
#define MAX_UNDOUBLED_LINES 16

/* A bit for each byte of a block. */
struct marks {
	uint64_t separators, quotes, line_ends;
};

static inline uint64_t
bits_of(bytes16 hits)
{
#if defined(__x86_64__) && !defined(SCAN_PORTABLE)
	return (unsigned)_mm_movemask_epi8((__m128i)hits);
#else
	const uint64_t one_each = 0x8040201008040201, sum = 0x0101010101010101;
	uint64_t halves[2];

	memcpy(halves, &hits, sizeof halves);
	return (halves[0] & one_each) * sum >> 56 | (halves[1] & one_each) * sum >> 56 << 8;
#endif
}

static inline struct marks
marks_of(const char *block, signed char separator)
{
	struct marks marks = {0};

#pragma GCC unroll 4
	for (unsigned i = 0; i < BLOCK; i += sizeof(bytes16)) {
		bytes16 bytes = bytes16_load(block + i);

		marks.separators |= bits_of((bytes16)(bytes == separator)) << i;
		marks.quotes |= bits_of((bytes16)(bytes == '"')) << i;
		marks.line_ends |= bits_of((bytes16)((bytes == '\n') | (bytes == '\r'))) << i;
	}
	return marks;
}

/* The bits from each opening quote up to its closing one. */
static inline uint64_t
between(uint64_t quotes)
{
#pragma GCC unroll 6
	for (unsigned shift = 1; shift < BLOCK; shift *= 2)
		quotes ^= quotes << shift;
	return quotes;
}

static inline struct str
unquoted(const char *start, const char *end)
{
	size_t quoted = *start == '"';

	return str_between(start + quoted, end - quoted);
}

/* Splits a row of one line whose only quotes stand around whole cells; false for any other. */
static bool
split_plain(struct csv_row *row, struct str text)
{
	const char *start = text.ptr;
	/* Carried from block to block: all ones in quotes; 1 after a separator or closing quote. */
	uint64_t quoting = 0, may_open = 1, must_end = 0;
	size_t count = 0;

	for (size_t at = 0; count < CSV_MAX_COLUMNS - BLOCK; at += BLOCK) {
		struct marks marks = marks_of(text.ptr + at, (signed char)row->separator);

		if (text.len - at < BLOCK)
			marks.line_ends |= 1ULL << (text.len - at);
		uint64_t stop = marks.line_ends & -marks.line_ends, in_line = stop - 1;
		uint64_t quotes = marks.quotes & in_line, inside = between(quotes) ^ quoting;
		uint64_t ends = (marks.separators & in_line & ~inside) | stop;
		uint64_t closing = quotes & ~inside;

		if ((quotes & inside & ~(ends << 1 | may_open)) |
		    ((closing << 1 | must_end) & ~ends) | (stop & inside))
			return false;
		quoting = -(inside >> 63);
		may_open = ends >> 63;
		must_end = closing >> 63;
		MEM_ROOM(row->cells, count + BLOCK, row->cap);
		for (struct str *cells = row->cells; ends; ends &= ends - 1) {
			const char *end = text.ptr + at + __builtin_ctzll(ends);

			cells[count++] = unquoted(start, end);
			start = end + 1;
		}
		if (stop) {
			row->count = count;
			row->len = (size_t)(start - 1 - text.ptr);
			return true;
		}
	}
	return false;
}

size_t
csv_line_length(struct str text)
{
	for (size_t len = 0; len < text.len; len += sizeof(bytes16)) {
		bytes16 bytes = bytes16_load(text.ptr + len);
		unsigned end = bytes16_first((bytes16)((bytes == '\n') | (bytes == '\r')));

		if (end < sizeof(bytes16))
			return MIN(len + end, text.len);
	}
	return text.len;
}

/* Takes in the line end at `len` and the line after it. */
static void
add_line(struct csv_row *row, struct str text)
{
	row->len += csv_line_end_length(str_after(text, row->len));
	row->len += csv_line_length(str_after(text, row->len));
	row->inner_lines++;
}

static void
add_cell(struct csv_row *row, struct str cell)
{
	if (row->count > CSV_MAX_COLUMNS)
		return;
	MEM_ROOM(row->cells, row->count, row->cap);
	row->cells[row->count++] = cell;
}

static void
on_cell(void *bytes, size_t len, void *data)
{
	struct csv_row *row = data;

	/* The copies may yet move, so the cell gets its place when the row is whole. */
	buf_add_bytes(&row->copies, bytes, len);
	add_cell(row, (struct str){NULL, len});
}

static void
on_row_end(int terminator, void *data)
{
	(void)terminator;
	((struct csv_row *)data)->ended = true;
}

static int
no_padding(unsigned char c)
{
	(void)c;
	return 0;
}

static int
space_padding(unsigned char c)
{
	return c == ' ';
}

static enum csv_outcome
feed_lines(struct csv_row *row, struct csv_parser *parser, struct str text)
{
	for (size_t fed = 0;; add_line(row, text)) {
		size_t len = MIN(row->len + 1, text.len) - fed;

		if (csv_parse(parser, text.ptr + fed, len, on_cell, on_row_end, row) != len)
			return CSV_ROW_STRAY_QUOTE;
		fed += len;
		if (row->len == text.len && csv_fini(parser, on_cell, on_row_end, row) != 0)
			return CSV_ROW_OPEN;
		if (row->ended || row->len == text.len)
			return row->count > CSV_MAX_COLUMNS ? CSV_ROW_TOO_WIDE : CSV_ROW_WHOLE;
	}
}

static enum csv_outcome
split_fully(struct csv_row *row, struct str text, int (*is_padding)(unsigned char))
{
	struct csv_parser parser;

	csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
	csv_set_delim(&parser, (unsigned char)row->separator);
	csv_set_space_func(&parser, is_padding);
	row->count = row->copies.len = row->inner_lines = 0;
	row->ended = false;
	row->len = csv_line_length(text);
	csv_set_blk_size(&parser, MAX(text.len / 256, row->len + 1));
	enum csv_outcome outcome = feed_lines(row, &parser, text);
	const char *copy = buf_cstr(&row->copies);

	csv_free(&parser);
	for (size_t i = 0; i < row->count; copy += row->cells[i++].len)
		row->cells[i].ptr = copy;
	return outcome;
}

enum csv_outcome
csv_row_split(struct csv_row *row, struct str text)
{
	row->inner_lines = 0;
	if (split_plain(row, text))
		return CSV_ROW_WHOLE;
	enum csv_outcome outcome = split_fully(row, text, no_padding);

	/* People type a space between a comma and a quote. */
	return outcome == CSV_ROW_STRAY_QUOTE ? split_fully(row, text, space_padding) : outcome;
}

static bool
is_quoted(struct str cell)
{
	return cell.len >= 2 && cell.ptr[0] == '"' && cell.ptr[cell.len - 1] == '"';
}

static bool
split_around(struct csv_row *row, struct str rest, size_t width, size_t col)
{
	struct str *cells = row->cells;

	for (size_t i = 0; i < col; i++)
		if (!str_split(&rest, row->separator, &cells[i]))
			return false;
	for (size_t i = width - 1; i > col; i--) {
		size_t len = rest.len;

		while (len && rest.ptr[len - 1] != row->separator)
			len--;
		if (!len)
			return false;
		cells[i] = str_after(rest, len);
		rest.len = len - 1;
	}
	cells[col] = rest;
	if (!is_quoted(rest) || !memchr(rest.ptr + 1, '"', rest.len - 2))
		return false;
	for (size_t i = 0; i < width; i++)
		if (is_quoted(cells[i]))
			cells[i] = (struct str){cells[i].ptr + 1, cells[i].len - 2};
	row->count = width;
	return true;
}

bool
csv_row_split_undoubled(struct csv_row *row, struct str text, size_t width, size_t col)
{
	MEM_ROOM(row->cells, width, row->cap);
	row->len = csv_line_length(text);
	row->inner_lines = 0;
	while (!split_around(row, (struct str){text.ptr, row->len}, width, col)) {
		size_t next = row->len + csv_line_end_length(str_after(text, row->len));

		/* A line that starts with a quote is the next row, and must not be swallowed. */
		if (next == text.len || text.ptr[next] == '"' ||
		    row->inner_lines == MAX_UNDOUBLED_LINES)
			return false;
		add_line(row, text);
	}
	return true;
}

void
csv_row_free(struct csv_row *row)
{
	mem_free(row->cells);
	buf_free(&row->copies);
}
