#include "input/path.h"

#include <stdio.h>
#include <sys/stat.h>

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
