#include "input/pieces.h"

#include <pthread.h>
#include <unistd.h>

#include "base/job.h"
#include "mem.h"

#define PIECES_BEFORE_THEY_PAY 2

/* The memory for a piece. */
struct room {
	struct buf bytes;
	void *digest;
	pthread_t last_user;
};

struct slot {
	struct piece piece;
	struct pieces *ring;
	struct job job;
	struct room room;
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
	/* Those of a plain file's pieces whose jobs have not begun; the latest used is last. */
	struct room *spares;
	size_t spare_count;
	pthread_mutex_t spares_lock;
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
	return slot->room.bytes.len == piece_len + PIECE_TAIL;
}

static void
put_spare(struct pieces *ring, struct room room)
{
	pthread_mutex_lock(&ring->spares_lock);
	ring->spares[ring->spare_count++] = room;
	pthread_mutex_unlock(&ring->spares_lock);
}

/* Memory that this thread wrote last is still in its cache, and in no other. */
static struct room
take_spare(struct pieces *ring)
{
	pthread_t self = pthread_self();

	pthread_mutex_lock(&ring->spares_lock);
	struct room *last = &ring->spares[--ring->spare_count], *best = last;

	while (best > ring->spares && !pthread_equal(best->last_user, self))
		best--;
	struct room room = *best;

	memmove(best, best + 1, (size_t)(last - best) * sizeof *best);
	pthread_mutex_unlock(&ring->spares_lock);
	room.last_user = self;
	return room;
}

static void
digest(void *argument)
{
	struct slot *slot = argument;
	struct pieces *ring = slot->ring;

	/* After a short read, the input reads the rest itself, and tells any error. */
	if (ring->fd >= 0) {
		slot->room = take_spare(ring);
		ssize_t got = pread(ring->fd, slot->room.bytes.ptr, piece_len + PIECE_TAIL,
		                    (off_t)slot->piece.offset);

		slot->room.bytes.len = (size_t)MAX(got, 0);
	}
	slot->piece.text = (struct str){buf_cstr(&slot->room.bytes), slot->room.bytes.len};
	slot->piece.digest = slot->room.digest;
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
		slot->room.bytes.len = 0;
		if (before && before->room.bytes.len > piece_len)
			buf_add(&slot->room.bytes,
			        str_after(buf_str(&before->room.bytes), piece_len));
		read_stream(in, &slot->room.bytes);
	} else {
		put_spare(in->pieces, slot->room);
	}
	job_start(&slot->job, JOB_BRIEF, digest, slot);
}

static struct slot *
first_slot(struct pieces *ring)
{
	struct slot *slot = &ring->slots[ring->first];

	if (ring->first_is_ready)
		return slot;
	job_wait_ahead(&slot->job, &ring->slots[(ring->first + piece_count / 3) % piece_count].job);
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
	ring->spares = mem_alloc(piece_count * sizeof *ring->spares);
	pthread_mutex_init(&ring->spares_lock, NULL);
	buf_add(&ring->settings, settings);
	in->pieces = ring;
	in->pull = pull_pieces;
	for (struct slot *slot = ring->slots; slot < ring->slots + piece_count; slot++) {
		slot->ring = ring;
		slot->piece.len = piece_len;
		slot->room.digest = mem_alloc(reader->digest_size);
		slot->room.last_user = pthread_self();
		buf_room(&slot->room.bytes, piece_len + PIECE_TAIL + 1);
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
		buf_free(&slot->room.bytes);
	}
	if (pieces->reader->free_settings)
		pieces->reader->free_settings(pieces->settings.ptr);
	buf_free(&pieces->settings);
	pthread_mutex_destroy(&pieces->spares_lock);
	mem_free(pieces->spares);
	mem_free(pieces);
}
