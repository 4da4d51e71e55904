/* Which kernels communicate, and what their collectives are called. */
#ifndef COMM_H
#define COMM_H

#include "base/table.h"
#include "buf.h"

/*
 * True if the kernel's name, plain or mangled, shows that it communicates. `answers` remembers the
 * latest ones; it starts as TABLE_OF(bool).
 */
bool comm_is_kernel(struct table *answers, struct str kernel);
/* The collective that a name holds, as `args.collective` spells it, or NULL. */
const char *comm_collective(struct str name);
/* The same for a kernel's name, which tells less. */
const char *comm_kernel_collective(struct str kernel);
/* Adds `group` to args that are being built: a hash, since group names can hold addresses. */
void comm_add_group(struct buf *args, struct str name);

#endif
