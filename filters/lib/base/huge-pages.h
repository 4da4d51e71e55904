/* The first use of a page costs seven times as much a byte as that of a huge one. */
#ifndef HUGE_PAGES_H
#define HUGE_PAGES_H

#include "buf.h"

#define HUGE_PAGE ((size_t)2 << 20)
/* A buffer of this length has spent on its pages about what a huge one costs. */
#define WORTH_A_HUGE_PAGE (HUGE_PAGE / 8)

/* Moves a buffer to one of `cap` bytes, in huge pages as far as the system gives them. */
void huge_pages_grow(struct buf *buf, size_t cap);

#endif
