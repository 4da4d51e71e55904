#include "formats/ascend/ascend-internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "containers/json/json-mend.h"
#include "input/path.h"
#include "input/warning.h"
#include "mem.h"
#include "text/json.h"
#include "text/text.h"

bool
ascend_runs_collective(struct str name, struct str core)
{
	return str_ends(name, "AivKernel") || str_starts(name, "hcom_") ||
	       str_is(core, "COMMUNICATION");
}

enum event_class
ascend_kernel_class(struct sink *out, struct str name, struct str core)
{
	/* On the AI CPU, such a kernel only drives the collective's steps. */
	if (str_ends(name, "AicpuKernel") || str_is(core, "HCCL_AI_CPU"))
		return CLASS_NONE;
	return ascend_runs_collective(name, core) ? CLASS_COMM : sink_user_kernel_class(out, name);
}

enum event_class
ascend_task_class(struct str type)
{
	if (str_is(type, "MEMCPY_ASYNC"))
		return CLASS_MEMORY;
	return str_is(type, "EVENT_WAIT") || str_is(type, "EVENT_RECORD") ? CLASS_SYNC : CLASS_NONE;
}

struct str
ascend_mstx_type(int64_t number)
{
	static const char *const types[] = {"marker", "push/pop", "start/end", "marker_ex"};

	return (uint64_t)number < LENGTH(types) ? str_from(types[number]) : STR("");
}

#define MOST_SETTINGS ((size_t)16 << 20)

bool
ascend_read_settings(const char *path, struct buf *to)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	ssize_t got = -1;

	to->len = 0;
	while (fd >= 0 && to->len <= MOST_SETTINGS &&
	       (got = read(fd, buf_room(to, 4096), 4096)) > 0)
		to->len += (size_t)got;
	int cause = got > 0 ? EFBIG : errno;

	if (fd >= 0)
		close(fd);
	if (str_starts(buf_str(to), "\xef\xbb\xbf"))
		memset(to->ptr, ' ', 3);
	errno = cause;
	return got == 0;
}

/* NO_NUMBER unless the folder has exactly one profiler_info_N.json. */
static int64_t
rank_in(struct buf *path)
{
	DIR *folder = opendir(buf_cstr(path));
	size_t len = path->len, found = 0;
	int64_t rank = NO_NUMBER;
	struct buf json = {0}, scratch = {0};

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		struct str name = str_from(entry->d_name);

		if (!str_starts(name, "profiler_info_") || !str_ends(name, ".json"))
			continue;
		buf_add(path, name);
		found++;
		if (ascend_read_settings(buf_cstr(path), &json) && json_starts_whole(&json))
			num_int(json_text(json_get(buf_str(&json), STR("rank_id")), &scratch),
			        &rank);
		path->len = len;
	}
	if (folder)
		closedir(folder);
	buf_free(&json);
	buf_free(&scratch);
	return found == 1 && rank >= 0 ? rank : NO_NUMBER;
}

/* From the folder of a run's output, to that of its settings. */
static bool
go_up(struct buf *folder)
{
	size_t len = folder->len;

	buf_add(folder, STR("../ASCEND_PROFILER_OUTPUT"));
	bool is_output = path_exists(buf_cstr(folder));

	folder->len = len + strlen("../");
	return is_output;
}

void
ascend_find_rank(const char *path, struct sink *out)
{
	struct buf folder = {0};

	if (strcmp(path, "-") == 0)
		return;
	buf_add(&folder, path_folder(path));
	int64_t rank = rank_in(&folder);

	if (rank == NO_NUMBER && go_up(&folder))
		rank = rank_in(&folder);
	if (rank != NO_NUMBER)
		sink_set_rank(out, rank);
	buf_free(&folder);
}

static bool
read_metadata(struct buf *folder, struct buf *json)
{
	size_t len = folder->len;

	buf_add(folder, STR("profiler_metadata.json"));
	bool found = ascend_read_settings(buf_cstr(folder), json) && json_starts_whole(json);

	folder->len = len;
	return found;
}

struct str
ascend_find_groups(const char *path, struct buf *json)
{
	struct buf folder = {0};

	buf_add(&folder, path_folder(path));
	bool found = strcmp(path, "-") != 0 && (read_metadata(&folder, json) ||
	                                        (go_up(&folder) && read_metadata(&folder, json)));

	buf_free(&folder);
	return found ? json_get(buf_str(json), STR(ASCEND_GROUPS)) : STR("");
}

void
ascend_close_companion(struct input *in)
{
	if (*in->error)
		warning_tell((struct warning){.kind = WARNING_LEFT_OUT, .file = in->name},
		             "the timeline was read without the rest of this table: %s", in->error);
	input_close(in);
}
