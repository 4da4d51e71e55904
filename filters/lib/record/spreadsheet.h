/* Baselines and golden files: records that went through an editor, Windows or a spreadsheet. */
#ifndef SPREADSHEET_H
#define SPREADSHEET_H

#include "rec.h"

/*
 * Reads UTF-16, any line ends, commas or semicolons for tabs, quoted fields, empty rows and empty
 * last columns as the clean file would read. "-" is standard input.
 */
struct saved *saved_open(const char *path);
/* The records, with every column readable. Advance them with saved_next. */
struct rec *saved_records(const struct saved *saved);
/* As rec_next. A number that a spreadsheet has rounded or made ambiguous is trouble. */
bool saved_next(struct saved *saved);
void saved_free(struct saved *saved);

#endif
