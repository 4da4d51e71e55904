/* Shows SQLite our pages as one unchanging file, so that it opens, locks and creates nothing. */
#include <sqlite3.h>
#include <stdio.h>

#include "containers/sqlite/database-file.h"
#include "mem.h"

struct file {
	sqlite3_file base;
	struct database *db;
};

static int
file_read(sqlite3_file *file, void *to, int len, sqlite3_int64 offset)
{
	struct database *db = ((struct file *)file)->db;
	size_t within = (size_t)(offset % db->pages.size);
	const unsigned char *page =
		pages_get(&db->pages, (uint32_t)(offset / db->pages.size + 1), &db->unreadable);

	if (!page || within + (size_t)len > db->pages.size)
		return SQLITE_IOERR_READ;
	memcpy(to, page + within, (size_t)len);
	/* The log is merged already, so the header must not send SQLite to look for it. */
	if (offset == 0 && len >= 20)
		memset((char *)to + 18, 1, 2);
	return SQLITE_OK;
}

static int
file_size(sqlite3_file *file, sqlite3_int64 *size)
{
	const struct pages *pages = &((struct file *)file)->db->pages;

	*size = (sqlite3_int64)pages->count * pages->size;
	return SQLITE_OK;
}

static int
file_close(sqlite3_file *file)
{
	(void)file;
	return SQLITE_OK;
}

static int
file_lock(sqlite3_file *file, int level)
{
	(void)file, (void)level;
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
	return SQLITE_IOCAP_IMMUTABLE;
}

static int
vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
	static const sqlite3_io_methods methods = {
		.iVersion = 1,
		.xClose = file_close,
		.xRead = file_read,
		.xFileSize = file_size,
		.xLock = file_lock,
		.xUnlock = file_lock,
		.xFileControl = file_control,
		.xDeviceCharacteristics = file_traits,
	};

	(void)name;
	if (!(flags & SQLITE_OPEN_MAIN_DB))
		return SQLITE_CANTOPEN;
	*(struct file *)file = (struct file){{&methods}, vfs->pAppData};
	if (granted)
		*granted = flags;
	return SQLITE_OK;
}

static int
vfs_access(sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
	(void)vfs, (void)name, (void)flags;
	*exists = 0;
	return SQLITE_OK;
}

static int
vfs_full_name(sqlite3_vfs *vfs, const char *name, int size, char *to)
{
	(void)vfs;
	snprintf(to, (size_t)size, "%s", name);
	return SQLITE_OK;
}

int
database_connect(struct database *db)
{
	db->scratch.len = 0;
	buf_printf(&db->scratch, "tracepipe-%p", (void *)db);
	db->vfs = arena_alloc(&db->arena, sizeof *db->vfs);
	*db->vfs = (sqlite3_vfs){
		.iVersion = 1,
		.szOsFile = sizeof(struct file),
		.mxPathname = 64,
		.zName = arena_keep(&db->arena, buf_str(&db->scratch)).ptr,
		.pAppData = db,
		.xOpen = vfs_open,
		.xAccess = vfs_access,
		.xFullPathname = vfs_full_name,
	};
	sqlite3_vfs_register(db->vfs, 0);
	int result = sqlite3_open_v2("input", &db->sqlite, SQLITE_OPEN_READONLY, db->vfs->zName);

	if (result == SQLITE_OK)
		sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	return result;
}

void
database_disconnect(struct database *db)
{
	sqlite3_close(db->sqlite);
	if (db->vfs)
		sqlite3_vfs_unregister(db->vfs);
}
