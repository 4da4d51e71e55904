/* Finds the parts of a PROF_* folder. */
#include "formats/ascend/msproftx-internal.h"

#include <stdio.h>

#include "input/path.h"
#include "mem.h"
#include "sink/words.h"

#define SORT_MEMORY ((size_t)8 << 20)

static bool
is_host_part(struct arena *arena, const char *folder)
{
	static const char *const signs[] = {"host_start.log", "start_info", "sqlite/msproftx.db",
	                                    "data/aging.additional.msproftx.slice_0"};

	for (size_t i = 0; i < LENGTH(signs); i++)
		if (path_exists(path_join(arena, folder, signs[i])))
			return true;
	return false;
}

/* The host folder stands for the marks alone, where the whole one has a fuller form. */
static bool
claim_folder(const char *path, struct claim *claim)
{
	struct arena arena = {0};
	const char *folder = arena_keep(&arena, path_trimmed(path)).ptr;

	if (strcmp(path_base(folder), "host") == 0) {
		struct str above = path_folder(folder);

		above.len -= above.len > 1;
		folder = arena_keep(&arena, above).ptr;
	}
	bool found = is_host_part(&arena, path_join(&arena, folder, "host"));

	if (found)
		claim->add(claim, *folder ? folder : "/", &msproftx_reader);
	arena_free(&arena);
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

/* NULL if msprof has not parsed the part. */
static const char *
find_database(struct msproftx *file, const struct part *part)
{
	const char *name = part->device == MSPROFTX_HOST ? "msproftx" : "step_trace";

	for (const char *const *ending = LIST("", ".gz", ".zst"); *ending; ending++) {
		file->text.len = 0;
		buf_printf(&file->text, "sqlite/%s.db%s", name, *ending);
		const char *path = path_join(&file->arena, part->path, buf_cstr(&file->text));

		if (path_exists(path))
			return path;
	}
	return NULL;
}

static void
read_part(struct msproftx *file, struct part *part)
{
	const char *parsed = find_database(file, part);
	const char *raw = path_join(&file->arena, part->path, "data");

	if (parsed)
		msproftx_read_database(file, part, parsed);
	else if (path_exists(raw))
		msproftx_read_raw(file, part, raw);
}

static int
read_folder(struct input *in, struct sink *out)
{
	struct msproftx file = {.in = in, .out = out};

	if (!path_is_folder(in->name))
		return input_refuse(in, "is not a PROF_* folder");
	struct listing listing = path_list(in->name, &file.arena);

	file.by_id = sorter_new(SORT_MEMORY);
	sink_set_epoch(out, 0);
	for (size_t i = 0; i < listing.count; i++) {
		struct str name = str_from(path_base(listing.paths[i]));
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
	.name = "msproftx", .read = read_folder, .claim_folder = claim_folder};
