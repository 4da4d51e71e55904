/*
 * Ascend's dialect of Chrome JSON. ascend-json.c takes the events, ascend-json-tracks.c then works
 * out whose tracks they are on, and ascend-json-amend.c gives the records what that showed.
 */
#ifndef ASCEND_JSON_INTERNAL_H
#define ASCEND_JSON_INTERNAL_H

#include "formats/ascend/ascend-internal.h"
#include "formats/chrome/chrome.h"

/* What a track's events have shown it to be. A process's name may come after its events. */
enum ascend_role {
	ROLE_UNKNOWN,
	ROLE_PYTORCH,
	ROLE_PYTHON,
	ROLE_CANN,
	ROLE_UNMARKED_CALLS, /* CANN's calls of 2023, which only their process tells */
	ROLE_COUNTER,
	ROLE_STREAM, /* this and what follows are on a device */
	ROLE_COLLECTIVES,
	ROLE_DERIVED, /* planes and overlap lanes, which show work a second time */
};

/* The connection ids of one track's collectives, from 64 * `block` on. */
struct ascend_ids {
	const struct ascend_note *note;
	int64_t block;
	uint64_t bits;
};

struct ascend_json {
	bool suspected;           /* the first slice, or a name, looks like Ascend's */
	bool certain;             /* a name or a connection id has borne that out */
	struct table npu_pids;    /* int64_t: the NPU that a label puts each on, or NO_NUMBER */
	struct table connections; /* of ascend_ids, by track and block */
	struct buf text;
	struct ascend_details *details;
	bool sought_details;

	/* For amending, as the records are written. */
	struct ascend_ids *sorted_connections;
	size_t connection_blocks;
	struct buf new_links, new_args, data_type, algorithm;
	bool has_calls; /* false at profiling level 0 */
	bool has_collectives;
	bool has_ranks; /* several, each of which counts its ids from the start */
};

struct ascend_note {
	enum ascend_role role;
	struct ascend_json *file;
	int64_t owner;             /* the rank, where the file has several; else 0 */
	struct ascend_group group; /* as far as this track tells; a group's own track learns all */
};

/* A process's name, less the rank that a tool for merging timelines has put after it. */
struct ascend_process {
	struct str name;
	int64_t rank;     /* or NO_NUMBER */
	bool rank_in_pid; /* the rank's digits follow those of the pid too */
};

struct ascend_note *ascend_note_of(struct chrome *chrome, struct ascend_json *file,
                                   struct track *track);
struct ascend_process ascend_process_named(struct str stated);
/* Gives the tracks the names and ids that they have in the database. */
void ascend_finish_tracks(struct chrome *chrome, struct ascend_json *file);
/* Call it after that. */
void ascend_start_amending(struct chrome *chrome, struct ascend_json *file);
bool ascend_amend(struct event *event);

#endif
