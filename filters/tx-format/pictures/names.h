/* The names that a page's script needs for a picture, each written once, within a size. */
#ifndef NAMES_H
#define NAMES_H

#include "base/table.h"
#include "pictures/svg.h"

/* A name of one hue. The first HUE_COUNT ids stand for those of each hue that had no room. */
struct names {
	struct table known;
	size_t bytes;
	struct buf key, list;
};

struct names names_start(void);
/* The id of a field. Memory is bounded, and half of it is kept for those that are `wanted`. */
uint32_t names_id(struct names *names, struct str field, enum hue hue, bool wanted);
/* Only a name that was weighed is written, and the heaviest have the first claim to room. */
void names_weigh(struct names *names, uint32_t id, double weight);
/* Makes `list`: JSON of about `most_bytes` or less, with a text and a hue for each name. */
void names_list(struct names *names, size_t most_bytes);
/* After names_list: where in the list the name is, or else its stand-in. */
uint32_t names_place(const struct names *names, uint32_t id);
void names_free(struct names *names);

#endif
