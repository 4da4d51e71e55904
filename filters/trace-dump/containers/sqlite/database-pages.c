/* The pages of a database: from its file or a temporary copy, and from its write-ahead log. */
#include <errno.h>
#include <unistd.h>

#include "containers/sqlite/database-file.h"
#include "mem.h"
#include "spill/scratch.h"

#define FILE_HEADER 100
#define CACHE_BYTES ((size_t)2 << 20)
#define CACHE_WAYS 8
#define CUT_OFF "the database is cut off"

bool
pages_read_at(int fd, void *to, size_t len, uint64_t offset)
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

static const char *
read_header(struct pages *pages)
{
	unsigned char header[FILE_HEADER];

	if (!pages_read_at(pages->fd, header, FILE_HEADER, 0))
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
	if (in_place)
		pages_read_logs(pages, in->name);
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
	bool whole = logged ? pages_read_at(pages->wal_fd, page, pages->size, *logged)
	                    : pages_read_at(pages->fd, page, pages->size,
	                                    (uint64_t)(number - 1) * pages->size);

	pages->cached[slot].number = whole ? number : 0;
	if (!whole)
		*why = errno ? strerror(errno) : CUT_OFF;
	return whole ? page : NULL;
}
