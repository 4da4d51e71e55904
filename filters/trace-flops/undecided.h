/*
 * Output that waits. An operator such as `linear` counts only if none of its family is inside it,
 * which shows later. Its records are held in both forms, and all that follow wait behind them.
 */
#ifndef UNDECIDED_H
#define UNDECIDED_H

#include "rec.h"

/* A zeroed one is empty. Offsets count all the bytes that were ever held. */
struct undecided {
	struct buf lines;
	size_t dropped, written; /* the offsets of `lines`, and of the first line still held */
	struct choice *choices;
	size_t first, count, cap;
};

/* Writes the current record, as edited, or holds it behind others. */
void undecided_pass(struct undecided *held, struct rec *in);
/* Holds the current record in the form that it has if `call` counts, which shows by `end`. */
void undecided_offer(struct undecided *held, struct rec *in, uint64_t call, int64_t end);
/* Follows each offer, with the record edited to its other form. */
void undecided_offer_other(struct undecided *held, struct rec *in);
/* Says that `call` does not count. */
void undecided_withdraw(struct undecided *held, uint64_t call);
/* Writes what is decided at this time. If too much is held, the oldest call does not count. */
void undecided_advance(struct undecided *held, int64_t now);
/* Writes the rest. */
void undecided_finish(struct undecided *held);

#endif
