/*
 * Nsight Systems' own report: sections, then a table of contents. One section holds frames of
 * protobuf, most of them packed with LZ4. NVIDIA does not document this; the field numbers come
 * from published reports set beside their published exports. So whatever could hide device work is
 * an error.
 */
#ifndef NSYS_REP_INTERNAL_H
#define NSYS_REP_INTERNAL_H

#include "base/proto.h"
#include "formats/nvidia/nsight-internal.h"

/* The part of the file from `at` to `end`. */
struct extent {
	uint64_t at, end;
};

struct report_string {
	uint32_t offset, len; /* in `string_frame` */
	int class;            /* for nsight_kernel */
};

enum left_out { CPU_SAMPLES, SCHEDULING, LIBRARY_CALLS, OTHER_EVENTS, KINDS_LEFT_OUT };

struct report {
	struct nsight file;
	int fd;
	uint64_t size;
	struct buf packed, frame, string_frame;
	struct report_string *strings;
	size_t string_count;
	struct disk_list *early_ranges; /* NVTX events that came before the name of their domain */
	uint64_t left_out[KINDS_LEFT_OUT];
	bool corrupt, has_diagnostics;
};

/* nsys-rep-frames.c. Each returns false, with the input's error noted, at a fault. */
/* Notes the error, with the command that exports the report. */
bool report_fail(struct report *report, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* False if a message that was read since the last call was corrupt. */
bool report_is_sound(struct report *report);
/* Makes the input readable at any offset. */
void report_open(struct report *report);
void report_close(struct report *report);
/* The bytes last until `frame` is next used. */
bool report_read(struct report *report, struct extent part, struct str *bytes);
/* These take the next frame off `rest`. */
bool report_plain_frame(struct report *report, struct extent *rest, struct str *message);
bool report_packed_frame(struct report *report, struct extent *rest, struct buf *to,
                         struct str *message);

/* nsys-rep-events.c */
void report_read_events(struct report *report, struct str frame);
void report_read_thread_names(struct report *report, struct str frame);
/* Puts the ranges that were held, and tells what was left out. */
void report_finish_events(struct report *report);

/* nsys-rep-clock.c: the Unix time at which the capture began, or NO_NUMBER. */
int64_t report_start_by_offsets(struct str offsets, uint64_t start, bool *corrupt);
int64_t report_start_by_conversions(struct str section, uint64_t start, bool *corrupt);

#endif
