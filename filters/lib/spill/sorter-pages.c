/* The system clears each page at its first use, and that need not hold up the thread that adds. */
#include <unistd.h>

#include "mem.h"
#include "spill/sorter-internal.h"

static void
touch_pages(void *argument)
{
	struct buf *items = argument;
	size_t page = (size_t)sysconf(_SC_PAGESIZE);

	/* The entries count toward a batch's memory too, so its items never fill it. */
	for (size_t at = 0; at < items->cap / 4 * 3; at += page)
		items->ptr[at] = 0;
}

void
sorter_expect_many(struct sorter *sorter)
{
	for (size_t i = 1; i < sorter->spiller_count; i++) {
		struct spiller *spiller = &sorter->spillers[i];

		sorter_grow_batch(sorter, &spiller->batch.items, 0, true);
		job_start(&spiller->job, JOB_LASTING, touch_pages, &spiller->batch.items);
	}
}
