/* The files that SQLite keeps beside a database: its write-ahead log, and its journal. */
#define _XOPEN_SOURCE 700 /* realpath */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "containers/sqlite/database-file.h"
#include "mem.h"

#define WAL_HEADER 32
#define FRAME_HEADER 24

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
	if (pages_read_at(fd, magic, 8, 0) &&
	    memcmp(magic, "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", 8) == 0)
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

	if (!pages_read_at(pages->wal_fd, header, WAL_HEADER, 0) ||
	    big32(header) >> 1 != 0x377f0682 >> 1 || big32(header + 8) != pages->size ||
	    !add_checksum(sum, header, 24, header[3] & 1, header + 24))
		return 0;
	unsigned char *frame = mem_alloc(len);

	for (uint64_t at = WAL_HEADER; pages_read_at(pages->wal_fd, frame, len, at); at += len) {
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

	for (uint64_t at = WAL_HEADER; at < end && pages_read_at(pages->wal_fd, bytes, 4, at);
	     at += FRAME_HEADER + pages->size) {
		uint32_t number = big32(bytes);

		*(uint64_t *)table_get(&pages->in_wal, KEY_OF(number), NULL) = at + FRAME_HEADER;
	}
}

void
pages_read_logs(struct pages *pages, const char *name)
{
	check_journal(pages, name);
	read_wal(pages, name);
}
