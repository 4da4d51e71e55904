/*
 * Makes a libFuzzer target of any command: its main() runs once for each input, which is its
 * standard input or, where an argument is {}, that argument; with $FUZZ_FOLDER, it is unpacked
 * there too. The command's arguments follow libFuzzer's, after -ignore_remaining_args=1. The linker
 * sends the calls named below here.
 */
#define _GNU_SOURCE /* memfd_create */
#include <regex.h>
#include <sanitizer/common_interface_defs.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "blocks.h"
#include "folder.h"
#include "input/warning.h"
#include "mem.h"
#include "out.h"
#include "verdict.h"

#define MOST_ARGUMENTS 64
#define MOST_FILES 8
#define MOST_REGEXES 4096

int command_main(int argc, char **argv);
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len);
_Noreturn void fuzz_exit(int status) __asm__("__wrap_exit");
_Noreturn void real_exit(int status) __asm__("__real_exit");
ssize_t fuzz_write(int fd, const void *bytes, size_t len) __asm__("__wrap_write");
ssize_t real_write(int fd, const void *bytes, size_t len) __asm__("__real_write");
int fuzz_regcomp(regex_t *regex, const char *text, int flags) __asm__("__wrap_regcomp");
int real_regcomp(regex_t *regex, const char *text, int flags) __asm__("__real_regcomp");
void fuzz_regfree(regex_t *regex) __asm__("__wrap_regfree");
void real_regfree(regex_t *regex) __asm__("__real_regfree");
long fuzz_sysconf(int which) __asm__("__wrap_sysconf");
long real_sysconf(int which) __asm__("__real_sysconf");
struct database;
int fuzz_connect(struct database *db, const char *path) __asm__("__wrap_database_connect");
int real_connect(struct database *db, const char *path) __asm__("__real_database_connect")
	__attribute__((weak));
void fuzz_disconnect(struct database *db) __asm__("__wrap_database_disconnect");
void real_disconnect(struct database *db) __asm__("__real_database_disconnect")
	__attribute__((weak));

/* trace-dump's own takes the place of this one. Like out_buf, it must not outlast a run. */
_Thread_local struct warnings warnings_kept __attribute__((weak));

static char *name, **arguments;
static const char *folder;
static bool running, writes_trace, input_is_argument;
static jmp_buf exited;
static int exit_status;
static struct buf output;
static regex_t regexes[MOST_REGEXES];
static size_t regex_count;
static struct database *connected;

void
fuzz_exit(int status)
{
	if (!running)
		real_exit(status);
	exit_status = status;
	longjmp(exited, 1);
}

ssize_t
fuzz_write(int fd, const void *bytes, size_t len)
{
	if (!running || fd != STDOUT_FILENO)
		return real_write(fd, bytes, len);
	buf_add_bytes(&output, bytes, len);
	return (ssize_t)len;
}

/* The C library's matcher is not under test, and a few operators can make it exponential. */
static bool
is_tame(const char *regex)
{
	int repeats = 0;

	for (const char *at = regex; *at; at++) {
		if (*at == '\\' && at[1] && strchr("123456789", at[1]))
			return false;
		repeats += *at == '{' ? 3 : *at == '*' || *at == '+';
	}
	return repeats <= 3;
}

/* The C library allocates for these by itself, so they are all freed after the run. */
int
fuzz_regcomp(regex_t *regex, const char *text, int flags)
{
	if (regex_count == MOST_REGEXES || (input_is_argument && !is_tame(text)))
		return REG_ESPACE;
	int error = real_regcomp(regex, text, flags);

	if (!error)
		regexes[regex_count++] = *regex;
	return error;
}

void
fuzz_regfree(regex_t *regex)
{
	(void)regex;
}

/* SQLite points into a database until it is disconnected, which trouble leaves undone. */
int
fuzz_connect(struct database *db, const char *path)
{
	connected = db;
	return real_connect(db, path);
}

void
fuzz_disconnect(struct database *db)
{
	connected = NULL;
	real_disconnect(db);
}

/* With one processor a command starts no thread, which would outlive its exit. */
long
fuzz_sysconf(int which)
{
	return running && which == _SC_NPROCESSORS_ONLN ? 1 : real_sysconf(which);
}

int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	name = **argv;
	arguments = *argv;
	while (*arguments && strcmp(*arguments++, "-ignore_remaining_args=1") != 0)
		;
	writes_trace = getenv("FUZZ_WRITES_TRACE") != NULL;
	folder = getenv("FUZZ_FOLDER");
	if (dup2(memfd_create("input", 0), STDIN_FILENO) < 0)
		abort();
	return 0;
}

static void
give_input(const uint8_t *bytes, size_t len)
{
	if (ftruncate(STDIN_FILENO, 0) != 0 ||
	    pwrite(STDIN_FILENO, bytes, len, 0) != (ssize_t)len ||
	    lseek(STDIN_FILENO, 0, SEEK_SET) != 0)
		abort();
	clearerr(stdin);
	if (folder)
		folder_unpack(folder, (struct str){(const char *)bytes, len});
}

static void
run(const uint8_t *bytes, size_t len)
{
	char *argv[MOST_ARGUMENTS + 2] = {name};
	int argc = 1;

	for (char **argument = arguments; *argument && argc <= MOST_ARGUMENTS; argument++) {
		bool is_input = strcmp(*argument, "{}") == 0;

		input_is_argument |= is_input;
		argv[argc++] = is_input ? memcpy(mem_alloc(len + 1), bytes, len) : *argument;
	}
	exit_status = command_main(argc, argv);
}

static void
judge(void)
{
	const char *fault = verdict_on_ending(buf_str(&output), exit_status);

	if (!fault && writes_trace)
		fault = verdict_on_trace(buf_str(&output));
	if (fault) {
		__sanitizer_report_error_summary(fault);
		abort();
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
	int first_free = dup(STDIN_FILENO);

	close(first_free);
	give_input(bytes, len);
	running = true;
	if (!setjmp(exited))
		run(bytes, len);
	running = false;
	judge();
	if (connected)
		fuzz_disconnect(connected);
	while (regex_count)
		real_regfree(&regexes[--regex_count]);
	for (int fd = first_free; fd < first_free + MOST_FILES; fd++)
		close(fd);
	folder_remove();
	blocks_free_all();
	out_buf = output = (struct buf){0};
	warnings_kept = (struct warnings){0};
	return 0;
}
