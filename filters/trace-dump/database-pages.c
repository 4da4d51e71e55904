/* The pages of a database: from its file or a temporary copy, and from its write-ahead log. */
#define _XOPEN_SOURCE 700 /* realpath */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "database-file.h"
#include "mem.h"
#include "scratch.h"

#define FILE_HEADER 100
#define WAL_HEADER 32
#define FRAME_HEADER 24
#define CACHE_BYTES ((size_t)2 << 20)
#define CACHE_WAYS 8
#define CUT_OFF "the database is cut off"

static bool
read_at(int fd, void *to, size_t len, uint64_t offset)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = pread(fd, (char *)to + done, len - done, (off_t)(offset + done));

		if (got == 0)
			errno = 0;
		if (got <= 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(got, 0);
	}
	return true;
}

static void
copy_to_scratch(struct pages *pages, struct input *in)
{
	pages->fd = scratch_open();
	for (struct str block; (block = input_peek(in, 1)).len; input_take(in, block.len)) {
		scratch_write(pages->fd, block.ptr, block.len, pages->file_size);
		pages->file_size += block.len;
	}
}

/* SQLite keeps its logs beside the file that a symbolic link leads to. -1 if there is none. */
static int
open_beside(struct pages *pages, const char *name, const char *suffix)
{
	char *real = strcmp(name, "-") == 0 ? NULL : realpath(name, NULL);
	struct buf path = {0};

	if (!real)
		return -1;
	buf_printf(&path, "%s%s", real, suffix);
	int fd = open(buf_cstr(&path), O_RDONLY | O_NONBLOCK);

	if (fd < 0 && errno != ENOENT && errno != ENAMETOOLONG)
		pages->unsound = "its -wal or -journal file cannot be opened";
	free(real);
	buf_free(&path);
	return fd;
}

static void
check_journal(struct pages *pages, const char *name)
{
	int fd = open_beside(pages, name, "-journal");
	char magic[8];

	if (fd < 0)
		return;
	if (read_at(fd, magic, 8, 0) && memcmp(magic, "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", 8) == 0)
		pages->unsound =
			"its -journal file shows a write that was never finished; once the "
			"writer has ended, opening it with sqlite3 undoes that write";
	close(fd);
}

/* Continues the log's checksum, and compares it with the one at `stated` unless that is NULL. */
static bool
add_checksum(uint32_t sum[2], const unsigned char *bytes, size_t len, bool big_endian,
             const unsigned char *stated)
{
	for (size_t i = 0; i < len; i += 4) {
		uint32_t word = big32(bytes + i);

		sum[i / 4 % 2] +=
			(big_endian ? word : __builtin_bswap32(word)) + sum[1 - i / 4 % 2];
	}
	return !stated || (sum[0] == big32(stated) && sum[1] == big32(stated + 4));
}

/* Where the log's last whole transaction ends; 0 if it has none. */
static uint64_t
find_last_commit(struct pages *pages)
{
	unsigned char header[WAL_HEADER];
	uint32_t sum[2] = {0};
	size_t len = FRAME_HEADER + pages->size;
	uint64_t end = 0;

	if (!read_at(pages->wal_fd, header, WAL_HEADER, 0) ||
	    big32(header) >> 1 != 0x377f0682 >> 1 || big32(header + 8) != pages->size ||
	    !add_checksum(sum, header, 24, header[3] & 1, header + 24))
		return 0;
	unsigned char *frame = mem_alloc(len);

	for (uint64_t at = WAL_HEADER; read_at(pages->wal_fd, frame, len, at); at += len) {
		add_checksum(sum, frame, 8, header[3] & 1, NULL);
		if (memcmp(frame + 8, header + 16, 8) != 0 ||
		    !add_checksum(sum, frame + FRAME_HEADER, pages->size, header[3] & 1,
		                  frame + 16))
			break;
		if (big32(frame + 4)) {
			pages->count = big32(frame + 4);
			end = at + len;
		}
	}
	mem_free(frame);
	return end;
}

static void
read_wal(struct pages *pages, const char *name)
{
	pages->wal_fd = open_beside(pages, name, "-wal");
	uint64_t end = pages->wal_fd < 0 ? 0 : find_last_commit(pages);
	unsigned char bytes[4];

	for (uint64_t at = WAL_HEADER; at < end && read_at(pages->wal_fd, bytes, 4, at);
	     at += FRAME_HEADER + pages->size) {
		uint32_t number = big32(bytes);

		*(uint64_t *)table_get(&pages->in_wal, KEY_OF(number), NULL) = at + FRAME_HEADER;
	}
}

static const char *
read_header(struct pages *pages)
{
	unsigned char header[FILE_HEADER];

	if (!read_at(pages->fd, header, FILE_HEADER, 0))
		return CUT_OFF;
	pages->size = big16(header + 16) == 1 ? 65536 : big16(header + 16);
	pages->usable = pages->size - header[20];
	if (pages->size < 512 || pages->size & (pages->size - 1) || pages->usable < 480)
		return "the database is corrupt: its page size is impossible";
	if (big32(header + 56) > 1)
		return "the database's text is UTF-16; copy it with: sqlite3 OLD .dump | sqlite3 "
		       "NEW";
	/* Old writers leave the count of pages stale, and then these two counters differ. */
	pages->count = big32(header + 28);
	if (!pages->count || big32(header + 24) != big32(header + 92))
		pages->count = (uint32_t)((pages->file_size + pages->size - 1) / pages->size);
	return NULL;
}

void
pages_open(struct pages *pages, struct input *in)
{
	bool in_place = in->regular && !in->below && in->fd >= 0 &&
	                lseek(in->fd, 0, SEEK_CUR) == (off_t)in->bytes_read;

	*pages = (struct pages){.wal_fd = -1, .in_wal = TABLE_OF(uint64_t)};
	pages->fd = in_place ? dup(in->fd) : -1;
	if (pages->fd >= 0)
		pages->file_size = in->size;
	else
		copy_to_scratch(pages, in);
	if ((pages->unusable = read_header(pages)))
		return;
	if (in_place) {
		check_journal(pages, in->name);
		read_wal(pages, in->name);
	}
	if (pages->count > pages->file_size / pages->size + pages->in_wal.count)
		pages->unsound = CUT_OFF;
	pages->cached = mem_alloc(CACHE_BYTES / pages->size * sizeof *pages->cached);
	pages->cache = mem_resize(NULL, CACHE_BYTES, 1);
}

void
pages_close(struct pages *pages)
{
	close(pages->fd);
	if (pages->wal_fd >= 0)
		close(pages->wal_fd);
	table_free(&pages->in_wal);
	mem_free(pages->cached);
	mem_free(pages->cache);
}

/* The slot that has the page, or else the one of its set that has rested longest. */
static size_t
find_slot(const struct pages *pages, uint32_t number)
{
	size_t first = (size_t)number * CACHE_WAYS & (CACHE_BYTES / pages->size - 1),
	       oldest = first;

	for (size_t slot = first; slot < first + CACHE_WAYS; slot++) {
		if (pages->cached[slot].number == number)
			return slot;
		if (pages->cached[slot].last_used < pages->cached[oldest].last_used)
			oldest = slot;
	}
	return oldest;
}

const unsigned char *
pages_get(struct pages *pages, uint32_t number, const char **why)
{
	size_t slot = find_slot(pages, number);
	unsigned char *page = pages->cache + slot * pages->size;

	if (!number || number > pages->count) {
		*why = "the database is corrupt: it refers to a page that it does not have";
		return NULL;
	}
	pages->cached[slot].last_used = ++pages->uses;
	if (pages->cached[slot].number == number)
		return page;
	const uint64_t *logged = table_find(&pages->in_wal, KEY_OF(number));
	bool whole = logged ? read_at(pages->wal_fd, page, pages->size, *logged)
	                    : read_at(pages->fd, page, pages->size,
	                              (uint64_t)(number - 1) * pages->size);

	pages->cached[slot].number = whole ? number : 0;
	if (!whole)
		*why = errno ? strerror(errno) : CUT_OFF;
	return whole ? page : NULL;
}
