/* What msprof's four exports share: which records they take, in what order, and their times. */
#ifndef TX_H
#define TX_H

#include "record/span.h"
#include "spill/sorter.h"
#include "writer.h"

/* Marks and ranges, on the host or on one device. */
struct tx_marks {
	struct rec *in;
	struct span_columns spans;
	int class, device, pid, tid, track, name, link, args;
	bool on_device;
	struct sorter *sorter;
	struct buf first_device, text, valid, line;
	uint64_t unended;

	/* The current one. */
	struct span span;
	bool is_old;   /* written by msproftx's older calls */
	struct str id; /* digits, or empty */
	int64_t row;   /* in the vendor's table, or -1 */
};

enum tx_order { TX_BY_START, TX_AS_EXPORTED };

struct tx_marks tx_open(struct rec *in, const struct format_options *options, bool on_device);
bool tx_next(struct tx_marks *marks);
/* Holds `line` and empties it. Lines come back by `section`, 0 or 1, then in that order. */
void tx_hold(struct tx_marks *marks, unsigned section, enum tx_order order);
/* Writes what is held, with `separator` before each line, and frees the rest. */
void tx_close(struct tx_marks *marks, struct str separator);

/* These three give text in valid UTF-8, which lasts until the next call. */
struct str tx_field(struct tx_marks *marks, int col);
struct str tx_arg(struct tx_marks *marks, const char *key, const char *otherwise);
struct str tx_event_type(struct tx_marks *marks);

#endif
