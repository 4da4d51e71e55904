/* The parts of a path, and what is there. */
#ifndef PATH_H
#define PATH_H

#include "base/arena.h"

/* What follows the last slash. */
const char *path_base(const char *path);
/* What precedes that, with the slash; "./" if there is none. */
struct str path_folder(const char *path);
/* Without the slashes at its end. */
struct str path_trimmed(const char *path);
/* "folder/name", which lasts as long as `arena`. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
/* The path without an ending that says how it is compressed. */
struct str path_uncompressed(const char *path);

bool path_exists(const char *path);
bool path_is_folder(const char *path);

struct listing {
	char **paths; /* "folder/name", sorted, without hidden files */
	size_t count;
};

/* A folder that cannot be read ends the tool. The listing lasts as long as `arena`. */
struct listing path_list(const char *folder, struct arena *arena);

#endif
