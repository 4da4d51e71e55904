/* Finds what repeats in a sequence of names. trace-steps(1) states the method. */
#ifndef CYCLE_H
#define CYCLE_H

#include "spill/disk-array.h"

struct tally {
	uint64_t count, first, last; /* the last two are places in the sequence */
	uint64_t unmatched;          /* while two pieces are compared; otherwise 0 */
};

/* Names are numbers below the `names` given to sequence_new. */
struct sequence {
	struct disk_array names;
	uint64_t length;
	struct tally *tallies; /* by name */
	uint32_t *distinct;    /* the names that occur */
	size_t distinct_count;
};

struct cycle {
	uint32_t anchor;         /* a name that occurs once in each repeat */
	uint64_t count;          /* of repeats */
	uint64_t usual, longest; /* lengths from one anchor to the next */
	uint64_t lead;           /* a repeat begins this far before its anchor */
	uint64_t rare;           /* places whose name occurs too seldom to be in each repeat */
};

struct sequence sequence_new(size_t names, size_t memory);
void sequence_add(struct sequence *sequence, uint32_t name);
void sequence_clear(struct sequence *sequence);
void sequence_free(struct sequence *sequence);

static inline uint32_t
sequence_at(struct sequence *sequence, uint64_t place)
{
	return *(const uint32_t *)disk_array_get(&sequence->names, place);
}

/* The first place of `name` after `place`, or the sequence's length. */
uint64_t sequence_next(struct sequence *sequence, uint32_t name, uint64_t place);
/* The cycle with the fewest repeats; false if nothing repeats. */
bool cycle_find(struct sequence *sequence, struct cycle *cycle);

#endif
