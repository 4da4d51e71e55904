/* The tables of devices and their peaks; trace-roofline(1) has the format. */
#ifndef PEAKS_H
#define PEAKS_H

#include "base/arena.h"

#define PEAK_TYPES 8

/* Rates are a nanosecond's worth, and 0 where the table has none. Text is as a field. */
struct device {
	struct str name, words;
	double flops[PEAK_TYPES], bytes;
};

struct peaks {
	struct device *devices;
	size_t count, cap;
	struct arena arena;
};

/* Adds a file's rows after those already read, which take precedence. */
void peaks_read(struct peaks *peaks, char *path);
/* The first row whose words the model has, or NULL. */
const struct device *peaks_of_model(const struct peaks *peaks, struct str model);
/* The row that a user means by this name, or a fatal message that lists the rows. */
const struct device *peaks_named(const struct peaks *peaks, struct str name);
/* The rate for a type such as bf16. */
double peaks_flops(const struct device *device, struct str type);
void peaks_free(struct peaks *peaks);

#endif
