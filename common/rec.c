/* Reading records: files, lines, the header, and the markers of earlier stages. */
#include "rec.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"

#define READ_BLOCK (128 * 1024)
#define CACHE_LINE 64

_Thread_local struct rec_checks rec_checks;

void
rec_fail(const struct rec *in, const char *format, ...)
{
	struct buf cause = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&cause, format, args);
	va_end(args);
	if (!in->line_number)
		msg_fail("%s: %s", in->name, buf_cstr(&cause));
	msg_fail("%s:%" PRIu64 ": %s", in->name, in->line_number, buf_cstr(&cause));
}

static ssize_t
read_file(void *from, char *bytes, size_t len)
{
	const struct rec *in = from;
	struct pollfd input = {.fd = in->fd, .events = POLLIN};
	ssize_t got;

	/* Answer what has arrived before waiting for more. */
	if (in->piped && out_buf.len > 1 && poll(&input, 1, 0) == 0)
		out_flush();
	while ((got = read(in->fd, bytes, len)) < 0 && (errno == EINTR || errno == EAGAIN))
		poll(&input, 1, -1);
	if (got == 0 && !in->piped && lseek(in->fd, 0, SEEK_CUR) < in->size)
		msg_fail("%s: " REC_SHORTENED, in->name);
	return got;
}

static void
refuse_lone_cr(const struct rec *in, struct str header)
{
	if (memchr(header.ptr, '\r', header.len))
		rec_fail(in, "lines end in CR alone; convert them with tr '\\r' '\\n'");
}

/* Reads until the block holds a whole line; false at the end of the file. */
__attribute__((noinline)) static bool
refill(struct rec *in)
{
	struct buf *block = &in->block;
	size_t left = block->len - in->next;

	/* The kernel copies faster to an aligned place. */
	buf_room(block, CACHE_LINE);
	size_t start = in->line_number ? -((uintptr_t)block->ptr + left) % CACHE_LINE : 0;

	memmove(block->ptr + start, block->ptr + in->next, left);
	block->len = start + left;
	in->next = start;
	in->whole = 0;
	while (!in->whole && !in->at_end) {
		size_t old = block->len;
		ssize_t got = in->read(in->from, buf_room(block, READ_BLOCK), READ_BLOCK);

		if (got < 0)
			rec_fail(in, "%s", strerror(errno));
		block->len += (size_t)got;
		in->at_end = got == 0;
		if (!in->line_number && rec_checks.start)
			rec_checks.start(in, buf_str(block));
		for (size_t end = block->len; end > old && !in->whole; end--)
			in->whole = block->ptr[end - 1] == '\n' ? end : 0;
		left = block->len - start;
		if (in->whole || (left <= REC_MAX_LINE && !(in->at_end && left)))
			continue;
		if (!in->line_number++)
			refuse_lone_cr(in, (struct str){block->ptr + start, left - 1});
		if (!in->at_end)
			rec_fail(in, "line is longer than %d MiB", REC_MAX_LINE >> 20);
		if (in->piped)
			rec_fail(in, REC_UNENDED);
		in->line_number--;
		buf_add_char(block, '\n');
		in->whole = block->len;
	}
	return in->whole > 0;
}

/* Makes `line` current and returns its number of fields. */
static inline size_t
split(struct rec *in, const char *line, size_t *next)
{
	size_t tabs, len = in->scan(line, in->starts, in->wanted, &tabs);

	*next += len + 1;
	while (len && line[len - 1] == '\r')
		len--;
	in->line = (struct str){line, len};
	in->starts[in->width] = (uint32_t)len + 1;
	return tabs + 1;
}

/* Takes a line that may start with a byte-order mark, need a check, or be a marker; 0 for a marker.
 */
__attribute__((noinline)) static size_t
take_unusual(struct rec *in)
{
	in->next += memcmp(in->block.ptr + in->next, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	size_t fields = split(in, in->block.ptr + in->next, &in->next);

	if (rec_checks.line)
		rec_checks.line(in);
	if (!str_starts(in->line, "\\!"))
		return fields;
	if (!str_ends(in->line, ": check failed")) {
		/* On a pipe the cause has been told; a file may be from long ago. */
		if (!in->piped)
			msg_note("%s:%" PRIu64 ": the run that wrote this failed", in->name,
			         in->line_number);
		out_abort(in->line);
	}
	out_check_failed(in->line);
	return 0;
}

/* The number of fields of the file's next line that is no marker; 0 at its end. */
__attribute__((always_inline)) static inline size_t
next_line(struct rec *in)
{
	size_t fields = 0;

	while (!fields && (in->next < in->whole || refill(in))) {
		const char *line = in->block.ptr + in->next;
		bool unusual = *line == '\xef' || *line == '\\' || *line == rec_checks.line_start;

		in->line_number++;
		fields = unusual ? take_unusual(in) : split(in, line, &in->next);
	}
	return fields;
}

static void
take_header(struct rec *in, size_t width)
{
	refuse_lone_cr(in, in->line);
	if (width > REC_MAX_COLUMNS)
		rec_fail(in, "more than %d columns", REC_MAX_COLUMNS);
	buf_add(&in->header, in->line);
	buf_cstr(&in->header); /* now, before the names point into it */
	in->columns = mem_alloc(width * sizeof *in->columns);
	in->args_col = (int)width;
	in->starts[0] = 0;
	for (struct str rest = buf_str(&in->header), name; str_split(&rest, '\t', &name);
	     in->width++) {
		for (int col = 0; col < in->width && name.len; col++)
			if (str_eq(in->columns[col].name, name))
				rec_fail(in, "column '%.*s' is named twice", STR_SHOWN(name));
		in->columns[in->width].name = name;
		if (str_is(name, "args"))
			in->args_col = in->width;
	}
}

static void
read_header(struct rec *in)
{
	size_t width;

	in->line_number = 0;
	in->at_end = false;
	while ((width = next_line(in)) && !in->line.len)
		;
	if (!width)
		msg_fail("%s: empty input: no header line", in->name);
	if (!in->columns)
		take_header(in, width);
	else if (!str_eq(in->line, buf_str(&in->header)))
		rec_fail(in, "header differs from the first file's; match them with trace-cut");
}

static void
open_file(struct rec *in, const char *name)
{
	struct stat status;

	if (in->fd > 0)
		close(in->fd);
	in->name = name;
	in->fd = strcmp(name, "-") == 0 ? 0 : open(name, O_RDONLY);
	if (in->fd < 0 || fstat(in->fd, &status) != 0)
		msg_fail("%s: %s", name, strerror(errno));
	in->piped = !S_ISREG(status.st_mode);
	in->size = status.st_size;
	read_header(in);
}

static struct rec *
create(void)
{
	struct rec *in = mem_alloc(sizeof *in);

	in->starts = mem_alloc((REC_MAX_COLUMNS + SCAN_SPARE) * sizeof *in->starts);
	in->scan = scan_choose();
	return in;
}

struct rec *
rec_open(char **operands)
{
	struct rec *in = create();

	in->read = read_file;
	in->from = in;
	in->operands = *operands ? operands + 1 : operands;
	open_file(in, *operands ? *operands : "-");
	return in;
}

struct rec *
rec_open_reader(const char *name, bool piped, ssize_t (*read)(void *, char *, size_t), void *from)
{
	struct rec *in = create();

	in->name = name;
	in->piped = piped;
	in->read = read;
	in->from = from;
	read_header(in);
	return in;
}

static inline void
forget_edits(struct rec *in)
{
	for (int col = in->first_edited; col < in->width + in->added; col++)
		in->columns[col].set = false;
	in->first_edited = INT_MAX;
}

bool
rec_next(struct rec *in)
{
	forget_edits(in);
	for (;;) {
		size_t fields = next_line(in);

		if (fields == (size_t)in->width) {
			if (fields == 1 || !str_eq(in->line, buf_str(&in->header)))
				return true;
		} else if (fields && strspn(in->line.ptr, " ") < in->line.len) {
			rec_fail(in, "%zu field%s, but the header has %d", fields,
			         fields == 1 ? "" : "s", in->width);
		} else if (!fields) {
			if (!in->operands || !*in->operands)
				return false;
			open_file(in, *in->operands++);
		}
	}
}

void
rec_replay(struct rec *in, const char *line)
{
	forget_edits(in);
	split(in, line, &(size_t){0});
}

void
rec_free(struct rec *in)
{
	if (in->fd > 0)
		close(in->fd);
	for (int col = 0; col < in->width + in->added; col++)
		buf_free(&in->columns[col].value);
	buf_free(&in->block);
	buf_free(&in->header);
	mem_free(in->columns);
	mem_free(in->starts);
	mem_free(in);
}

int
rec_close(struct rec *in)
{
	rec_free(in);
	return out_close();
}
