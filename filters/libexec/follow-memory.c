/*
 * follow-memory: pair each free with its allocation, and find what is alive at each device's peak.
 *
 * It reads, in order of time, records with `owner` and the members of args.allocation as columns:
 * bytes, block, device, in_use, reserved and pool. A free gets the device, owner and size of its
 * allocation. `in_use` and `reserved` become the device's totals over its pools, and it adds:
 *
 *   owned     what the owner holds after this record
 *   alive     1 if these bytes are part of the device's peak; those records add up to it
 *   is_peak   1 on the one record of each device at which the peak is first reached
 *   event     1 for a record of the trace, and 0 for one made here
 *
 * Each device starts with a record for what was allocated before the trace. If the allocator's
 * total at the peak differs from what the events explain, one more record has the difference.
 */
#include <search.h>

#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "spill/disk-array.h"
#include "spill/disk-list.h"

#define BUFFER_BYTES ((size_t)4 << 20)
#define BEFORE "(before the trace)"
#define UNRECORDED "(not recorded)"
#define NEVER UINT64_MAX

/* Events are numbered from 1, so that a peak at 0 is the level at which the trace began. */
struct device {
	struct buf number;
	int64_t before, level, reserved_before, reserved, traced;
	int64_t peak, traced_at_peak;
	uint64_t peak_event;
	struct table owners; /* of int64_t: the bytes that each holds */
	bool has_reserved, is_written;
};

struct pool {
	struct device *device;
	int64_t level, reserved;
	bool has_total, has_reserved;
};

/* Without addresses, blocks go by their size, and those of one size lie on a stack. */
struct block_key {
	uintptr_t space;
	int64_t id;
};

struct block {
	struct block_key key;
	struct block *below;
	struct pool *pool;
	int64_t *owned, bytes;
	uint64_t event;
};

/* What the second pass needs. Levels are less what came before the trace, which is learnt late. */
struct event {
	struct device *device;
	int64_t *owned; /* NULL for the free of a block from before the trace */
	int64_t bytes, level, reserved, owner_level;
	uint64_t freed_by;
};

struct follower {
	struct rec *in;
	struct columns source_cols, process_cols;
	int bytes, block, device, in_use, reserved, pool, owner, owned, alive, is_peak, is_event;
	struct table devices, pools, spaces;
	void *blocks; /* a tree of those alive */
	struct disk_array events;
	struct disk_list *lines;
	uint64_t count;
	struct buf key;
	bool paired_by_size;
};

static int64_t
sum(const struct follower *follower, int64_t a, int64_t b)
{
	/* The margin keeps the differences of any two sums in range too. */
	if (__builtin_add_overflow(a, b, &a) || a > INT64_MAX / 8 || a < -INT64_MAX / 8)
		rec_fail(follower->in, "the allocations add up to more than an exbibyte");
	return a;
}

static bool
read_bytes(const struct follower *follower, int col, int64_t *bytes)
{
	bool known = rec_int(follower->in, col, bytes);

	*bytes = known ? sum(follower, *bytes, 0) : 0;
	return known;
}

static void *
look_up(struct follower *follower, struct table *table, struct columns *cols, struct str first,
        struct str second)
{
	struct buf *key = &follower->key;

	key->len = 0;
	buf_add(key, columns_key(cols, follower->in));
	buf_add_char(key, '\t');
	buf_add(key, first);
	buf_add_char(key, '\t');
	buf_add(key, second);
	return table_get(table, buf_str(key), NULL);
}

static struct pool *
pool_of(struct follower *follower)
{
	struct str number = rec_get(follower->in, follower->device);

	if (!number.len)
		return NULL;
	struct pool *pool = look_up(follower, &follower->pools, &follower->process_cols, number,
	                            rec_get(follower->in, follower->pool));

	if (!pool->device)
		pool->device = look_up(follower, &follower->devices, &follower->source_cols, number,
		                       STR(""));
	if (!pool->device->number.len) {
		buf_add(&pool->device->number, number);
		pool->device->owners = TABLE_OF(int64_t);
	}
	return pool;
}

static int
compare_blocks(const void *left, const void *right)
{
	const struct block_key *a = left, *b = right;

	if (a->space != b->space)
		return a->space < b->space ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

/* A process has one space of addresses, since a free may not say on which device it is. */
static struct block_key
key_of(struct follower *follower, const struct pool *pool, int64_t bytes)
{
	struct block_key key = {(uintptr_t)pool, bytes < 0 ? -bytes : bytes};

	if (rec_int(follower->in, follower->block, &key.id))
		key.space = (uintptr_t)look_up(follower, &follower->spaces, &follower->process_cols,
		                               rec_get(follower->in, follower->pool), STR(""));
	return key;
}

/* Ends the life of the newest block with this key, in `pool` unless that is NULL. */
static bool
take_block(struct follower *follower, struct block_key key, const struct pool *pool,
           struct block *taken)
{
	struct block **top = tfind(&key, &follower->blocks, compare_blocks), **at = top;

	while (at && *at && pool && (*at)->pool != pool)
		at = &(*at)->below;
	if (!at || !*at)
		return false;
	struct block *block = *at;

	if (at == top && !block->below)
		tdelete(&key, &follower->blocks, compare_blocks);
	else
		*at = block->below;
	*taken = *block;
	mem_free(block);
	*taken->owned -= taken->bytes;
	taken->pool->device->traced -= taken->bytes;
	((struct event *)disk_array_edit(&follower->events, taken->event))->freed_by =
		follower->count + 1;
	return true;
}

static int64_t *
add_block(struct follower *follower, struct block_key key, struct pool *pool, int64_t bytes)
{
	struct block *block = mem_alloc(sizeof *block);
	int64_t *owned =
		table_get(&pool->device->owners, rec_get(follower->in, follower->owner), NULL);

	*block = (struct block){key, NULL, pool, owned, bytes, follower->count + 1};
	struct block **top = tsearch(block, &follower->blocks, compare_blocks);

	if (!top)
		msg_fail("out of memory");
	if (*top != block) {
		block->below = *top;
		*top = block;
	}
	pool->device->traced = sum(follower, pool->device->traced, bytes);
	*owned += bytes;
	return owned;
}

/* Memory that proves to be from before the trace was there all along, so it moves no peak. */
static void
add_before(const struct follower *follower, struct pool *pool, int64_t bytes)
{
	pool->device->before = sum(follower, pool->device->before, bytes);
	pool->level = sum(follower, pool->level, bytes);
}

static void
follow_reserved(const struct follower *follower, struct pool *pool)
{
	struct device *device = pool->device;
	int64_t reserved;

	if (!read_bytes(follower, follower->reserved, &reserved))
		return;
	if (pool->has_reserved)
		device->reserved = sum(follower, device->reserved, reserved - pool->reserved);
	else
		device->reserved_before = sum(follower, device->reserved_before, reserved);
	pool->reserved = reserved;
	pool->has_reserved = device->has_reserved = true;
}

/* The allocator's own total, where there is one, counts also what the trace missed. */
static void
follow_level(const struct follower *follower, struct pool *pool, int64_t change, bool is_old)
{
	struct device *device = pool->device;
	int64_t total;

	if (read_bytes(follower, follower->in_use, &total)) {
		if (!pool->has_total)
			add_before(follower, pool, MAX(0, total - change - pool->level));
		pool->has_total = true;
		change = total - pool->level;
	} else if (is_old && !pool->has_total) {
		add_before(follower, pool, -change);
	}
	pool->level = sum(follower, pool->level, change);
	device->level = sum(follower, device->level, change);
	if (device->level > device->peak) {
		device->peak = device->level;
		device->peak_event = follower->count;
		device->traced_at_peak = device->traced;
	}
}

static void
take_record(struct follower *follower)
{
	struct pool *pool = pool_of(follower);
	struct event event = {.freed_by = NEVER};
	struct block old = {0};

	if (!read_bytes(follower, follower->bytes, &event.bytes) || (!pool && event.bytes > 0))
		return;
	struct block_key key = key_of(follower, pool, event.bytes);
	bool by_size = key.space == (uintptr_t)pool;
	/* An address that is given out again was freed, though the trace missed that. */
	bool paired = (event.bytes <= 0 || !by_size) && take_block(follower, key, pool, &old);

	if (!paired && (!pool || !event.bytes))
		return;
	follower->paired_by_size |= paired && by_size;
	pool = pool ? pool : old.pool;
	int64_t change = event.bytes > 0 ? event.bytes - old.bytes
	                 : paired        ? -old.bytes
	                                 : event.bytes;

	event.owned = event.bytes > 0 ? add_block(follower, key, pool, event.bytes) : old.owned;
	event.bytes = event.bytes > 0 ? event.bytes : change;
	follower->count++;
	follow_level(follower, pool, change, !event.owned);
	follow_reserved(follower, pool);
	event.device = pool->device;
	event.level = pool->device->level;
	event.reserved = pool->device->reserved;
	event.owner_level = event.owned ? *event.owned : 0;
	*(struct event *)disk_array_edit(&follower->events, follower->count) = event;
	disk_list_add_line(follower->lines, follower->in->line);
}

static void
put_record(const struct follower *follower, const struct event *event, struct str owner, bool alive,
           bool is_peak)
{
	struct rec *in = follower->in;
	const struct device *device = event->device;

	rec_set(in, follower->device, buf_str(&device->number));
	rec_set(in, follower->owner, owner);
	rec_set_int(in, follower->bytes, event->bytes);
	rec_set_int(in, follower->in_use, device->before + event->level);
	if (device->has_reserved)
		rec_set_int(in, follower->reserved, device->reserved_before + event->reserved);
	if (event->owned)
		rec_set_int(in, follower->owned, event->owner_level);
	rec_set_int(in, follower->alive, alive);
	rec_set_int(in, follower->is_peak, is_peak);
	rec_set_int(in, follower->is_event, event->freed_by != 0);
	rec_pass(in);
}

static void
put_start(const struct follower *follower, struct device *device, const char *line)
{
	int64_t untraced = device->before + device->peak - device->traced_at_peak;
	struct event start = {device, .bytes = MAX(0, MIN(untraced, device->before))};

	rec_replay(follower->in, line);
	put_record(follower, &start, STR(BEFORE), start.bytes > 0, !device->peak_event);
	start.bytes = untraced - start.bytes;
	rec_replay(follower->in, line);
	if (start.bytes)
		put_record(follower, &start, STR(UNRECORDED), true, false);
	device->is_written = true;
}

static void
put_records(struct follower *follower)
{
	uint64_t number = 1;

	for (struct str line; disk_list_next(follower->lines, &line); number++) {
		const struct event *event = disk_array_get(&follower->events, number);
		struct device *device = event->device;

		if (!device->is_written)
			put_start(follower, device, line.ptr);
		rec_replay(follower->in, line.ptr);
		put_record(follower, event,
		           event->owned ? table_key(&device->owners, event->owned) : STR(BEFORE),
		           event->bytes > 0 && number <= device->peak_event &&
		                   event->freed_by > device->peak_event,
		           number == device->peak_event);
	}
}

static void
find_columns(struct follower *follower, struct rec *in)
{
	follower->in = in;
	follower->source_cols = columns_present(in, "source,rank");
	follower->process_cols = columns_present(in, "source,rank,pid");
	follower->bytes = rec_need(in, "bytes");
	follower->block = rec_need(in, "block");
	follower->device = rec_need(in, "device");
	follower->in_use = rec_need(in, "in_use");
	follower->reserved = rec_need(in, "reserved");
	follower->pool = rec_need(in, "pool");
	follower->owner = rec_need(in, "owner");
	follower->owned = rec_add(in, "owned");
	follower->alive = rec_add(in, "alive");
	follower->is_peak = rec_add(in, "is_peak");
	follower->is_event = rec_add(in, "event");
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	static struct follower follower;
	struct rec *in = records_open(cli_parse(argc, argv, "[file ...]", options));

	find_columns(&follower, in);
	follower.devices = TABLE_OF(struct device);
	follower.pools = TABLE_OF(struct pool);
	follower.spaces = TABLE_OF(char);
	follower.events = disk_array_new(sizeof(struct event), BUFFER_BYTES);
	follower.lines = disk_list_new(BUFFER_BYTES);
	while (rec_next(in))
		take_record(&follower);
	if (follower.paired_by_size)
		msg_note("warning: the trace has no addresses, so owners are a guess: each free is "
		         "paired with the newest allocation of its size");
	rec_pass_header(in);
	put_records(&follower);
	return rec_close(in);
}
