#include "input/decode.h"

#include <zstd.h>
#include <zstd_errors.h>
#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#define ZLIB_CONST
#include <zlib.h>
#endif

#include "mem.h"
#include "msg.h"
#include "text/utf16.h"

#define MOST_LAYERS 4
#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_HEADER_ROOM 8192

/* An error below is the cause of whatever goes wrong above. */
static size_t
fail(struct input *in, const char *cause)
{
	if (cause)
		input_fail(in->below, "%s", cause);
	if (!*in->error)
		memcpy(in->error, in->below->error, sizeof in->error);
	return 0;
}

struct inflater {
#ifdef HAVE_ISAL
	struct inflate_state stream;
#else
	z_stream stream;
#endif
	bool gzip, inside, broken;
};

#ifdef HAVE_ISAL
static void
restart(struct inflater *inflater)
{
	isal_inflate_init(&inflater->stream);
	inflater->stream.crc_flag = inflater->gzip ? ISAL_GZIP : ISAL_ZLIB;
}

static void
inflate_some(struct inflater *inflater)
{
	inflater->broken = isal_inflate(&inflater->stream) != ISAL_DECOMP_OK;
	inflater->inside = inflater->stream.block_state != ISAL_BLOCK_FINISH;
}

static void
release_inflater(struct input *in)
{
	(void)in;
}
#else
static void
restart(struct inflater *inflater)
{
	inflateEnd(&inflater->stream);
	if (inflateInit2(&inflater->stream, MAX_WBITS + (inflater->gzip ? 16 : 0)) != Z_OK)
		msg_fail("out of memory");
}

static void
inflate_some(struct inflater *inflater)
{
	int status = inflate(&inflater->stream, Z_NO_FLUSH);

	inflater->broken = status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR;
	inflater->inside = status != Z_STREAM_END;
}

static void
release_inflater(struct input *in)
{
	inflateEnd(&((struct inflater *)in->state)->stream);
}
#endif

/* Files joined with cat are one file, and tapes and block copies pad with zeros. */
static bool
start_member(struct input *in)
{
	struct inflater *inflater = in->state;

	while (!input_at_end(in->below) && !*in->below->pos)
		in->below->pos++;
	if (!input_fill(in->below, GZIP_HEADER_ROOM))
		return fail(in, NULL);
	if (inflater->gzip && !str_starts(input_peek(in->below, 2), GZIP_MAGIC))
		return fail(in, "other bytes follow the gzip data");
	restart(inflater);
	return true;
}

static size_t
pull_inflated(struct input *in, char *to, size_t len)
{
	struct inflater *inflater = in->state;
	size_t made = 0;

	while (!made) {
		if (inflater->broken)
			return fail(in, "the compressed data is corrupt");
		if (!inflater->inside && !start_member(in))
			return 0;
		size_t given = input_fill(in->below, 1);

		inflater->stream.next_in = (uint8_t *)in->below->pos;
		inflater->stream.avail_in = (uint32_t)given;
		inflater->stream.next_out = (uint8_t *)to;
		inflater->stream.avail_out = (uint32_t)len;
		inflate_some(inflater);
		in->below->pos += given - inflater->stream.avail_in;
		made = len - inflater->stream.avail_out;
		if (!made && !given && inflater->inside)
			return fail(in, "the compressed data is cut off");
	}
	return made;
}

struct input *
decode_zlib(struct input *below)
{
	struct input *in = input_layer(below, sizeof(struct inflater));

	((struct inflater *)in->state)->gzip = str_starts(input_peek(below, 2), GZIP_MAGIC);
	in->pull = pull_inflated;
	in->release = release_inflater;
	return in;
}

struct unzstd {
	ZSTD_DStream *stream;
	bool inside;
};

static size_t
pull_zstd(struct input *in, char *to, size_t len)
{
	struct unzstd *state = in->state;
	ZSTD_outBuffer made = {to, len, 0};

	while (!made.pos) {
		struct str bytes = input_peek(in->below, 1);
		ZSTD_inBuffer given = {bytes.ptr, bytes.len, 0};

		if (!bytes.len && !state->inside)
			return fail(in, NULL);
		size_t status = ZSTD_decompressStream(state->stream, &made, &given);

		in->below->pos += given.pos;
		if (ZSTD_isError(status)) {
			if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
				return fail(in,
				            "the zstd window is larger than 128 MiB; pipe the file "
				            "through zstd -dc --long=31");
			input_fail(in->below, "the compressed data is corrupt: %s",
			           ZSTD_getErrorName(status));
			return fail(in, NULL);
		}
		state->inside = status != 0;
		if (!made.pos && !bytes.len && state->inside)
			return fail(in, "the compressed data is cut off");
	}
	return made.pos;
}

static void
release_zstd(struct input *in)
{
	ZSTD_freeDStream(((struct unzstd *)in->state)->stream);
}

struct input *
decode_zstd(struct input *below)
{
	struct input *in = input_layer(below, sizeof(struct unzstd));
	struct unzstd *state = in->state;

	state->stream = ZSTD_createDStream();
	if (!state->stream)
		msg_fail("out of memory");
	in->pull = pull_zstd;
	in->release = release_zstd;
	return in;
}

struct wide_text {
	enum utf16_order order;
	struct buf decoded;
	struct str rest; /* of that, since a caller may want less than a character */
};

static size_t
pull_utf16(struct input *in, char *to, size_t len)
{
	struct wide_text *state = in->state;

	if (!state->rest.len) {
		struct str bytes = input_peek(in->below, UTF16_LONGEST_CHARACTER);

		if (!bytes.len)
			return fail(in, NULL);
		state->decoded.len = 0;
		in->below->pos += utf16_decode(&state->decoded, bytes, state->order);
		if (!state->decoded.len)
			return fail(in, UTF16_FAULT);
		state->rest = buf_str(&state->decoded);
	}
	len = MIN(len, state->rest.len);
	memcpy(to, state->rest.ptr, len);
	state->rest = str_after(state->rest, len);
	return len;
}

static void
release_utf16(struct input *in)
{
	buf_free(&((struct wide_text *)in->state)->decoded);
}

static struct input *
decode_utf16(struct input *below)
{
	struct input *in = input_layer(below, sizeof(struct wide_text));

	((struct wide_text *)in->state)->order = utf16_order(input_peek(below, UTF16_MARK_BYTES));
	input_take(below, UTF16_MARK_BYTES);
	in->pull = pull_utf16;
	in->release = release_utf16;
	return in;
}

/* pzstd starts with a frame that is to be skipped. */
static bool
is_zstd(struct str head)
{
	return str_starts(head, "\x28\xb5\x2f\xfd") ||
	       (head.len >= 4 && (head.ptr[0] & 0xf0) == 0x50 &&
	        str_starts(str_after(head, 1), "\x2a\x4d\x18"));
}

typedef struct input *decoder(struct input *below);

static decoder *
decoder_for(struct str head)
{
	if (str_starts(head, GZIP_MAGIC))
		return decode_zlib;
	if (utf16_order(head) != UTF16_NONE)
		return decode_utf16;
	return is_zstd(head) ? decode_zstd : NULL;
}

struct input *
decode_by_content(struct input *in)
{
	decoder *decode;

	for (int layers = 0; (decode = decoder_for(input_peek(in, 4))); layers++) {
		if (layers == MOST_LAYERS) {
			input_refuse(in, "is compressed more than %d times over", MOST_LAYERS);
			return in;
		}
		in = decode(in);
	}
	return in->below ? decode_ahead(in) : in;
}
