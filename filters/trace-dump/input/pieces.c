#include "input/pieces.h"

#include <unistd.h>

#include "base/job.h"
#include "mem.h"

#define PIECES_BEFORE_THEY_PAY 2

struct slot {
	struct piece piece;
	struct pieces *ring;
	struct job job;
	struct buf bytes;
};

/* A ring of consecutive pieces, from which the input now pulls its bytes. */
struct pieces {
	const struct piece_reader *reader;
	struct buf settings;
	int fd; /* of a plain file, where each job reads its own piece; else -1 */
	size_t (*pull)(struct input *in, char *to, size_t len); /* the input's own */
	bool ended;
	char error[INPUT_MESSAGE]; /* what ended it, to be told when the reader gets there */
	size_t first;
	bool first_is_ready;
	struct slot slots[];
};

static size_t piece_len, piece_count;

void
pieces_configure(size_t len, size_t count)
{
	piece_len = len;
	piece_count = count;
}

size_t
pieces_len(void)
{
	return piece_len;
}

size_t
pieces_count(void)
{
	return piece_count;
}

bool
pieces_pay(const struct input *in)
{
	return !in->pieces && piece_count && !in->ended &&
	       input_offset(in) >= PIECES_BEFORE_THEY_PAY * piece_len;
}

static bool
is_whole(const struct slot *slot)
{
	return slot->bytes.len == piece_len + PIECE_TAIL;
}

static void
digest(void *argument)
{
	struct slot *slot = argument;
	const struct pieces *ring = slot->ring;

	/* After a short read, the input reads the rest itself, and tells any error. */
	if (ring->fd >= 0) {
		ssize_t got = pread(ring->fd, slot->bytes.ptr, piece_len + PIECE_TAIL,
		                    (off_t)slot->piece.offset);

		slot->bytes.len = (size_t)MAX(got, 0);
	}
	slot->piece.text = (struct str){buf_cstr(&slot->bytes), slot->bytes.len};
	if (is_whole(slot))
		ring->reader->digest(&slot->piece, ring->settings.ptr);
}

/* A stream can only be read in order. The error that ends it waits for the reader. */
static void
read_stream(struct input *in, struct buf *bytes)
{
	struct pieces *ring = in->pieces;
	bool sound = !*in->error;

	while (!ring->ended && bytes->len < piece_len + PIECE_TAIL) {
		size_t got = ring->pull(in, bytes->ptr + bytes->len,
		                        piece_len + PIECE_TAIL - bytes->len);

		bytes->len += got;
		ring->ended = !got;
	}
	if (sound && *in->error) {
		memcpy(ring->error, in->error, sizeof ring->error);
		*in->error = '\0';
	}
}

static void
start_piece(struct input *in, struct slot *slot, const struct slot *before)
{
	slot->piece.offset =
		before ? before->piece.offset + piece_len : in->window_offset + in->window.len;
	if (in->pieces->fd < 0) {
		slot->bytes.len = 0;
		if (before && before->bytes.len > piece_len)
			buf_add(&slot->bytes, str_after(buf_str(&before->bytes), piece_len));
		read_stream(in, &slot->bytes);
	}
	job_start(&slot->job, JOB_BRIEF, digest, slot);
}

static struct slot *
first_slot(struct pieces *ring)
{
	struct slot *slot = &ring->slots[ring->first];

	if (!ring->first_is_ready)
		job_finish(&slot->job);
	ring->first_is_ready = true;
	return slot;
}

/* The first piece that goes past `offset` with this much of its tail, or else the last piece. */
static const struct slot *
reach(struct input *in, uint64_t offset, size_t tail)
{
	struct pieces *ring = in->pieces;
	struct slot *slot;

	while (is_whole(slot = first_slot(ring)) &&
	       offset >= slot->piece.offset + piece_len + tail) {
		start_piece(in, slot, &ring->slots[(ring->first + piece_count - 1) % piece_count]);
		ring->first = (ring->first + 1) % piece_count;
		ring->first_is_ready = false;
		if (ring->fd >= 0)
			in->bytes_read = MIN(offset, in->size);
		input_show_progress(in);
	}
	return slot;
}

static size_t
pull_pieces(struct input *in, char *to, size_t len)
{
	struct pieces *ring = in->pieces;
	uint64_t offset = in->window_offset + in->window.len;
	const struct piece *piece = &reach(in, offset, PIECE_TAIL)->piece;

	if (offset < piece->offset + piece->text.len) {
		struct str rest = str_after(piece->text, (size_t)(offset - piece->offset));

		len = MIN(len, rest.len);
		memcpy(to, rest.ptr, len);
		return len;
	}
	if (ring->fd >= 0) {
		lseek(ring->fd, (off_t)offset, SEEK_SET);
		return ring->pull(in, to, len);
	}
	if (!*in->error)
		memcpy(in->error, ring->error, sizeof in->error);
	return 0;
}

void
pieces_start(struct input *in, const struct piece_reader *reader, struct str settings)
{
	struct pieces *ring = mem_alloc(sizeof *ring + piece_count * sizeof *ring->slots);
	/* Standard input may be a file that was opened at some offset. */
	bool plain = in->fd >= 0 && in->regular &&
	             lseek(in->fd, 0, SEEK_CUR) == (off_t)(in->window_offset + in->window.len);

	ring->reader = reader;
	ring->fd = plain ? in->fd : -1;
	ring->pull = in->pull;
	buf_add(&ring->settings, settings);
	in->pieces = ring;
	in->pull = pull_pieces;
	for (struct slot *slot = ring->slots; slot < ring->slots + piece_count; slot++) {
		slot->ring = ring;
		slot->piece.len = piece_len;
		slot->piece.digest = mem_alloc(reader->digest_size);
		buf_room(&slot->bytes, piece_len + PIECE_TAIL + 1);
		start_piece(in, slot, slot > ring->slots ? slot - 1 : NULL);
	}
}

const struct piece *
pieces_here(struct input *in)
{
	uint64_t offset = input_offset(in);
	const struct slot *slot = reach(in, offset, 0);

	return is_whole(slot) && offset >= slot->piece.offset ? &slot->piece : NULL;
}

void
pieces_free(struct pieces *pieces)
{
	for (struct slot *slot = pieces->slots; slot < pieces->slots + piece_count; slot++) {
		job_finish(&slot->job);
		pieces->reader->free_digest(slot->piece.digest);
		mem_free(slot->piece.digest);
		buf_free(&slot->bytes);
	}
	if (pieces->reader->free_settings)
		pieces->reader->free_settings(pieces->settings.ptr);
	buf_free(&pieces->settings);
	mem_free(pieces);
}
