/* The inside of the sink, shared by its parts. */
#ifndef SINK_INTERNAL_H
#define SINK_INTERNAL_H

#include "input/warning.h"
#include "sink/sink-owner.h"
#include "spill/sorter.h"

#define NO_DEPTH (-1)
#define NO_LABEL UINT32_MAX
#define MOST_REPAIRS 32
/* Above these bits, a serial number has the number of its sink. */
#define SERIAL_BITS 56
#define NEGATIVE_LENGTH "a slice ends before it starts; it has dur 0 and args.bad_dur"

/* A record's place in the output: by time, then `order`, then `serial`. */
struct position {
	int64_t ts;
	uint64_t order, serial;
};

enum form { FORM_RECORD, FORM_UNENDED, FORM_LINE, FORM_LINK };

/*
 * Precedes text in the sorter. For a record that is "value\tlink\targs", with "category\tname\t"
 * before it if it has no label. A FORM_LINK sorts just before the record that it adds to.
 */
struct sortable {
	int64_t dur;
	uint32_t track, label;
	int32_t depth;
	uint8_t form, kind, class, unused;
} __attribute__((packed));

struct repair {
	const char *what;
	struct warning warning;
};

/* Of records that an option leaves out. */
struct thinning {
	uint64_t dropped;
	int64_t kept_ts; /* of the last one that stayed, or 0 */
};

struct source {
	struct str name;
	struct table tracks;
	struct table models; /* struct str, by device */
	enum { MODEL_NOT_ADDED, MODEL_BEFORE_ARGS, MODEL_LAST } model_place;
	struct input *in;
	int64_t rank, epoch;
	bool file_order, has_header;
	struct thinning short_frames, allocations;
	struct sorter *records, *edges, *flows;
	struct outlines *outlines;
	struct early_pairs *early_pairs;
	struct repair repairs[MOST_REPAIRS];
};

struct sink {
	struct sink_options options;
	struct source source;
	struct sorter *records;
	uint64_t serial;
	struct track **tracks;
	size_t track_count, track_cap;
	size_t tracks_paired_early; /* the count after the last source that was paired as it was
	                               read */
	/* The first names are stored once, as "category\tname\t", so that they do not spill. */
	struct table labels_by_name;
	struct str *labels;
	size_t label_count, label_cap, label_bytes;
	struct table comm_answers;
	struct pattern *more_comm;
	struct str header, header_source;
	struct arena arena;
	struct table kept_keys;
	uint64_t kept_key_lengths[256]; /* by last byte: a bit for each length */
	struct buf text, args, kept_args, model_line;
};

extern const struct str standard_header;

/* What the sorter of a source's records may use. */
static inline size_t
source_records_memory(const struct sink_options *options)
{
	return options->epoch ? options->memory * 4 / 9 : options->memory * 2 / 3;
}

/* A record's text in pieces, so that it is copied only once. They last until the next is made. */
struct sortable_text {
	struct str label, value, link, args;
	size_t len;
};

/* False if the event is dropped. */
bool sortable_encode(struct sink *out, const struct event *event, struct sortable *sortable,
                     struct sortable_text *text);
struct event sortable_decode(const struct sink *out, const struct sortable *sortable,
                             struct str text);
struct position sortable_position(const struct sink *out, int64_t ts,
                                  const struct sortable *sortable, uint64_t serial);
void sortable_add(struct sink *out, struct position position, const struct sortable *sortable,
                  struct str text);

/* kept-args.c. The result lasts until the next call. */
void kept_args_choose(struct sink *out, const char *keys);
struct str kept_args_of(struct sink *out, struct str args);
struct str kept_args_of_line(struct sink *out, struct str line);

static inline bool
kept_args_differ(const struct sink *out)
{
	return out->options.no_args || out->kept_keys.count;
}

/* model.c. Gives each track its model as a field, when the source ends. */
void model_describe_tracks(struct sink *out);
/* Puts a field before the last one of the line that ends the buffer. */
void model_insert(struct buf *line, struct str field);
/* A source's header, and then its lines, with the column if it is wanted and they lack it. */
struct str model_in_header(struct sink *out, struct str header);
struct str model_in_line(struct sink *out, struct str line, struct str field);

/* A serial number for a record; the one before it is for its links. */
static inline uint64_t
sortable_serial(struct sink *out)
{
	return (out->serial += 2) + 1;
}

static inline char *
sortable_put_piece(char *at, struct str piece)
{
	return piece.len ? (char *)memcpy(at, piece.ptr, piece.len) + piece.len : at;
}

static inline void
sortable_put_text(char *at, const struct sortable_text *text)
{
	at = sortable_put_piece(sortable_put_piece(at, text->label), text->value);
	*at = '\t';
	at = sortable_put_piece(at + 1, text->link);
	*at = '\t';
	sortable_put_piece(at + 1, text->args);
}

static inline struct track *
track_root(struct track *track)
{
	return track->nests_with ? track->nests_with : track;
}

/* outlines.c. Where a slice of sink_put_enclosing lies. */
struct outline {
	int64_t ts, dur;
	uint64_t serial;
	uint32_t track, unused;
};

typedef void outline_taker(struct sink *out, const struct outline *outline);
void outlines_add(struct sink *out, const struct event *event, uint64_t serial);
void outlines_note_flow(struct sink *out, struct track *track, int64_t ts);
/* Gives those that pairing may need; of equal ones, the later comes later. */
void outlines_finish(struct sink *out, outline_taker *take);
/* After that; takes NULL too. */
void outlines_free(struct outlines *outlines);

void pairing_finish(struct sink *out);
/* Notes that the record at `position` has this end of a flow, which happened at `ts`. */
void flows_add(struct sink *out, const struct flow *flow, int64_t ts, struct position position);
void flows_finish(struct sink *out);

#endif
