#define _GNU_SOURCE /* memrchr, MAP_ANONYMOUS */
#include "view.h"

#include <linux/magic.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "msg.h"

#define VIEW_SIZE ((size_t)1 << 20)

static struct view *open_views;

/* The signal comes from the filter's own look at a page, never from malloc or stdio. */
static void
fail_on_lost_page(int signal_number, siginfo_t *cause, void *context)
{
	(void)context;
	for (const struct view *view = open_views; view; view = view->next)
		if ((uintptr_t)cause->si_addr - (uintptr_t)view->pages < VIEW_SIZE)
			msg_fail("%s: it got shorter, or its disk failed, while it was read",
			         view->name);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

/* A newline follows the file's pages, so that a scan ends even if the file is rewritten. */
static bool
open_view(struct view *view)
{
	struct sigaction action = {.sa_sigaction = fail_on_lost_page, .sa_flags = SA_SIGINFO};
	char *pages = mmap(NULL, VIEW_SIZE + BUF_SLACK, PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return false;
	pages[VIEW_SIZE] = '\n';
	*view = (struct view){.pages = pages, .next = open_views};
	open_views = view;
	return sigaction(SIGBUS, &action, NULL) == 0;
}

bool
view_suits(int fd)
{
	struct statfs disk;

	return fstatfs(fd, &disk) == 0 &&
	       (disk.f_type == EXT4_SUPER_MAGIC || disk.f_type == XFS_SUPER_MAGIC ||
	        disk.f_type == TMPFS_MAGIC || disk.f_type == OVERLAYFS_SUPER_MAGIC);
}

struct str
view_lines(struct view *view, const char *name, int fd, size_t unread)
{
	off_t start = lseek(fd, 0, SEEK_CUR) - (off_t)unread, skip = start % sysconf(_SC_PAGESIZE);
	struct stat status;

	if (start < 0 || fstat(fd, &status) != 0 || status.st_size - start < (off_t)VIEW_SIZE ||
	    (!view->pages && !open_view(view)))
		return STR("");
	view->name = name;
	if (mmap(view->pages, VIEW_SIZE, PROT_READ, MAP_SHARED | MAP_FIXED, fd, start - skip) ==
	    MAP_FAILED) {
		view_close(view);
		return STR("");
	}
	const char *first = view->pages + skip;
	const char *last = memrchr(first, '\n', VIEW_SIZE - (size_t)skip - BUF_SLACK);

	if (!last || lseek(fd, start + (last + 1 - first), SEEK_SET) < 0)
		return STR("");
	return str_between(first, last + 1);
}

void
view_close(struct view *view)
{
	struct view **link = &open_views;

	if (!view->pages)
		return;
	while (*link != view)
		link = &(*link)->next;
	*link = view->next;
	munmap(view->pages, VIEW_SIZE + BUF_SLACK);
	view->pages = NULL;
}
