/* Finds the parts of a PROF_* folder. */
#include "msproftx.h"

#include <stdio.h>
#include <sys/stat.h>

#include "mem.h"
#include "plan.h"

#define SORT_MEMORY ((size_t)8 << 20)

static bool
exists(const char *folder, const char *name)
{
	struct buf path = {0};
	struct stat status;

	buf_printf(&path, "%s/%s", folder, name);
	bool found = stat(buf_cstr(&path), &status) == 0;

	buf_free(&path);
	return found;
}

static bool
is_host_part(const char *folder)
{
	return exists(folder, "host_start.log") || exists(folder, "start_info") ||
	       exists(folder, "sqlite/msproftx.db") ||
	       exists(folder, "data/aging.additional.msproftx.slice_0");
}

/* The host folder stands for the marks alone, where the whole one has a fuller form. */
static bool
claim(const char *path, struct plan *plan)
{
	struct str name = str_from(path);
	struct buf folder = {0};

	while (name.len > 1 && str_ends(name, "/"))
		name.len--;
	bool names_host = str_is(name, "host") || str_ends(name, "/host");

	buf_printf(&folder, "%.*s%s", (int)name.len, name.ptr, names_host ? "" : "/host");
	bool found = is_host_part(buf_cstr(&folder));

	folder.len -= MIN(folder.len, strlen("/host"));
	if (found)
		plan_add(plan, folder.len ? buf_cstr(&folder) : ".", &msproftx_reader);
	buf_free(&folder);
	return found;
}

bool
msproftx_fail(struct msproftx *file, const char *path, const char *format, ...)
{
	char *error = file->in->error;
	va_list args;

	if (*error)
		return false;
	size_t len = (size_t)snprintf(error, INPUT_MESSAGE, "%.700s: ", path);

	va_start(args, format);
	vsnprintf(error + len, INPUT_MESSAGE - len, format, args);
	va_end(args);
	return false;
}

const char *
msproftx_path(struct msproftx *file, const char *folder, const char *name)
{
	file->text.len = 0;
	buf_printf(&file->text, "%s/%s", folder, name);
	return arena_keep(&file->arena, buf_str(&file->text)).ptr;
}

static void
read_part(struct msproftx *file, struct part *part)
{
	const char *database =
		part->device == MSPROFTX_HOST ? "sqlite/msproftx.db" : "sqlite/step_trace.db";

	if (exists(part->path, database))
		msproftx_read_database(file, part, msproftx_path(file, part->path, database));
	else if (exists(part->path, "data"))
		msproftx_read_raw(file, part, msproftx_path(file, part->path, "data"));
}

static int
read_folder(struct input *in, struct sink *out)
{
	struct msproftx file = {.in = in, .out = out};

	if (!exists(in->name, "host"))
		return input_refuse(in, "is not a PROF_* folder");
	struct listing listing = plan_list(in->name, &file.arena);

	file.by_id = sorter_new(SORT_MEMORY);
	sink_set_epoch(out, 0);
	for (size_t i = 0; i < listing.count; i++) {
		struct str name = str_from(strrchr(listing.paths[i], '/') + 1);
		struct part *part = arena_alloc(&file.arena, sizeof *part);

		*part = (struct part){.path = listing.paths[i], .device = MSPROFTX_HOST};
		if (str_is(name, "host") ||
		    (str_starts(name, "device_") &&
		     num_int(str_after(name, strlen("device_")), &part->device) &&
		     part->device >= 0))
			read_part(&file, part);
	}
	msproftx_put_marks(&file);
	if (!file.marks)
		input_refuse(in, "holds no msproftx or mstx marks; for its other events run msprof "
		                 "--export=on --output=FOLDER first");
	sorter_free(file.by_id);
	arena_free(&file.arena);
	buf_free(&file.args);
	buf_free(&file.link);
	buf_free(&file.text);
	return *in->error ? -1 : 0;
}

const struct reader msproftx_reader = {
	.name = "msproftx", .read = read_folder, .claim_folder = claim};
