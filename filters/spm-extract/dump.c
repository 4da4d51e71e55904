#include "dump.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"
#include "text/text.h"

#define BLOCK ((size_t)128 * 1024)
#define HEADER_WORDS 16
#define MOST_LINE 256

/* The unread bytes, of which there are `want` unless the file ends first. */
static struct str
peek(struct dump *dump, size_t want)
{
	struct buf *block = &dump->block;

	while (block->len - dump->at < want && !dump->ended) {
		block->len -= dump->at;
		if (block->len)
			memmove(block->ptr, block->ptr + dump->at, block->len);
		dump->at = 0;
		ssize_t got = read(dump->fd, buf_room(block, BLOCK), BLOCK);

		if (got < 0 && errno != EINTR)
			msg_fail("%s: %s", dump->name, strerror(errno));
		block->len += (size_t)MAX(got, 0);
		dump->ended = got == 0;
	}
	return str_after(buf_str(block), dump->at);
}

static int
hex_digit(char c)
{
	return c >= '0' && c <= '9'                     ? c - '0'
	       : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10
	                                                : -1;
}

/* One to four digits, perhaps after 0x, which is taken off `text`. */
static bool
parse_word(struct str *text, uint16_t *word)
{
	int sum = 0, faults = 0;

	if (text->len > 2 && text->ptr[0] == '0' && (text->ptr[1] | 0x20) == 'x')
		*text = str_after(*text, 2);
	if (text->len > 4)
		return false;
	for (size_t i = 0; i < text->len; i++) {
		faults |= hex_digit(text->ptr[i]);
		sum = sum * 16 + hex_digit(text->ptr[i]);
	}
	*word = (uint16_t)sum;
	return faults >= 0;
}

/* The next line that is not blank; empty at the end. */
static struct str
next_line(struct dump *dump, bool *unended)
{
	for (;;) {
		struct str rest = peek(dump, MOST_LINE + 2), line = {rest.ptr, 0};

		while (line.len < MIN(rest.len, MOST_LINE) && rest.ptr[line.len] != '\n' &&
		       rest.ptr[line.len] != '\r')
			line.len++;
		*unended = line.len == rest.len;
		dump->at += line.len + !*unended + str_starts(str_after(rest, line.len), "\r\n");
		dump->line++;
		if (line.len == MOST_LINE)
			return line;
		line = text_trim(line);
		if (line.len || *unended)
			return line;
	}
}

/* False at the end of the file. */
static bool
read_text_word(struct dump *dump, uint16_t *word, char *written)
{
	bool unended;
	struct str text = next_line(dump, &unended);

	if (!text.len)
		return false;
	if (!parse_word(&text, word))
		msg_fail("%s:%" PRIu64 ": '%.*s' is not a word of four hex digits%s", dump->name,
		         dump->line, (int)MIN(text.len, 16), text.ptr,
		         dump->line <= HEADER_WORDS ? "; for a binary dump, give -b" : "");
	if (unended && dump->padded && text.len < 4)
		msg_fail("%s:%" PRIu64 ": cut off inside a word", dump->name, dump->line);
	if (unended && text.len < 4)
		msg_note("%s:%" PRIu64
		         ": warning: the last line is not ended, so its word may be cut off",
		         dump->name, dump->line);
	dump->padded &= text.len == 4;
	memset(written, 0, WORD_TEXT);
	memcpy(written, text.ptr, text.len);
	return true;
}

static void
read_header(struct dump *dump)
{
	uint16_t header[HEADER_WORDS];
	char written[WORD_TEXT];

	if (str_starts(peek(dump, 2), "\xff\xfe") || str_starts(peek(dump, 2), "\xfe\xff"))
		msg_fail("%s: is UTF-16 text, to be saved as UTF-8, or a binary dump, which needs "
		         "-b",
		         dump->name);
	dump->at += str_starts(peek(dump, 3), "\xef\xbb\xbf") ? 3 : 0;
	for (size_t i = 0; i < HEADER_WORDS; i++)
		if (!read_text_word(dump, &header[i], written))
			msg_fail("%s: ends after %zu of the %d words of its header", dump->name, i,
			         HEADER_WORDS);
	dump->promised = header[0] | (uint64_t)header[1] << 16;
	dump->limit = MIN(dump->limit, dump->promised);
}

/* Some text dumps are as long as a whole number of samples, and would give nonsense. */
static void
refuse_text(struct dump *dump)
{
	const size_t header_bytes = (size_t)2 * HEADER_WORDS;
	struct str head = peek(dump, header_bytes);
	size_t len = 0;

	while (len < MIN(head.len, header_bytes) &&
	       (hex_digit(head.ptr[len]) >= 0 || head.ptr[len] == '\n' || head.ptr[len] == '\r'))
		len++;
	if (len == header_bytes)
		msg_fail("%s: is a text dump; leave out -b", dump->name);
}

static void
skip_bytes(struct dump *dump, uint64_t count)
{
	for (struct str rest; count && (rest = peek(dump, 1)).len; count -= MIN(count, rest.len))
		dump->at += MIN(count, rest.len);
}

void
dump_open(struct dump *dump, const char *path, const struct dump_options *options)
{
	*dump = (struct dump){
		.name = path,
		.words = mem_alloc(options->sample_words * sizeof *dump->words),
		.options = options,
		.fd = strcmp(path, "-") == 0 ? 0 : open(path, O_RDONLY),
		.padded = true,
		.limit = options->size < 0 ? UINT64_MAX : ((uint64_t)options->size + 1) / 2 * 2,
	};
	if (dump->fd < 0)
		msg_fail("%s: %s", path, strerror(errno));
	if (str_starts(peek(dump, 3), "\x1f\x8b\x08"))
		msg_fail("%s: is compressed; pipe it through zcat", path);
	if (options->binary) {
		refuse_text(dump);
		skip_bytes(dump, (uint64_t)options->skip);
	} else {
		dump->texts = mem_alloc(options->sample_words * sizeof *dump->texts);
		read_header(dump);
	}
}

static size_t
read_binary(struct dump *dump, size_t want)
{
	struct str rest = peek(dump, want);
	size_t got = MIN(want, rest.len);

	memcpy(dump->words, rest.ptr, got);
	dump->at += got;
	return got;
}

static size_t
read_text(struct dump *dump, size_t want)
{
	for (size_t i = 0; i < want / 2; i++)
		if (!read_text_word(dump, &dump->words[i], dump->texts[i]))
			msg_fail("%s: cut off: the header promises %" PRIu64
			         " bytes, and there are %" PRIu64,
			         dump->name, dump->promised, dump->bytes_read + 2 * i);
	return want;
}

bool
dump_next(struct dump *dump)
{
	size_t whole = 2 * dump->options->sample_words;
	size_t want = MIN(whole, dump->limit - dump->bytes_read);
	size_t got = dump->options->binary ? read_binary(dump, want) : read_text(dump, want);

	if (got && got < whole)
		msg_fail("%s: %zu byte%s left over after %" PRIu64
		         " samples of %zu bytes; the dump "
		         "is cut off, or has a header or another geometry",
		         dump->name, got, got == 1 ? " is" : "s are", dump->bytes_read / whole,
		         whole);
	if (!got && !dump->bytes_read)
		msg_fail("%s: holds no samples", dump->name);
	dump->bytes_read += got;
	return got > 0;
}

void
dump_close(struct dump *dump)
{
	/* A pipe's writer would die if the unused buffer were left unread. */
	if (dump->options->size < 0 && lseek(dump->fd, 0, SEEK_CUR) < 0)
		skip_bytes(dump, UINT64_MAX);
	if (dump->fd > 0)
		close(dump->fd);
	buf_free(&dump->block);
	mem_free(dump->words);
	mem_free(dump->texts);
}
