/* What the readers of tx-format's CSV and JSON share: making records of their rows. */
#ifndef EXPORTED_ROWS_INTERNAL_H
#define EXPORTED_ROWS_INTERNAL_H

#include "containers/json/json-scan.h"

struct exported_rows {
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

/* Refuses a table in a folder whose header is not that of events, and then returns true. */
bool exported_rows_refuse(struct input *in, struct str header);
struct exported_rows exported_rows_start(struct input *in, struct sink *out);
/* Each of these notes any error on the input. */
void exported_rows_add_column(struct exported_rows *table, struct str name);
void exported_rows_end_header(struct exported_rows *table);
/* Give every column its text, in order, and then end the row. */
void exported_rows_add_cell(struct exported_rows *table, int col, struct str text);
void exported_rows_end_row(struct exported_rows *table);
/* Takes the last line of a stage that failed, or whose check did, if that is what comes next. */
bool exported_rows_take_marker(struct exported_rows *table);
/* Returns what a reader does. */
int exported_rows_finish(struct exported_rows *table);

#endif
