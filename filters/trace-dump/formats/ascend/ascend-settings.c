/* The small files that lie beside an Ascend run's events. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "containers/json/json-mend.h"
#include "formats/ascend/ascend-internal.h"
#include "input/path.h"
#include "text/json.h"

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
