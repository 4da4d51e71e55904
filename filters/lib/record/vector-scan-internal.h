/* Finds the tabs and the newline of a line with vector instructions. */
#ifndef VECTOR_SCAN_INTERNAL_H
#define VECTOR_SCAN_INTERNAL_H

#include "scan.h"

/* The fastest scanner that this processor runs. */
scanner *vector_scan_choose(void);

#endif
