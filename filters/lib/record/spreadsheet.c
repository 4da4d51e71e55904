/* Makes clean records of the text of a saved table. saved-figures.c looks at their numbers. */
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

struct saved {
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
	struct saved_sums sums;
};

static _Noreturn void
fail(const struct saved *saved, const char *cause)
{
	msg_fail("%s:%" PRIu64 ": %s", saved->path, saved->line_number, cause);
}

/* A byte, or 16 bits of UTF-16. */
static int
next_unit(const struct saved *saved)
{
	int first = getc_unlocked(saved->file);

	if (first == EOF && ferror(saved->file))
		msg_fail("%s: %s", saved->path, strerror(errno));
	if (first == EOF || saved->encoding == UTF8)
		return first;
	int second = getc_unlocked(saved->file);

	if (second == EOF)
		fail(saved, "the UTF-16 text is cut off");
	return saved->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static void
add_unit(struct saved *saved, int unit)
{
	if (!unit)
		fail(saved, "is binary or compressed, not a table");
	if (saved->raw.len > REC_MAX_LINE)
		fail(saved, "line is longer than 64 MiB");
	if (saved->encoding == UTF8) {
		buf_add_char(&saved->raw, (char)unit);
		return;
	}
	if (unit >> 10 == 0xd800 >> 10) {
		int low = next_unit(saved);

		if (low < 0xdc00 || low > 0xdfff)
			fail(saved, "the UTF-16 text is corrupt or cut off");
		unit = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
	}
	text_put_utf8(&saved->raw, (uint32_t)unit);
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
read_line(struct saved *saved)
{
	int unit = next_unit(saved);

	saved->raw.len = 0;
	saved->line_number++;
	if (unit == '\n' && saved->after_return)
		unit = next_unit(saved);
	for (; unit != '\n' && unit != '\r' && unit != EOF; unit = next_unit(saved)) {
		add_unit(saved, unit);
		if (saved->line_number > 1 || saved->raw.len != 2 || saved->encoding != UTF8)
			continue;
		saved->encoding = encoding_marked_by((uint8_t)saved->raw.ptr[0] << 8 | unit);
		saved->raw.len = saved->encoding == UTF8 ? 2 : 0;
	}
	saved->after_return = unit == '\r';
	return unit != EOF;
}

/* The length of the quoted field that starts `rest`, or 0 if its quotes are part of its text. */
static size_t
quoted_length(const struct saved *saved, struct str rest)
{
	/* Records do not escape quotes, so these count only where a spreadsheet would put them. */
	bool needed = saved->all_quoted || saved->separator != '\t';

	if (!str_starts(rest, "\""))
		return 0;
	for (size_t at = 1; at < rest.len && rest.ptr[at] != '\t'; at++) {
		bool quote = rest.ptr[at] == '"';

		if (quote && (at + 1 == rest.len || rest.ptr[at + 1] == saved->separator))
			return needed || at == 1 ? at + 1 : 0;
		if (quote && rest.ptr[++at] != '"')
			return 0;
		needed |= quote || rest.ptr[at] == ',' || rest.ptr[at] == ';';
	}
	return 0;
}

/* Moves a field from `rest` to `tidy`. Spaces go only from around a number or a column's name. */
static void
tidy_field(struct saved *saved, struct str *rest)
{
	if (saved->spaced && saved->tidy.len)
		units_take(rest, ' ');
	size_t quoted = quoted_length(saved, *rest);
	struct str field;
	struct number number;

	if (quoted) {
		for (size_t at = 1; at + 1 < quoted; at += rest->ptr[at] == '"' ? 2 : 1)
			buf_add_char(&saved->tidy, rest->ptr[at]);
		*rest = str_after(*rest, quoted);
	}
	str_split(rest, saved->separator, &field);
	bool trim = !saved->width || number_parse(text_trim(field), &number);

	buf_add(&saved->tidy, trim ? text_trim(field) : field);
}

static void
choose_separator(struct saved *saved, struct str header)
{
	saved->all_quoted = str_starts(header, "\"");
	saved->separator = '\t';
	for (const char *other = ",;\t"; *other; other++)
		if (memchr(header.ptr, *other, header.len))
			saved->separator = *other;
	saved->spaced = saved->separator != '\t' &&
	                text_find(header, (struct str){(char[]){saved->separator, ' '}, 2});
}

/* An empty row becomes a blank line, so that messages give the file's own line numbers. */
static void
tidy_line(struct saved *saved, struct str rest)
{
	size_t kept = 0;
	int filled = 0;

	if (!saved->width && (!text_trim(rest).len || str_starts(rest, "sep=")))
		return;
	if (saved->line_number < saved->header_line || (saved->header_line && str_is(rest, "```")))
		return;
	if (!saved->width)
		choose_separator(saved, rest);
	for (int fields = 1; rest.ptr; fields++) {
		size_t start = saved->tidy.len;

		tidy_field(saved, &rest);
		bool is_empty = !text_trim(str_after(buf_str(&saved->tidy), start)).len;

		filled = is_empty ? filled : fields;
		kept = !is_empty || fields <= saved->width ? saved->tidy.len : kept;
		buf_add_char(&saved->tidy, '\t');
	}
	saved->tidy.len = filled ? kept : 0;
	saved->width = saved->width ? saved->width : filled;
}

static void
check_utf8(const struct saved *saved, struct str rest)
{
	for (size_t len; rest.len; rest = str_after(rest, len))
		if (!(len = text_decode(rest, &(uint32_t){0})))
			fail(saved, "is not UTF-8; save it as UTF-8 or as Unicode text");
}

static struct str
without_mark(struct str line)
{
	return str_after(line, str_starts(line, "\xef\xbb\xbf") ? 3 : 0);
}

static ssize_t
read_tidy(void *from, char *bytes, size_t len)
{
	struct saved *saved = from;

	if (saved->given == saved->tidy.len) {
		bool ended = read_line(saved);
		struct str line = buf_str(&saved->raw);

		saved->given = saved->tidy.len = 0;
		check_utf8(saved, line);
		tidy_line(saved, without_mark(line));
		if (ended)
			buf_add_char(&saved->tidy, '\n');
	}
	len = MIN(len, saved->tidy.len - saved->given);
	memcpy(bytes, buf_str(&saved->tidy).ptr + saved->given, len);
	saved->given += len;
	return (ssize_t)len;
}

/* How many cells of a line are filled, and whether one of them names a usual column. */
static int
count_cells(struct saved *saved, struct str line, bool *has_name)
{
	int count = 0;

	choose_separator(saved, line);
	for (struct str cell; str_split(&line, saved->separator, &cell);) {
		cell = text_trim(cell);
		count += cell.len > 0;
		*has_name |= str_is(cell, "count") || str_is(cell, "name") || str_is(cell, "dur");
	}
	return count;
}

/* The header's line if titles stand above it, which are known by having fewer cells; else 0. */
static uint64_t
find_header(struct saved ahead)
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

struct saved *
saved_open(const char *path)
{
	struct saved *saved = mem_alloc(sizeof *saved);
	struct stat status;

	saved->path = path;
	saved->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
	if (!saved->file || fstat(fileno(saved->file), &status) != 0)
		msg_fail("%s: %s", path, strerror(errno));
	if (S_ISREG(status.st_mode))
		saved->header_line = find_header(*saved);
	saved->records = rec_open_reader(path, !S_ISREG(status.st_mode), read_tidy, saved);
	columns_want_all(saved->records);
	return saved;
}

struct rec *
saved_records(const struct saved *saved)
{
	return saved->records;
}

bool
saved_next(struct saved *saved)
{
	if (!rec_next(saved->records))
		return false;
	saved_check_figures(saved->records, &saved->sums);
	return true;
}

void
saved_free(struct saved *saved)
{
	rec_free(saved->records);
	if (saved->file != stdin)
		fclose(saved->file);
	buf_free(&saved->raw);
	buf_free(&saved->tidy);
	mem_free(saved);
}
