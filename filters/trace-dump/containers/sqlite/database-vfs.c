/*
 * The files that SQLite sees. Left to itself, even a reader creates -wal and -shm files, and it
 * cannot open a file that has no name. So bytes are read here, from descriptors that cannot write,
 * and SQLite's own Unix layer takes the locks and maps the -shm file.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers/sqlite/database-internal.h"
#include "mem.h"
#include "spill/scratch.h"

#define WAL_HEADER 32
#define WAL_MAGIC 0x377f0682
#define VERSIONS_AT 18 /* two bytes of the header: 1 for a journal, 2 for WAL mode */
#define LEAST_TEMPORARY_BYTES ((uint64_t)32 << 20)
#define TEMPORARY_BYTES_PER_BYTE 32

struct files {
	sqlite3_vfs vfs;
	char vfs_name[32];
	struct pages *pages;
	const char *path;
	sqlite3_file *locker; /* the database in the Unix layer; NULL if it cannot be locked */
	const char *locker_name;
	bool has_wal, has_shm, lacks_shm;
	struct stat when_locked;
	uint64_t wal_size, temporary_bytes;
	const char *fault;
};

struct file {
	sqlite3_file base;
	struct files *files;
	int fd;
	enum { DATABASE, WAL, JOURNAL, TEMPORARY } kind;
	uint64_t written; /* the size of a temporary file */
};

static struct files *
files_of(sqlite3_file *file)
{
	return ((struct file *)file)->files;
}

static sqlite3_file *
locker_of(sqlite3_file *file)
{
	return ((struct file *)file)->kind == DATABASE ? files_of(file)->locker : NULL;
}

static int
file_read(sqlite3_file *base, void *to, int len, sqlite3_int64 offset)
{
	struct file *file = (struct file *)base;

	if (!pages_read_at(file->fd, memset(to, 0, (size_t)len), (size_t)len, (uint64_t)offset)) {
		if (!errno && file->kind != DATABASE)
			return SQLITE_IOERR_SHORT_READ;
		file->files->fault = errno ? strerror(errno) : CUT_OFF;
		return SQLITE_IOERR_READ;
	}
	/* SQLite reads a -wal file that is there whatever these say, but WAL mode would create one.
	 */
	if (file->kind == DATABASE && offset == 0 && len >= VERSIONS_AT + 2)
		memset((char *)to + VERSIONS_AT, 1, 2);
	return SQLITE_OK;
}

static int
file_write(sqlite3_file *base, const void *bytes, int len, sqlite3_int64 offset)
{
	struct file *file = (struct file *)base;
	struct files *files = file->files;
	uint64_t end = MAX(file->written, (uint64_t)(offset + len));

	if (file->kind != TEMPORARY)
		return SQLITE_READONLY;
	files->temporary_bytes += end - file->written;
	file->written = end;
	if (files->temporary_bytes >
	    LEAST_TEMPORARY_BYTES + TEMPORARY_BYTES_PER_BYTE * files_size(files))
		return SQLITE_FULL;
	scratch_write(file->fd, bytes, (size_t)len, (uint64_t)offset);
	return SQLITE_OK;
}

static int
file_truncate(sqlite3_file *base, sqlite3_int64 size)
{
	struct file *file = (struct file *)base;

	if (file->kind != TEMPORARY || ftruncate(file->fd, size) != 0)
		return SQLITE_IOERR_TRUNCATE;
	file->files->temporary_bytes += (uint64_t)size - file->written;
	file->written = (uint64_t)size;
	return SQLITE_OK;
}

/* SQLite ignores a -wal file without frames, unless it may not write: then it waits for some. */
static bool
has_frames(int fd)
{
	unsigned char start[WAL_HEADER + 1];

	return pages_read_at(fd, start, sizeof start, 0) && (big32(start) & ~1u) == WAL_MAGIC;
}

static int
file_size(sqlite3_file *base, sqlite3_int64 *size)
{
	struct file *file = (struct file *)base;
	struct pages *pages = file->files->pages;
	struct stat status;

	if (fstat(file->fd, &status) != 0)
		return SQLITE_IOERR_FSTAT;
	*size = file->kind == WAL && !has_frames(file->fd) ? 0 : status.st_size;
	if (file->kind != DATABASE)
		return SQLITE_OK;
	/* SQLite asks once it has the lock. It would refuse all of a file that is cut off. */
	if ((file->files->fault = pages_measure(pages)))
		return SQLITE_IOERR_FSTAT;
	*size = MAX(*size, (sqlite3_int64)pages->count * pages->size);
	return SQLITE_OK;
}

static int
file_close(sqlite3_file *base)
{
	struct file *file = (struct file *)base;

	file->files->temporary_bytes -= file->written;
	if (file->kind != DATABASE)
		close(file->fd);
	return SQLITE_OK;
}

static int
file_sync(sqlite3_file *file, int flags)
{
	(void)file, (void)flags;
	return SQLITE_OK;
}

static int
file_control(sqlite3_file *file, int operation, void *argument)
{
	(void)file, (void)operation, (void)argument;
	return SQLITE_NOTFOUND;
}

static int
file_traits(sqlite3_file *file)
{
	(void)file;
	return 0;
}

static int
file_lock(sqlite3_file *file, int level)
{
	sqlite3_file *locker = locker_of(file);
	int result = locker ? locker->pMethods->xLock(locker, level) : SQLITE_OK;

	if (((struct file *)file)->kind == DATABASE)
		fstat(files_of(file)->pages->fd, &files_of(file)->when_locked);
	return result;
}

static int
file_unlock(sqlite3_file *file, int level)
{
	sqlite3_file *locker = locker_of(file);

	return locker ? locker->pMethods->xUnlock(locker, level) : SQLITE_OK;
}

static int
file_has_writer(sqlite3_file *file, int *has)
{
	sqlite3_file *locker = locker_of(file);

	*has = 0;
	return locker ? locker->pMethods->xCheckReservedLock(locker, has) : SQLITE_OK;
}

/* Without a -shm file, "cannot initialise" makes SQLite index the log in its own memory. */
static int
shm_map(sqlite3_file *file, int region, int size, int extend, void volatile **to)
{
	struct files *files = files_of(file);
	int result =
		files->locker && !files->lacks_shm
			? files->locker->pMethods->xShmMap(files->locker, region, size, extend, to)
			: SQLITE_CANTOPEN;

	files->lacks_shm = result == SQLITE_CANTOPEN;
	files->has_shm |= (result & 0xff) == SQLITE_READONLY || result == SQLITE_OK;
	return files->lacks_shm ? SQLITE_READONLY_CANTINIT : result;
}

static int
shm_lock(sqlite3_file *file, int offset, int count, int flags)
{
	sqlite3_file *locker = locker_of(file);

	return files_of(file)->has_shm ? locker->pMethods->xShmLock(locker, offset, count, flags)
	                               : SQLITE_OK;
}

static void
shm_barrier(sqlite3_file *file)
{
	(void)file;
	atomic_thread_fence(memory_order_seq_cst);
}

static int
shm_unmap(sqlite3_file *file, int delete)
{
	sqlite3_file *locker = locker_of(file);

	(void)delete;
	files_of(file)->has_shm = false;
	return locker ? locker->pMethods->xShmUnmap(locker, 0) : SQLITE_OK;
}

static int
vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *base, int flags, int *granted)
{
	static const sqlite3_io_methods methods = {
		.iVersion = 2,
		.xClose = file_close,
		.xRead = file_read,
		.xWrite = file_write,
		.xTruncate = file_truncate,
		.xSync = file_sync,
		.xFileSize = file_size,
		.xLock = file_lock,
		.xUnlock = file_unlock,
		.xCheckReservedLock = file_has_writer,
		.xFileControl = file_control,
		.xDeviceCharacteristics = file_traits,
		.xShmMap = shm_map,
		.xShmLock = shm_lock,
		.xShmBarrier = shm_barrier,
		.xShmUnmap = shm_unmap,
	};
	struct files *files = vfs->pAppData;
	struct file *file = (struct file *)base;

	*file = (struct file){.files = files, .fd = files->pages->fd, .kind = DATABASE};
	if (!name) {
		file->kind = TEMPORARY;
		file->fd = scratch_open();
	} else if (!(flags & SQLITE_OPEN_MAIN_DB)) {
		file->kind = flags & SQLITE_OPEN_WAL ? WAL : JOURNAL;
		file->fd = open(name, O_RDONLY | O_NONBLOCK);
	}
	if (file->fd < 0)
		return SQLITE_CANTOPEN;
	if (file->kind == WAL) {
		off_t size = lseek(file->fd, 0, SEEK_END);

		files->has_wal = true;
		files->wal_size = (uint64_t)MAX(size, 0);
	}
	base->pMethods = &methods;
	if (granted)
		*granted = name ? SQLITE_OPEN_READONLY : flags;
	return SQLITE_OK;
}

/* An empty -wal file counts, since its writer may be at work. */
static int
vfs_access(sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
	(void)flags;
	*exists = ((struct files *)vfs->pAppData)->path && access(name, F_OK) == 0;
	return SQLITE_OK;
}

static int
vfs_delete(sqlite3_vfs *vfs, const char *name, int sync)
{
	(void)vfs, (void)name, (void)sync;
	return SQLITE_IOERR_DELETE;
}

static int
vfs_full_name(sqlite3_vfs *vfs, const char *name, int size, char *to)
{
	(void)vfs;
	snprintf(to, (size_t)size, "%s", name);
	return SQLITE_OK;
}

/* Some clusters' file systems have no locks. */
static void
open_locker(struct files *files, sqlite3_vfs *system)
{
	if (fcntl(files->pages->fd, F_GETLK, &(struct flock){.l_type = F_RDLCK}) != 0)
		return;
	files->locker_name = sqlite3_create_filename(files->path, "", "", 1,
	                                             (const char *[]){"readonly_shm", "1"});
	files->locker = mem_alloc((size_t)system->szOsFile);
	if (files->locker_name &&
	    system->xOpen(system, files->locker_name, files->locker,
	                  SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_READONLY, NULL) == SQLITE_OK)
		return;
	mem_free(files->locker);
	files->locker = NULL;
}

struct files *
files_new(struct pages *pages, const char *path)
{
	struct files *files = mem_alloc(sizeof *files);
	sqlite3_vfs *system = sqlite3_vfs_find(NULL);

	files->pages = pages;
	files->path = path;
	fstat(pages->fd, &files->when_locked);
	snprintf(files->vfs_name, sizeof files->vfs_name, "tracepipe-%p", (void *)files);
	files->vfs = (sqlite3_vfs){
		.iVersion = 1,
		.szOsFile = sizeof(struct file),
		.mxPathname = PATH_MAX + sizeof "-journal",
		.zName = files->vfs_name,
		.pAppData = files,
		.xOpen = vfs_open,
		.xDelete = vfs_delete,
		.xAccess = vfs_access,
		.xFullPathname = vfs_full_name,
		.xRandomness = system->xRandomness,
		.xSleep = system->xSleep,
		.xCurrentTime = system->xCurrentTime,
	};
	sqlite3_vfs_register(&files->vfs, 0);
	if (path)
		open_locker(files, system);
	return files;
}

void
files_free(struct files *files)
{
	if (!files)
		return;
	if (files->locker)
		files->locker->pMethods->xClose(files->locker);
	sqlite3_free_filename((char *)files->locker_name);
	sqlite3_vfs_unregister(&files->vfs);
	mem_free(files->locker);
	mem_free(files);
}

int
files_connect(struct files *files, sqlite3 **sqlite)
{
	return sqlite3_open_v2(files->path ? files->path : "input", sqlite,
	                       SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, files->vfs_name);
}

bool
files_have_wal(const struct files *files)
{
	return files->has_wal;
}

uint64_t
files_size(const struct files *files)
{
	return files->pages->file_size + files->wal_size;
}

const char *
files_fault(const struct files *files)
{
	return files->fault;
}

/* In WAL mode only locks in the -shm file hold off a checkpoint, and we may not create that. */
bool
files_changed(const struct files *files)
{
	const struct stat *then = &files->when_locked;
	bool guarded = files->has_wal ? files->has_shm : files->locker && !files->pages->wal_mode;
	struct stat now;

	return !guarded && fstat(files->pages->fd, &now) == 0 &&
	       (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
	        now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}
