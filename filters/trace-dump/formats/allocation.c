#include "formats/allocation.h"

#include "sink/args.h"

struct allocation
allocation_of(int64_t bytes)
{
	return (struct allocation){.bytes = bytes,
	                           .block = NO_NUMBER,
	                           .device = NO_NUMBER,
	                           .in_use = NO_NUMBER,
	                           .reserved = NO_NUMBER};
}

static void
add_known(struct buf *args, const char *key, int64_t value)
{
	if (value != NO_NUMBER)
		json_add_int(args, key, value);
}

void
allocation_add(struct sink *out, struct buf *args, const struct allocation *allocation)
{
	json_key(args, STR("allocation"));
	buf_add(args, STR("{\"bytes\":"));
	buf_add_int(args, allocation->bytes);
	add_known(args, "block", allocation->block);
	add_known(args, "device", allocation->device);
	add_known(args, "in_use", allocation->in_use);
	add_known(args, "reserved", allocation->reserved);
	if (allocation->pool.len)
		args_add_text(out, args, "pool", allocation->pool);
	if (allocation->owner.len)
		args_add_text(out, args, "owner", allocation->owner);
	buf_add_char(args, '}');
}
