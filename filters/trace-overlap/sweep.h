/* Walks through one device's time, and books each moment by what was running then. */
#ifndef SWEEP_H
#define SWEEP_H

#include "base/heap.h"
#include "base/number.h"
#include "record/span.h"
#include "spill/disk-queue.h"
#include "spill/sorter.h"

enum figure { COMPUTE, COMM, MEMORY, OVERLAP, EXPOSED, IDLE, FIGURES };

/* Where time is booked. */
struct account {
	int64_t count, first_start, last_end;
	int128 figures[FIGURES];
};

/* The time up to `end` that a class of work owes to the record that started first. */
struct claim {
	int64_t end;
	struct account *account;
};

struct claims {
	struct claim *list;
	size_t first, count, cap; /* those from `first` to `count` are still to come */
};

struct interval {
	int64_t start, end;
	struct account *account; /* NULL while there is none */
};

/* A comm record that waits for its own exposed time. */
struct waiting {
	uint64_t ticket, exposed_before;
};

struct device {
	bool started;
	int64_t now;
	struct claims claims[NOT_WORK];
	uint64_t exposed; /* so far */
	struct waiting *waiting;
	size_t waiting_cap;
	struct heap waiting_ends, free_waiting; /* both of places in `waiting` */
	struct interval intervals[FIGURES];
};

struct sweeper {
	struct disk_queue *held;  /* for --each */
	struct sorter *intervals; /* for --intervals: a figure as the tie, then a struct interval */
};

/* Books the device's time up to `until`, or up to the end of its work if that comes first. */
void sweep_until(const struct sweeper *sweeper, struct device *device, int64_t until);
void sweep_add(const struct sweeper *sweeper, struct device *device, struct span span,
               enum work work, struct account *account);
/* Settles the ticket with the exposed time from now to `end`. */
void sweep_watch(struct device *device, int64_t end, uint64_t ticket);
void sweep_finish(const struct sweeper *sweeper, struct device *device);

#endif
