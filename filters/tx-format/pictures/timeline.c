/* Takes records into a timeline: slices and instants, counters, and summaries by bin_ts. */
#include "pictures/timeline.h"

#include <math.h>

#include "base/number.h"
#include "mem.h"
#include "spill/sorter.h"

#define DEFAULT_ROWS 160
#define DEFAULT_DEPTH 4
#define LONGEST_NAME 4096

bool
timeline_fits(struct rec *in)
{
	return rec_find(in, "ts") >= 0 || rec_find(in, "bin_ts") >= 0;
}

/* The columns that tell series apart, besides those that tell groups apart. */
static struct columns
find_keys(struct rec *in, int time_col)
{
	int count_col = rec_find(in, "count");

	if (count_col < 0)
		return columns_present(in, "name,se");
	struct columns keys = columns_first(in, count_col);

	keys.count = 0;
	for (int col = 0; col < count_col; col++) {
		struct str name = in->columns[col].name;

		if (col != time_col && !str_is(name, "source") && !str_is(name, "rank") &&
		    !str_is(name, "device"))
			keys.cols[keys.count++] = col;
	}
	return keys;
}

/* spm-extract's counters, c0 and up; none in other records. */
static struct columns
find_spm_counters(struct rec *in)
{
	struct columns counters = columns_first(in, in->width);
	int64_t number;

	counters.count = 0;
	for (int col = 0; col < in->width && rec_find(in, "se") >= 0; col++) {
		struct str name = in->columns[col].name;

		if (str_starts(name, "c") && num_int(str_after(name, 1), &number))
			counters.cols[counters.count++] = col;
	}
	return counters;
}

struct timeline
timeline_start(struct rec *in, const struct format_options *options)
{
	struct timeline timeline = {
		.width = svg_width(options),
		.most_rows = options->rows < 0 ? DEFAULT_ROWS : options->rows,
		.most_depth = options->depth ? options->depth : DEFAULT_DEPTH,
		.tracks = tracks_start(in),
		.strips = TABLE_OF(struct strip),
		.marks = sorter_new(options->sort_memory),
		.start = INT64_MAX,
		.end = INT64_MIN,
		.binned = rec_find(in, "ts") < 0 && timeline_fits(in),
		.name_col = rec_find(in, "name"),
		.class_col = rec_find(in, "class"),
		.value_col = rec_find(in, "value"),
	};
	const char *values = options->value ? options->value : "";

	timeline.pixels = timeline.width - TIMELINE_LEFT - SVG_MARGIN;
	timeline.span_cols = timeline.binned ? (struct span_columns){rec_find(in, "bin_ts"), -1, -1,
	                                                             false, INT64_MIN}
	                                     : span_columns(in, false);
	if (timeline.binned && !*values && timeline.value_col < 0)
		values = rec_find(in, "total") < 0 && rec_find(in, "busy") >= 0 ? "busy" : "total";
	timeline.value_cols = *values ? columns_named(in, values) : find_spm_counters(in);
	timeline.key_cols = find_keys(in, timeline.span_cols.ts);
	return timeline;
}

/* `timeline->key` holds the track's number and then, for a plot, a tab and its name. */
static struct strip *
find_strip(struct timeline *timeline, const struct track *track)
{
	bool fresh;
	struct strip *strip = table_get(&timeline->strips, buf_str(&timeline->key), &fresh);

	if (fresh) {
		struct str rest =
			str_after(table_key(&timeline->strips, strip), sizeof track->index);

		*strip = (struct strip){.track = track,
		                        .name = rest.len ? str_after(rest, 1) : track->name,
		                        .index = timeline->strips.count - 1,
		                        .is_plot = rest.len > 0};
	}
	return strip;
}

static struct buf *
start_key(struct timeline *timeline, const struct track *track)
{
	timeline->key.len = 0;
	buf_add(&timeline->key, KEY_OF(track->index));
	return &timeline->key;
}

static void
add_mark(struct timeline *timeline, struct span span, struct mark mark, struct str name)
{
	char *at = sorter_add(timeline->marks, sorter_key(span.start), 8, sizeof mark + name.len);

	/* Of slices that start together the longer is on top; samples keep their order. */
	at = sorter_put_tie(at, ~sorter_key(span.end));
	memcpy(at, &mark, sizeof mark);
	memcpy(at + sizeof mark, name.ptr, name.len);
}

static void
add_slice(struct timeline *timeline, const struct rec *in, struct track *track, struct span span)
{
	enum hue hue = svg_hue(rec_get(in, timeline->class_col));
	struct str name = rec_get(in, timeline->name_col);
	unsigned band = span.kind == KIND_INSTANT              ? BAND_INSTANTS
	                : hue == HUE_COMM || hue == HUE_MEMORY ? HUE_COMPUTE
	                                                       : hue;

	if (!track->own) {
		start_key(timeline, track);
		track->own = find_strip(timeline, track);
	}
	struct strip *strip = track->own;

	strip->count++;
	strip->busy += span.unended ? 0 : timeline_between(span.start, span.end);
	strip->hues |= 1U << hue;
	strip->bands |= 1U << band;
	timeline->has_slices = true;
	/* The range only grows, so a slice under a pixel wide stays so. */
	bool narrow = timeline_between(span.start, span.end) * timeline->pixels <
	              timeline_between(timeline->start, timeline->end);
	struct mark mark = {span.end,     {0},           (uint32_t)strip->index,
	                    (uint8_t)hue, (uint8_t)band, span.unended};

	name.len = MIN(name.len, LONGEST_NAME);
	if (timeline->names)
		mark.name = names_id(timeline->names, name, hue, !narrow);
	add_mark(timeline, span, mark, narrow ? STR("") : name);
}

static void
note_step(struct timeline *timeline, int64_t ts)
{
	if (!timeline->has_samples)
		timeline->first_sample = ts;
	timeline->has_samples = true;
	uint64_t gap = (uint64_t)MAX(ts, timeline->first_sample) -
	               (uint64_t)MIN(ts, timeline->first_sample);

	while (gap) {
		uint64_t rest = timeline->step % gap;

		timeline->step = gap;
		gap = rest;
	}
}

/* Such as "total, compute" or "c0, se 1". */
static void
put_series_name(const struct timeline *timeline, const struct rec *in, int col, struct buf *to)
{
	size_t start = to->len;

	if (col != timeline->value_col || !rec_get(in, timeline->name_col).len)
		buf_add(to, in->columns[col].name);
	for (int i = 0; i < timeline->key_cols.count; i++) {
		struct str field = rec_get(in, timeline->key_cols.cols[i]),
			   heading = in->columns[timeline->key_cols.cols[i]].name;

		if (!field.len)
			continue;
		buf_add(to, to->len > start ? STR(", ") : STR(""));
		if (timeline->key_cols.cols[i] != timeline->name_col &&
		    (unsigned)(field.ptr[0] - '0') < 10) {
			buf_add(to, heading);
			buf_add_char(to, ' ');
		}
		buf_add(to, field);
	}
}

static void
add_sample(struct timeline *timeline, const struct rec *in, const struct track *track,
           struct span span, int col)
{
	struct str field = rec_get(in, col);
	struct number number;

	if (field.len && !number_of_field(field, &number))
		rec_fail(in, "%.*s is '%.*s', not a number", STR_SHOWN(in->columns[col].name),
		         STR_SHOWN(field));
	if (!field.len || !isfinite(number_double(number)))
		return;
	buf_add_char(start_key(timeline, track), '\t');
	put_series_name(timeline, in, col, &timeline->key);
	struct strip *strip = find_strip(timeline, track);
	double value = number_double(number);

	if (!strip->count++) {
		strip->style = cell_style(col == timeline->value_col ? strip->name
		                                                     : in->columns[col].name);
		strip->low = strip->high = strip->last = value;
		strip->holds = !timeline->binned;
	}
	strip->changes += value != strip->last;
	strip->last = value;
	strip->low = MIN(strip->low, value);
	strip->high = MAX(strip->high, value);
	span.end = span.unended ? span.start : span.end;
	strip->holds &= span.end == span.start;
	note_step(timeline, span.start);
	add_mark(timeline, span,
	         (struct mark){.end = span.end, .value = value, .strip = (uint32_t)strip->index},
	         STR(""));
}

void
timeline_add(struct timeline *timeline, struct rec *in)
{
	struct span_columns *cols = &timeline->span_cols;

	/* Samples from a clock of unknown rate have only its ticks. */
	if (!timeline->count++ && !rec_get(in, cols->ts).len && rec_find(in, "tick") >= 0) {
		cols->ts = rec_find(in, "tick");
		timeline->in_ticks = true;
	}
	struct span span = span_of(cols, in);
	struct track *track = tracks_find(&timeline->tracks, in);

	timeline->start = MIN(timeline->start, span.start);
	timeline->end = MAX(timeline->end, span.unended ? span.start : span.end);
	if (cols->kind < 0 && cols->dur < 0)
		span.kind = timeline->value_col < 0 ? KIND_INSTANT : KIND_COUNTER;
	for (int i = 0; i < timeline->value_cols.count; i++)
		add_sample(timeline, in, track, span, timeline->value_cols.cols[i]);
	if (timeline->value_cols.count)
		return;
	if (span.kind == KIND_COUNTER)
		add_sample(timeline, in, track, span,
		           timeline->value_col < 0 ? rec_need(in, "value") : timeline->value_col);
	else
		add_slice(timeline, in, track, span);
}

void
timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->by_length.count; i++)
		buf_free(&timeline->details[i].name);
	if (timeline->zoom)
		timeline_zoom_free(timeline->zoom);
	mem_free(timeline->details);
	mem_free(timeline->by_length.items);
	mem_free(timeline->shown);
	sorter_free(timeline->marks);
	table_free(&timeline->strips);
	tracks_free(&timeline->tracks);
	columns_free(&timeline->value_cols);
	columns_free(&timeline->key_cols);
	buf_free(&timeline->key);
}

static void
write_timeline(struct rec *in, const struct format_options *options)
{
	struct timeline timeline = timeline_start(in, options);

	while (rec_next(in))
		timeline_add(&timeline, in);
	timeline_draw(&timeline, options->title ? options->title : "Timeline");
	timeline_free(&timeline);
}

const struct writer timeline_writer = {"timeline", write_timeline};
