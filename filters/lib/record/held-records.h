/* Output in input order for a filter that learns one figure of a record only later. */
#ifndef HELD_RECORDS_H
#define HELD_RECORDS_H

#include "rec.h"
#include "spill/disk-queue.h"

/* Passes the current record on, behind any that are held in `queue`. */
void held_pass(struct disk_queue *queue, struct rec *in);
/* Holds the current record back until its column `col` is settled with the ticket returned. */
uint64_t held_hold(struct disk_queue *queue, struct rec *in, int col);
void held_settle(struct disk_queue *queue, uint64_t ticket, int64_t value);
/*
 * Counts a record, and is true when it is time to settle what has ended on all `timelines`: one
 * that has fallen silent would hold back the records of all the others.
 */
static inline bool
held_sweep_due(size_t *records, size_t timelines)
{
	*records = *records > 1024 + timelines ? 0 : *records + 1;
	return !*records;
}

/* Writes the records that nothing holds back any more. */
void held_drain(struct disk_queue *queue);

#endif
