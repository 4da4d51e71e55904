/* What PyTorch's profiler means by its args, in whichever format it saved them. */
#ifndef PYTORCH_H
#define PYTORCH_H

#include "buf.h"

/*
 * Adds `collective`, `group`, `bytes`, `group_size` and `seq` to the whole args of a communication
 * kernel, as far as they tell. False if neither they nor the kernel's name tell the collective.
 */
bool pytorch_add_collective(struct buf *args, struct str kernel, struct buf *scratch);
/* NCCL runs other collectives in this kernel too, so its name tells nothing. */
bool pytorch_is_send_recv(struct str kernel);

#endif
