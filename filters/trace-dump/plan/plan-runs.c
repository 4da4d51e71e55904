/* Finds, by their names, the files that one run of a profiler wrote. */
#include <stdlib.h>
#include <sys/stat.h>

#include "input/path.h"
#include "input/warning.h"
#include "mem.h"
#include "plan/plan.h"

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

void
plan_group_runs(struct plan *plan)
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
