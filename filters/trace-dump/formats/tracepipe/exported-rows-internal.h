/* What the readers of tx-format's CSV and JSON share: making records of their rows. */
#ifndef EXPORTED_ROWS_INTERNAL_H
#define EXPORTED_ROWS_INTERNAL_H

#include "containers/json/json-scan.h"

struct own_table {
	struct input *in;
	struct sink *out;
	int width, kind_col, ts_col, args_col;
	int64_t ts;
	struct buf is_whole; /* a flag for each column */
	bool has_dur;
	uint64_t total_line;  /* of the latest row, if that starts with Total */
	struct table columns; /* by name, to their numbers */
	struct buf line, padded;
	struct json_scan scan;
};

/* True for a column that records of times or a summary have, and a vendor's table has not. */
bool own_table_knows(struct str column);
/* True for TS and the like, which is worth a message of its own. */
bool own_table_is_misspelled(struct str column);
struct own_table own_table_start(struct input *in, struct sink *out);
/* Each of these notes any error on the input. */
void own_table_add_column(struct own_table *table, struct str name);
void own_table_end_header(struct own_table *table);
/* Give every column its text, in order, and then end the row. */
void own_table_add_cell(struct own_table *table, int col, struct str text);
void own_table_end_row(struct own_table *table);
/* Takes the last line of a stage that failed, or whose check did, if that is what comes next. */
bool own_table_take_marker(struct own_table *table);
/* Returns what a reader does. */
int own_table_finish(struct own_table *table);

#endif
