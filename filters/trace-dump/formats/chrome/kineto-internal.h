/* What the parts of PyTorch's dialect share. */
#ifndef KINETO_INTERNAL_H
#define KINETO_INTERNAL_H

#include "formats/chrome/chrome.h"

/* The launches of batched sends and receives, which are found as the records are written. */
struct kineto_batches;

/* Adds the vendor-neutral members to the args of a communication kernel. */
void kineto_add_collective(struct chrome *chrome, struct kineto_batches **batches,
                           const struct event *kernel);
/* Notes that this track has the range of a batch, or a kernel that may belong to one. */
void kineto_watch_batches(struct chrome *chrome, struct kineto_batches **batches,
                          struct track *track);

#define KINETO_BATCH_RANGE "nccl:coalesced"

#endif
