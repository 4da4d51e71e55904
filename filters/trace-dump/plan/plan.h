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
	struct plan_item *items;
	size_t count, cap;
	struct table seen; /* files and folders, so that none is read twice */
	struct arena arena;
};

struct plan plan_make(char **operands);
/* For claim_folder: a file or folder that must be read, with `reader` unless that is NULL. */
void plan_add(struct plan *plan, const char *path, const struct reader *reader);

/* Brings the files of each run together, where the first of them stood. */
void plan_group_runs(struct plan *plan);

/* The path without an ending that says how it is compressed. */
struct str plan_uncompressed_name(const char *path);
/* True if the name has an ending that profilers give their traces. */
bool plan_looks_like_trace(const char *path);
bool plan_looks_like_database(const char *path);
/* True if only a trace has such a name, so that other content is damage. */
bool plan_must_be_trace(const struct plan_item *item);

struct listing {
	char **paths; /* "folder/name", sorted, without hidden files */
	size_t count;
};

/* A folder that cannot be read is trouble. The listing lasts as long as `arena`. */
struct listing plan_list(const char *folder, struct arena *arena);

#endif
