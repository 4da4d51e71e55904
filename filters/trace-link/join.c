#include "join.h"

#include "base/table.h"

/* One call, or a call and its wrappers, makes a link; more than this share an id by mistake. */
#define MOST_ORIGIN_BYTES ((size_t)4 << 20)

struct join
join_new(size_t memory)
{
	return (struct join){.sorter = sorter_new(memory)};
}

/* Most ids count up, so by number they come nearly sorted. The tie settles the rest. */
static uint32_t
key_of(struct str id)
{
	int64_t number;

	return (uint32_t)(num_int(id, &number) ? (uint64_t)number : table_hash(id));
}

void
join_add(struct join *join, uint32_t source, struct str id, bool is_origin, struct str data)
{
	uint64_t key = (uint64_t)source << 32 | key_of(id);
	char *at = sorter_add(join->sorter, key, sizeof source + id.len + 2, data.len);

	memcpy(at, &source, sizeof source);
	memcpy(at + sizeof source, id.ptr, id.len);
	at += sizeof source + id.len;
	*at++ = '\0';
	*at++ = (char)!is_origin;
	memcpy(at, data.ptr, data.len);
}

bool
join_next_target(struct join *join, struct str *target, struct str *origins)
{
	struct sorted item;

	while (sorter_next(join->sorter, &item)) {
		struct str id = {item.tie.ptr, item.tie.len - 1};

		if (!str_eq(id, buf_str(&join->id))) {
			join->id.len = join->origins.len = 0;
			buf_add(&join->id, id);
		}
		if (id.ptr[id.len]) {
			*target = item.data;
			*origins = buf_str(&join->origins);
			return true;
		}
		if (join->origins.len < MOST_ORIGIN_BYTES) {
			buf_add(&join->origins, KEY_OF(item.data.len));
			buf_add(&join->origins, item.data);
		}
	}
	sorter_free(join->sorter);
	buf_free(&join->id);
	buf_free(&join->origins);
	return false;
}

bool
join_next_origin(struct str *origins, struct str *origin)
{
	if (!origins->len)
		return false;
	memcpy(&origin->len, origins->ptr, sizeof origin->len);
	origin->ptr = origins->ptr + sizeof origin->len;
	*origins = str_after(*origins, sizeof origin->len + origin->len);
	return true;
}
