/* What inference servers call their steps and their attention kernels. */
#ifndef SERVER_H
#define SERVER_H

#include <stdint.h>

#include "str.h"

/* A mixed step has both bits. */
enum phase { PHASE_NONE, PHASE_PREFILL, PHASE_DECODE, PHASE_MIXED };

#define UNCOUNTED (-1)

struct batch {
	enum phase phase;
	int64_t tokens, requests; /* or UNCOUNTED */
};

/* True if a server gives this name to the range around one step. */
bool server_read_range(struct str name, struct batch *batch);

struct kernel_sign {
	bool uses_cache; /* of keys and values, which only inference has */
	enum phase phase;
};

struct kernel_sign server_read_kernel(struct str name);

#endif
