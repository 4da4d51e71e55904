#include "input/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "msg.h"

const char *
path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

struct str
path_folder(const char *path)
{
	const char *base = path_base(path);

	return base == path ? STR("./") : str_between(path, base);
}

struct str
path_trimmed(const char *path)
{
	struct str trimmed = str_from(path);

	while (str_ends(trimmed, "/"))
		trimmed.len--;
	return trimmed;
}

const char *
path_join(struct arena *arena, const char *folder, const char *name)
{
	size_t size = strlen(folder) + strlen(name) + sizeof "/";
	char *path = arena_alloc(arena, size);

	snprintf(path, size, "%s%s%s", folder, str_ends(str_from(folder), "/") ? "" : "/", name);
	return path;
}

bool
path_exists(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0;
}

bool
path_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

struct str
path_uncompressed(const char *path)
{
	struct str name = str_from(path);

	name.len -= str_ends(name, ".gz") ? 3 : str_ends(name, ".zst") ? 4 : 0;
	return name;
}

static int
is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

struct listing
path_list(const char *folder, struct arena *arena)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_visible, alphasort);

	if (count < 0)
		msg_fail("%s: %s", folder, strerror(errno));
	struct listing listing = {arena_alloc(arena, (size_t)count * sizeof(char *)),
	                          (size_t)count};

	for (int i = 0; i < count; i++) {
		listing.paths[i] = (char *)path_join(arena, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return listing;
}
