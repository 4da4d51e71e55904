/* Splits the text of a saved table, and hands it to the reader of records as clean lines. */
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
#include "record/records.h"
#include "record/spreadsheet-rules.h"
#include "text/text.h"
#include "text/utf16.h"

#define READ_BLOCK 16384

struct spreadsheet {
	struct rec *records;
	const char *path;
	FILE *file;
	off_t size; /* when it was opened; 0 for a pipe */
	bool started;
	enum utf16_order order;
	struct buf undecoded, text;
	size_t taken;   /* of `text` */
	char separator; /* 0 until the header is read */
	bool all_quoted, spaced, after_return;
	int width;
	uint64_t line_number, header_line;
	struct buf raw, tidy;
	size_t given; /* of `tidy` */
	struct spreadsheet_figures figures;
};

static _Noreturn void
fail(const struct spreadsheet *sheet, const char *cause)
{
	msg_fail("%s:%" PRIu64 ": %s", sheet->path, sheet->line_number, cause);
}

/* Puts the file's next block in `text`, as UTF-8; false at its end. */
static bool
read_block(struct spreadsheet *sheet)
{
	struct buf *undecoded = &sheet->undecoded;
	size_t got = fread(buf_room(undecoded, READ_BLOCK), 1, READ_BLOCK, sheet->file), used;

	if (ferror(sheet->file))
		msg_fail("%s: %s", sheet->path, strerror(errno));
	if (!got && sheet->size && ftello(sheet->file) < sheet->size)
		msg_fail("%s: " REC_SHORTENED, sheet->path);
	undecoded->len += got;
	if (!sheet->started)
		sheet->order = utf16_order(buf_str(undecoded));
	sheet->started = true;
	sheet->taken = sheet->text.len = 0;
	if (sheet->order == UTF16_NONE) {
		buf_add(&sheet->text, buf_str(undecoded));
		used = undecoded->len;
	} else {
		used = utf16_decode(&sheet->text, buf_str(undecoded), sheet->order);
	}
	if (undecoded->len && !used)
		fail(sheet, UTF16_FAULT);
	undecoded->len -= used;
	memmove(undecoded->ptr, undecoded->ptr + used, undecoded->len);
	return used > 0;
}

static int
next_byte(struct spreadsheet *sheet)
{
	if (sheet->taken == sheet->text.len && !read_block(sheet))
		return EOF;
	return (uint8_t)sheet->text.ptr[sheet->taken++];
}

/* Reads a line into `raw`; false if the file ended first. */
static bool
read_line(struct spreadsheet *sheet)
{
	sheet->raw.len = 0;
	sheet->line_number++;
	int byte = next_byte(sheet);

	if (byte == '\n' && sheet->after_return)
		byte = next_byte(sheet);
	for (; byte != '\n' && byte != '\r' && byte != EOF; byte = next_byte(sheet)) {
		if (!byte)
			fail(sheet, "is binary or compressed, not a table");
		if (sheet->raw.len > REC_MAX_LINE)
			fail(sheet, "line is longer than 64 MiB");
		buf_add_char(&sheet->raw, (char)byte);
	}
	sheet->after_return = byte == '\r';
	return byte != EOF;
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
	for (const char *other = SPREADSHEET_SEPARATORS; *other; other++)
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

static ssize_t
read_tidy(void *from, char *bytes, size_t len)
{
	struct spreadsheet *sheet = from;

	if (sheet->given == sheet->tidy.len) {
		bool ended = read_line(sheet);
		struct str line = buf_str(&sheet->raw);

		sheet->given = sheet->tidy.len = 0;
		check_utf8(sheet, line);
		tidy_line(sheet, spreadsheet_without_mark(line));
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

static void
free_buffers(struct spreadsheet *sheet)
{
	buf_free(&sheet->undecoded);
	buf_free(&sheet->text);
	buf_free(&sheet->raw);
	buf_free(&sheet->tidy);
}

/* The header's line if titles stand above it, which are known by having fewer cells; else 0. */
static uint64_t
find_header(struct spreadsheet ahead)
{
	off_t start = ftello(ahead.file);
	bool has_name = false;
	int count = 0, most_before = 0;

	for (bool more = true; more && !has_name && ahead.line_number < SPREADSHEET_HEADER_LINES;) {
		most_before = MAX(most_before, count);
		more = read_line(&ahead);
		count = count_cells(&ahead, spreadsheet_without_mark(buf_str(&ahead.raw)),
		                    &has_name);
	}
	free_buffers(&ahead);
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
	if (S_ISREG(status.st_mode)) {
		sheet->size = status.st_size;
		sheet->header_line = find_header(*sheet);
	}
	sheet->records = records_open_reader(path, !S_ISREG(status.st_mode), read_tidy, sheet);
	sheet->figures.has_decimal_commas = sheet->separator == ';';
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
	spreadsheet_check_figures(sheet->records, &sheet->figures);
	return true;
}

void
spreadsheet_free(struct spreadsheet *sheet)
{
	rec_free(sheet->records);
	if (sheet->file != stdin)
		fclose(sheet->file);
	free_buffers(sheet);
	mem_free(sheet);
}
