/* Layers that undo compression and UTF-16. Each takes over the input below it. */
#ifndef DECODE_H
#define DECODE_H

#include "input/input.h"

/* Adds the layers that the first bytes call for, if any. */
struct input *decode_by_content(struct input *in);
struct input *decode_zlib(struct input *below);
struct input *decode_zstd(struct input *below);
/* Reads `below` in jobs, once it has proved long enough for that to pay. */
struct input *decode_ahead(struct input *below);

#endif
