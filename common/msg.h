/* Messages on standard error: "tool: file:place: what is wrong", with '?' for control bytes. */
#ifndef MSG_H
#define MSG_H

#include <stdarg.h>

enum { EXIT_CHECK_FAILED = 1, EXIT_TROUBLE = 2 };

/* Set by cli_parse. */
extern const char *msg_tool;

void msg_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A line for a terminal, which the next message overwrites. NULL erases it. */
void msg_progress(const char *text);
/* Says what is wrong, marks the output as failed and exits 2. */
_Noreturn void msg_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
