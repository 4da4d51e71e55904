/*
 * XPlane files, HOST.xplane.pb: a protobuf XSpace, which is a list of planes. A plane's lines come
 * before the names that their events use, so the events are held, in $TMPDIR if there are many,
 * until the plane ends.
 */
#include <unistd.h>

#include "base/proto.h"
#include "formats/reader.h"
#include "formats/xla/xplane-internal.h"
#include "input/path.h"
#include "input/warning.h"
#include "mem.h"
#include "spill/scratch.h"
#include "text/text.h"

#define MAX_MESSAGE ((size_t)16 << 20)
#define HELD_BLOCK ((size_t)1 << 18)
#define LONGEST_HEADER 20 /* two varints */
#define MOST_NOTES 10
#define ENDING ".xplane.pb"

enum { SPACE_PLANE = 1, SPACE_ERROR, SPACE_WARNING };
enum { PLANE_ID = 1, PLANE_NAME, PLANE_LINE, PLANE_EVENT_NAME, PLANE_STAT_NAME, PLANE_STAT };
enum { LINE_ID = 1, LINE_NAME, LINE_BASE, LINE_EVENT, LINE_DISPLAY_NAME = 11 };

struct line {
	int64_t id, base_ns;
	struct str name, display_name;
	uint64_t event_count;
};

/* Precedes an event that is held. */
struct held_event {
	uint64_t offset, len;
};

struct xplane {
	struct input *in;
	struct xla xla;
	uint64_t track_count, note_count;

	/* Of the plane being read. */
	struct xplane_names names;
	struct str name;
	struct line *lines;
	size_t line_count, line_cap;
	struct str *stats;
	size_t stat_count, stat_cap;
	struct scratch_reader held;
	int held_fd; /* -1 until it is needed */
};

/* The start of a field. One of bytes has their number in `value`, and they come next. */
struct header {
	uint64_t number, value;
	bool has_bytes;
};

static int
fail_cut_off(struct input *in)
{
	return input_fail(in, "the trace is cut off");
}

/* The field must lie before the offset `end`. */
static inline int
take_header(struct input *in, uint64_t end, struct header *header)
{
	struct str head = input_peek(in, LONGEST_HEADER);
	bool corrupt = false;
	struct proto message = proto_open(head, &corrupt);
	uint64_t tag;

	*header = (struct header){0};
	proto_varint(&message, &tag);
	enum wire_type type = (enum wire_type)(tag & 7);

	if (!corrupt && (tag < 8 || (type > WIRE_BYTES && type != WIRE_FIXED32)))
		return input_fail(in, "the trace is corrupt: no field starts here");
	if (type == WIRE_VARINT || type == WIRE_BYTES)
		proto_varint(&message, &header->value);
	else
		proto_fixed(&message, type == WIRE_FIXED64 ? 8 : 4, &header->value);
	if (corrupt)
		return head.len < LONGEST_HEADER
		               ? fail_cut_off(in)
		               : input_fail(in, "the trace is corrupt: a number has no end");
	header->number = tag >> 3;
	header->has_bytes = type == WIRE_BYTES;
	uint64_t start = input_offset(in) + (uint64_t)(message.at - in->pos);

	if (start > end || (header->has_bytes && header->value > end - start))
		return input_fail(in, "the trace is corrupt: a field is longer than what holds it");
	in->pos = message.at;
	return 0;
}

static int
skip_bytes(struct input *in, uint64_t len)
{
	while (len) {
		size_t available = input_fill(in, 1), taken = MIN(available, len);

		if (!taken)
			return fail_cut_off(in);
		in->pos += taken;
		len -= taken;
	}
	return 0;
}

/* The bytes last until more are taken. */
static inline int
take_bytes(struct input *in, const struct header *header, const char *what, struct str *bytes)
{
	*bytes = STR("");
	if (header->value > MAX_MESSAGE)
		return input_fail(in, "%s is longer than 16 MiB", what);
	const char *start = input_take(in, header->value);

	if (!start)
		return fail_cut_off(in);
	*bytes = (struct str){start, header->value};
	return 0;
}

static int
keep_bytes(struct xplane *file, const struct header *header, const char *what, struct str *kept)
{
	int status = take_bytes(file->in, header, what, kept);

	*kept = arena_keep(&file->names.arena, *kept);
	return status;
}

static void
write_held(struct xplane *file)
{
	struct scratch_reader *held = &file->held;

	if (file->held_fd < 0)
		file->held_fd = scratch_open();
	scratch_write(file->held_fd, held->buf.ptr, held->buf.len, held->end);
	held->end += held->buf.len;
	held->buf.len = 0;
}

static int
hold_event(struct xplane *file, const struct header *header, struct line *line)
{
	struct held_event event = {input_offset(file->in), header->value};
	struct str bytes;

	if (take_bytes(file->in, header, "an event", &bytes) < 0)
		return -1;
	buf_add(&file->held.buf, KEY_OF(event));
	buf_add(&file->held.buf, bytes);
	line->event_count++;
	if (file->held.buf.len >= HELD_BLOCK)
		write_held(file);
	return 0;
}

static int
read_line(struct xplane *file, uint64_t end)
{
	struct line line = {0};

	for (struct header field; input_offset(file->in) < end;) {
		int status = take_header(file->in, end, &field);

		if (field.has_bytes && status == 0)
			status = field.number == LINE_EVENT ? hold_event(file, &field, &line)
			         : field.number == LINE_NAME
			                 ? keep_bytes(file, &field, "a name", &line.name)
			         : field.number == LINE_DISPLAY_NAME
			                 ? keep_bytes(file, &field, "a name", &line.display_name)
			                 : skip_bytes(file->in, field.value);
		else if (field.number == LINE_ID)
			line.id = (int64_t)field.value;
		else if (field.number == LINE_BASE)
			line.base_ns = (int64_t)field.value;
		if (status < 0)
			return -1;
	}
	if (line.event_count) {
		MEM_ROOM(file->lines, file->line_count, file->line_cap);
		file->lines[file->line_count++] = line;
	}
	return 0;
}

static int
read_name(struct xplane *file, const struct header *field)
{
	struct str entry;

	if (take_bytes(file->in, field, "a name", &entry) < 0)
		return -1;
	(field->number == PLANE_EVENT_NAME ? xplane_name_event : xplane_name_stat)(&file->names,
	                                                                           entry);
	return file->names.corrupt ? input_fail(file->in, "the trace is corrupt in a name") : 0;
}

static int
read_plane_field(struct xplane *file, const struct header *field)
{
	/* That plane holds whole programs, and no events. */
	if (str_is(file->name, "/host:metadata"))
		return skip_bytes(file->in, field->value);
	if (field->number == PLANE_NAME)
		return keep_bytes(file, field, "a name", &file->name);
	if (field->number == PLANE_LINE)
		return read_line(file, input_offset(file->in) + field->value);
	if (field->number == PLANE_EVENT_NAME || field->number == PLANE_STAT_NAME)
		return read_name(file, field);
	if (field->number != PLANE_STAT || !str_is(file->name, "Task Environment"))
		return skip_bytes(file->in, field->value);
	MEM_ROOM(file->stats, file->stat_count, file->stat_cap);
	return keep_bytes(file, field, "a stat", &file->stats[file->stat_count++]);
}

static int
put_line(struct xplane *file, const struct line *line)
{
	struct scratch_reader *held = &file->held;
	const struct xla_line *meaning =
		xla_add_line(&file->xla, KEY_OF(file->track_count), file->name, line->id,
	                     line->display_name.len ? line->display_name : line->name);

	file->track_count++;
	for (uint64_t i = 0; i < line->event_count; i++) {
		struct held_event event;

		memcpy(&event, scratch_peek(file->held_fd, held, sizeof event, HELD_BLOCK),
		       sizeof event);
		const char *bytes =
			scratch_peek(file->held_fd, held, sizeof event + event.len, HELD_BLOCK);

		file->in->place = event.offset;
		xplane_put_event(&file->names, meaning, line->base_ns,
		                 (struct str){bytes + sizeof event, event.len});
		held->at += sizeof event + event.len;
		if (file->names.corrupt)
			input_fail(file->in, "the trace is corrupt in an event");
		if (*file->in->error)
			return -1;
	}
	return 0;
}

static int
put_plane(struct xplane *file)
{
	int status = 0;

	if (file->held.end)
		write_held(file);
	/* Messages then give the place of the event, and not that of the plane's end. */
	file->in->unit = "byte ";
	for (size_t i = 0; i < file->line_count && status == 0; i++)
		status = put_line(file, &file->lines[i]);
	file->in->unit = NULL;
	for (size_t i = 0; i < file->stat_count; i++) {
		int64_t start =
			xplane_find_number(&file->names, file->stats[i], "profile_start_time");

		if (start != NO_NUMBER)
			sink_set_epoch(file->xla.out, start);
	}
	return file->names.corrupt ? input_fail(file->in, "the trace is corrupt in a stat")
	                           : status;
}

static int
read_plane(struct xplane *file, uint64_t end)
{
	xplane_forget_names(&file->names);
	file->name = STR("");
	file->line_count = file->stat_count = 0;
	file->held.offset = file->held.end = file->held.at = file->held.buf.len = 0;
	for (struct header field; input_offset(file->in) < end;)
		if (take_header(file->in, end, &field) < 0 ||
		    (field.has_bytes && read_plane_field(file, &field) < 0))
			return -1;
	return put_plane(file);
}

/* Such as that it ran out of buffers. */
static int
pass_on_note(struct xplane *file, const struct header *field)
{
	struct buf *text = &file->xla.text;
	struct str note;

	if (take_bytes(file->in, field, "a message", &note) < 0)
		return -1;
	text->len = 0;
	text_put_field(text, (struct str){note.ptr, MIN(note.len, INPUT_MESSAGE / 2)});
	if (file->note_count++ < MOST_NOTES)
		warning_tell((struct warning){.kind = WARNING_DOUBTFUL, .file = file->in->name},
		             "the profiler said: %s", buf_cstr(text));
	return 0;
}

/* The names of hosts are among what is skipped. */
static int
read_space(struct xplane *file)
{
	struct input *in = file->in;

	for (struct header field; !input_at_end(in);) {
		int status = take_header(in, INT64_MAX, &field);

		if (status == 0 && !field.has_bytes)
			status = input_fail(in, "the trace is corrupt: no plane starts here");
		else if (status == 0 && field.number == SPACE_PLANE)
			status = read_plane(file, input_offset(in) + field.value);
		else if (status == 0 &&
		         (field.number == SPACE_ERROR || field.number == SPACE_WARNING))
			status = pass_on_note(file, &field);
		else if (status == 0)
			status = skip_bytes(in, field.value);
		if (status < 0)
			return -1;
	}
	return 0;
}

static int
xplane_read(struct input *in, struct sink *out)
{
	struct xplane file = {.in = in, .xla = xla_start(in, out), .held_fd = -1};

	file.names = xplane_start_names(&file.xla);
	int status = read_space(&file);

	xplane_forget_names(&file.names);
	xla_finish(&file.xla);
	mem_free(file.lines);
	mem_free(file.stats);
	buf_free(&file.held.buf);
	if (file.held_fd >= 0)
		close(file.held_fd);
	return status;
}

/* There is no magic number, but the first plane's name comes right after its id. */
static bool
xplane_probe(struct input *in)
{
	bool corrupt = false;
	struct proto head = proto_open(input_peek(in, 64), &corrupt);
	uint64_t tag, value;

	if (!proto_varint(&head, &tag) || tag != (SPACE_PLANE << 3 | WIRE_BYTES) ||
	    !proto_varint(&head, &value) || !proto_varint(&head, &tag))
		return false;
	if (tag == PLANE_ID << 3 && (!proto_varint(&head, &value) || !proto_varint(&head, &tag)))
		return false;
	return tag == (PLANE_NAME << 3 | WIRE_BYTES) && proto_varint(&head, &value) &&
	       words_any(str_between(head.at, head.end), str_starts,
	                 LIST("/host:", "/device:", "Task Environment"));
}

extern const struct reader xplane_reader;

static bool
replaces_copies(const struct reader *reader)
{
	return reader == &xplane_reader;
}

/* What precedes the ending in the file's own name; `ptr` is NULL if it has another ending. */
static struct str
host_of(const char *path, const char *ending)
{
	struct str whole = path_uncompressed(path), name = text_take_last(&whole, '/');

	return str_ends(name, ending) ? (struct str){name.ptr, name.len - strlen(ending)}
	                              : (struct str){0};
}

/* The host of an XPlane file in the same folder. The text lasts until the next call. */
static struct str
host_beside(const char *path)
{
	static char found[256];
	struct arena arena = {0};
	struct listing listing = path_list(arena_keep(&arena, path_folder(path)).ptr, &arena);
	struct str host = {0};

	for (size_t i = 0; i < listing.count && !host.ptr; i++)
		host = host_of(listing.paths[i], ENDING);
	if (host.ptr) {
		host.len = MIN(host.len, sizeof found);
		host.ptr = memcpy(found, host.ptr, host.len);
	}
	arena_free(&arena);
	return host;
}

/* JAX writes each host's events again as JSON, and on request once more for Perfetto's viewer. */
static bool
xplane_in_run(const char *path, struct run_member *member)
{
	struct str host = host_of(path, ENDING);
	int format = !host.ptr;

	if (!host.ptr)
		host = host_of(path, ".trace.json");
	if (!host.ptr && str_is(host_of(path, "_trace.json"), "perfetto"))
		host = host_beside(path);
	if (host.ptr)
		*member = (struct run_member){.run = host,
		                              .role = RUN_WHOLE,
		                              .format = format,
		                              .replaces_copies = replaces_copies};
	return host.ptr != NULL;
}

const struct reader xplane_reader = {.name = "xplane",
                                     .sure_endings = LIST(ENDING),
                                     .probe = xplane_probe,
                                     .read = xplane_read,
                                     .in_run = xplane_in_run};
