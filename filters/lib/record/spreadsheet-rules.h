/*
 * What spreadsheets, pandas and people do to a table, and whether it is undone, doubted or refused.
 * The filters' input, baselines and trace-dump's CSV all take their rules from here, and
 * tracepipe(5) tells them to users.
 */
#ifndef SPREADSHEET_RULES_H
#define SPREADSHEET_RULES_H

#include "base/number.h"
#include "record/columns.h"

#define SPREADSHEET_SEPARATORS ",;\t"
/* Titles may stand above a header, which is within this many lines. */
#define SPREADSHEET_HEADER_LINES 32
#define SPREADSHEET_TOTAL "this looks like a spreadsheet's row of totals; remove it"

/* The text without a UTF-8 byte-order mark at its start. */
struct str spreadsheet_without_mark(struct str text);
/* True for a column that records of times or a summary have, and a vendor's table has not. */
bool spreadsheet_knows_column(struct str column);
/* True for TS and the like, which is worth a message of its own. */
bool spreadsheet_is_misspelled(struct str column);
/* Ends the tool if a title, another separator or a spelling is why records lack this column. */
void spreadsheet_explain_missing(const struct rec *in, const char *name);

/* True for the first cell of what may be a row of totals. */
static inline bool
spreadsheet_is_total(struct str first_cell)
{
	return str_is(first_cell, "Total");
}

void spreadsheet_warn_of_total(const char *file, uint64_t line);
/*
 * Refuses the current line if it is a row of totals where no record starts so. Under other columns
 * a slice may be named Total, so only a file's last line gets a warning.
 */
void spreadsheet_doubt_total(const struct rec *in);

/* Takes the quotes off the fields up to `args`, and halves those inside them. */
void spreadsheet_undo_quotes(struct rec *records, int args_col);
/*
 * pandas writes all of a column of whole numbers as 12.0 if it has a gap, so one plain value takes
 * a column off the list. True if a field was changed.
 */
bool spreadsheet_undo_points(struct rec *records, struct columns *doubted);
/* A number with a point for its decimal comma, in the empty `scratch`; other text as it is. */
struct str spreadsheet_with_point(struct str cell, struct buf *scratch);
/*
 * A decimal number times 10^decimals, which may have a decimal comma if `comma`. Returns NULL, or
 * what is wrong with the text.
 */
const char *spreadsheet_decimal(struct str text, bool comma, size_t decimals, int64_t *value);

/* What the rows of a baseline have shown so far. */
struct spreadsheet_figures {
	bool has_decimal_commas;
	uint64_t rows;
	int128 count, total;
};

/* Mends decimal commas in the current record, refuses damaged numbers, and warns of totals. */
void spreadsheet_check_figures(struct rec *in, struct spreadsheet_figures *seen);

#endif
