/* Turns operands, which may be folders, into the list of sources to read. */
#ifndef PLAN_H
#define PLAN_H

#include "formats/reader.h"

struct plan_item {
	const char *path;
	const struct reader *reader; /* NULL if its content will tell */
	bool is_folder;              /* the reader gets an empty input with the folder's name */
	bool optional;               /* found in a folder, and skipped if it is no trace */

	/* Files of one run are adjacent, by format and then by part. */
	size_t run;                      /* the same number for all of them */
	const struct reader *run_reader; /* NULL unless the name is that of a run's file */
	struct run_member member;
};

struct plan {
	struct claim claim; /* first, so that it leads to the plan */
	struct plan_item *items;
	size_t count, cap;
	struct table seen; /* files and folders, so that none is read twice */
};

struct plan plan_make(char **operands);

#endif
