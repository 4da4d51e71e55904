#include "folder.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text/text.h"

#define OPENING STR("\n==> ")
#define CLOSING STR(" <==\n")
#define MOST_CREATED 64
#define LONGEST_NAME 100

static char created[MOST_CREATED][PATH_MAX];
static size_t created_count;

/* Each part starts with a letter or digit, so that no path leads out of the root. */
static bool
is_plain(struct str name)
{
	for (size_t i = 0; i < name.len; i++)
		if (!isalnum((unsigned char)name.ptr[i]) &&
		    (!i || name.ptr[i - 1] == '/' || !memchr("/._-", name.ptr[i], 4)))
			return false;
	return name.len && name.len <= LONGEST_NAME;
}

/* The path, which counts as created once the caller adds to `created_count`. */
static const char *
next_path(const char *root, struct str name)
{
	snprintf(created[created_count], PATH_MAX, "%s/%.*s", root, STR_SHOWN(name));
	return created[created_count];
}

static void
add_file(const char *root, struct str name, struct str content)
{
	for (size_t len = 0; len < name.len && created_count < MOST_CREATED; len++)
		if (name.ptr[len] == '/' &&
		    mkdir(next_path(root, (struct str){name.ptr, len}), 0700) == 0)
			created_count++;
	if (created_count == MOST_CREATED)
		return;
	int fd = open(next_path(root, name), O_WRONLY | O_CREAT | O_EXCL, 0600);

	if (fd < 0)
		return;
	created_count++;
	if (write(fd, content.ptr, content.len) != (ssize_t)content.len)
		abort();
	close(fd);
}

/* Takes what precedes `mark` off `rest`, or all of it if there is no mark. */
static struct str
take_until(struct str *rest, struct str mark)
{
	const char *at = text_find(*rest, mark);
	struct str taken = at ? str_between(rest->ptr, at) : *rest;

	*rest = str_after(*rest, taken.len + (at ? mark.len : 0));
	return taken;
}

void
folder_unpack(const char *root, struct str input)
{
	if (mkdir(next_path(root, STR("")), 0700) != 0)
		abort();
	created_count++;
	for (take_until(&input, OPENING); input.len;) {
		struct str name = take_until(&input, CLOSING);
		struct str content = take_until(&input, OPENING);

		if (is_plain(name))
			add_file(root, name, content);
	}
}

void
folder_remove(void)
{
	while (created_count)
		if (remove(created[--created_count]) != 0)
			abort();
}
