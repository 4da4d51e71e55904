/* Sources and their tracks. */
#include <inttypes.h>
#include <stdlib.h>

#include "mem.h"
#include "msg.h"
#include "sink/comm.h"
#include "sink/sink-internal.h"
#include "text/pattern.h"
#include "text/text.h"

struct sink *
sink_new(const struct sink_options *options, uint8_t number)
{
	struct sink *out = mem_alloc(sizeof *out);

	out->options = *options;
	out->serial = (uint64_t)number << SERIAL_BITS;
	out->records = sorter_new(options->epoch ? options->memory * 2 / 9
	                                         : source_records_memory(options));
	out->labels_by_name = TABLE_OF(void *);
	out->comm_answers = TABLE_OF(bool);
	out->more_comm = options->comm ? pattern_new(str_from(options->comm), false) : NULL;
	if (options->arg_keys)
		kept_args_choose(out, options->arg_keys);
	return out;
}

void
sink_expect_many(struct sink *out)
{
	sorter_expect_many(out->records);
}

void
sink_start_source(struct sink *out, const char *name)
{
	out->source = (struct source){
		.name = sink_keep(out, str_from(name)),
		.tracks = TABLE_OF(struct track),
		.models = TABLE_OF(struct str),
		.rank = NO_NUMBER,
		.epoch = NO_NUMBER,
		/* A file may state its base last, so under --epoch its records wait apart. */
		.records = out->options.epoch ? sorter_new(source_records_memory(&out->options))
	                                      : out->records,
	};
	warning_set_source(out->source.name.ptr);
}

struct track *
sink_track(struct sink *out, struct str key, bool *fresh)
{
	bool added;
	struct track *track = table_get(&out->source.tracks, key, &added);

	if (added) {
		track->device = track->rank = NO_NUMBER;
		track->index = (uint32_t)out->track_count;
		MEM_ROOM(out->tracks, out->track_count, out->track_cap);
		out->tracks[out->track_count++] = track;
	}
	if (fresh)
		*fresh = added;
	return track;
}

const struct table *
sink_tracks(const struct sink *out)
{
	return &out->source.tracks;
}

struct str
sink_keep(struct sink *out, struct str text)
{
	return arena_keep(&out->arena, text);
}

struct str
sink_keepf(struct sink *out, const char *format, ...)
{
	struct buf text = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	struct str kept = sink_keep(out, buf_str(&text));

	buf_free(&text);
	return kept;
}

void *
sink_alloc(struct sink *out, size_t size)
{
	return arena_alloc(&out->arena, size);
}

void
sink_set_rank(struct sink *out, int64_t rank)
{
	out->source.rank = rank;
}

void
sink_set_epoch(struct sink *out, int64_t base_ns)
{
	out->source.epoch = base_ns;
}

void
sink_set_input(struct sink *out, struct input *in)
{
	out->source.in = in;
}

void
sink_keep_file_order(struct sink *out)
{
	out->source.file_order = true;
}

bool
sink_drops_args(const struct sink *out)
{
	return out->options.no_args;
}

bool
sink_drops_fwdbwd(const struct sink *out)
{
	return out->options.no_fwdbwd;
}

/* One in each half second stays, so that a lost time still shows, and no false pause does. */
static bool
thins_out(struct thinning *thinning, int64_t ts)
{
	const int64_t half_second = 500000000;

	if (ts <= 0)
		return false;
	bool drops = thinning->kept_ts && llabs(ts - thinning->kept_ts) < half_second;

	thinning->kept_ts = drops ? thinning->kept_ts : ts;
	thinning->dropped += drops;
	return drops;
}

bool
sink_drops_frame(struct sink *out, int64_t ts, int64_t dur)
{
	return dur >= 0 && dur < out->options.min_frame && thins_out(&out->source.short_frames, ts);
}

bool
sink_drops_allocation(struct sink *out, int64_t ts)
{
	return out->options.no_allocations && thins_out(&out->source.allocations, ts);
}

static void
agree_on_header(struct sink *out, struct str header, struct str source)
{
	if (!out->header.len) {
		out->header = sink_keep(out, header);
		out->header_source = source;
	} else if (!str_eq(out->header, header)) {
		msg_fail("%s: its columns differ from those of the inputs before it; make them "
		         "alike with trace-cut",
		         source.ptr);
	}
}

void
sink_set_header(struct sink *out, struct str header)
{
	out->source.has_header = true;
	agree_on_header(out, model_in_header(out, header), out->source.name);
}

void
sink_match_header(struct sink *out, const struct sink *later)
{
	if (later->header.len)
		agree_on_header(out, later->header, later->header_source);
}

void
sink_repair(struct sink *out, const char *what)
{
	struct repair *repair = out->source.repairs;
	const struct input *in = out->source.in;
	char where[INPUT_MESSAGE];

	while (repair->what && strcmp(repair->what, what) != 0 &&
	       repair < out->source.repairs + MOST_REPAIRS - 1)
		repair++;
	if (repair->warning.count++)
		return;
	input_where(in, where, sizeof where);
	repair->what = what;
	repair->warning.kind =
		strcmp(what, NEGATIVE_LENGTH) == 0 ? WARNING_NEGATIVE_LENGTH : WARNING_REPAIRED;
	repair->warning.file = sink_keep(out, str_from(in->name)).ptr;
	repair->warning.place = sink_keep(out, str_from(strrchr(where, ':') + 1)).ptr;
}

enum event_class
sink_user_kernel_class(struct sink *out, struct str name)
{
	return out->more_comm && pattern_matches(out->more_comm, name) ? CLASS_COMM : CLASS_COMPUTE;
}

enum event_class
sink_kernel_class(struct sink *out, struct str name)
{
	if (comm_is_kernel(&out->comm_answers, name))
		return CLASS_COMM;
	return sink_user_kernel_class(out, name);
}

static void
put_text_column(struct sink *out, struct str text)
{
	buf_add_char(&out->text, '\t');
	if (!text_put_field(&out->text, text))
		sink_repair(out, NOT_UTF8);
}

static void
put_number_column(struct sink *out, int64_t number)
{
	buf_add_char(&out->text, '\t');
	if (number != NO_NUMBER)
		buf_add_int(&out->text, number);
}

struct timeline {
	const struct track *owner;
	uint64_t lookalikes;
};

/* 0 for the first track that looks like this one; for the others, a suffix that none has. */
static uint64_t
claim_timeline(struct table *timelines, struct buf *key, struct track *track)
{
	const struct str parts[] = {track->pid, track->tid, KEY_OF(track->device), track->name};

	key->len = 0;
	for (size_t i = 0; i < LENGTH(parts); i++) {
		buf_add_char(key, '\t');
		buf_add(key, parts[i]);
	}
	struct timeline *first = table_get(timelines, buf_str(key), NULL), *claimed = first;

	for (size_t len = key->len; claimed->owner && claimed->owner != track_root(track);) {
		key->len = len;
		buf_printf(key, " #%" PRIu64, ++first->lookalikes + 1);
		claimed = table_get(timelines, buf_str(key), NULL);
	}
	claimed->owner = track_root(track);
	return claimed == first ? 0 : first->lookalikes + 1;
}

/* Formats the columns from `source` to `track` once for each track. */
static void
describe_tracks(struct sink *out)
{
	struct source *source = &out->source;
	struct table timelines = TABLE_OF(struct timeline);

	for (size_t i = 0; i < source->tracks.count; i++) {
		struct track *track = source->tracks.values[i], *root = track_root(track);
		uint64_t suffix = root->suffix;

		if (track->used && !suffix)
			suffix = root->suffix = claim_timeline(&timelines, &out->text, track);
		out->text.len = 0;
		put_text_column(out, source->name);
		put_number_column(out, track->rank == NO_NUMBER ? source->rank : track->rank);
		put_text_column(out, track->pid);
		put_text_column(out, track->process);
		put_text_column(out, track->tid);
		put_number_column(out, track->device);
		put_text_column(out, track->name);
		if (suffix)
			buf_printf(&out->text, " #%" PRIu64, suffix);
		buf_add_char(&out->text, '\t');
		track->columns = sink_keep(out, buf_str(&out->text));
	}
	table_free(&timelines);
}

static void
shift_to_epoch(struct sink *out)
{
	struct source *source = &out->source;
	struct sorted item;

	while (sorter_next(source->records, &item)) {
		struct sortable sortable;
		int64_t ts;

		memcpy(&sortable, item.data.ptr, sizeof sortable);
		if (source->epoch == NO_NUMBER)
			msg_fail("%s: --epoch: the file does not state the Unix time of its clock",
			         source->name.ptr);
		if (__builtin_add_overflow(sorter_value(item.key), source->epoch, &ts) ||
		    ts > INT64_MAX - sortable.dur)
			msg_fail("%s: --epoch: a time does not fit 64 bits", source->name.ptr);
		memcpy(sorter_add(out->records, sorter_key(ts), item.tie.len, item.data.len),
		       item.tie.ptr, item.tie.len + item.data.len);
	}
	sorter_free(source->records);
}

void
sink_finish_source(struct sink *out)
{
	struct source *source = &out->source;

	pairing_finish(out);
	flows_finish(out);
	outlines_free(source->outlines);
	describe_tracks(out);
	model_describe_tracks(out);
	if (!source->has_header && source->tracks.count)
		sink_set_header(out, standard_header);
	for (size_t i = 0; i < MOST_REPAIRS && source->repairs[i].what; i++)
		warning_tell(source->repairs[i].warning, "%s", source->repairs[i].what);
	warning_count(WARNING_SHORT_FRAMES, source->name, source->short_frames.dropped,
	              "--min-frame left out Python frames");
	warning_count(WARNING_ALLOCATIONS, source->name, source->allocations.dropped,
	              "--no-allocations left out [memory] instants");
	if (out->options.epoch)
		shift_to_epoch(out);
}

void
sink_end_sources(struct sink *out)
{
	sorter_end_adding(out->records);
}
