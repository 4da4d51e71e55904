/*
 * A package of rocpd is a folder NAME.rpdb whose index.yaml lists databases, which may lie
 * elsewhere. `files` is one path or a list, from the folder, and a path may have wildcards.
 *
 *   rocprofiler-sdk:
 *     rocpd:
 *       files:
 *       - ../run/717_results.db
 */
#include <glob.h>

#include "formats/amd/rocm-internal.h"
#include "input/path.h"
#include "msg.h"
#include "text/text.h"

#define MAX_INDEX ((size_t)4 << 20)

struct package {
	const char *folder, *index;
	struct claim *claim;
	size_t count;
};

static void
add_database(struct package *package, struct str name)
{
	struct arena *arena = &package->claim->arena;
	glob_t found;

	name = text_trim(name);
	if (name.len >= 2 && strchr("'\"", name.ptr[0]) && name.ptr[name.len - 1] == name.ptr[0])
		name = (struct str){name.ptr + 1, name.len - 2};
	if (!name.len)
		return;
	const char *path = arena_keep(arena, name).ptr;

	path = *path == '/' ? path : path_join(arena, package->folder, path);
	package->count++;
	if (path_exists(path)) {
		package->claim->add(package->claim, path, &rocpd_reader);
		return;
	}
	if (glob(path, 0, NULL, &found) != 0)
		msg_fail("%s: lists %.*s, which does not exist", package->index, STR_SHOWN(name));
	for (size_t i = 0; i < found.gl_pathc; i++)
		package->claim->add(package->claim, found.gl_pathv[i], &rocpd_reader);
	globfree(&found);
}

static bool
next_line(struct str *rest, struct str *line)
{
	if (!str_split(rest, '\n', line))
		return false;
	const char *comment = str_starts(*line, "#") ? line->ptr : text_find(*line, STR(" #"));

	*line = text_trim(comment ? str_between(line->ptr, comment) : *line);
	return true;
}

static void
read_index(struct package *package, struct str rest)
{
	struct str line = STR(""), name;

	while (!str_starts(line, "files:"))
		if (!next_line(&rest, &line))
			return;
	line = text_trim(str_after(line, strlen("files:")));
	if (str_starts(line, "[") && str_ends(line, "]")) {
		for (line = (struct str){line.ptr + 1, line.len - 2}; str_split(&line, ',', &name);)
			add_database(package, name);
	} else if (line.len) {
		add_database(package, line);
	} else {
		while (next_line(&rest, &line) && (!line.len || str_starts(line, "- ")))
			add_database(package, str_after(line, line.len > 0));
	}
}

bool
rocm_claim_package(const char *path, struct claim *claim)
{
	struct package package = {path, path_join(&claim->arena, path, "index.yaml"), claim, 0};

	if (!str_ends(path_trimmed(path), ".rpdb") || !path_exists(package.index))
		return false;
	struct input *in = input_open(package.index);
	struct str text = input_peek(in, MAX_INDEX + 1);

	if (text.len > MAX_INDEX)
		msg_fail("%s: the index is longer than 4 MiB", package.index);
	if (*in->error)
		msg_fail("%s", in->error);
	read_index(&package, text);
	if (!package.count)
		msg_fail("%s: no database is listed under files", package.index);
	input_close(in);
	return true;
}
