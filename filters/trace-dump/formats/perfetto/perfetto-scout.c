/*
 * Scouts decode the packets of a piece ahead of the reader. They do what depends only on interned
 * texts, and the reader takes their results if those texts have not changed since.
 */
#include "base/cache.h"
#include "formats/perfetto/perfetto-internal.h"
#include "input/pieces.h"
#include "mem.h"

#define LONGEST_SCOUTED UINT16_MAX
#define MOST_EXPANSION 7
#define PACKETS_TO_BELIEVE 4
#define PREFETCH_AHEAD ((size_t)8)

/* How much of a packet's work is done. */
enum progress { ONLY_FOUND, HAS_ARGS, DECODED };

/* Small, since it goes from one processor's cache to another's. */
struct scouted {
	uint64_t ts, uuid;
	uint32_t start; /* in the piece */
	uint32_t sequence;
	uint16_t len; /* with its tag and length */
	uint8_t header_len, progress, clock, phase;
	bool has_uuid, needs_state;
	uint32_t details; /* their number in the digest, from 1. Most ends have none */
};

struct details {
	uint64_t edition;
	const char *name, *category;
	uint32_t *label_memo;
	uint32_t known_label; /* the memo's value, which spares the reader a cache miss */
	uint32_t text;        /* in the digest: flows, link and args */
	uint16_t name_len, category_len, flow_count, link_len, args_len;
	uint8_t class;
};

struct digest {
	struct perfetto scout;
	struct scouted *packets;
	size_t count, cap, taken;
	struct details *details;
	size_t detail_count, detail_cap;
	struct buf text;
};

/* The bytes of the packet whose tag is at `at`; a NULL `ptr` unless it ends before `end`. */
static inline struct str
packet_at(const char *at, const char *end)
{
	bool corrupt = false;
	struct proto frame = {at + 1, end, &corrupt};
	uint64_t len;

	if (at == end || *at != PACKET_TAG || !proto_varint(&frame, &len) ||
	    len > (uint64_t)(end - frame.at))
		return (struct str){0};
	return (struct str){frame.at, len};
}

/* What looks like the first of a row of packets, from `at` on, or NULL. It may lie inside one. */
static const char *
guess_start(const struct piece *piece, const char *at)
{
	const char *own_end = piece->text.ptr + piece->len,
		   *end = piece->text.ptr + piece->text.len;

	for (; at < own_end && (at = memchr(at, PACKET_TAG, (size_t)(own_end - at))); at++) {
		struct str packet = {at, 0};
		int count = 0;

		while (count < PACKETS_TO_BELIEVE &&
		       (packet = packet_at(packet.ptr + packet.len, end)).ptr)
			count++;
		if (count == PACKETS_TO_BELIEVE)
			return at;
	}
	return NULL;
}

/* True if the packet changes nothing in its sequence, and the event is a slice or an instant. */
static inline bool
is_plain(const struct perfetto *scout, const struct packet *packet, const struct track_event *event)
{
	return packet->has_ts && packet->clock <= UINT8_MAX && !packet->lost &&
	       !packet->interned.ptr && !packet->defaults.ptr && !packet->snapshot.ptr &&
	       !packet->descriptor.ptr && !packet->other.number && event->type - TYPE_BEGIN < 3 &&
	       !event->legacy.ptr && !event->has_time_us && !scout->category.len &&
	       !scout->counter_values[0].count && !scout->counter_values[1].count &&
	       (!event->category.len || !perfetto_is_rocm_device(event->category));
}

/* False if they are too long. */
static bool
keep_details(struct digest *digest, const struct event *event, struct scouted *scouted)
{
	size_t flow_bytes = event->flow_count * sizeof *event->flows;
	struct buf *text = &digest->text;

	if ((event->name.len | event->category.len | flow_bytes | event->link.len |
	     event->args.len) > LONGEST_SCOUTED)
		return false;
	if (flow_bytes) {
		buf_room(text, _Alignof(struct flow));
		text->len += -text->len % _Alignof(struct flow);
	}
	MEM_ROOM(digest->details, digest->detail_count, digest->detail_cap);
	digest->details[digest->detail_count++] = (struct details){
		.edition = digest->scout.sequence->edition,
		.name = event->name.ptr,
		.category = event->category.ptr,
		.label_memo = event->label_memo,
		.known_label = event->label_memo ? *event->label_memo : 0,
		.text = (uint32_t)text->len,
		.name_len = (uint16_t)event->name.len,
		.category_len = (uint16_t)event->category.len,
		.flow_count = (uint16_t)event->flow_count,
		.link_len = (uint16_t)event->link.len,
		.args_len = (uint16_t)event->args.len,
		.class = (uint8_t)event->class,
	};
	scouted->details = (uint32_t)digest->detail_count;
	buf_add_bytes(text, event->flows, flow_bytes);
	buf_add(text, event->link);
	buf_add(text, event->args);
	return true;
}

static enum progress
decode(struct digest *digest, struct str bytes, struct scouted *scouted)
{
	static const struct legacy no_legacy = {0};
	struct perfetto *scout = &digest->scout;
	struct packet packet = {0};
	struct track_event source = {0};

	scout->corrupt = false;
	perfetto_parse_packet(scout, bytes, &packet);
	if (scout->corrupt || !packet.event.ptr || packet.machine || packet.zlib.ptr ||
	    packet.zstd.ptr || packet.flags & STATE_CLEARED)
		return ONLY_FOUND;
	scouted->sequence = (uint32_t)packet.sequence;
	if (!scout->sequence || scout->sequence->id != scouted->sequence)
		perfetto_switch_sequence(scout, scouted->sequence);
	perfetto_parse_event(scout, packet.event, &source);
	if (scout->corrupt)
		return ONLY_FOUND;
	if (!is_plain(scout, &packet, &source)) {
		bool final = scout->args.len && !scout->wanted_whole.len && !packet.interned.ptr;

		return final && keep_details(digest, &(struct event){.args = buf_str(&scout->args)},
		                             scouted)
		               ? HAS_ARGS
		               : ONLY_FOUND;
	}
	int phase = (uint8_t) "BEi"[source.type - TYPE_BEGIN];

	scouted->ts = packet.ts;
	scouted->uuid = source.uuid;
	scouted->clock = (uint8_t)packet.clock;
	scouted->phase = (uint8_t)phase;
	scouted->has_uuid = source.has_uuid;
	scouted->needs_state = packet.flags & NEEDS_STATE;
	if (phase == 'E' && !scout->name_count && !source.name.ptr && !source.category.ptr &&
	    !scout->args.len && !scout->flow_ids.count && !scout->last_flow_ids.count)
		return DECODED;
	struct event event = {
		.category = source.category, .name = source.name, .label_memo = source.label_memo};

	perfetto_describe_event(scout, &no_legacy, &event, &phase);
	return !scout->corrupt && keep_details(digest, &event, scouted) ? DECODED : ONLY_FOUND;
}

static inline size_t
digest_size(const struct digest *digest)
{
	return digest->text.len + digest->count * sizeof *digest->packets +
	       digest->detail_count * sizeof *digest->details;
}

static void
digest_piece(const struct piece *piece, const void *settings)
{
	struct digest *digest = piece->digest;
	struct perfetto *scout = &digest->scout;
	const char *own_end = piece->text.ptr + piece->len,
		   *end = piece->text.ptr + piece->text.len;

	if (!scout->reader) {
		scout->reader = *(struct perfetto *const *)settings;
		scout->most_args = LONGEST_SCOUTED;
		perfetto_start_sequences(scout);
		buf_room(&digest->text, 0);
	}
	perfetto_forget_borrowed(scout);
	digest->count = digest->taken = digest->detail_count = digest->text.len = 0;
	for (const char *at = guess_start(piece, piece->text.ptr);
	     at && at < own_end && digest_size(digest) < MOST_EXPANSION * piece->len;) {
		struct str bytes = packet_at(at, end);

		if (!bytes.ptr) {
			at = guess_start(piece, at + 1);
			continue;
		}
		size_t len = (size_t)(bytes.ptr + bytes.len - at);

		if (len <= LONGEST_SCOUTED) {
			MEM_ROOM(digest->packets, digest->count, digest->cap);
			struct scouted *scouted = &digest->packets[digest->count++];

			*scouted = (struct scouted){.start = (uint32_t)(at - piece->text.ptr),
			                            .len = (uint16_t)len,
			                            .header_len = (uint8_t)(bytes.ptr - at)};
			scouted->progress = (uint8_t)decode(digest, bytes, scouted);
		}
		at += len;
	}
}

static void
free_digest(void *state)
{
	struct digest *digest = state;

	if (!digest->scout.reader)
		return;
	perfetto_finish_sequences(&digest->scout);
	perfetto_release(&digest->scout);
	mem_free(digest->packets);
	mem_free(digest->details);
	buf_free(&digest->text);
}

static inline void
restore(const struct digest *digest, struct details *details, struct event *event)
{
	const char *text = digest->text.ptr + details->text;

	event->name = (struct str){details->name, details->name_len};
	event->category = (struct str){details->category, details->category_len};
	event->label_memo = details->known_label ? &details->known_label : details->label_memo;
	event->class = details->class;
	event->flow_count = details->flow_count;
	event->flows = event->flow_count ? (const struct flow *)text : NULL;
	event->link =
		(struct str){text + event->flow_count * sizeof *event->flows, details->link_len};
	event->args = (struct str){event->link.ptr + event->link.len, details->args_len};
}

/* False if the event needs more than its time and a track of a known uuid. */
static inline bool
put_decoded(struct perfetto *perfetto, const struct scouted *scouted, struct event *event)
{
	const struct sequence *sequence = perfetto->sequence;
	uint64_t uuid = scouted->has_uuid ? scouted->uuid : sequence->default_track;
	uint64_t clock = scouted->clock ? scouted->clock : sequence->default_clock,
		 ts = scouted->ts;

	if (!uuid || (scouted->needs_state && !sequence->valid))
		return false;
	if (!perfetto_has_time(perfetto,
	                       !clock || perfetto_convert(perfetto, clock, &ts) ? &ts : NULL))
		return true;
	event->ts = (int64_t)ts;
	event->track = perfetto_track(perfetto, uuid);
	if (!event->track->name.len && event->name.len)
		event->track->name = sink_keep(perfetto->out, event->name);
	perfetto_put_event(perfetto, event, scouted->phase);
	return true;
}

static inline int
take(struct perfetto *perfetto, const struct piece *piece, const struct scouted *scouted)
{
	const struct digest *digest = piece->digest;
	struct details *details = scouted->details ? &digest->details[scouted->details - 1] : NULL;
	bool usable = scouted->progress != ONLY_FOUND && !perfetto->machine;
	struct event event = {0};

	if (usable && (!perfetto->sequence || perfetto->sequence->id != scouted->sequence))
		perfetto_switch_sequence(perfetto, scouted->sequence);
	if (usable && details) {
		usable = !details->edition || details->edition == perfetto->sequence->edition;
		restore(digest, details, &event);
	}
	if (usable && scouted->progress == DECODED && put_decoded(perfetto, scouted, &event))
		return 0;
	if (usable && scouted->progress == HAS_ARGS)
		perfetto->scouted_args = event.args;
	int status = perfetto_take_packet(
		perfetto, perfetto->in,
		str_after((struct str){piece->text.ptr + scouted->start, scouted->len},
	                  scouted->header_len));

	perfetto->scouted_args.ptr = NULL;
	return status;
}

/* Another processor may have written all this. Unless inlined, gcc would drop the call. */
__attribute__((always_inline)) static inline void
prefetch(const struct digest *digest, const struct scouted *scouted)
{
	__builtin_prefetch(scouted + 3 * PREFETCH_AHEAD);
	if (!scouted->details)
		return;
	const struct details *details = &digest->details[scouted->details - 1];

	__builtin_prefetch(details + PREFETCH_AHEAD);
	cache_fetch(digest->text.ptr + details->text,
	            details->flow_count * sizeof(struct flow) + details->args_len + CACHE_LINE);
}

/* 1 if it took a packet, 0 if not, and -1 if one was corrupt. */
static int
take_from_piece(struct perfetto *perfetto, const struct piece *piece)
{
	struct digest *digest = piece->digest;
	uint64_t first = input_offset(perfetto->in) - piece->offset, place = first;
	size_t next = digest->taken;

	while (next < digest->count && digest->packets[next].start < place)
		next++;
	for (; next < digest->count && digest->packets[next].start == place; next++) {
		if (next + PREFETCH_AHEAD < digest->count)
			prefetch(digest, &digest->packets[next + PREFETCH_AHEAD]);
		if (take(perfetto, piece, &digest->packets[next]) < 0)
			return -1;
		place += digest->packets[next].len;
		pieces_skip_to(perfetto->in, piece->offset + place);
	}
	digest->taken = next;
	return place != first;
}

int
perfetto_take_scouted(struct perfetto *perfetto)
{
	static const struct piece_reader reader = {.digest_size = sizeof(struct digest),
	                                           .digest = digest_piece,
	                                           .free_digest = free_digest};
	const struct piece *piece;
	int status = 1;

	if (pieces_pay(perfetto->in))
		pieces_start(perfetto->in, &reader, KEY_OF(perfetto));
	while (status > 0 && perfetto->in->pieces && (piece = pieces_here(perfetto->in)))
		status = take_from_piece(perfetto, piece);
	return MIN(status, 0);
}
