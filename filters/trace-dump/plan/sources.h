/* Reads what a plan lists into the sink, source by source, and reports what fails or is skipped. */
#ifndef SOURCES_H
#define SOURCES_H

#include "plan/plan.h"

struct sources {
	struct sink *out;
	const struct reader *forced; /* by --from */
	bool salvage;

	bool failed;   /* a trace was damaged, and the exit status must say so */
	size_t traces; /* files that were read as traces */
};

void sources_read(struct sources *sources, const struct plan *plan);

#endif
