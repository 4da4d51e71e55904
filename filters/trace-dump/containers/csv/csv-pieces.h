/* For csv-table.c: jobs split the rows of an input's pieces, and parse their whole numbers. */
#ifndef CSV_PIECES_H
#define CSV_PIECES_H

#include "containers/csv/csv-table.h"

/*
 * Takes the row where the input stands, if a job has found it sound, and moves the input past it.
 * Any other row, such as one that is blank, needs mending or is the last, is left to the caller.
 */
bool csv_pieces_take(struct csv_table *table);

#endif
