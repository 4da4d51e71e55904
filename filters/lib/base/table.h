/* A hash table from bytes to values of one size, which stay in place and in order of arrival. */
#ifndef TABLE_H
#define TABLE_H

#include <stdint.h>

#include "base/arena.h"

struct table {
	size_t value_size;
	size_t count;
	void **values; /* `count` of them, oldest first */

	size_t values_cap, mask;
	struct table_slot *slots;
	struct arena arena;
};

#define TABLE_OF(type) ((struct table){.value_size = sizeof(type)})
/* The bytes of a variable, as a key. A struct must have no padding. */
#define KEY_OF(variable) ((struct str){(const char *)&(variable), sizeof(variable)})

uint64_t table_hash(struct str bytes);
/* NULL if the key is not there. */
void *table_find(const struct table *table, struct str key);
/* Adds a zeroed value if the key is not there, and says so in `fresh` unless that is NULL. */
void *table_get(struct table *table, struct str key, bool *fresh);
/* The key of a value; a NUL follows it. */
struct str table_key(const struct table *table, const void *value);
/* Leaves the table empty and usable. */
void table_free(struct table *table);

#endif
