#include "record/gaps.h"

#include "mem.h"

int64_t
gap_before(struct table *latest_ends, struct columns *group, const struct rec *in, struct span span)
{
	struct latest_end *latest = columns_entry(group, latest_ends, in);
	int64_t before = latest->is_known ? latest->ts : span.start;

	*latest = (struct latest_end){MAX(before, span.unended ? span.start : span.end), true};
	return span_difference(in, span.start, before);
}

static void
add_part(struct gap_parts *parts, const char *cause, int64_t wait)
{
	if (wait)
		parts->list[parts->count++] = (struct gap_part){cause, wait};
}

/* Without the runtime's calls, a trace ties work to an operator, which returns before the launch.
 */
static const char *
cause_after_call(const struct gap_columns *columns, const struct rec *in, int64_t wait)
{
	struct str api = rec_get(in, columns->api);

	if (api.len && str_eq(api, rec_get(in, columns->op)))
		return "after operator";
	return wait < columns->short_gap ? "launched, short" : "launched, long";
}

struct gap_parts
gap_divide(const struct gap_columns *columns, const struct rec *in, int64_t start, int64_t wait)
{
	int64_t launch, delay = 0; /* a call that never returned leaves no delay */
	struct gap_parts parts = {.is_launched = rec_int(in, columns->launch, &launch)};

	if (!parts.is_launched) {
		add_part(&parts, "no launch", wait);
		return parts;
	}
	rec_int(in, columns->delay, &delay);
	int64_t since_call = MIN(MAX(span_difference(in, start, launch), 0), wait);
	int64_t after_call = MIN(MAX(delay, 0), since_call);

	parts.host_wait = wait - after_call;
	add_part(&parts, "before launch", wait - since_call);
	add_part(&parts, "in launch call", since_call - after_call);
	add_part(&parts, cause_after_call(columns, in, after_call), after_call);
	return parts;
}
