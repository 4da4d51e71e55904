#define _GNU_SOURCE /* O_TMPFILE */
#include "spill/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"

/* For a longer write the kernel takes huge pages, which cost more to come by. */
#define WRITE_PIECE ((size_t)256 * 1024)

static const char *
folder(void)
{
	const char *path = getenv("TMPDIR");

	return path && *path ? path : "/var/tmp";
}

static _Noreturn void
fail(const char *verb)
{
	msg_fail("%s: cannot %s a temporary file: %s; set TMPDIR to another folder", folder(), verb,
	         strerror(errno));
}

static int
open_unnamed(void)
{
	struct buf path = {0};
	int fd;

#ifdef O_TMPFILE
	fd = open(folder(), O_TMPFILE | O_RDWR, 0600);
	if (fd >= 0)
		return fd;
#endif
	buf_printf(&path, "%s/tracepipe.XXXXXX", folder());
	fd = mkstemp(buf_cstr(&path));
	if (fd < 0)
		fail("create");
	unlink(path.ptr);
	buf_free(&path);
	return fd;
}

int
scratch_open(void)
{
	int fd = open_unnamed();

	if (fd > STDERR_FILENO)
		return fd;
	/* After 2>&- or >&-, messages or output would be written into the file. */
	int moved = fcntl(fd, F_DUPFD, STDERR_FILENO + 1);

	close(fd);
	if (moved < 0)
		fail("create");
	return moved;
}

void
scratch_write(int fd, const void *bytes, size_t len, uint64_t offset)
{
	for (size_t done = 0; done < len;) {
		size_t piece = MIN(len - done, WRITE_PIECE - (offset + done) % WRITE_PIECE);
		ssize_t more =
			pwrite(fd, (const char *)bytes + done, piece, (off_t)(offset + done));

		if (more < 0 && errno != EINTR)
			fail("write");
		done += (size_t)MAX(more, 0);
	}
}

void
scratch_read(int fd, void *bytes, size_t len, uint64_t offset)
{
	for (size_t done = 0; done < len;) {
		ssize_t more = pread(fd, (char *)bytes + done, len - done, (off_t)(offset + done));

		if (more == 0)
			errno = EIO;
		if (more <= 0 && errno != EINTR)
			fail("read");
		done += (size_t)MAX(more, 0);
	}
}

void
scratch_refill(int fd, struct scratch_reader *reader, size_t len, size_t block)
{
	struct buf *buf = &reader->buf;

	buf->len -= reader->at;
	if (buf->len)
		memmove(buf->ptr, buf->ptr + reader->at, buf->len);
	reader->at = 0;
	/* Past the end, the read fails. */
	size_t want =
		MAX(len - buf->len, MIN(MAX(len, block) - buf->len, reader->end - reader->offset));

	scratch_read(fd, buf_room(buf, want), want, reader->offset);
	buf->len += want;
	reader->offset += want;
}
