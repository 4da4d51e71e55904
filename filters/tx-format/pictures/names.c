#include "pictures/names.h"

#include <stdlib.h>

#include "mem.h"
#include "pictures/markup.h"
#include "text/cell.h"
#include "text/kernel-name.h"

#define MOST_MEMORY (16 << 20)
/* A longer name loses its parameters and namespaces, as it does in a finding. */
#define LONGEST_WHOLE 80
#define WIDEST 240
#define NARROWEST 60

struct name {
	uint32_t id, place;
	enum hue hue;
	struct str field;
	double weight;
};

struct names
names_start(void)
{
	struct names names = {.known = TABLE_OF(struct name)};

	for (enum hue hue = 0; hue < HUE_COUNT; hue++)
		names_id(&names, STR("(name left out)"), hue, true);
	return names;
}

uint32_t
names_id(struct names *names, struct str field, enum hue hue, bool wanted)
{
	names->key.len = 0;
	buf_add_char(&names->key, (char)hue);
	buf_add(&names->key, field);
	struct name *name = table_find(&names->known, buf_str(&names->key));

	if (name)
		return name->id;
	if (names->bytes > (wanted ? MOST_MEMORY : MOST_MEMORY / 2))
		return hue;
	names->bytes += 2 * sizeof *name + field.len;
	name = table_get(&names->known, buf_str(&names->key), NULL);
	*name = (struct name){(uint32_t)names->known.count - 1, hue, hue,
	                      str_after(table_key(&names->known, name), 1), 0};
	return name->id;
}

void
names_weigh(struct names *names, uint32_t id, double weight)
{
	((struct name *)names->known.values[id])->weight += 1 + weight;
}

static int
by_falling_weight(const void *left, const void *right)
{
	const struct name *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return (a->id > b->id) - (a->id < b->id);
}

static void
put_name(struct names *names, const struct name *name, size_t width)
{
	struct str field = name->field;

	if (field.len > LONGEST_WHOLE) {
		names->key.len = 0;
		kernel_name_put_brief(&names->key, field);
		field = buf_str(&names->key);
	}
	buf_add(&names->list, names->list.len ? STR(",\n[") : STR("["));
	markup_put_json(&names->list, field, width);
	buf_printf(&names->list, ",%u]", (unsigned)name->hue);
}

/* True if all had room. */
static bool
try_width(struct names *names, struct name **order, size_t most_bytes, size_t width)
{
	bool fits = true;

	names->list.len = 0;
	for (uint32_t i = 0; i < names->known.count; i++) {
		struct name *name = order[i];

		if (i >= HUE_COUNT && name->weight == 0)
			break;
		fits = i < HUE_COUNT || names->list.len < most_bytes;
		name->place = fits ? i : name->hue;
		if (fits)
			put_name(names, name, width);
	}
	return fits;
}

void
names_list(struct names *names, size_t most_bytes)
{
	size_t count = names->known.count;
	struct name **order = mem_resize(NULL, count, sizeof *order);

	for (size_t i = 0; i < count; i++)
		order[i] = names->known.values[i];
	qsort(order + HUE_COUNT, count - HUE_COUNT, sizeof *order, by_falling_weight);
	for (size_t width = WIDEST; width >= NARROWEST; width /= 2)
		if (try_width(names, order, most_bytes, width))
			break;
	mem_free(order);
}

uint32_t
names_place(const struct names *names, uint32_t id)
{
	return ((const struct name *)names->known.values[id])->place;
}

void
names_free(struct names *names)
{
	table_free(&names->known);
	buf_free(&names->key);
	buf_free(&names->list);
}
