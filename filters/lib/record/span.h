/* A record's place in time, and whether it is work. */
#ifndef SPAN_H
#define SPAN_H

#include "rec.h"

enum kind { KIND_SLICE, KIND_INSTANT, KIND_COUNTER };

struct span {
	int64_t start, end; /* `end` is INT64_MAX if the slice never ended */
	bool unended;
	enum kind kind;
};

struct span_columns {
	int ts, dur, kind;
	bool ordered; /* set it to make a falling `ts` an error */
	int64_t latest_ts;
};

/* Needs `ts`. Without `dur` no record has a length; without `kind` all are slices. */
struct span_columns span_columns(struct rec *in, bool ordered);
_Noreturn void span_fail(const struct span_columns *columns, const struct rec *in);

static inline enum kind
span_kind(struct str kind)
{
	if (kind.len != 7)
		return KIND_SLICE;
	return str_is(kind, "counter")   ? KIND_COUNTER
	       : str_is(kind, "instant") ? KIND_INSTANT
	                                 : KIND_SLICE;
}

/* An absent `ts`, a negative `dur` and an end past int64 are fatal. */
__attribute__((always_inline)) static inline struct span
span_of(struct span_columns *columns, const struct rec *in)
{
	struct span span = {.kind = span_kind(rec_get(in, columns->kind))};
	int64_t dur = 0;

	span.unended =
		!rec_int(in, columns->dur, &dur) && columns->dur >= 0 && span.kind == KIND_SLICE;
	if (!rec_int(in, columns->ts, &span.start) || dur < 0 ||
	    __builtin_add_overflow(span.start, dur, &span.end) || span.start < columns->latest_ts)
		span_fail(columns, in);
	if (columns->ordered)
		columns->latest_ts = span.start;
	if (span.unended)
		span.end = INT64_MAX;
	return span;
}

/* `later` - `earlier`; fatal if that is past int64. */
int64_t span_difference(const struct rec *in, int64_t later, int64_t earlier);

/* The one warning of a filter that left out `count` slices for want of an end. */
void span_warn_unended(uint64_t count);

enum work { WORK_COMPUTE, WORK_COMM, WORK_MEMORY, NOT_WORK };

/* Work is device records of these three classes. Without a `device` column the class decides. */
static inline enum work
span_work(const struct rec *in, int class_col, int device_col)
{
	struct str class = rec_get(in, class_col);

	if (device_col >= 0 && !rec_get(in, device_col).len)
		return NOT_WORK;
	if (str_is(class, "compute"))
		return WORK_COMPUTE;
	return str_is(class, "comm") ? WORK_COMM : str_is(class, "memory") ? WORK_MEMORY : NOT_WORK;
}

#endif
