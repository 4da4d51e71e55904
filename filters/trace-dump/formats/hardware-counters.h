/* How a kernel's args tell its hardware counters from its other members, for every vendor. */
#ifndef HARDWARE_COUNTERS_H
#define HARDWARE_COUNTERS_H

#include "text/json.h"

/* The numbers that are added to these args from here on are hardware counters. */
static inline void
hardware_counters_begin(struct buf *args)
{
	json_key(args, STR("hardware_counters"));
	buf_add(args, STR("true"));
}

#endif
