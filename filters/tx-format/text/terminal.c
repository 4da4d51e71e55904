#include "text/terminal-internal.h"

#include <stdlib.h>
#include <sys/ioctl.h>

#include "mem.h"
#include "text/text.h"

/* The seven characters after it each lack one more eighth. */
#define FULL_BLOCK 0x2588

size_t
terminal_width(const struct format_options *options)
{
	const char *stated = getenv("COLUMNS");
	struct winsize size;
	int64_t width;

	if (options->width >= 0)
		return (size_t)options->width;
	if (stated && num_int(str_from(stated), &width) && width > 0)
		return (size_t)width;
	if (!out_is_terminal())
		return 0;
	return ioctl(1, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void
terminal_put_spaces(size_t count)
{
	memset(buf_room(&out_buf, count), ' ', count);
	out_buf.len += count;
}

static bool
wants_colour(void)
{
	if (!out_is_terminal())
		return false;
	const char *refusal = getenv("NO_COLOR"), *type = getenv("TERM");

	return !(refusal && *refusal) && type && strcmp(type, "dumb") != 0;
}

size_t
terminal_put_bar(double share, size_t width)
{
	if (share <= 0)
		return 0;
	/* A rare case in a histogram must not look like none. */
	size_t eighths = MAX((size_t)(MIN(share, 1) * (double)width * 8 + 0.5), 1);
	bool coloured = wants_colour();

	out_str(coloured ? STR("\033[36m") : STR(""));
	for (size_t left = eighths; left; left -= MIN(left, 8))
		text_put_utf8(&out_buf, FULL_BLOCK + 8 - (uint32_t)MIN(left, 8));
	out_str(coloured ? STR("\033[0m") : STR(""));
	return (eighths + 7) / 8;
}
