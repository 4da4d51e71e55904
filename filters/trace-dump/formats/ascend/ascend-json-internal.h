/* trace_view.json: ascend-json.c takes its events, and ascend-json-tracks.c names its tracks. */
#ifndef ASCEND_JSON_INTERNAL_H
#define ASCEND_JSON_INTERNAL_H

#include "formats/chrome/chrome.h"

/* Precedes the id of an MsTx flow, which could equal a connection's. */
#define ASCEND_MARK_PREFIX "tx"

/* What a track's events have shown it to be. A process's name may come after its events. */
enum ascend_role {
	ROLE_UNKNOWN,
	ROLE_PYTORCH,
	ROLE_PYTHON,
	ROLE_CANN,
	ROLE_COUNTER,
	ROLE_STREAM, /* this and what follows are on a device */
	ROLE_COLLECTIVES,
	ROLE_DERIVED, /* planes and overlap lanes, which show work a second time */
};

/* 64 connection ids, from 64 * `block` on. */
struct ascend_ids {
	int64_t block;
	uint64_t bits;
};

/* What amending needs. It lasts until the records are written. */
struct ascend_facts {
	struct ascend_ids *collectives; /* sorted */
	size_t collective_blocks;
	bool has_calls; /* false at profiling level 0 */
	char link[512]; /* an amended record's */
};

struct ascend_note {
	enum ascend_role role;
	struct ascend_facts *facts;
};

struct ascend_json {
	struct ascend_facts *facts;
	struct table collectives; /* of ascend_ids, by block */
	bool certain;             /* a name or a connection id has borne out the first slice */
	struct buf text;
};

struct ascend_note *ascend_json_note(struct chrome *chrome, struct track *track);

#endif
