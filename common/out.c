#define _GNU_SOURCE /* F_SETPIPE_SZ */
#include "out.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"

#define PAGE 4096

struct buf out_buf;
_Thread_local void (*out_marker_holder)(struct str marker, bool fatal);
static bool terminal, piped, regular, line_open, aborting;
static size_t written;
static char failed_line[128], check_line[128];

/* In a file an unended line is ordinary, so only a marker shows that the rest is missing. */
static void
mark_failed(int signal_number)
{
	ssize_t ignored = write(1, failed_line + !line_open, strlen(failed_line + !line_open));

	(void)ignored;
	if (signal_number) {
		signal(signal_number, SIG_DFL);
		raise(signal_number);
	}
}

void
out_open(void)
{
	static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
	struct stat status = {0};

	snprintf(failed_line, sizeof failed_line, "\n\\!%s: failed\n", msg_tool);
	fstat(1, &status);
	terminal = isatty(1);
	piped = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
	regular = S_ISREG(status.st_mode);
	signal(SIGXFSZ, SIG_IGN);
	for (size_t i = 0; regular && i < LENGTH(endings); i++)
		if (signal(endings[i], mark_failed) == SIG_IGN)
			signal(endings[i], SIG_IGN);
#ifdef F_SETPIPE_SZ
	if (piped)
		fcntl(1, F_SETPIPE_SZ, 2 * OUT_BLOCK);
#endif
}

bool
out_is_terminal(void)
{
	return terminal;
}

static _Noreturn void
fail_write(void)
{
	if (aborting && !regular)
		exit(EXIT_TROUBLE);
	if (errno == EPIPE) {
		signal(SIGPIPE, SIG_DFL);
		raise(SIGPIPE);
	}
	msg_note("standard output: %s", strerror(errno));
	/* A full disk has room for the marker only in place of the last bytes. */
	off_t end = regular ? lseek(1, -(off_t)MIN(written, strlen(failed_line)), SEEK_CUR) : -1;

	if (end >= 0 && ftruncate(1, end) == 0)
		mark_failed(0);
	exit(EXIT_TROUBLE);
}

/* A writer killed on a full pipe has written whole pages, so no page may end a line. */
static size_t
safe_to_write(const char *bytes, size_t len)
{
	size_t safe = 0;

	while (safe + PAGE <= len && bytes[safe + PAGE - 1] != '\n')
		safe += PAGE;
	if (safe || len <= PAGE)
		return safe ? safe : len;
	for (safe = PAGE; safe > 1 && bytes[safe - 1] == '\n';)
		safe--;
	return safe;
}

static void
write_out(const char *bytes, size_t len)
{
	while (len) {
		line_open = true;
		ssize_t done = write(1, bytes, piped ? safe_to_write(bytes, len) : len);

		if (done < 0 && errno == EAGAIN)
			poll(&(struct pollfd){.fd = 1, .events = POLLOUT}, 1, -1);
		else if (done < 0 && errno != EINTR)
			fail_write();
		if (done <= 0)
			continue;
		bytes += done;
		len -= (size_t)done;
		written += (size_t)done;
		line_open = bytes[-1] != '\n';
	}
}

void
out_flush(void)
{
	size_t len = out_buf.len;

	while (!terminal && len && out_buf.ptr[len - 1] == '\n' && out_buf.len - len < PAGE)
		len--;
	write_out(out_buf.ptr, len);
	out_buf.len -= len;
	if (out_buf.len)
		memset(out_buf.ptr, '\n', out_buf.len);
}

void
out_lines(struct str lines)
{
	/* As in out_flush, no write ends with a line, so the first and last bytes are buffered. */
	if (lines.len >= PAGE && lines.ptr[0] != '\n' && lines.ptr[lines.len - 2] != '\n') {
		buf_add_char(&out_buf, lines.ptr[0]);
		out_flush();
		write_out(lines.ptr + 1, lines.len - 2);
		lines = STR("\n");
	}
	out_str(lines);
	out_spill();
}

void
out_check_failed(struct str marker)
{
	if (out_marker_holder)
		out_marker_holder(marker, false);
	else if (marker.len)
		snprintf(check_line, sizeof check_line, "%.*s", STR_SHOWN(marker));
	else
		snprintf(check_line, sizeof check_line, "\\!%s: check failed", msg_tool);
}

int
out_close(void)
{
	if (*check_line && piped)
		buf_printf(&out_buf, "%s\n", check_line);
	write_out(out_buf.ptr, out_buf.len);
	out_buf.len = 0;
	/* A network file system may report a full disk only now. */
	if (regular && close(dup(1)) != 0 && errno != EBADF)
		fail_write();
	return *check_line ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}

void
out_abort(struct str marker)
{
	if (out_marker_holder)
		out_marker_holder(marker, true);
	while (out_buf.len && out_buf.ptr[out_buf.len - 1] != '\n')
		out_buf.len--;
	if (marker.len)
		snprintf(failed_line, sizeof failed_line, "\n%.*s\n", (int)MIN(marker.len, 100),
		         marker.ptr);
	/* The next stage may be gone, and then the exit status must still be 2. */
	signal(SIGPIPE, SIG_IGN);
	aborting = true;
	out_flush();
	if (!terminal)
		mark_failed(0);
	exit(EXIT_TROUBLE);
}
