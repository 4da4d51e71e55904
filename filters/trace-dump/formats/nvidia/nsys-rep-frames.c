/* The bytes and frames of a report, which is read out of order. */
#include <errno.h>
#include <inttypes.h>
#include <lz4.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/nvidia/nsys-rep-internal.h"
#include "input/path.h"
#include "input/seekable.h"
#include "mem.h"

#define LARGEST_FRAME ((uint64_t)256 << 20)
#define LONGEST_VARINT ((size_t)10)
/* LZ4 needs a byte for every 255 that it repeats. */
#define HIGHEST_RATIO 255

bool
report_fail(struct report *report, const char *format, ...)
{
	struct input *in = report->file.in;
	const char *name = strcmp(in->name, "-") == 0 ? "NAME.nsys-rep" : in->name;
	struct str path = path_uncompressed(name);
	size_t stem = path.len - (str_ends(path, ".nsys-rep") ? strlen(".nsys-rep") : 0);
	struct buf cause = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&cause, format, args);
	va_end(args);
	input_fail(in,
	           "%s; export the report instead: nsys export --type sqlite -o %.*s.sqlite %.*s",
	           buf_cstr(&cause), (int)stem, name, (int)path.len, name);
	buf_free(&cause);
	return false;
}

bool
report_is_sound(struct report *report)
{
	bool corrupt = report->corrupt;

	report->corrupt = false;
	return !corrupt || report_fail(report, "a message is corrupt, or of an unknown layout");
}

void
report_open(struct report *report)
{
	struct input *in = report->file.in;
	struct stat status;

	report->fd = seekable_open(in);
	if (fstat(report->fd, &status) == 0)
		report->size = (uint64_t)status.st_size;
	else
		input_fail(in, "%s", strerror(errno));
	in->unit = "byte ";
}

void
report_close(struct report *report)
{
	if (report->fd != report->file.in->fd)
		close(report->fd);
	buf_free(&report->packed);
	buf_free(&report->frame);
	buf_free(&report->string_frame);
	mem_free(report->strings);
}

static bool
read_at(struct report *report, uint64_t offset, char *to, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = pread(report->fd, to + done, len - done, (off_t)(offset + done));

		if (got <= 0) {
			input_fail(report->file.in, "%s",
			           got ? strerror(errno) : "the file shrank while it was read");
			return false;
		}
		done += (size_t)got;
	}
	return true;
}

static bool
fits(struct report *report, uint64_t len)
{
	return len <= LARGEST_FRAME ||
	       report_fail(report, "a frame or section is larger than %" PRIu64 " MiB",
	                   LARGEST_FRAME >> 20);
}

static bool
read_into(struct report *report, uint64_t offset, uint64_t len, struct buf *to)
{
	to->len = 0;
	if (!fits(report, len) || !read_at(report, offset, buf_room(to, len), len))
		return false;
	to->len = len;
	return true;
}

bool
report_read(struct report *report, struct extent part, struct str *bytes)
{
	report->file.in->place = part.at;
	bool whole = read_into(report, part.at, part.end - part.at, &report->frame);

	*bytes = buf_str(&report->frame);
	return whole;
}

static bool
out_of_order(struct report *report)
{
	return report_fail(report, "the frames are damaged, or not in the known order");
}

/* Takes the `count` sizes that start a frame. The first is that of the bytes that follow them. */
static bool
take_sizes(struct report *report, struct extent *rest, uint64_t *sizes, size_t count)
{
	char head[2 * LONGEST_VARINT];
	size_t len = MIN(sizeof head, rest->end - rest->at);
	bool corrupt = false;

	report->file.in->place = rest->at;
	if (!read_at(report, rest->at, head, len))
		return false;
	struct proto varints = proto_open((struct str){head, len}, &corrupt);

	for (size_t i = 0; i < count; i++)
		proto_varint(&varints, &sizes[i]);
	rest->at += (uint64_t)(varints.at - head);
	return (!corrupt && sizes[0] <= rest->end - rest->at) || out_of_order(report);
}

bool
report_plain_frame(struct report *report, struct extent *rest, struct str *message)
{
	uint64_t len;

	if (!take_sizes(report, rest, &len, 1) || !read_into(report, rest->at, len, &report->frame))
		return false;
	rest->at += len;
	*message = buf_str(&report->frame);
	return true;
}

bool
report_packed_frame(struct report *report, struct extent *rest, struct buf *to, struct str *message)
{
	enum { PACKED, UNPACKED };
	uint64_t sizes[2], len;
	bool corrupt = false;

	if (!take_sizes(report, rest, sizes, LENGTH(sizes)) || !fits(report, sizes[UNPACKED]) ||
	    !read_into(report, rest->at, sizes[PACKED], &report->packed))
		return false;
	rest->at += sizes[PACKED];
	to->len = 0;
	if (sizes[UNPACKED] / HIGHEST_RATIO > sizes[PACKED] ||
	    LZ4_decompress_safe(report->packed.ptr, buf_room(to, sizes[UNPACKED]),
	                        (int)sizes[PACKED], (int)sizes[UNPACKED]) != (int)sizes[UNPACKED])
		return out_of_order(report);
	to->len = sizes[UNPACKED];
	struct proto plain = proto_open(buf_str(to), &corrupt);

	if (!proto_varint(&plain, &len) || len != (uint64_t)(plain.end - plain.at))
		return out_of_order(report);
	*message = str_between(plain.at, plain.end);
	return true;
}
