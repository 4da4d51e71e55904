#include "record/span.h"

#include <inttypes.h>

#include "msg.h"

struct span_columns
span_columns(struct rec *in, bool ordered)
{
	return (struct span_columns){
		.ts = rec_need(in, "ts"),
		.dur = rec_find(in, "dur"),
		.kind = rec_find(in, "kind"),
		.ordered = ordered,
		.latest_ts = INT64_MIN,
	};
}

void
span_fail(const struct span_columns *columns, const struct rec *in)
{
	int64_t ts, dur;

	if (!rec_int(in, columns->ts, &ts))
		rec_fail(in, "ts is empty");
	if (ts < columns->latest_ts)
		rec_fail(in, "records are not in ts order; put trace-sort before this filter");
	if (rec_int(in, columns->dur, &dur) && dur < 0)
		rec_fail(in, "dur is negative");
	rec_fail(in, "ts + dur does not fit 64 bits");
}

int64_t
span_difference(const struct rec *in, int64_t later, int64_t earlier)
{
	int64_t difference;

	if (__builtin_sub_overflow(later, earlier, &difference))
		rec_fail(in, "two times are further apart than 64 bits hold");
	return difference;
}

void
span_warn_unended(uint64_t count)
{
	if (count)
		msg_note("warning: left out %" PRIu64 " slice%s that never ended", count,
		         count == 1 ? "" : "s");
}
