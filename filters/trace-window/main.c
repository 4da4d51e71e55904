/* trace-window: keep the records that lie in a window of time. */
#include "base/table.h"
#include "base/units.h"
#include "bounds.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "spill/disk-list.h"

struct job {
	struct rec *in;
	struct bounds bounds;
	bool joint, overlap, clip, launched, zero, report;
	struct span_columns span;
	int source_col, device_col, launch_col, name_col;
	int *moment_cols; /* what -z shifts, besides ts */
	size_t moment_count;
	struct table windows;
	struct window *window; /* of the record before */
};

static inline struct window *
window_of_record(struct job *job)
{
	struct str source = rec_get(job->in, job->source_col);

	if (!job->window ||
	    (job->source_col >= 0 && !str_eq(source, table_key(&job->windows, job->window))))
		job->window = table_get(&job->windows, source, NULL);
	return job->window;
}

static const char *
source_of(const struct job *job, const struct window *window)
{
	struct str source = table_key(&job->windows, window);

	return source.len ? source.ptr : job->in->name;
}

static void
shift_to_zero(struct job *job, const struct window *window, int64_t start)
{
	struct rec *in = job->in;
	int64_t zero = window->start == INT64_MIN ? window->all.first : window->start, moment;

	rec_set_int(in, job->span.ts, span_difference(in, start, zero));
	for (size_t i = 0; i < job->moment_count; i++)
		if (rec_int(in, job->moment_cols[i], &moment))
			rec_set_int(in, job->moment_cols[i], span_difference(in, moment, zero));
}

static void
clip(struct job *job, const struct window *window, struct span *span)
{
	if (span->start >= window->start && span->end <= window->end)
		return;
	span->start = MAX(span->start, window->start);
	span->end = MIN(span->end, window->end);
	span->unended &= window->end == INT64_MAX;
	rec_set_int(job->in, job->span.ts, span->start);
	if (!span->unended)
		rec_set_int(job->in, job->span.dur,
		            span_difference(job->in, span->end, span->start));
}

static inline void
select_record(struct job *job, struct window *window, struct span span)
{
	int64_t launch;

	if (job->launched && rec_get(job->in, job->device_col).len &&
	    rec_int(job->in, job->launch_col, &launch)) {
		if (launch < window->start || launch > window->end)
			return;
	} else if (job->overlap ? span.end < window->start || span.start > window->end
	                        : span.start < window->start || span.end > window->end) {
		return;
	} else if (job->clip) {
		clip(job, window, &span);
	}
	extent_add(&window->kept, span);
	if (job->zero)
		shift_to_zero(job, window, span.start);
	rec_pass(job->in);
}

static void
stream(struct job *job)
{
	struct window stated = {0};

	bounds_resolve(&job->bounds, &stated, job->in->name);
	rec_pass_header(job->in);
	while (rec_next(job->in)) {
		struct window *window = window_of_record(job);
		struct span span = span_of(&job->span, job->in);

		if (!window->all.count)
			*window = stated;
		extent_add(&window->all, span);
		select_record(job, window, span);
	}
}

/* Bounds that depend on the trace are known only at its end. */
static void
hold_and_replay(struct job *job, size_t memory)
{
	struct disk_list *held = disk_list_new(memory);
	struct rec *in = job->in;
	struct str line;

	while (rec_next(in)) {
		struct window *window = window_of_record(job);
		struct span span = span_of(&job->span, in);

		extent_add(&window->all, span);
		if (job->name_col >= 0)
			bounds_look_at(&job->bounds, window, span, rec_get(in, job->name_col),
			               rec_get(in, job->device_col).len);
		disk_list_add_line(held, in->line);
	}
	if (!job->windows.count && job->name_col >= 0)
		bounds_resolve(&job->bounds, &(struct window){0}, in->name);
	for (size_t i = 0; i < job->windows.count; i++)
		bounds_resolve(&job->bounds, job->windows.values[i],
		               source_of(job, job->windows.values[i]));
	rec_pass_header(in);
	while (disk_list_next(held, &line)) {
		rec_replay(in, line.ptr);
		select_record(job, window_of_record(job), span_of(&job->span, in));
	}
	disk_list_free(held);
}

static void
find_columns(struct job *job, bool per_source)
{
	struct rec *in = job->in;
	bool markers =
		job->bounds.start.kind >= BOUND_MARKER || job->bounds.end.kind >= BOUND_MARKER;
	struct buf name = {0};

	if (job->bounds.nth && !markers)
		msg_fail("--nth picks among markers, and none is given");
	job->span = span_columns(in, false);
	job->source_col = per_source ? rec_find(in, "source") : -1;
	job->name_col = markers ? rec_need(in, "name") : -1;
	job->launch_col = job->launched ? rec_need(in, "launch_ts") : -1;
	job->device_col = job->launched ? rec_need(in, "device")
	                  : markers     ? rec_find(in, "device")
	                                : -1;
	job->moment_cols = mem_resize(NULL, (size_t)in->width, sizeof(int));
	for (int col = 0; job->zero && col < in->width; col++) {
		name.len = 0;
		buf_add(&name, in->columns[col].name);
		if (str_ends(buf_str(&name), "_ts"))
			job->moment_cols[job->moment_count++] = rec_find(in, buf_cstr(&name));
	}
	buf_free(&name);
}

int
main(int argc, char **argv)
{
	struct job job = {.windows = TABLE_OF(struct window)};
	struct bound *start = &job.bounds.start, *end = &job.bounds.end, during = {0};
	size_t memory = SMALL_MEMORY;
	const struct cli_option options[] = {
		{'s', "start=bound", bound_of_time, start,
	         "25% of the trace, +5ms from its start, or a time"},
		{'e', "end=bound", bound_of_time, end, "the same for the window's end"},
		{0, "start-marker=name", bound_of_marker, start,
	         "start where this host slice or instant starts"},
		{0, "end-marker=name", bound_of_marker, end, "end where this one starts"},
		{0, "during=name", bound_of_slice, &during, "take the span of this slice"},
		{0, "nth=n", units_positive, &job.bounds.nth,
	         "which of several such markers, from 1"},
		{0, "joint", cli_flag, &job.joint, "find one window for all sources"},
		{0, "overlap", cli_flag, &job.overlap, "keep what touches the window too"},
		{0, "clip", cli_flag, &job.clip, "as --overlap, and trim it to the window"},
		{0, "launched", cli_flag, &job.launched, "place device records by launch_ts"},
		{'z', "zero", cli_flag, &job.zero, "make the window start at time 0"},
		{0, "report", cli_flag, &job.report, "print the bounds on standard error"},
		MEMORY_OPTION(&memory),
		{0},
	};
	char **files =
		cli_parse(argc, argv, "[-s bound] [-e bound] [option ...] [file ...]", options);

	if (during.kind && (start->kind || end->kind))
		msg_fail("--during gives both edges, so no other bound can go with it");
	if (during.kind)
		*start = *end = during;
	bool streams = start->kind <= BOUND_ABSOLUTE && end->kind <= BOUND_ABSOLUTE &&
	               (start->kind || !job.zero);

	job.overlap |= job.clip;
	job.in = records_open(files);
	find_columns(&job, !job.joint && (!streams || job.report));
	if (streams)
		stream(&job);
	else
		hold_and_replay(&job, memory);
	if (!job.windows.count)
		table_get(&job.windows, STR(""), NULL);
	for (size_t i = 0; i < job.windows.count; i++) {
		const struct window *window = job.windows.values[i];

		bounds_warn_outside(&job.bounds, window, source_of(&job, window));
		if (job.report)
			window_report(window, source_of(&job, window));
	}
	return rec_close(job.in);
}
