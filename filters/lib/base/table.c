#include "base/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "mem.h"

/* An entry is its value, its key's length and its key. */
struct table_slot {
	uint64_t hash;
	char *entry;
};

uint64_t
table_hash(struct str bytes)
{
	return XXH3_64bits(bytes.ptr, bytes.len);
}

struct str
table_key(const struct table *table, const void *value)
{
	const char *after = (const char *)value + table->value_size;
	uint32_t len;

	memcpy(&len, after, sizeof len);
	return (struct str){after + sizeof len, len};
}

static inline struct table_slot *
find_slot(const struct table *table, struct str key, uint64_t hash)
{
	for (size_t i = hash;; i++) {
		struct table_slot *slot = &table->slots[i & table->mask];

		if (!slot->entry ||
		    (slot->hash == hash && str_eq(table_key(table, slot->entry), key)))
			return slot;
	}
}

static void
grow(struct table *table)
{
	size_t mask = table->slots ? 2 * table->mask + 1 : 15;
	struct table_slot *slots = mem_alloc((mask + 1) * sizeof *slots);

	for (size_t old = 0; table->slots && old <= table->mask; old++) {
		size_t i = table->slots[old].hash;

		if (!table->slots[old].entry)
			continue;
		while (slots[i & mask].entry)
			i++;
		slots[i & mask] = table->slots[old];
	}
	mem_free(table->slots);
	table->slots = slots;
	table->mask = mask;
}

void *
table_find(const struct table *table, struct str key)
{
	return table->count ? find_slot(table, key, table_hash(key))->entry : NULL;
}

__attribute__((noinline)) static void *
add(struct table *table, struct str key, uint64_t hash)
{
	/* Small tables stay sparse, since a collision costs a mispredicted branch. */
	if (!table->slots || table->count * (table->mask < 16384 ? 8 : 2) > table->mask)
		grow(table);
	struct table_slot *slot = find_slot(table, key, hash);
	uint32_t len = (uint32_t)key.len;

	slot->hash = hash;
	slot->entry = arena_alloc(&table->arena, table->value_size + sizeof len + len + 1);
	memcpy(slot->entry + table->value_size, &len, sizeof len);
	if (len)
		memcpy(slot->entry + table->value_size + sizeof len, key.ptr, len);
	MEM_ROOM(table->values, table->count, table->values_cap);
	return table->values[table->count++] = slot->entry;
}

void *
table_get(struct table *table, struct str key, bool *fresh)
{
	uint64_t hash = table_hash(key);
	void *value = table->count ? find_slot(table, key, hash)->entry : NULL;

	if (fresh)
		*fresh = !value;
	return value ? value : add(table, key, hash);
}

void
table_free(struct table *table)
{
	mem_free(table->values);
	mem_free(table->slots);
	arena_free(&table->arena);
	*table = (struct table){.value_size = table->value_size};
}
