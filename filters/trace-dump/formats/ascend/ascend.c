#include "formats/ascend/ascend-internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "containers/json/json-mend.h"
#include "input/path.h"
#include "mem.h"
#include "sink/comm.h"
#include "text/json.h"
#include "text/text.h"

/* In the order of HCCL's own numbers. */
static const struct {
	const char *name;
	int64_t size;
} data_types[] = {
	{"INT8", 1},  {"INT16", 2},  {"INT32", 4},   {"FP16", 2},   {"FP32", 4},
	{"INT64", 8}, {"UINT64", 8}, {"UINT8", 1},   {"UINT16", 2}, {"UINT32", 4},
	{"FP64", 8},  {"BFP16", 2},  {"INT128", 16},
};

enum event_class
ascend_task_class(struct str type)
{
	if (str_is(type, "MEMCPY_ASYNC"))
		return CLASS_MEMORY;
	return str_is(type, "EVENT_WAIT") || str_is(type, "EVENT_RECORD") ? CLASS_SYNC : CLASS_NONE;
}

struct str
ascend_data_type(int64_t number)
{
	return (uint64_t)number < LENGTH(data_types) ? str_from(data_types[number].name) : STR("");
}

struct str
ascend_mstx_type(int64_t number)
{
	static const char *const types[] = {"marker", "push/pop", "start/end", "marker_ex"};

	return (uint64_t)number < LENGTH(types) ? str_from(types[number]) : STR("");
}

void
ascend_add_collective(struct buf *args, struct str name, struct str data_type, int64_t count)
{
	const char *collective = comm_collective(name);
	int64_t bytes;

	if (collective)
		json_add_text(args, "collective", str_from(collective));
	for (size_t i = 0; i < LENGTH(data_types) && count >= 0; i++)
		if (str_is(data_type, data_types[i].name) &&
		    !__builtin_mul_overflow(count, data_types[i].size, &bytes))
			json_add_int(args, "bytes", bytes);
}

void
ascend_add_group_of_name(struct buf *args, struct str name)
{
	const char *at = text_find(name, STR("__"));
	struct str rest = at ? str_between(at + 2, name.ptr + name.len) : (struct str){0}, group;

	if (str_split(&rest, '_', &group) && rest.ptr && group.len)
		comm_add_group(args, group);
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

void
ascend_find_rank(const char *path, struct sink *out)
{
	struct buf folder = {0};

	if (strcmp(path, "-") == 0)
		return;
	buf_add(&folder, path_folder(path));
	int64_t rank = rank_in(&folder);
	size_t len = folder.len;

	buf_add(&folder, STR("../ASCEND_PROFILER_OUTPUT"));
	if (rank == NO_NUMBER && path_exists(buf_cstr(&folder))) {
		folder.len = len + strlen("../");
		rank = rank_in(&folder);
	}
	if (rank != NO_NUMBER)
		sink_set_rank(out, rank);
	buf_free(&folder);
}
