/* The axes of a timeline: time across it, and values up each plot. */
#ifndef TIMELINE_AXIS_H
#define TIMELINE_AXIS_H

#include "pictures/timeline.h"

/* Round values from `low` to `high` in `steps` steps. It includes 0. */
struct scale {
	double low, high;
	int steps;
};

/* Lines from `top` to `bottom`, with times since the start above them and, if far apart, below. */
void axis_put_times(const struct timeline *timeline, int top, int bottom);
/* A scale of about `steps` steps that holds the plot's values. */
struct scale axis_scale(const struct strip *plot, int steps);
/* Lines and values for a plot that starts at `y`. */
void axis_put_values(const struct timeline *timeline, const struct strip *plot, struct scale scale,
                     int y, int height);
/* Writes a value to four figures, with a unit of time or a prefix such as M. */
void axis_put_value(double value, enum cell_style style);

#endif
