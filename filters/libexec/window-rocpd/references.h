/*
 * Which rows of a table lose all references to them, as two functions of SQL. TARGET is a number
 * below TARGETS that stands for the table.
 *
 * refer(TARGET, id, kept) notes that a row which is kept, or not, refers to `id`, and gives `kept`.
 * is_abandoned(TARGET, id) is true if rows referred to `id`, and none of them was kept.
 */
#ifndef REFERENCES_H
#define REFERENCES_H

#include <sqlite3.h>

#include "spill/disk-array.h"

enum target { TARGET_EVENT, TARGET_TIMESTAMP, TARGETS };

struct references {
	struct disk_array uses;
	sqlite3_stmt *add_far, *find_far;
};

/* Starts with none. False if SQLite failed. The functions may be used until it is closed. */
bool references_open(struct references *references, sqlite3 *db);
void references_close(struct references *references);

#endif
