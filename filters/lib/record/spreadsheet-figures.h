/* For saved.c: what a spreadsheet does to the numbers of a table. */
#ifndef SPREADSHEET_FIGURES_H
#define SPREADSHEET_FIGURES_H

#include "base/number.h"
#include "rec.h"

/* Of the rows so far. Zero it first. */
struct saved_sums {
	uint64_t rows;
	int128 count, total;
};

/* Mends decimal commas in the current record, refuses damaged numbers, and warns of totals. */
void saved_check_figures(struct rec *in, struct saved_sums *sums);

#endif
