/* Finds the tabs and the newline of a line. */
#ifndef SCAN_H
#define SCAN_H

#include <stddef.h>
#include <stdint.h>

/* Entries that a scanner may write past the `wanted` ones. */
#define SCAN_SPARE 24

/*
 * Returns the line's length without its newline, which must exist and have 64 readable bytes
 * after it. Sets `*tabs` to the number of tabs, and starts[i + 1] to the offset after tab i for
 * at least the first `wanted` of them.
 */
typedef size_t scanner(const char *line, uint32_t *starts, size_t wanted, size_t *tabs);

/* One in plain C. A program may give its `struct rec` a faster one. */
scanner *scan_choose(void);

#endif
