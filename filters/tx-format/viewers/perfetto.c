/* Perfetto's protobuf: track events on one sequence. Readers sort them, so ends may come late. */
#include <stdlib.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"
#include "text/text.h"
#include "viewers/export-internal.h"
#include "viewers/perfetto-text-internal.h"
#include "viewers/wire-internal.h"
#include "writer.h"

#define SPOILED_BYTES 256

/* Field numbers, by message. */
enum { TRACE_PACKET = 1 };
enum {
	PACKET_TS = 8,
	PACKET_SEQUENCE = 10,
	PACKET_EVENT,
	PACKET_INTERNED,
	PACKET_FLAGS,
	PACKET_TRACK = 60
};
enum { EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_WHOLE = 30, EVENT_REAL = 44, EVENT_FLOW = 47 };
enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT, TRACK_COUNTER = 8 };
enum { TRACK_PLACE = 12, TRACK_PROCESS_ORDER = 19, TRACK_THREAD_ORDER };
enum { OWNER_PID = 1, THREAD_TID, THREAD_NAME = 5, PROCESS_NAME };

enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2, EXPLICIT_ORDER = 1, SEQUENCE = 1 };

struct perfetto {
	struct exporter exporter;
	struct perfetto_text text;
	uint64_t last_uuid;
};

/* Where a packet, and its payload, start in out_buf. */
struct packet {
	size_t start, payload;
};

/* 0 once the trace is whole. */
static size_t longest_packet;

/*
 * Perfetto opens a file that ends inside a packet without a word, and the marker of a failure
 * reads as the start of one. So that packet is filled up, and followed by bytes that no trace has.
 */
static void
spoil_unfinished(void)
{
	if (!longest_packet)
		return;
	size_t len = longest_packet + SPOILED_BYTES;

	out_buf.len = 0;
	memset(buf_room(&out_buf, len), 0xff, len);
	out_buf.len = len;
	buf_printf(&out_buf, "\n\\!%s: failed\n", msg_tool);
	ssize_t ignored = write(1, out_buf.ptr, out_buf.len);

	(void)ignored;
}

static struct packet
open_packet(uint32_t payload)
{
	struct packet packet = {.start = wire_open(&out_buf, TRACE_PACKET)};

	wire_int(&out_buf, PACKET_SEQUENCE, SEQUENCE);
	packet.payload = wire_open(&out_buf, payload);
	return packet;
}

/* A file that ends between packets looks whole, so each flush holds a byte back. */
static void
end_packet(struct packet packet)
{
	wire_close(&out_buf, packet.start);
	longest_packet = MAX(longest_packet, out_buf.len - packet.start);
	if (out_buf.len < OUT_BLOCK)
		return;
	char last = out_buf.ptr[--out_buf.len];

	out_flush();
	buf_add_char(&out_buf, last);
}

static struct packet
open_track(uint64_t uuid)
{
	struct packet packet = open_packet(PACKET_TRACK);

	wire_int(&out_buf, TRACK_UUID, uuid);
	return packet;
}

static void
end_track(struct packet packet)
{
	wire_close(&out_buf, packet.payload);
	end_packet(packet);
}

static void
put_first_packet(void)
{
	struct packet packet = open_track(0);

	wire_int(&out_buf, TRACK_PROCESS_ORDER, EXPLICIT_ORDER);
	wire_int(&out_buf, TRACK_THREAD_ORDER, EXPLICIT_ORDER);
	wire_close(&out_buf, packet.payload);
	wire_int(&out_buf, PACKET_FLAGS, STATE_CLEARED);
	end_packet(packet);
}

/* Those of other tracks count up from 1. */
static uint64_t
uuid_of(const struct group *group)
{
	return ((uint64_t)1 << 40) + group->index;
}

static void
put_process(struct perfetto *perfetto, const struct group *group)
{
	struct export_group *own = group->own;
	struct packet packet = open_track(uuid_of(group));
	size_t process = wire_open(&out_buf, TRACK_PROCESS);

	wire_int(&out_buf, OWNER_PID, (uint64_t)own->pid);
	wire_bytes(&out_buf, PROCESS_NAME,
	           perfetto_text_valid(&perfetto->text,
	                               export_group_name(&perfetto->exporter, group)));
	wire_close(&out_buf, process);
	wire_int(&out_buf, TRACK_PLACE, (uint64_t)group->order);
	end_track(packet);
	own->declared = true;
}

/* A thread's first lane is that thread; all others are named tracks of the process. */
static void
declare_lane(struct perfetto *perfetto, struct lane *lane)
{
	struct exporter *exporter = &perfetto->exporter;
	const struct track *track = exporter->track;
	struct str name =
		perfetto_text_valid(&perfetto->text, export_lane_name(exporter, track, lane));
	struct packet packet = open_track(lane->id = ++perfetto->last_uuid);

	wire_int(&out_buf, TRACK_PARENT, uuid_of(track->group));
	if (track->tid.len && lane == export_lanes(track)->list) {
		int32_t pid = export_group_of(track)->pid,
			tid = export_claim_id(exporter, track->tid, pid);
		size_t thread = wire_open(&out_buf, TRACK_THREAD);
		int64_t stated = tid;

		wire_int(&out_buf, OWNER_PID, (uint64_t)pid);
		wire_int(&out_buf, THREAD_TID, (uint64_t)tid);
		wire_bytes(&out_buf, THREAD_NAME, name);
		wire_close(&out_buf, thread);
		num_int(track->tid, &stated);
		wire_int(&out_buf, TRACK_PLACE, (uint64_t)stated & INT32_MAX);
	} else {
		wire_bytes(&out_buf, TRACK_NAME, name);
	}
	end_track(packet);
}

static uint64_t
declare_counter(struct perfetto *perfetto)
{
	struct exporter *exporter = &perfetto->exporter;
	struct packet packet = open_track(++perfetto->last_uuid);
	struct str name = text_of_field(rec_get(exporter->in, exporter->name_col), &exporter->text);

	wire_int(&out_buf, TRACK_PARENT, uuid_of(exporter->track->group));
	wire_bytes(&out_buf, TRACK_NAME, perfetto_text_valid(&perfetto->text, name));
	wire_bytes(&out_buf, TRACK_COUNTER, STR(""));
	end_track(packet);
	return perfetto->last_uuid;
}

static struct packet
open_event(uint64_t type, uint64_t uuid)
{
	struct packet packet = open_packet(PACKET_EVENT);

	wire_int(&out_buf, EVENT_TYPE, type);
	wire_int(&out_buf, EVENT_TRACK, uuid);
	return packet;
}

static void
put_end(const struct lane *lane, int64_t end)
{
	struct packet packet = open_event(TYPE_END, lane->id);

	wire_close(&out_buf, packet.payload);
	wire_int(&out_buf, PACKET_TS, (uint64_t)end);
	end_packet(packet);
}

/* Adds what the events of all kinds of record have. */
static void
end_record(struct perfetto *perfetto, struct packet packet)
{
	const struct exporter *exporter = &perfetto->exporter;
	struct str category = rec_get(exporter->in, exporter->category_col);
	struct buf *fresh = &perfetto->text.fresh;

	if (category.len)
		perfetto_text_put(&perfetto->text, TEXT_CATEGORY, category);
	wire_close(&out_buf, packet.payload);
	wire_int(&out_buf, PACKET_TS, (uint64_t)exporter->span.start);
	wire_int(&out_buf, PACKET_FLAGS, NEEDS_STATE);
	if (fresh->len)
		wire_bytes(&out_buf, PACKET_INTERNED, buf_str(fresh));
	fresh->len = 0;
	end_packet(packet);
}

static void
put_slice(struct perfetto *perfetto)
{
	struct exporter *exporter = &perfetto->exporter;
	bool instant = exporter->span.kind == KIND_INSTANT;
	struct str links = rec_get(exporter->in, exporter->link_col);

	export_lanes(exporter->track)->on_end = put_end;
	struct lane *lane = export_place(exporter);

	if (!lane->id)
		declare_lane(perfetto, lane);
	struct packet packet = open_event(instant ? TYPE_INSTANT : TYPE_BEGIN, lane->id);

	perfetto_text_put(&perfetto->text, TEXT_NAME, rec_get(exporter->in, exporter->name_col));
	perfetto_text_put_args(&perfetto->text, export_args(exporter));
	for (struct arrow_end end; export_next_link(exporter, &links, &end);)
		wire_fixed(&out_buf, EVENT_FLOW, &end.id);
	end_record(perfetto, packet);
}

static void
put_counter(struct perfetto *perfetto)
{
	uint64_t *uuid = export_counter(&perfetto->exporter);
	struct number value = export_value(&perfetto->exporter);
	double real = number_double(value);

	if (!*uuid)
		*uuid = declare_counter(perfetto);
	struct packet packet = open_event(TYPE_COUNTER, *uuid);

	if (!value.is_real && value.whole == (int64_t)value.whole)
		wire_int(&out_buf, EVENT_WHOLE, (uint64_t)value.whole);
	else
		wire_fixed(&out_buf, EVENT_REAL, &real);
	end_record(perfetto, packet);
}

static void
write_perfetto(struct rec *in, const struct format_options *options)
{
	struct perfetto perfetto = {.exporter = export_start(in), .text = perfetto_text_start()};
	struct exporter *exporter = &perfetto.exporter;

	(void)options;
	if (out_is_terminal())
		msg_fail("-t perfetto is binary; send it to a file, as in > trace.pftrace");
	atexit(spoil_unfinished);
	put_first_packet();
	while (export_next(exporter)) {
		if (exporter->span.start < 0)
			rec_fail(in, "Perfetto has no negative ts; put trace-window -z before this "
			             "filter");
		if (!export_group_of(exporter->track)->declared)
			put_process(&perfetto, exporter->track->group);
		(exporter->span.kind == KIND_COUNTER ? put_counter : put_slice)(&perfetto);
	}
	/* Only now is it known whether names need their source. */
	for (size_t i = 0; exporter->tracks.sources.count > 1 && i < exporter->tracks.groups.count;
	     i++)
		put_process(&perfetto, exporter->tracks.groups.values[i]);
	export_free(exporter);
	perfetto_text_free(&perfetto.text);
	longest_packet = 0;
}

const struct writer perfetto_writer = {"perfetto", write_perfetto};
