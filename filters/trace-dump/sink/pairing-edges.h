/* What edges.c notes while a source is read, and pairing.c plays when it ends. */
#ifndef PAIRING_EDGES_H
#define PAIRING_EDGES_H

#include "sink/sink-internal.h"

enum action { EDGE_BEGIN, EDGE_END, EDGE_WHOLE, EDGE_OUTLINE, EDGE_FLOW, EDGE_FLOW_NEXT };

/* In the sorter, `flow_count` flows and then the stored text follow it. */
struct edge {
	struct sortable sortable;
	uint64_t serial;
	uint32_t flow_count;
	uint8_t action;
	bool has_name, has_category;
};

#endif
