/* Perfetto protobuf traces: the file and its packets. */
#include "formats/perfetto/perfetto-internal.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/reader.h"
#include "input/decode.h"
#include "input/warning.h"
#include "mem.h"

#define MAX_PACKET ((uint64_t)64 << 20)
#define MAX_INFLATED ((uint64_t)64 << 20)
#define MAX_NUMBERS 65536
#define PROBED_BYTES ((size_t)64 * 1024)
#define PROBED_PACKETS 3
#define MOST_LEFT_OUT_KINDS 12

static int read_packets(struct perfetto *perfetto, struct input *in);

void
perfetto_fail(struct perfetto *perfetto, const char *error)
{
	if (!perfetto->reader)
		input_fail(perfetto->in, "%s", error);
	perfetto->corrupt = true;
}

void
perfetto_repair(struct perfetto *perfetto, const char *what)
{
	if (perfetto->reader)
		perfetto->corrupt = true;
	else
		sink_repair(perfetto->out, what);
}

void
perfetto_add_numbers(struct perfetto *perfetto, struct numbers *numbers, const struct field *field,
                     enum wire_type type)
{
	struct proto packed = proto_open(field->bytes, &perfetto->corrupt);
	uint64_t value = field->value;

	for (bool single = field->type != WIRE_BYTES; single || packed.at < packed.end;
	     single = false) {
		if (!single && !(type == WIRE_VARINT ? proto_varint(&packed, &value)
		                                     : proto_fixed(&packed, 8, &value)))
			return;
		if (numbers->count == MAX_NUMBERS) {
			perfetto_fail(perfetto, "an event has more than 65536 ids of one kind");
			return;
		}
		MEM_ROOM(numbers->values, numbers->count, numbers->cap);
		numbers->values[numbers->count++] = value;
	}
}

void
perfetto_leave_out(struct perfetto *perfetto, const char *what)
{
	if (perfetto->left_out.count >= MOST_LEFT_OUT_KINDS &&
	    !table_find(&perfetto->left_out, str_from(what)))
		what = "packets of other kinds";
	++*(uint64_t *)table_get(&perfetto->left_out, str_from(what), NULL);
}

void
perfetto_parse_packet(struct perfetto *perfetto, struct str bytes, struct packet *packet)
{
	struct proto message = proto_open(bytes, &perfetto->corrupt);

	for (struct field field; proto_next(&message, &field);) {
		switch (field.number) {
		case 8:
			packet->ts = field.value;
			packet->has_ts = true;
			break;
		case 58:
			packet->clock = field.value;
			break;
		case 10:
			packet->sequence = field.value;
			break;
		case 13:
			packet->flags |= field.value;
			break;
		case 41:
			packet->flags |= field.value ? STATE_CLEARED : 0;
			break;
		case 42:
			packet->lost = field.value;
			break;
		case 11:
			packet->event = field.bytes;
			break;
		case 12:
			packet->interned = field.bytes;
			break;
		case 59:
			packet->defaults = field.bytes;
			break;
		case 6:
			packet->snapshot = field.bytes;
			break;
		case 60:
			packet->descriptor = field.bytes;
			break;
		case 50:
			packet->zlib = field.bytes;
			break;
		case 98:
			packet->machine = field.value;
			break;
		case 133:
			packet->zstd = field.bytes;
			break;
		default:
			if (field.type == WIRE_BYTES)
				packet->other = field;
		}
	}
}

static void
take_other(struct perfetto *perfetto, const struct field *field, const uint64_t *ts)
{
	/* Settings, statistics and the like, whose loss nobody need hear of. */
	static const uint32_t untimed[] = {0, 33, 34, 35, 36, 45, 69, 89, 900};
	char what[64];

	if (field->number == 1) {
		perfetto_take_ftrace(perfetto, field->bytes);
	} else if (field->number == 2) {
		perfetto_take_process_tree(perfetto, field->bytes);
	} else if (field->number == 53) {
		perfetto_take_render_stage(perfetto, field->bytes, ts);
	} else if (field->number == 52) {
		perfetto_take_gpu_counters(perfetto, field->bytes, ts);
	} else if (field->number == 43 || field->number == 44) {
		(field->number == 43 ? perfetto_take_process : perfetto_take_thread)(
			perfetto, field->bytes, &(struct descriptor){0});
	} else {
		for (size_t i = 0; i < LENGTH(untimed); i++)
			if (field->number == untimed[i])
				return;
		snprintf(what, sizeof what, "packets with TracePacket field %" PRIu32,
		         field->number);
		perfetto_leave_out(perfetto, what);
	}
}

static int
take_compressed(struct perfetto *perfetto, struct input *outer, const struct packet *packet)
{
	if (outer != perfetto->in)
		return input_fail(outer, "a compressed packet holds another");
	struct input *bytes =
		input_of_bytes("compressed packet", packet->zlib.ptr ? packet->zlib : packet->zstd);
	struct input *in = packet->zlib.ptr ? decode_zlib(bytes) : decode_zstd(bytes);

	read_packets(perfetto, in);
	int status = *in->error ? input_fail(outer, "%s", in->error) : 0;

	input_close(in);
	return status;
}

int
perfetto_take_packet(struct perfetto *perfetto, struct input *in, struct str bytes)
{
	struct packet packet = {0};

	perfetto_parse_packet(perfetto, bytes, &packet);
	if (perfetto->corrupt)
		return input_fail(in, "the packet is corrupt");
	if (packet.zlib.ptr || packet.zstd.ptr)
		return take_compressed(perfetto, in, &packet);
	if (perfetto->machine != (uint32_t)packet.machine) {
		perfetto->has_guests |= perfetto->sequence != NULL;
		perfetto_set_machine(perfetto, (uint32_t)packet.machine);
	}
	perfetto_enter_sequence(perfetto, &packet);
	if (packet.snapshot.ptr) {
		perfetto_take_snapshot(perfetto, packet.snapshot);
	} else if (packet.flags & NEEDS_STATE && !perfetto->sequence->valid) {
		perfetto_leave_out(perfetto, "packets that depend on lost ones");
	} else {
		uint64_t clock = packet.clock ? packet.clock : perfetto->sequence->default_clock;
		bool timed =
			packet.has_ts && (!clock || perfetto_convert(perfetto, clock, &packet.ts));

		if (packet.descriptor.ptr)
			perfetto_take_descriptor(perfetto, packet.descriptor);
		if (packet.event.ptr)
			perfetto_take_event(perfetto, packet.event, timed ? &packet.ts : NULL);
		if (packet.other.number)
			take_other(perfetto, &packet.other, timed ? &packet.ts : NULL);
	}
	return perfetto->corrupt ? input_fail(in, "the packet is corrupt") : 0;
}

static int
read_packets(struct perfetto *perfetto, struct input *in)
{
	for (struct str head; (head = input_peek(in, 11)).len;) {
		bool bad_length = false;
		struct proto frame = proto_open(str_after(head, 1), &bad_length);
		uint64_t len;

		/* omnitrace leaves a NUL before its last packet. */
		if (!head.ptr[0] && in == perfetto->in) {
			in->pos++;
			continue;
		}
		if (head.ptr[0] != PACKET_TAG)
			return input_fail(in, "the trace is corrupt: no packet starts here");
		if (!proto_varint(&frame, &len))
			return input_fail(in, head.len < 11 ? "the trace is cut off inside a packet"
			                                    : "the packet is corrupt");
		if (len > MAX_PACKET)
			return input_fail(in, "a packet is longer than 64 MiB");
		if (in != perfetto->in && input_offset(in) + len > MAX_INFLATED)
			return input_fail(in, "it expands to more than 64 MiB");
		size_t header = (size_t)(frame.at - head.ptr);

		if (input_fill(in, header + len) < header + len)
			return input_fail(in, "the trace is cut off inside a packet");
		if (perfetto_take_packet(perfetto, in, (struct str){in->pos + header, len}) < 0)
			return -1;
		in->pos += header + len;
		if (in == perfetto->in && perfetto_take_scouted(perfetto) < 0)
			return -1;
	}
	return 0;
}

static bool
is_all_text(struct str bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		if ((unsigned char)bytes.ptr[i] < ' ' && bytes.ptr[i] != '\n' &&
		    bytes.ptr[i] != '\r' && bytes.ptr[i] != '\t')
			return false;
	return true;
}

/*
 * Other protobufs, such as TensorFlow's graphs and pprof's profiles, also start with a repeated
 * field 1. A packet has a time, a writer's id, a payload of a high number, or ftrace's bundle.
 */
static bool
is_like_packet(struct str bytes, bool *corrupt)
{
	enum { FTRACE = 1, PROCESS_TREE, UID, CLOCKS = 6, TIME = 8, SEQUENCE = 10 };
	struct proto packet = proto_open(bytes, corrupt);
	bool like = !bytes.len;

	for (struct field field; proto_next(&packet, &field);)
		like |= field.number > SEQUENCE ||
		        (field.type == WIRE_VARINT
		                 ? field.number == UID || field.number == TIME ||
		                           field.number == SEQUENCE
		                 : field.number == CLOCKS ||
		                           (field.number <= PROCESS_TREE && field.bytes.len &&
		                            (unsigned char)field.bytes.ptr[0] < ' '));
	return like;
}

/* The format has no magic number, so the first packets must be well formed as far as they go. */
static bool
perfetto_probe(struct input *in)
{
	if (!str_starts(input_peek(in, 1), "\n"))
		return false;
	struct str head = input_peek(in, PROBED_BYTES);
	bool corrupt = false, like = false;
	struct proto file = proto_open(head, &corrupt);
	int packets = 0;

	if (is_all_text((struct str){head.ptr, MIN(head.len, 32)}))
		return false;
	for (uint64_t len; packets < PROBED_PACKETS && file.at < file.end && *file.at == PACKET_TAG;
	     packets++) {
		file.at++;
		if (!proto_varint(&file, &len) || len > (uint64_t)(file.end - file.at))
			return like || !packets;
		like |= is_like_packet((struct str){file.at, len}, &corrupt);
		if (corrupt)
			break;
		file.at += len;
	}
	return like && (packets > 1 || (packets && (corrupt || file.at == file.end || !*file.at)));
}

static void
warn_left_out(const struct perfetto *perfetto)
{
	const struct table *kinds = &perfetto->left_out;
	struct buf list = {0};

	for (size_t i = 0; i < kinds->count; i++)
		buf_printf(&list, "%s%s (%" PRIu64 ")", i ? ", " : "",
		           table_key(kinds, kinds->values[i]).ptr, *(uint64_t *)kinds->values[i]);
	if (list.len)
		warning_tell((struct warning){.kind = WARNING_LEFT_OUT, .file = perfetto->in->name},
		             "left out %s", buf_cstr(&list));
	buf_free(&list);
}

void
perfetto_release(struct perfetto *perfetto)
{
	struct buf *bufs[] = {&perfetto->key,         &perfetto->text, &perfetto->category,
	                      &perfetto->args,        &perfetto->path, &perfetto->link,
	                      &perfetto->value,       &perfetto->json, &perfetto->clean_json,
	                      &perfetto->wanted_whole};

	for (size_t i = 0; i < LENGTH(bufs); i++)
		buf_free(bufs[i]);
	for (size_t i = 0; i < 2; i++) {
		mem_free(perfetto->counters[i].values);
		mem_free(perfetto->counter_values[i].values);
	}
	mem_free(perfetto->category_ids.values);
	mem_free(perfetto->flow_ids.values);
	mem_free(perfetto->last_flow_ids.values);
	mem_free(perfetto->flows);
	table_free(&perfetto->names);
	table_free(&perfetto->left_out);
	table_free(&perfetto->gpu_labels);
	table_free(&perfetto->gpu_counters);
}

static int
perfetto_read(struct input *in, struct sink *out)
{
	/* Scouts may still look at it after the reading. */
	struct perfetto *perfetto = sink_alloc(out, sizeof *perfetto);

	*perfetto = (struct perfetto){.most_args = MAX_ARGS,
	                              .in = in,
	                              .out = out,
	                              .names = TABLE_OF(struct str),
	                              .gpu_labels = TABLE_OF(struct str),
	                              .gpu_counters = TABLE_OF(struct gpu_counter),
	                              .left_out = TABLE_OF(uint64_t)};
	sink_keep_file_order(out);
	perfetto_start_sequences(perfetto);
	perfetto_start_clocks(perfetto);
	int status = read_packets(perfetto, in);

	perfetto_finish_tracks(perfetto);
	perfetto_finish_clocks(perfetto);
	perfetto_finish_sequences(perfetto);
	warn_left_out(perfetto);
	if (perfetto->has_guests)
		warning_tell((struct warning){.kind = WARNING_DOUBTFUL, .file = in->name},
		             "the trace has several machines, and each one's times are on its own "
		             "clock");
	perfetto_release(perfetto);
	return status;
}

const struct reader perfetto_reader = {.name = "perfetto",
                                       .endings = LIST(".proto", ".pb"),
                                       .sure_endings = LIST(".pftrace", ".perfetto-trace"),
                                       .probe = perfetto_probe,
                                       .read = perfetto_read};
