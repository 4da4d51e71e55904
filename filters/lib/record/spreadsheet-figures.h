/* For spreadsheet.c: what a spreadsheet does to the numbers of a table. */
#ifndef SPREADSHEET_FIGURES_H
#define SPREADSHEET_FIGURES_H

#include "base/number.h"
#include "rec.h"

/* Of the rows so far. Zero it first. */
struct spreadsheet_sums {
	uint64_t rows;
	int128 count, total;
};

/* Mends decimal commas in the current record, refuses damaged numbers, and warns of totals. */
void spreadsheet_check_figures(struct rec *in, struct spreadsheet_sums *sums);

#endif
