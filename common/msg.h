/* Messages on standard error: "tool: file:place: what is wrong", with '?' for control bytes. */
#ifndef MSG_H
#define MSG_H

#include <stdarg.h>
#include <stdbool.h>

#define MSG_LONGEST 8192

enum { EXIT_CHECK_FAILED = 1, EXIT_TROUBLE = 2 };

/* Set by cli_parse. */
extern const char *msg_tool;
/* If set, takes this thread's messages to tell later. It does not return from a fatal one. */
extern _Thread_local void (*msg_holder)(const char *text, bool fatal);

void msg_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A line for a terminal, which the next message overwrites. NULL erases it. */
void msg_progress(const char *text);
/* Says what is wrong, marks the output as failed and exits 2. */
_Noreturn void msg_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
