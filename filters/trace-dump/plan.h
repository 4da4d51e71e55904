/* Turns operands, which may be folders, into the list of sources to read. */
#ifndef PLAN_H
#define PLAN_H

#include "reader.h"

struct plan_item {
	const char *path;
	const struct reader *reader; /* NULL if its content will tell */
	bool is_folder;              /* the reader gets an empty input with the folder's name */
	bool optional;               /* found in a folder, and skipped if it is no trace */
};

struct plan {
	struct plan_item *items;
	size_t count, cap;
	struct table seen; /* files and folders, so that none is read twice */
	struct arena arena;
};

struct plan plan_make(char **operands);
/* For claim_folder: a file or folder that must be read, with `reader` unless that is NULL. */
void plan_add(struct plan *plan, const char *path, const struct reader *reader);

/* True if the name has an ending that profilers give their traces. */
bool plan_looks_like_trace(const char *path);

struct listing {
	char **paths; /* "folder/name", sorted, without hidden files */
	size_t count;
};

/* A folder that cannot be read is trouble. The listing lasts as long as `arena`. */
struct listing plan_list(const char *folder, struct arena *arena);

#endif
