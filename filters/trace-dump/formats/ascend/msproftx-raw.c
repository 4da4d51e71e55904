/* Marks as msprof records them: little-endian records, in files called NAME.slice_K. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "formats/ascend/msproftx-internal.h"
#include "input/path.h"
#include "text/text.h"

#define HOST_RECORD 256
#define HOST_MESSAGE_AT 100
#define DEVICE_RECORD 40
#define STEP_RECORD_TYPE 10
#define STREAM_BITS 0x7ff

struct slice {
	const char *path;
	struct str stem; /* its name before the number */
	int64_t number;
};

/* The slices of one kind, which join into one stream. */
struct slices {
	struct msproftx *file;
	struct slice *list;
	size_t count, next;
	FILE *open;
	const char *path;
	uint64_t offset;
};

/* A record can span two slices, so an aging stream and an unaging one must not mingle. */
static int
compare_slices(const void *a, const void *b)
{
	const struct slice *left = a, *right = b;
	int order = str_cmp(left->stem, right->stem);

	return order ? order : (left->number > right->number) - (left->number < right->number);
}

/* Without the ending of a compressed file; false if the name is no slice's. */
static bool
parse_name(const char *path, struct slice *slice)
{
	*slice = (struct slice){.path = path, .stem = path_uncompressed(path_base(path))};
	return num_int(text_take_last(&slice->stem, '_'), &slice->number) &&
	       str_ends(slice->stem, ".slice");
}

static struct slices
find_slices(struct msproftx *file, struct listing listing, const char *kind)
{
	struct slices slices = {
		.file = file,
		.list = arena_alloc(&file->arena, (listing.count + 1) * sizeof *slices.list)};

	for (size_t i = 0; i < listing.count; i++) {
		const char *path = listing.paths[i];
		struct str plain = path_uncompressed(path);

		if (!strstr(path_base(path), kind) || !parse_name(path, &slices.list[slices.count]))
			continue;
		if (str_is(plain, path))
			slices.count++;
		else if (!path_exists(arena_keep(&file->arena, plain).ptr))
			msproftx_fail(file, path, "is compressed; unpack the slices first");
	}
	qsort(slices.list, slices.count, sizeof *slices.list, compare_slices);
	return slices;
}

/* Fills `record`; false at the end. */
static bool
next_record(struct slices *slices, void *record, size_t size)
{
	size_t got = 0;

	while (got < size && (slices->open || slices->next < slices->count)) {
		if (!slices->open) {
			slices->path = slices->list[slices->next++].path;
			slices->offset = 0;
			if (!(slices->open = fopen(slices->path, "rb")))
				return msproftx_fail(slices->file, slices->path, "%s",
				                     strerror(errno));
		}
		size_t more = fread((char *)record + got, 1, size - got, slices->open);

		slices->offset += more;
		if ((got += more) == size)
			return true;
		if (ferror(slices->open))
			msproftx_fail(slices->file, slices->path, "%s", strerror(errno));
		fclose(slices->open);
		slices->open = NULL;
	}
	return got && msproftx_fail(slices->file, slices->path, "cut off inside a record");
}

static uint64_t
little(const char *at, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, at, size);
	return value;
}

/* False, with an error, for a count that would read as a negative one. */
static bool
take_ticks(struct slices *slices, const char *at, int64_t *ticks)
{
	*ticks = (int64_t)little(at, 8);
	return *ticks >= 0 || msproftx_fail(slices->file, slices->path,
	                                    "the record that ends at byte %" PRIu64
	                                    " has a time of 2^63 ticks or more",
	                                    slices->offset);
}

/* Lines of HASH:domain, by the hash as text. */
static struct table
read_domains(struct msproftx *file, struct listing listing)
{
	struct slices slices = find_slices(file, listing, ".hash_dic.");
	struct table domains = TABLE_OF(struct str);
	struct buf line = {0};
	struct str hash;
	char c = 0;

	for (bool more = true; more;) {
		line.len = 0;
		while ((more = next_record(&slices, &c, 1)) && c != '\n')
			buf_add_char(&line, c);
		line.len -= str_ends(buf_str(&line), "\r");
		struct str rest = buf_str(&line);

		if (str_split(&rest, ':', &hash) && rest.ptr)
			*(struct str *)table_get(&domains, hash, NULL) =
				arena_keep(&file->arena, rest);
	}
	buf_free(&line);
	return domains;
}

static struct str
domain_of(struct msproftx *file, const struct table *domains, uint64_t hash)
{
	file->text.len = 0;
	number_put_whole(&file->text, hash);
	const struct str *domain = table_find(domains, buf_str(&file->text));

	return domain ? *domain : STR("invalid");
}

static void
read_host_slices(struct msproftx *file, struct part *part, struct listing listing)
{
	struct table domains = read_domains(file, listing);
	struct slices slices = find_slices(file, listing, ".msproftx.");
	int64_t rows[2] = {0};
	char at[HOST_RECORD];

	while (next_record(&slices, at, sizeof at)) {
		uint64_t kind = little(at + 24, 2);

		if (little(at, 2) != 0x5a5a || kind > 1 || little(at + 48, 4) > 3) {
			msproftx_fail(file, slices.path,
			              "the record that ends at byte %" PRIu64
			              " is not an msproftx one",
			              slices.offset);
			continue;
		}
		struct host_mark mark = {
			.is_mstx = kind,
			.segment = kind ? (int64_t)little(at + 26, 2) : 0,
			.pid = (int64_t)little(at + 36, 4),
			.tid = (int64_t)little(at + 40, 4),
			.category = (int64_t)little(at + 44, 4),
			.type = ascend_mstx_type((int64_t)little(at + 48, 4)),
			.payload_type = (int32_t)little(at + 52, 4),
			.payload = (int64_t)little(at + 56, 8),
			.id = little(at + 80, 8),
			.domain = domain_of(file, &domains, little(at + 88, 8)),
			.message_type = (int32_t)little(at + 96, 4),
			.message = {at + HOST_MESSAGE_AT,
		                    strnlen(at + HOST_MESSAGE_AT, HOST_RECORD - HOST_MESSAGE_AT)},
		};

		mark.row = rows[kind] += !mark.segment;
		if (take_ticks(&slices, at + 64, &mark.start) &&
		    take_ticks(&slices, at + 72, &mark.end))
			msproftx_take_host(file, part, mark);
	}
	table_free(&domains);
}

static void
read_device_slices(struct msproftx *file, struct part *part, struct listing listing)
{
	struct slices slices = find_slices(file, listing, "ts_track.data.");
	char at[DEVICE_RECORD] = {0};
	int64_t row = 0;

	while (next_record(&slices, at, sizeof at)) {
		if (at[1] != STEP_RECORD_TYPE)
			continue;
		struct device_mark mark = {
			.id = little(at + 16, 8),
			.row = ++row,
			.stream = (int64_t)(little(at + 32, 2) & STREAM_BITS),
			.task = (int64_t)little(at + 34, 2),
			.tag = (int64_t)little(at + 36, 2),
		};

		if (msproftx_is_mark(mark.tag) && take_ticks(&slices, at + 8, &mark.time))
			msproftx_take_device(file, part, mark);
	}
}

void
msproftx_read_raw(struct msproftx *file, struct part *part, const char *folder)
{
	struct listing listing = path_list(folder, &file->arena);

	(part->device == MSPROFTX_HOST ? read_host_slices : read_device_slices)(file, part,
	                                                                        listing);
}
