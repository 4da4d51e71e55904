/* Some fields of each record, kept under a number that fits an event's `note`. */
#ifndef NOTES_H
#define NOTES_H

#include "base/table.h"
#include "rec.h"
#include "spill/disk-array.h"

struct notes {
	struct disk_array cells; /* a note is the lengths of its fields, and then their bytes */
	uint32_t cell_count;
	struct table recent; /* their first cells, since most notes repeat */
	size_t recent_memory;
	struct buf text;
};

struct notes notes_new(size_t memory);
/* Of at most 16 fields of the current record. Never returns 0. */
uint32_t notes_keep(struct notes *notes, const struct rec *in, const struct str *fields,
                    size_t count);
/* The fields will lie in `text`. Those of note 0 are empty. */
void notes_recall(struct notes *notes, uint32_t note, struct buf *text, struct str *fields,
                  size_t count);

#endif
