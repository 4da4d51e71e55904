/* Chooses among the readers. */
#include "formats/reader.h"

#include "input/path.h"
#include "mem.h"
#include "msg.h"

static const struct {
	const char *magic, *advice;
} refusals[] = {
	{"PK\3\4", "is a zip archive; unpack it first"},
	{"\xfd"
         "7zXZ",
         "is compressed with xz; pipe it through xzcat"},
	{"```", "starts with a Markdown code fence; remove it, and the one at the end"},
	{"BZh", "is compressed with bzip2; pipe it through bzcat"},
	{"version https://git-lfs", "is a Git LFS pointer; fetch the file with git lfs pull"},
};

static const char *
list_names(struct buf *names)
{
	for (const struct reader *const *reader = readers; *reader; reader++)
		if (!(*reader)->only_refuses)
			buf_printf(names, "%s%s", names->len ? ", " : "", (*reader)->name);
	return buf_cstr(names);
}

const struct reader *
reader_named(const char *name)
{
	for (const struct reader *const *reader = readers; *reader; reader++)
		if (strcmp((*reader)->name, name) == 0)
			return *reader;
	msg_fail("--from '%s': expected one of %s", name, list_names(&(struct buf){0}));
}

const struct reader *
reader_for(struct input *in)
{
	struct str head = input_peek(in, 512);
	struct buf names = {0};

	for (size_t i = 0; i < LENGTH(refusals); i++)
		if (str_starts(head, refusals[i].magic))
			input_refuse(in, "%s", refusals[i].advice);
	if (head.len > 262 && str_starts(str_after(head, 257), "ustar"))
		input_refuse(in, "is a tar archive; unpack it first");
	for (const struct reader *const *reader = readers; *reader && !in->foreign; reader++)
		if ((*reader)->probe && (*reader)->probe(in))
			return *reader;
	head = input_peek(in, 3);
	if (str_starts(head, "//") || str_starts(head, "/*"))
		input_refuse(in, "starts with a comment; remove it");
	input_refuse(in, "unknown format; this reads %s", list_names(&names));
	buf_free(&names);
	return NULL;
}

static bool
has_ending(struct str name, const char *const *endings)
{
	return endings && words_any(name, str_ends, endings);
}

const struct reader *
reader_by_ending(const char *path, bool sure)
{
	struct str name = path_uncompressed(path);

	for (const struct reader *const *reader = readers; *reader; reader++)
		if (has_ending(name, (*reader)->sure_endings) ||
		    (!sure && has_ending(name, (*reader)->endings)))
			return *reader;
	return NULL;
}
