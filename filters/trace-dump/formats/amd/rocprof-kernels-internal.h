/*
 * The kernels of rocprofv3's CSV and JSON, which hold counters apart from them. Readings and
 * kernels meet in a sort; a dispatch that only the counters have is a kernel too.
 */
#ifndef ROCPROF_KERNELS_INTERNAL_H
#define ROCPROF_KERNELS_INTERNAL_H

#include "formats/amd/rocm-internal.h"

struct dispatch {
	struct rocm_place place;
	int64_t recording; /* its scope if the file tells recordings apart, and else NO_NUMBER */
	int64_t start, end, correlation, launch[LAUNCH_COUNT];
	struct str region; /* the range that renames it; the text must outlive the counters */
};

/* Counters that are not `timed` know a kernel by its correlation, and are none themselves. */
struct counters *rocprof_counters_new(bool timed);
/* `kernel` is the name of the dispatch's kernel. */
void rocprof_add_reading(struct counters *counters, const struct dispatch *dispatch,
                         struct str kernel, struct str counter, double value);
/* Puts a kernel, or keeps it for its counters unless they are NULL. */
void rocprof_add_kernel(struct rocm *rocm, struct counters *counters,
                        const struct dispatch *dispatch, struct str name);
/* Puts a kernel with the args so far. `known` may be NULL. */
void rocprof_put_kernel(struct rocm *rocm, const struct dispatch *dispatch, struct str name,
                        struct rocm_kernel *known);
/* Puts the kernels and frees the counters; false if none was timed or found its kernel. */
bool rocprof_join_counters(struct rocm *rocm, struct counters *counters);

#endif
