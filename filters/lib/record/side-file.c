#include "record/side-file.h"

#include <errno.h>

#include "msg.h"

static _Noreturn void
fail(const struct side_file *side)
{
	msg_fail("%s: %s", side->path, strerror(errno));
}

struct side_file
side_file_open(const char *path)
{
	struct side_file side = {.path = path, .file = fopen(path, "w")};

	if (!side.file)
		fail(&side);
	setbuf(side.file, NULL);
	return side;
}

static void
write_first(struct side_file *side, size_t len)
{
	struct buf *text = &side->text;

	if (!len)
		return;
	if (fwrite(text->ptr, len, 1, side->file) != 1)
		fail(side);
	text->len -= len;
	memmove(text->ptr, text->ptr + len, text->len);
}

/* Whole, aligned blocks spare the kernel from clearing pages that it then fills. */
void
side_file_flush(struct side_file *side)
{
	write_first(side, side->text.len - side->text.len % OUT_BLOCK);
}

void
side_file_close(struct side_file *side)
{
	if (!side->file)
		return;
	write_first(side, side->text.len);
	if (fclose(side->file))
		fail(side);
	side->file = NULL;
	buf_free(&side->text);
}
