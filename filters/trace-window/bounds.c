#include "bounds.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/units.h"
#include "msg.h"
#include "text/text.h"

#define PERCENT_DECIMALS 12
#define WHOLE_TRACE 100000000000000

const char *
bound_of_time(const char *text, void *target)
{
	struct bound *bound = target;
	struct str word = str_from(text);

	if (bound->kind >= BOUND_MARKER)
		return "either a time or a marker for this edge";
	if (str_ends(word, "%")) {
		word.len--;
		bound->kind = BOUND_PERCENT;
		bool valid = units_decimal(word, PERCENT_DECIMALS, &bound->value);

		return valid && bound->value >= 0 && bound->value <= WHOLE_TRACE
		               ? NULL
		               : "a percentage from 0 to 100";
	}
	bound->kind = *text == '+' ? BOUND_OFFSET : BOUND_ABSOLUTE;
	return units_time(word, &bound->value) ? NULL : "a time such as 25%, +5ms or 1700000000123";
}

const char *
bound_of_marker(const char *text, void *target)
{
	struct bound *bound = target;

	if (bound->kind != BOUND_NONE && bound->kind != BOUND_MARKER)
		return "either a time or a marker for this edge";
	bound->kind = BOUND_MARKER;
	bound->marker.len = 0;
	text_put_field(&bound->marker, str_from(text));
	return NULL;
}

const char *
bound_of_slice(const char *text, void *target)
{
	struct bound *bound = target;

	*bound = (struct bound){.kind = BOUND_SLICE};
	text_put_field(&bound->marker, str_from(text));
	return NULL;
}

void
bounds_look_at(const struct bounds *bounds, struct window *window, struct span span,
               struct str name, bool on_device)
{
	for (int edge = 0; edge < 2; edge++) {
		const struct bound *bound = edge ? &bounds->end : &bounds->start;
		struct sighting *sighting = &window->markers[edge][on_device];

		if (bound->kind < BOUND_MARKER || !str_eq(name, buf_str(&bound->marker)))
			continue;
		if (bound->kind == BOUND_SLICE ? span.kind != KIND_SLICE
		                               : span.kind == KIND_COUNTER || on_device)
			continue;
		if (++sighting->count == (bounds->nth ? bounds->nth : 1))
			sighting->span = span;
	}
}

/* A device repeats the host's ranges, so its slices count only if the host has none. */
static struct span
marked_span(const struct bound *bound, const struct sighting *sightings, int64_t nth,
            const char *source)
{
	const struct sighting *sighting = &sightings[!sightings[0].count];
	struct str name = buf_str(&bound->marker);

	if (!sighting->count)
		msg_fail("%s: no %s is named '%.*s'", source,
		         bound->kind == BOUND_SLICE ? "slice" : "marker", STR_SHOWN(name));
	if (nth ? sighting->count < nth : sighting->count > 1)
		msg_fail("%s: '%.*s' occurs %" PRId64 " time%s; pick one with --nth, from 1",
		         source, STR_SHOWN(name), sighting->count, sighting->count > 1 ? "s" : "");
	return sighting->span;
}

static int64_t
resolve(const struct bounds *bounds, const struct window *window, bool is_end, const char *source)
{
	const struct bound *bound = is_end ? &bounds->end : &bounds->start;
	int128 first = window->all.first;

	if (bound->kind == BOUND_NONE)
		return is_end ? INT64_MAX : INT64_MIN;
	if (bound->kind == BOUND_ABSOLUTE)
		return bound->value;
	if (bound->kind == BOUND_OFFSET)
		return first + bound->value > INT64_MAX ? INT64_MAX
		                                        : (int64_t)(first + bound->value);
	if (bound->kind == BOUND_PERCENT)
		return (int64_t)(first + (window->all.last - first) * bound->value / WHOLE_TRACE);
	struct span span = marked_span(bound, window->markers[is_end], bounds->nth, source);

	return is_end && bound->kind == BOUND_SLICE ? span.end : span.start;
}

void
bounds_resolve(const struct bounds *bounds, struct window *window, const char *source)
{
	window->start = resolve(bounds, window, false, source);
	window->end = resolve(bounds, window, true, source);
	if (window->end <= window->start)
		msg_fail("%s: the window's end, %" PRId64 ", is not after its start, %" PRId64,
		         source, window->end, window->start);
}

void
bounds_warn_outside(const struct bounds *bounds, const struct window *window, const char *source)
{
	const struct extent *all = &window->all;

	if (bounds->start.kind == BOUND_OFFSET && all->count && window->start > all->last)
		msg_note("%s: warning: the start, +%" PRId64 " ns, is after the trace's end",
		         source, bounds->start.value);
	for (int edge = 0; edge < 2 && all->count; edge++) {
		const struct bound *bound = edge ? &bounds->end : &bounds->start;

		if (bound->kind != BOUND_ABSOLUTE ||
		    (bound->value >= all->first && bound->value <= all->last))
			continue;
		msg_note("%s: warning: the %s, %" PRId64 ", is outside the trace (%" PRId64
		         " to %" PRId64 "); for a time from the trace's start, put + before it",
		         source, edge ? "end" : "start", bound->value, all->first, all->last);
		return;
	}
}

static uint64_t
report_edges(const char *source, const char *what, int64_t first, int64_t last)
{
	uint64_t length = last > first ? (uint64_t)last - (uint64_t)first : 0;

	msg_note("%s: %s: %" PRId64 " to %" PRId64 " (%" PRIu64 " ns)", source, what, first, last,
	         length);
	return length;
}

void
window_report(const struct window *window, const char *source)
{
	const struct extent *all = &window->all, *kept = &window->kept;
	struct buf reduction = {0};

	if (!all->count) {
		msg_note("%s: trace: no records", source);
		return;
	}
	uint64_t before = report_edges(source, "trace", all->first, all->last), after = 0;

	report_edges(source, "window", window->start == INT64_MIN ? all->first : window->start,
	             window->end == INT64_MAX ? all->last : window->end);
	if (kept->count)
		after = report_edges(source, "kept", kept->first, kept->last);
	number_put_percent(&reduction, number_whole(before ? (int128)before - after : !kept->count),
	                   number_whole(before ? before : 1));
	msg_note("%s: %" PRIu64 " of %" PRIu64 " records kept; the duration is reduced by %s%%",
	         source, kept->count, all->count, buf_cstr(&reduction));
	buf_free(&reduction);
}
