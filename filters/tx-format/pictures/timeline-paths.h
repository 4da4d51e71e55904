/* Pixels as SVG paths, at a few bytes each. */
#ifndef TIMELINE_PATHS_H
#define TIMELINE_PATHS_H

#include "pictures/timeline.h"

/* Each pixel takes the hue that fills most of it, paler where much of it is empty. */
void paths_put_row(const struct timeline *timeline, const struct row *row, int height);
/* A line with the area under it, between the values `low` at the bottom and `high` at the top. */
void paths_put_plot(const struct timeline *timeline, const struct strip *strip, int y, int height,
                    double low, double high);

#endif
