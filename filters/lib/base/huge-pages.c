#define _GNU_SOURCE /* MADV_HUGEPAGE */
#include "base/huge-pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "mem.h"
#include "msg.h"

void
huge_pages_grow(struct buf *buf, size_t cap)
{
	void *block;

	if (posix_memalign(&block, HUGE_PAGE, cap + BUF_SLACK) != 0)
		msg_fail("out of memory");
#ifdef MADV_HUGEPAGE
	madvise(block, cap, MADV_HUGEPAGE);
#endif
	struct buf moved = {block, 0, cap};

	buf_add(&moved, buf_str(buf));
	buf_free(buf);
	*buf = moved;
}
