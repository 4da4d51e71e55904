/* Viewers drop a slice that overlaps another without nesting, so a timeline gets more lanes. */
#ifndef LANES_H
#define LANES_H

#include "base/heap.h"
#include "record/span.h"

/* A stack of open slices, by their ends. The outermost `unended` of them have none. */
struct lane {
	int64_t *ends;
	size_t height, unended, cap;
	uint64_t id; /* the writer's; 0 until it sets it */
};

/* A zeroed one has no lanes. */
struct lanes {
	struct lane *list;
	size_t count, cap, latest;
	struct heap spare; /* the lanes that are not searched, by the time that each is free */
	/* Called, unless NULL, for each slice that ends, the innermost first. */
	void (*on_end)(const struct lane *lane, int64_t end);
};

/* Opens a slice on the first lane where it nests. Starts must not fall. */
struct lane *lanes_place(struct lanes *lanes, struct span span);
/* The first lane, for an instant, with all that has ended by `now` closed. */
struct lane *lanes_first(struct lanes *lanes, int64_t now);
/* Ends all that has an end, and frees the lanes. */
void lanes_close(struct lanes *lanes);

#endif
