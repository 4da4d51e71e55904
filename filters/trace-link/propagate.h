/*
 * Contexts travel along the links in rounds: from forward to backward operators, from enqueues to
 * dequeues, and from calls to their work. The records that wait for one are numbered from 1.
 */
#ifndef PROPAGATE_H
#define PROPAGATE_H

#include "link.h"

struct propagation *propagate_new(struct linker *linker);
/* Sends off the context of the current host record. `number` is 0 if that does not wait. */
void propagate_add_host(struct propagation *propagation, uint64_t number,
                        const struct context *context);
/* Asks for the context of the current device record; false if it has no link to bring one. */
bool propagate_add_device(struct propagation *propagation, uint64_t number);
/* After the last record. */
void propagate_along_links(struct propagation *propagation);
void propagate_free(struct propagation *propagation);
/* Fills in what reached a record, which lasts until the next call. Take the numbers in order. */
void propagate_take(struct propagation *propagation, uint64_t number, struct context *context);

#endif
