#include "msg.h"

#include <stdio.h>

#include "out.h"

const char *msg_tool = "tracepipe";
_Thread_local void (*msg_holder)(const char *text, bool fatal);
static bool progress_shown;

/* U+2028 to U+202E, and U+2066 to U+2069. */
static bool
reorders_text(const unsigned char *c)
{
	return c[0] == 0xe2 && ((c[1] == 0x80 && c[2] >= 0xa8 && c[2] <= 0xae) ||
	                        (c[1] == 0x81 && c[2] >= 0xa6 && c[2] <= 0xa9));
}

/* One write, so that the stages of a pipeline do not mix their lines; no allocation. */
static void
show(char *text, const char *ending)
{
	for (char *c = text; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f ||
		    (*c == '\xc2' && (c[1] & 0xe0) == 0x80))
			*c = '?';
		else if (reorders_text((unsigned char *)c))
			memset(c, '?', 3);
	fprintf(stderr, "%s%s: %s%s", progress_shown ? "\r\033[K" : "", msg_tool, text, ending);
	progress_shown = !*ending;
}

__attribute__((format(printf, 2, 0))) static void
show_line(bool fatal, const char *format, va_list args)
{
	char text[MSG_LONGEST];

	vsnprintf(text, sizeof text, format, args);
	if (msg_holder)
		msg_holder(text, fatal);
	else
		show(text, "\n");
}

void
msg_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	show_line(false, format, args);
	va_end(args);
}

void
msg_progress(const char *text)
{
	char line[64];

	if (text) {
		snprintf(line, sizeof line, "%s", text);
		show(line, "");
	} else if (progress_shown) {
		fputs("\r\033[K", stderr);
		progress_shown = false;
	}
}

void
msg_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	show_line(true, format, args);
	va_end(args);
	out_abort(STR(""));
}
