#include "plan/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "input/path.h"
#include "input/warning.h"
#include "mem.h"
#include "msg.h"
#include "sink/words.h"

static void
add_item(struct plan *plan, struct plan_item item)
{
	item.path = arena_keep(&plan->claim.arena, str_from(item.path)).ptr;
	MEM_ROOM(plan->items, plan->count, plan->cap);
	plan->items[plan->count++] = item;
}

static bool
is_new(struct plan *plan, const struct stat *status)
{
	const uint64_t identity[] = {status->st_dev, status->st_ino};
	bool fresh;

	table_get(&plan->seen, KEY_OF(identity), &fresh);
	return fresh;
}

/* A package of rocpd may point at a file that another package holds. */
static void
add_claimed(struct claim *claim, const char *path, const struct reader *reader)
{
	struct plan *plan = (struct plan *)claim;
	struct stat status;

	if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !is_new(plan, &status))
		warning_skip(path, "it is among the inputs already");
	else
		add_item(plan, (struct plan_item){.path = path,
		                                  .reader = reader,
		                                  .is_folder = path_is_folder(path)});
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
		if ((*reader)->claim_folder && (*reader)->claim_folder(path, &plan->claim))
			return;
	struct listing listing = path_list(path, &plan->claim.arena);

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

/* A folder can be spelt in many ways, so the key has its inode. False if it is no plain file. */
static bool
put_run_key(struct buf *key, const struct plan_item *item)
{
	struct stat status;

	if (strcmp(item->path, "-") == 0 || stat(item->path, &status) != 0 ||
	    !S_ISREG(status.st_mode))
		return false;
	key->len = 0;
	buf_add(key, path_folder(item->path));
	if (stat(buf_cstr(key), &status) != 0)
		return false;
	key->len = 0;
	buf_add(key, KEY_OF(status.st_dev));
	buf_add(key, KEY_OF(status.st_ino));
	buf_add(key, item->member.run);
	return true;
}

static void
number_runs(struct plan *plan)
{
	struct table runs = TABLE_OF(size_t);
	struct buf key = {0};

	for (size_t i = 0; i < plan->count; i++) {
		struct plan_item *item = &plan->items[i];
		const struct reader *const *reader = readers;
		bool fresh;

		item->run = i;
		while (*reader &&
		       !((*reader)->in_run && (*reader)->in_run(item->path, &item->member)))
			reader++;
		if (!*reader || item->reader || !put_run_key(&key, item))
			continue;
		size_t *run = table_get(&runs, buf_str(&key), &fresh);

		item->run = *run = fresh ? i : *run;
		item->run_reader = *reader;
	}
	table_free(&runs);
	buf_free(&key);
}

static int
compare_items(const void *left, const void *right)
{
	const struct plan_item *a = left, *b = right;

	if (a->run != b->run)
		return a->run < b->run ? -1 : 1;
	if (a->member.format != b->member.format)
		return a->member.format - b->member.format;
	if (a->member.part != b->member.part)
		return a->member.part - b->member.part;
	return strcmp(a->path, b->path);
}

/* As `gunzip -k` leaves them. */
static bool
is_same_part(const struct plan_item *a, const struct plan_item *b)
{
	return a->run == b->run && a->member.role == RUN_PART && b->member.role == RUN_PART &&
	       a->member.part == b->member.part;
}

/* Brings the files of each run together, where the first of them stood. */
static void
group_runs(struct plan *plan)
{
	size_t kept = MIN(plan->count, 1);

	number_runs(plan);
	if (plan->count)
		qsort(plan->items, plan->count, sizeof *plan->items, compare_items);
	for (size_t i = 1; i < plan->count; i++) {
		const struct plan_item *before = &plan->items[kept - 1];

		if (is_same_part(before, &plan->items[i]))
			warning_skip(plan->items[i].path, "a copy of %s", before->path);
		else
			plan->items[kept++] = plan->items[i];
	}
	plan->count = kept;
}

struct plan
plan_make(char **operands)
{
	struct plan plan = {.claim.add = add_claimed, .seen = TABLE_OF(char)};

	if (!*operands)
		add_path(&plan, "-", false);
	for (; *operands; operands++)
		add_path(&plan, *operands, false);
	group_runs(&plan);
	return plan;
}
