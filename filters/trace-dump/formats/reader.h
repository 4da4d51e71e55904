/* A reader knows one format. Decompressing, sorting and escaping are done for it. */
#ifndef READER_H
#define READER_H

#include "sink/words.h"

struct reader;

/* Takes the files that a reader picks from a folder. */
struct claim {
	/* A file or folder that must be read, with `reader` unless that is NULL. */
	void (*add)(struct claim *claim, const char *path, const struct reader *reader);
	struct arena arena; /* for the reader's paths and listings */
};

enum run_role {
	RUN_PART,  /* one of the files that the reader's read_run takes together */
	RUN_ASIDE, /* the same, but it holds no events, as statistics do */
	RUN_WHOLE, /* the whole run in one file, of any format */
};

/* What a file's name says about the run of a profiler that wrote it. */
struct run_member {
	struct str run; /* the files of one folder that agree on this are one run */
	enum run_role role;
	int format;        /* of the formats in which a run was saved, the lowest is read */
	int part;          /* the order among parts; an aside may share its number */
	size_t prefix_len; /* of the path: the source's name, if there are several parts */
	/* True if a file of this name, read by `reader`, makes the run's other formats copies. */
	bool (*replaces_copies)(const struct reader *reader);
};

/* The files of one run. Each is closed, and its error reported, when the next is asked for. */
struct run_files {
	struct input *(*next)(struct run_files *files); /* NULL after the last */
	/* Stands for the whole run, and takes the errors that belong to no one file. */
	struct input *whole;
};

struct reader {
	const char *name; /* for --from */
	/*
	 * Optional: how profilers end the names of such files, and the endings that only a trace
	 * has, so that other content under them is damage. Content, not the name, picks the reader.
	 */
	const char *const *endings, *const *sure_endings;
	bool only_refuses;   /* it says why such a file cannot be read */
	bool reads_database; /* which takes memory of its own */
	/* Looks at the start of the input with input_peek, and takes nothing. NULL for folders
	 * only. */
	bool (*probe)(struct input *in);
	/* Returns 0, or what input_fail or input_refuse returned. Earlier events are kept. */
	int (*read)(struct input *in, struct sink *out);
	/*
	 * Optional, for a format whose folders have a layout. If `path` is such a folder, adds what
	 * to read of it to the claim, and returns true.
	 */
	bool (*claim_folder)(const char *path, struct claim *claim);
	/* Optional, for a profiler that writes several files a run; read_run is for RUN_PART. */
	bool (*in_run)(const char *path, struct run_member *member);
	void (*read_run)(struct run_files *files, struct sink *out);
};

/* In readers.c, in the order in which they are tried; NULL ends it. */
extern const struct reader *const readers[];

/* An unknown name is fatal. */
const struct reader *reader_named(const char *name);
/* NULL, with the cause in the input's error, if no reader knows it. */
const struct reader *reader_for(struct input *in);
/* A reader that has this file's ending, or with `sure` as a sure one; else NULL. */
const struct reader *reader_by_ending(const char *path, bool sure);

#endif
