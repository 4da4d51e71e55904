/* An Ascend run is saved in several forms, which describe the same work: the fullest is read. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/ascend/ascend-internal.h"
#include "input/path.h"
#include "sink/words.h"

#define PYTORCH_OUTPUT "ASCEND_PROFILER_OUTPUT"
#define MSPROF_OUTPUT "mindstudio_profiler_output"
#define DATABASE "ascend_pytorch_profiler*.db"
#define TIMELINE "trace_view.json"
#define DEVICE_FOLDER "device_[0-9]*"
#define STAMP_DIGITS 14

/* Each list has the fullest form first. */
static const char *const pytorch_forms[] = {DATABASE, TIMELINE, "kernel_details.csv", NULL};
static const char *const msprof_databases[] = {"msprof_[0-9]*.db", NULL};
static const char *const msprof_forms[] = {"msprof_[0-9]*.json", "op_summary_*.csv", NULL};
static const char *const timelines_of_2023[] = {"msprof_[0-9]*.json", "msprof.json", NULL};

static bool
is_form(const char *path, const char *pattern)
{
	struct buf name = {0};

	buf_add(&name, path_uncompressed(path_base(path)));
	bool matches = fnmatch(pattern, buf_cstr(&name), 0) == 0;

	buf_free(&name);
	return matches;
}

/* That of the NULL which ends `forms`, if the file is none of them. */
static int
place_among(const char *path, const char *const *forms)
{
	int place = 0;

	while (forms[place] && !is_form(path, forms[place]))
		place++;
	return place;
}

/* Each export by msprof adds files with its date and time in their names. Empty without those. */
static struct str
stamp_of(const char *path)
{
	for (const char *at = path_base(path); *at; at++)
		if (strspn(at, "0123456789") >= STAMP_DIGITS)
			return (struct str){at, STAMP_DIGITS};
	return STR("");
}

/* What precedes the stamp. The slices of a large table have numbers there, and stamps of their own.
 */
static struct str
stem_of(const char *path)
{
	return stamp_of(path).len ? str_between(path, stamp_of(path).ptr) : STR("");
}

static bool
is_slice(const char *path)
{
	return strstr(path_base(path), "_slice_");
}

static bool
is_outdated(const char *path, struct listing listing, const char *pattern, const char *latest)
{
	if (!is_slice(latest) || !is_slice(path))
		return !str_eq(stamp_of(path), stamp_of(latest));
	for (size_t i = 0; i < listing.count; i++)
		if (is_form(listing.paths[i], pattern) &&
		    str_eq(stem_of(listing.paths[i]), stem_of(path)) &&
		    str_cmp(stamp_of(listing.paths[i]), stamp_of(path)) > 0)
			return true;
	return false;
}

static bool
add_form(struct claim *claim, struct listing listing, const char *pattern)
{
	const char *latest = "";
	struct str previous = STR("");

	for (size_t i = 0; i < listing.count; i++)
		if (is_form(listing.paths[i], pattern) &&
		    str_cmp(stamp_of(listing.paths[i]), stamp_of(latest)) >= 0)
			latest = listing.paths[i];
	for (size_t i = 0; i < listing.count; i++) {
		const char *path = listing.paths[i];

		if (!is_form(path, pattern) || is_outdated(path, listing, pattern, latest) ||
		    str_eq(path_uncompressed(path), previous))
			continue;
		claim->add(claim, path, NULL);
		previous = path_uncompressed(path);
	}
	return previous.len;
}

/* The path of `child`, if that is a folder in `parent`. */
static const char *
find_child(struct claim *claim, const char *parent, const char *child)
{
	const char *path = path_join(&claim->arena, parent, child);

	return path_is_folder(path) ? path : NULL;
}

/* The folder called `name`: `path` itself or its child. */
static const char *
find_output(struct claim *claim, const char *path, const char *name)
{
	return str_ends(path_trimmed(path), name) ? path : find_child(claim, path, name);
}

static bool
add_fullest(struct claim *claim, const char *folder, const char *const *forms)
{
	struct listing listing = folder ? path_list(folder, &claim->arena) : (struct listing){0};

	while (*forms && !add_form(claim, listing, *forms))
		forms++;
	return *forms;
}

static bool
is_named(struct claim *claim, const char *path, const char *pattern)
{
	return is_form(arena_keep(&claim->arena, path_trimmed(path)).ptr, pattern);
}

static bool
add_part_of_2023(struct claim *claim, const char *path)
{
	return add_fullest(claim, find_child(claim, path, "timeline"), timelines_of_2023) ||
	       add_fullest(claim, find_child(claim, path, "summary"), msprof_forms);
}

/*
 * In 2023 the host and each device had the folders timeline and summary, where msprof*.json has all
 * that the other timelines have. Late in that year the run got the same two, which join those.
 */
static bool
add_run_of_2023(struct claim *claim, const char *path)
{
	if (is_named(claim, path, DEVICE_FOLDER))
		return add_part_of_2023(claim, path);
	struct listing listing = path_list(path, &claim->arena);
	bool has_devices = false, found = false;

	for (size_t i = 0; i < listing.count; i++)
		has_devices |= is_form(listing.paths[i], DEVICE_FOLDER);
	if (!has_devices)
		return false;
	if (add_fullest(claim, find_child(claim, path, "timeline"), timelines_of_2023))
		return true;
	for (size_t i = 0; i < listing.count; i++)
		if (is_form(listing.paths[i], DEVICE_FOLDER))
			found |= add_part_of_2023(claim, listing.paths[i]);
	if (found)
		add_fullest(claim, find_child(claim, path, "host/timeline"), timelines_of_2023);
	return found || add_part_of_2023(claim, path);
}

static bool
claim_folder(const char *path, struct claim *claim)
{
	return add_fullest(claim, find_output(claim, path, PYTORCH_OUTPUT), pytorch_forms) ||
	       (find_child(claim, path, "host") && add_fullest(claim, path, msprof_databases)) ||
	       add_fullest(claim, find_output(claim, path, MSPROF_OUTPUT), msprof_forms) ||
	       add_run_of_2023(claim, path);
}

/* A claim that only lists what it is given. */
struct companions {
	struct claim claim;
	struct listing found;
};

static void
add_companion(struct claim *claim, const char *path, const struct reader *reader)
{
	struct listing *found = &((struct companions *)claim)->found;
	struct stat status;

	(void)reader;
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, R_OK) == 0)
		found->paths[found->count++] = (char *)path;
}

struct listing
ascend_find_companions(const char *path, const char *table, const char *msprof_table,
                       struct arena *arena)
{
	struct companions companions = {.claim.add = add_companion};
	bool by_msprof = timelines_of_2023[place_among(path, timelines_of_2023)];
	const char *folder = arena_keep(arena, path_folder(path)).ptr;
	char pattern[64];

	if (str_ends(str_from(folder), "timeline/"))
		folder = path_join(arena, folder, "../summary");
	if ((!by_msprof && !is_form(path, TIMELINE)) || !path_is_folder(folder) ||
	    access(folder, R_OK) != 0)
		return companions.found;
	struct listing listing = path_list(folder, arena);

	snprintf(pattern, sizeof pattern, by_msprof ? "%s_*.csv" : "%s.csv",
	         by_msprof ? msprof_table : table);
	companions.found.paths = arena_alloc(arena, (listing.count + 1) * sizeof *listing.paths);
	add_form(&companions.claim, listing, pattern);
	return companions.found;
}

/* People gather the databases of many ranks in one folder, and those are many runs. */
static bool
has_other_database(const char *path)
{
	struct buf name = {0};
	bool found = false;

	buf_add(&name, path_folder(path));
	DIR *folder = opendir(buf_cstr(&name));

	for (const struct dirent *entry; folder && !found && (entry = readdir(folder));)
		found = is_form(entry->d_name, DATABASE) &&
		        !str_eq(path_uncompressed(entry->d_name),
		                path_uncompressed(path_base(path)));
	if (folder)
		closedir(folder);
	buf_free(&name);
	return found;
}

static bool
replaces_copies(const struct reader *reader)
{
	(void)reader;
	return true;
}

static bool
replaces_nothing(const struct reader *reader)
{
	(void)reader;
	return false;
}

/* The files of one export by msprof end alike: msprof_0_1.json, task_time_0_1.json. */
static bool
in_export(const char *path, struct run_member *member)
{
	static const char *const forms[] = {
		"msprof_[0-9]*.db",        "msprof_[0-9]*.json", "op_summary_[0-9]*.csv",
		"task_time_[0-9]*.json",   "hccl_[0-9]*.json",   "acl_[0-9]*.json",
		"runtime_api_[0-9]*.json", "ge_[0-9]*.json",     NULL};
	enum { FIRST_LAYER = 3 };
	int format = place_among(path, forms);
	const char *number = strpbrk(path_base(path), "0123456789");

	if (!forms[format])
		return false;
	*member = (struct run_member){.run = {number - 1, strcspn(number - 1, ".")},
	                              .role = RUN_WHOLE,
	                              .format = format,
	                              .replaces_copies = format < FIRST_LAYER ? replaces_copies
	                                                                      : replaces_nothing};
	return true;
}

bool
ascend_in_run(const char *path, struct run_member *member)
{
	const char *const *totals =
		LIST("op_statistic.csv", "api_statistic.csv", "step_trace_time.csv", "analysis.db");
	int format = place_among(path, pytorch_forms);
	bool known = pytorch_forms[format] ||
	             words_any(path_uncompressed(path_base(path)), str_is, totals);

	if (!known)
		return in_export(path, member);
	if (format == 0 && has_other_database(path))
		return false;
	*member = (struct run_member){.run = STR("/ascend"),
	                              .role = RUN_WHOLE,
	                              .format = format,
	                              .replaces_copies = replaces_copies};
	return true;
}

static bool
is_any_form(const char *path, const char *const *forms)
{
	return forms[place_among(path, forms)];
}

/* Under --from this gets the files that claim_folder chose, and those that were operands. */
static int
read_form(struct input *in, struct sink *out)
{
	if (!is_any_form(in->name, pytorch_forms) && !is_any_form(in->name, msprof_databases) &&
	    !is_any_form(in->name, msprof_forms) && !is_any_form(in->name, timelines_of_2023))
		return input_refuse(in, "is not a folder");
	const struct reader *reader = reader_for(in);

	return reader ? reader->read(in, out) : -1;
}

const struct reader ascend_folder_reader = {
	.name = "ascend-folder", .read = read_form, .claim_folder = claim_folder};
