/* Shortens the demangled names of kernels, which can run to thousands of bytes. */
#ifndef KERNEL_NAME_H
#define KERNEL_NAME_H

#include "buf.h"

/* Appends `name` without return type, templates or parameters; other kinds of name stay whole. */
void kernel_name_put_short(struct buf *to, struct str name);
/* The same, but with the templates, which tell kernels apart, and without any namespace. */
void kernel_name_put_brief(struct buf *to, struct str name);
/* Appends `name` without what changes from run to run. Different kernels stay different. */
void kernel_name_put_stable(struct buf *to, struct str name);

#endif
