/* Makes clean records of the text of a saved table. spreadsheet-figures.c looks at their numbers.
 */
#include "record/spreadsheet.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/number.h"
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/spreadsheet-figures.h"
#include "text/text.h"

#define MOST_TITLE_LINES 32

enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG };

struct spreadsheet {
	struct rec *records;
	const char *path;
	FILE *file;
	enum encoding encoding;
	char separator; /* 0 until the header is read */
	bool all_quoted, spaced, after_return;
	int width;
	uint64_t line_number, header_line;
	struct buf raw, tidy;
	size_t given; /* of `tidy` */
	struct spreadsheet_sums sums;
};

static _Noreturn void
fail(const struct spreadsheet *sheet, const char *cause)
{
	msg_fail("%s:%" PRIu64 ": %s", sheet->path, sheet->line_number, cause);
}

/* A byte, or 16 bits of UTF-16. */
static int
next_unit(const struct spreadsheet *sheet)
{
	int first = getc_unlocked(sheet->file);

	if (first == EOF && ferror(sheet->file))
		msg_fail("%s: %s", sheet->path, strerror(errno));
	if (first == EOF || sheet->encoding == UTF8)
		return first;
	int second = getc_unlocked(sheet->file);

	if (second == EOF)
		fail(sheet, "the UTF-16 text is cut off");
	return sheet->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static void
add_unit(struct spreadsheet *sheet, int unit)
{
	if (!unit)
		fail(sheet, "is binary or compressed, not a table");
	if (sheet->raw.len > REC_MAX_LINE)
		fail(sheet, "line is longer than 64 MiB");
	if (sheet->encoding == UTF8) {
		buf_add_char(&sheet->raw, (char)unit);
		return;
	}
	if (unit >> 10 == 0xd800 >> 10) {
		int low = next_unit(sheet);

		if (low < 0xdc00 || low > 0xdfff)
			fail(sheet, "the UTF-16 text is corrupt or cut off");
		unit = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
	}
	text_put_utf8(&sheet->raw, (uint32_t)unit);
}

static enum encoding
encoding_marked_by(int first_two_bytes)
{
	return first_two_bytes == 0xfffe   ? UTF16_LITTLE
	       : first_two_bytes == 0xfeff ? UTF16_BIG
	                                   : UTF8;
}

/* Reads a line into `raw`; false if the file ended first. */
static bool
read_line(struct spreadsheet *sheet)
{
	int unit = next_unit(sheet);

	sheet->raw.len = 0;
	sheet->line_number++;
	if (unit == '\n' && sheet->after_return)
		unit = next_unit(sheet);
	for (; unit != '\n' && unit != '\r' && unit != EOF; unit = next_unit(sheet)) {
		add_unit(sheet, unit);
		if (sheet->line_number > 1 || sheet->raw.len != 2 || sheet->encoding != UTF8)
			continue;
		sheet->encoding = encoding_marked_by((uint8_t)sheet->raw.ptr[0] << 8 | unit);
		sheet->raw.len = sheet->encoding == UTF8 ? 2 : 0;
	}
	sheet->after_return = unit == '\r';
	return unit != EOF;
}

/* The length of the quoted field that starts `rest`, or 0 if its quotes are part of its text. */
static size_t
quoted_length(const struct spreadsheet *sheet, struct str rest)
{
	/* Records do not escape quotes, so these count only where a spreadsheet would put them. */
	bool needed = sheet->all_quoted || sheet->separator != '\t';

	if (!str_starts(rest, "\""))
		return 0;
	for (size_t at = 1; at < rest.len && rest.ptr[at] != '\t'; at++) {
		bool quote = rest.ptr[at] == '"';

		if (quote && (at + 1 == rest.len || rest.ptr[at + 1] == sheet->separator))
			return needed || at == 1 ? at + 1 : 0;
		if (quote && rest.ptr[++at] != '"')
			return 0;
		needed |= quote || rest.ptr[at] == ',' || rest.ptr[at] == ';';
	}
	return 0;
}

/* Moves a field from `rest` to `tidy`. Spaces go only from around a number or a column's name. */
static void
tidy_field(struct spreadsheet *sheet, struct str *rest)
{
	if (sheet->spaced && sheet->tidy.len)
		units_take(rest, ' ');
	size_t quoted = quoted_length(sheet, *rest);
	struct str field;
	struct number number;

	if (quoted) {
		for (size_t at = 1; at + 1 < quoted; at += rest->ptr[at] == '"' ? 2 : 1)
			buf_add_char(&sheet->tidy, rest->ptr[at]);
		*rest = str_after(*rest, quoted);
	}
	str_split(rest, sheet->separator, &field);
	bool trim = !sheet->width || number_parse(text_trim(field), &number);

	buf_add(&sheet->tidy, trim ? text_trim(field) : field);
}

static void
choose_separator(struct spreadsheet *sheet, struct str header)
{
	sheet->all_quoted = str_starts(header, "\"");
	sheet->separator = '\t';
	for (const char *other = ",;\t"; *other; other++)
		if (memchr(header.ptr, *other, header.len))
			sheet->separator = *other;
	sheet->spaced = sheet->separator != '\t' &&
	                text_find(header, (struct str){(char[]){sheet->separator, ' '}, 2});
}

/* An empty row becomes a blank line, so that messages give the file's own line numbers. */
static void
tidy_line(struct spreadsheet *sheet, struct str rest)
{
	size_t kept = 0;
	int filled = 0;

	if (!sheet->width && (!text_trim(rest).len || str_starts(rest, "sep=")))
		return;
	if (sheet->line_number < sheet->header_line || (sheet->header_line && str_is(rest, "```")))
		return;
	if (!sheet->width)
		choose_separator(sheet, rest);
	for (int fields = 1; rest.ptr; fields++) {
		size_t start = sheet->tidy.len;

		tidy_field(sheet, &rest);
		bool is_empty = !text_trim(str_after(buf_str(&sheet->tidy), start)).len;

		filled = is_empty ? filled : fields;
		kept = !is_empty || fields <= sheet->width ? sheet->tidy.len : kept;
		buf_add_char(&sheet->tidy, '\t');
	}
	sheet->tidy.len = filled ? kept : 0;
	sheet->width = sheet->width ? sheet->width : filled;
}

static void
check_utf8(const struct spreadsheet *sheet, struct str rest)
{
	for (size_t len; rest.len; rest = str_after(rest, len))
		if (!(len = text_decode(rest, &(uint32_t){0})))
			fail(sheet, "is not UTF-8; save it as UTF-8 or as Unicode text");
}

static struct str
without_mark(struct str line)
{
	return str_after(line, str_starts(line, "\xef\xbb\xbf") ? 3 : 0);
}

static ssize_t
read_tidy(void *from, char *bytes, size_t len)
{
	struct spreadsheet *sheet = from;

	if (sheet->given == sheet->tidy.len) {
		bool ended = read_line(sheet);
		struct str line = buf_str(&sheet->raw);

		sheet->given = sheet->tidy.len = 0;
		check_utf8(sheet, line);
		tidy_line(sheet, without_mark(line));
		if (ended)
			buf_add_char(&sheet->tidy, '\n');
	}
	len = MIN(len, sheet->tidy.len - sheet->given);
	memcpy(bytes, buf_str(&sheet->tidy).ptr + sheet->given, len);
	sheet->given += len;
	return (ssize_t)len;
}

/* How many cells of a line are filled, and whether one of them names a usual column. */
static int
count_cells(struct spreadsheet *sheet, struct str line, bool *has_name)
{
	int count = 0;

	choose_separator(sheet, line);
	for (struct str cell; str_split(&line, sheet->separator, &cell);) {
		cell = text_trim(cell);
		count += cell.len > 0;
		*has_name |= str_is(cell, "count") || str_is(cell, "name") || str_is(cell, "dur");
	}
	return count;
}

/* The header's line if titles stand above it, which are known by having fewer cells; else 0. */
static uint64_t
find_header(struct spreadsheet ahead)
{
	off_t start = ftello(ahead.file);
	bool has_name = false;
	int count = 0, most_before = 0;

	for (bool more = true; more && !has_name && ahead.line_number < MOST_TITLE_LINES;) {
		most_before = MAX(most_before, count);
		more = read_line(&ahead);
		count = count_cells(&ahead, without_mark(buf_str(&ahead.raw)), &has_name);
	}
	buf_free(&ahead.raw);
	if (fseeko(ahead.file, start, SEEK_SET) != 0)
		msg_fail("%s: %s", ahead.path, strerror(errno));
	return has_name && most_before && most_before < count ? ahead.line_number : 0;
}

struct spreadsheet *
spreadsheet_open(const char *path)
{
	struct spreadsheet *sheet = mem_alloc(sizeof *sheet);
	struct stat status;

	sheet->path = path;
	sheet->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
	if (!sheet->file || fstat(fileno(sheet->file), &status) != 0)
		msg_fail("%s: %s", path, strerror(errno));
	if (S_ISREG(status.st_mode))
		sheet->header_line = find_header(*sheet);
	sheet->records = rec_open_reader(path, !S_ISREG(status.st_mode), read_tidy, sheet);
	columns_want_all(sheet->records);
	return sheet;
}

struct rec *
spreadsheet_records(const struct spreadsheet *sheet)
{
	return sheet->records;
}

bool
spreadsheet_next(struct spreadsheet *sheet)
{
	if (!rec_next(sheet->records))
		return false;
	spreadsheet_check_figures(sheet->records, &sheet->sums);
	return true;
}

void
spreadsheet_free(struct spreadsheet *sheet)
{
	rec_free(sheet->records);
	if (sheet->file != stdin)
		fclose(sheet->file);
	buf_free(&sheet->raw);
	buf_free(&sheet->tidy);
	mem_free(sheet);
}
