/* Baselines and golden files: records that went through an editor, Windows or a spreadsheet. */
#ifndef SPREADSHEET_H
#define SPREADSHEET_H

#include "rec.h"

/*
 * Reads UTF-16, any line ends, commas or semicolons for tabs, quoted fields, empty rows and empty
 * last columns as the clean file would read. "-" is standard input.
 */
struct spreadsheet *spreadsheet_open(const char *path);
/* The records, with every column readable. Advance them with spreadsheet_next. */
struct rec *spreadsheet_records(const struct spreadsheet *sheet);
/* As rec_next. A number that a spreadsheet has rounded or made ambiguous is fatal. */
bool spreadsheet_next(struct spreadsheet *sheet);
void spreadsheet_free(struct spreadsheet *sheet);

#endif
