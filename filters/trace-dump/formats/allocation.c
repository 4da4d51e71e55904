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

/* `lead` is all that comes before the value, since to escape a key costs more than the rest. */
static inline void
add_known(struct buf *args, struct str lead, int64_t value)
{
	if (value == NO_NUMBER)
		return;
	buf_add(args, lead);
	buf_add_int(args, value);
}

void
allocation_add(struct sink *out, struct buf *args, const struct allocation *allocation)
{
	buf_add_char(args, args->len ? ',' : '{');
	buf_add(args, STR("\"allocation\":{\"bytes\":"));
	buf_add_int(args, allocation->bytes);
	add_known(args, STR(",\"block\":"), allocation->block);
	add_known(args, STR(",\"device\":"), allocation->device);
	add_known(args, STR(",\"in_use\":"), allocation->in_use);
	add_known(args, STR(",\"reserved\":"), allocation->reserved);
	if (allocation->pool.len)
		args_add_text(out, args, "pool", allocation->pool);
	if (allocation->owner.len)
		args_add_text(out, args, "owner", allocation->owner);
	buf_add_char(args, '}');
}
