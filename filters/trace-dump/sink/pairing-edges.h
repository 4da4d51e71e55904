/* What steps.c notes while a source is read, and pairing.c plays when it ends. */
#ifndef PAIRING_EDGES_H
#define PAIRING_EDGES_H

#include "sink/sink-internal.h"

enum action { STEP_BEGIN, STEP_END, STEP_WHOLE, STEP_OUTLINE, STEP_FLOW, STEP_FLOW_NEXT };

/* In the sorter, `flow_count` flows and then the stored text follow it. */
struct step {
	struct stored stored;
	uint64_t serial;
	uint32_t flow_count;
	uint8_t action;
	bool has_name, has_category;
};

#endif
