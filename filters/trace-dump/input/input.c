#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "input/decode.h"
#include "input/path.h"
#include "input/pieces.h"
#include "mem.h"
#include "msg.h"
#include "rec.h"

#define FIRST_BLOCK ((size_t)16 * 1024)
#define READ_BLOCK ((size_t)128 * 1024)
#define NEAR_DAMAGE ((size_t)128 * 1024)
#define PROGRESS_EVERY_MS 250

/* Only the thread that enabled progress shows it. */
static _Thread_local int64_t progress_due_ms;

static int64_t
now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void
input_enable_progress(void)
{
	if (isatty(2))
		progress_due_ms = now_ms() + PROGRESS_EVERY_MS;
}

void
input_show_progress(const struct input *in)
{
	char text[64];

	if (!progress_due_ms)
		return;
	const char *name = path_base(in->name);

	while (in->below)
		in = in->below;
	if (in->fd < 0 || now_ms() < progress_due_ms)
		return;
	progress_due_ms = now_ms() + PROGRESS_EVERY_MS;
	if (in->size)
		snprintf(text, sizeof text, "%3" PRIu64 "%% of %s", 100 * in->bytes_read / in->size,
		         name);
	else
		snprintf(text, sizeof text, "%" PRIu64 " MB of %s", in->bytes_read / 1000000, name);
	msg_progress(text);
}

static size_t
pull_file(struct input *in, char *to, size_t len)
{
	ssize_t got;

	while ((got = read(in->fd, to, len)) < 0 && (errno == EINTR || errno == EAGAIN))
		poll(&(struct pollfd){.fd = in->fd, .events = POLLIN}, 1, -1);
	if (got < 0)
		input_fail(in, "%s", strerror(errno));
	if (got == 0 && in->regular && lseek(in->fd, 0, SEEK_CUR) < (off_t)in->size)
		input_fail(in, REC_SHORTENED);
	in->bytes_read += (size_t)MAX(got, 0);
	return (size_t)MAX(got, 0);
}

static struct input *
create(const char *name, size_t state_size)
{
	struct input *in = mem_alloc(sizeof *in);

	in->name = name;
	in->fd = -1;
	in->state = mem_alloc(state_size);
	in->pos = in->end = buf_cstr(&in->window);
	return in;
}

struct input *
input_open(const char *path)
{
	struct input *in = create(path, 0);
	struct stat status;

	in->fd = strcmp(path, "-") == 0 ? 0 : open(path, O_RDONLY);
	if (in->fd < 0 || fstat(in->fd, &status) != 0)
		msg_fail("%s: %s", path, strerror(errno));
	in->regular = S_ISREG(status.st_mode);
	in->size = in->regular ? (uint64_t)status.st_size : 0;
	in->pull = pull_file;
	return decode_by_content(in);
}

static size_t
pull_bytes(struct input *in, char *to, size_t len)
{
	struct str *rest = in->state;

	len = MIN(len, rest->len);
	if (len)
		memcpy(to, rest->ptr, len);
	*rest = str_after(*rest, len);
	return len;
}

struct input *
input_of_bytes(const char *name, struct str bytes)
{
	struct input *in = create(name, sizeof bytes);

	*(struct str *)in->state = bytes;
	in->pull = pull_bytes;
	return in;
}

struct input *
input_layer(struct input *below, size_t state_size)
{
	struct input *in = create(below->name, state_size);

	in->below = below;
	in->regular = below->regular;
	return in;
}

void
input_close(struct input *in)
{
	while (in) {
		struct input *below = in->below;

		if (in->pieces)
			pieces_free(in->pieces);
		if (in->opened)
			in->close_opened(in->opened);
		if (in->release)
			in->release(in);
		if (in->fd > 0)
			close(in->fd);
		buf_free(&in->window);
		mem_free(in->state);
		mem_free(in);
		in = below;
	}
}

static size_t
pull(struct input *in, char *to, size_t len)
{
	size_t got = in->ended ? 0 : in->pull(in, to, len);

	in->ended = got == 0;
	input_show_progress(in);
	return got;
}

static void
hold_error(struct input *in)
{
	if (!in->by_lines || !in->ended || !*in->error)
		return;
	while (in->end > in->pos && in->end[-1] != '\n')
		in->end--;
	in->window.len = (size_t)(in->end - in->window.ptr);
	in->window.ptr[in->window.len] = '\0';
	if (in->pos == in->end)
		return;
	memcpy(in->held, in->error, sizeof in->held);
	*in->error = '\0';
}

/* True if there is an error already, which is then the one to tell. */
static bool
has_failed(struct input *in)
{
	if (*in->held)
		memcpy(in->error, in->held, sizeof in->error);
	return *in->error;
}

void
input_by_lines(struct input *in)
{
	in->by_lines = true;
	hold_error(in);
}

size_t
input_refill(struct input *in, size_t want)
{
	struct buf *window = &in->window;
	bool sound = !*in->error;

	if (in->ended && in->pos == in->end)
		has_failed(in);
	if (in->ended)
		return (size_t)(in->end - in->pos);
	in->window_offset = input_offset(in);
	window->len = (size_t)(in->end - in->pos);
	memmove(window->ptr, in->pos, window->len);
	while (window->len < want && !in->ended) {
		/* A probe should not pay for a whole block. */
		size_t block = in->window_offset + window->len ? READ_BLOCK : FIRST_BLOCK;

		in->pos = buf_room(window, block) - window->len;
		window->len += pull(in, window->ptr + window->len, block);
	}
	in->pos = buf_cstr(window);
	in->end = in->pos + window->len;
	if (sound)
		hold_error(in);
	return window->len;
}

void
input_end_lines(struct input *in)
{
	char fault[sizeof in->error];

	if (!*in->error || !in->below)
		return;
	memcpy(fault, in->error, sizeof fault);
	*in->error = '\0';
	if (input_peek(in, NEAR_DAMAGE).len >= NEAR_DAMAGE || !has_failed(in))
		memcpy(in->error, fault, sizeof fault);
}

size_t
input_read(struct input *in, char *to, size_t len)
{
	if (in->pos == in->end) {
		len = pull(in, to, len);
		in->window_offset += len;
		return len;
	}
	len = MIN(len, (size_t)(in->end - in->pos));
	memcpy(to, input_take(in, len), len);
	return len;
}

void
input_where(const struct input *in, char *to, size_t size)
{
	snprintf(to, size, "%.700s:%s%" PRIu64, in->name, in->unit ? in->unit : "byte ",
	         in->unit ? in->place : input_offset(in));
}

__attribute__((format(printf, 2, 0))) static void
add_cause(struct input *in, const char *format, va_list args)
{
	size_t len = strlen(in->error);

	len += (size_t)snprintf(in->error + len, sizeof in->error - len, ": ");
	vsnprintf(in->error + len, sizeof in->error - len, format, args);
}

int
input_fail(struct input *in, const char *format, ...)
{
	va_list args;

	if (in->pos == in->end ? has_failed(in) : *in->error)
		return -1;
	input_where(in, in->error, sizeof in->error - 128);
	va_start(args, format);
	add_cause(in, format, args);
	va_end(args);
	return -1;
}

int
input_refuse(struct input *in, const char *format, ...)
{
	va_list args;

	if (has_failed(in))
		return -1;
	in->foreign = true;
	snprintf(in->error, sizeof in->error, "%.700s", in->name);
	va_start(args, format);
	add_cause(in, format, args);
	va_end(args);
	return -1;
}
