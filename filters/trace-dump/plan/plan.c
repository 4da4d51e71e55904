#include "plan/plan.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "input/path.h"
#include "input/warning.h"
#include "mem.h"
#include "msg.h"
#include "sink/words.h"

static int
is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

struct listing
plan_list(const char *folder, struct arena *arena)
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

static void
add_item(struct plan *plan, struct plan_item item)
{
	item.path = arena_keep(&plan->arena, str_from(item.path)).ptr;
	MEM_ROOM(plan->items, plan->count, plan->cap);
	plan->items[plan->count++] = item;
}

void
plan_add(struct plan *plan, const char *path, const struct reader *reader)
{
	add_item(plan, (struct plan_item){
			       .path = path, .reader = reader, .is_folder = path_is_folder(path)});
}

static bool
is_new(struct plan *plan, const struct stat *status)
{
	const uint64_t identity[] = {status->st_dev, status->st_ino};
	bool fresh;

	table_get(&plan->seen, KEY_OF(identity), &fresh);
	return fresh;
}

/* SQLite reads these with their database. */
static bool
is_journal(const struct listing *listing, size_t place)
{
	struct str name = str_from(listing->paths[place]);

	if (!str_ends(name, "-wal") && !str_ends(name, "-shm"))
		return false;
	name.len -= strlen("-wal");
	while (place--)
		if (str_is(name, listing->paths[place]))
			return true;
	return false;
}

static void add_path(struct plan *plan, const char *path, bool optional);

static void
add_folder(struct plan *plan, const char *path)
{
	for (const struct reader *const *reader = readers; *reader; reader++)
		if ((*reader)->claim_folder && (*reader)->claim_folder(path, plan))
			return;
	struct listing listing = plan_list(path, &plan->arena);

	for (size_t i = 0; i < listing.count; i++)
		if (!is_journal(&listing, i))
			add_path(plan, listing.paths[i], true);
}

static void
add_path(struct plan *plan, const char *path, bool optional)
{
	struct stat status;
	size_t before = plan->count;

	if (strcmp(path, "-") == 0) {
		add_item(plan, (struct plan_item){.path = path});
		return;
	}
	if (stat(path, &status) != 0)
		msg_fail("%s: %s", path, strerror(errno));
	if (!is_new(plan, &status)) {
		warning_skip(path, "it is among the inputs already");
	} else if (S_ISDIR(status.st_mode)) {
		add_folder(plan, path);
		if (!optional && plan->count == before)
			msg_fail("%s: the folder holds no trace", path);
	} else if (S_ISREG(status.st_mode) || !optional) {
		add_item(plan, (struct plan_item){.path = path, .optional = optional});
	} else {
		warning_skip(path, "not a regular file");
	}
}

struct plan
plan_make(char **operands)
{
	struct plan plan = {.seen = TABLE_OF(char)};

	if (!*operands)
		add_path(&plan, "-", false);
	for (; *operands; operands++)
		add_path(&plan, *operands, false);
	plan_group_runs(&plan);
	return plan;
}

struct str
plan_uncompressed_name(const char *path)
{
	struct str name = str_from(path);

	name.len -= str_ends(name, ".gz") ? 3 : str_ends(name, ".zst") ? 4 : 0;
	return name;
}

bool
plan_looks_like_database(const char *path)
{
	static const char *const endings[] = {".db", ".rpd", ".sqlite", NULL};

	return words_any(plan_uncompressed_name(path), str_ends, endings);
}

bool
plan_looks_like_trace(const char *path)
{
	static const char *const endings[] = {".json",           ".gz",    ".zst", ".pftrace",
	                                      ".perfetto-trace", ".proto", ".pb",  NULL};

	return words_any(str_from(path), str_ends, endings) || plan_looks_like_database(path);
}

bool
plan_must_be_trace(const struct plan_item *item)
{
	static const char *const endings[] = {".trace.json", ".pftrace",    ".perfetto-trace",
	                                      ".rpd",        "_results.db", NULL};

	return words_any(plan_uncompressed_name(item->path), str_ends, endings) ||
	       (item->run_reader && item->member.role == RUN_PART);
}
