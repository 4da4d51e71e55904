/* Pairs the work of each launch of a graph with the nodes of the captured graph that it fits. */
#ifndef REPLAYS_H
#define REPLAYS_H

#include "link.h"

struct replays *replays_new(struct linker *linker);
/* Notes the current record. `number` is that under which a device record waits. */
void replays_add_host(struct replays *replays);
void replays_add_device(struct replays *replays, uint64_t number, int64_t ts);
/* After the last record, and once all graphs are known. */
void replays_match(struct replays *replays);
/* Gives replayed work the facts of its node, until the next call. Take the numbers in order. */
void replays_take(struct replays *replays, uint64_t number, struct context *context);
/* Warns of the replays that got nothing, or less than all. */
void replays_finish(const struct replays *replays);

#endif
