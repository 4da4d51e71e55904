/* Looks at a file's lines in place, since copying them would take as long as most filters' work. */
#ifndef VIEW_H
#define VIEW_H

#include "buf.h"

/* Zeroed, it is closed. */
struct view {
	char *pages;
	const char *name;
	struct view *next; /* among the open ones */
};

/* True for a regular file on a local disk; a network file system is quicker to read. */
bool view_suits(int fd);
/*
 * The whole lines that start `unread` bytes before the file's offset, which moves past them.
 * BUF_SLACK bytes follow them. Empty, with the offset as it was, if they must be read instead.
 */
struct str view_lines(struct view *view, const char *name, int fd, size_t unread);
void view_close(struct view *view);

#endif
