/* Opens the file of --capture, and reads its graphs. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "graphs.h"
#include "msg.h"
#include "propagate.h"
#include "record/records.h"
#include "text/text.h"

extern char **environ;

/* A pipe can be read only once, so it has to bring records. */
static bool
is_trace(const char *path)
{
	struct stat status;
	char start[4096];

	if (stat(path, &status) != 0)
		return false;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode);
	int fd = open(path, O_RDONLY);
	ssize_t len = read(fd, start, sizeof start);
	struct str rest = {start, len > 0 ? (size_t)len : 0}, header;

	close(fd);
	str_split(&rest, '\n', &header);
	return len > 0 && !text_find(header, STR("\tlink"));
}

static ssize_t
read_pipe(void *fd, char *bytes, size_t len)
{
	return read(*(int *)fd, bytes, len);
}

/* Runs the trace-dump that lies beside `self`, and returns the pipe from it. */
static int
start_dump(const char *self, const char *path, pid_t *child)
{
	const char *slash = strrchr(self, '/');
	struct buf command = {0};
	posix_spawn_file_actions_t actions;
	int ends[2];

	buf_printf(&command, "%.*strace-dump", slash ? (int)(slash - self + 1) : 0, self);
	char *words[] = {buf_cstr(&command), (char *)"--", (char *)path, NULL};

	if (pipe(ends) != 0)
		msg_fail("cannot make a pipe: %s", strerror(errno));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addclose(&actions, ends[0]);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	int error = posix_spawnp(child, words[0], &actions, NULL, words, environ);

	if (error)
		msg_fail("%s: cannot run %s to read it: %s", path, words[0], strerror(error));
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	buf_free(&command);
	return ends[0];
}

static void
read_graphs(struct linker *linker)
{
	struct propagation *propagation = propagate_new(linker);

	host_start(linker);
	while (rec_next(linker->in)) {
		struct span span = span_of(&linker->span, linker->in);
		struct context context = {0};

		if (rec_get(linker->in, linker->device_col).len) {
			propagate_add_device(propagation, 0);
			continue;
		}
		host_take_record(linker, span, &context);
		if (context.facts[FACT_LINKS].len || context.facts[FACT_NODE].len)
			propagate_add_host(propagation, 0, &context);
	}
	propagate_along_links(propagation);
	propagate_free(propagation);
}

void
link_read_capture(struct linker *linker, const char *path, const char *self)
{
	size_t known = linker->graphs->count;
	pid_t child = 0;
	int fd = is_trace(path) ? start_dump(self, path, &child) : -1;
	char *operands[] = {(char *)path, NULL};
	struct linker reader = *linker;

	linker_open(&reader, child ? records_open_reader(path, true, read_pipe, &fd)
	                           : records_open(operands));
	read_graphs(&reader);
	rec_free(reader.in);
	if (child) {
		int status;

		close(fd);
		if (waitpid(child, &status, 0) == child && status != 0)
			msg_fail("%s: trace-dump did not read all of it", path);
	}
	if (linker->graphs->count == known)
		msg_fail("%s: holds no capture of a graph; " HOW_TO_CAPTURE, path);
	linker->saw = reader.saw;
	linker->carried.seen = reader.carried.seen;
	linker->top_carried.seen = reader.top_carried.seen;
}
