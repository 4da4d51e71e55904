#include "input/warning.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"
#include "text/text.h"

#define HEADER "source\tfile\tplace\tkind\tcount\tmessage\n"

_Thread_local struct warnings warnings_kept;
static _Thread_local const char *source;

void
warning_set_source(const char *name)
{
	source = name;
}

static void
keep(enum warning_kind kind, struct str file, struct str place, uint64_t count, struct str message)
{
	static const char *const kinds[] = {"repaired",     "negative-length", "left-out",
	                                    "doubtful",     "cut-off",         "skipped",
	                                    "short-frames", "allocations"};
	struct buf *records = &warnings_kept.records;
	const struct str where[] = {source && kind != WARNING_SKIPPED ? str_from(source) : file,
	                            file, place};

	for (size_t i = 0; i < LENGTH(where); i++) {
		text_put_field(records, where[i]);
		buf_add_char(records, '\t');
	}
	buf_printf(records, "%s\t%" PRIu64 "\t", kinds[kind], MAX(count, 1));
	text_put_field(records, message);
	buf_add_char(records, '\n');
	if (kind == WARNING_SKIPPED && !warnings_kept.skipped++)
		buf_printf(&warnings_kept.first_skipped, "%.*s: %.*s", (int)file.len, file.ptr,
		           (int)message.len, message.ptr);
}

void
warning_tell(struct warning warning, const char *format, ...)
{
	struct buf text = {0}, place = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	if (warning.line)
		buf_printf(&place, "%" PRIu64, warning.line);
	else if (warning.place)
		buf_add(&place, str_from(warning.place));
	keep(warning.kind, str_from(warning.file), buf_str(&place), warning.count, buf_str(&text));
	if (warning.count)
		buf_printf(&text, " (%" PRIu64 " time%s)", warning.count,
		           warning.count == 1 ? "" : "s");
	msg_note("%s%s%s: warning: %s", warning.file, place.len ? ":" : "", buf_cstr(&place),
	         buf_cstr(&text));
	buf_free(&text);
	buf_free(&place);
}

void
warning_skip(const char *file, const char *format, ...)
{
	struct buf text = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	keep(WARNING_SKIPPED, str_from(file), STR(""), 1, buf_str(&text));
	buf_free(&text);
}

void
warning_count(enum warning_kind kind, struct str file, uint64_t count, const char *what)
{
	if (count)
		keep(kind, file, STR(""), count, str_from(what));
}

/* An error is "name:place: cause" or "name: cause"; in a folder, "name/file: cause". */
void
warning_keep_error(enum warning_kind kind, const struct input *in)
{
	const char *after_name = in->error + strnlen(in->error, strlen(in->name));
	const char *cause = strstr(after_name, ": ");
	bool has_place = cause && cause > after_name && *after_name == ':';

	keep(kind, cause && !has_place ? str_between(in->error, cause) : str_from(in->name),
	     has_place ? str_between(after_name + 1, cause) : STR(""), 1,
	     str_from(cause ? cause + strlen(": ") : in->error));
}

void
warning_take_over(struct warnings *later)
{
	buf_add(&warnings_kept.records, buf_str(&later->records));
	if (!warnings_kept.skipped)
		buf_add(&warnings_kept.first_skipped, buf_str(&later->first_skipped));
	warnings_kept.skipped += later->skipped;
	buf_free(&later->records);
	buf_free(&later->first_skipped);
}

void
warning_tell_skipped(void)
{
	uint64_t others = warnings_kept.skipped - 1;
	const char *first = buf_cstr(&warnings_kept.first_skipped);

	if (warnings_kept.skipped == 1)
		msg_note("%s; skipped", first);
	else if (warnings_kept.skipped)
		msg_note("%s; skipped, with %" PRIu64
		         " more file%s (trace-dump --warnings lists all)",
		         first, others, others == 1 ? "" : "s");
}

int
warning_open_file(const char *path)
{
	char start[sizeof HEADER] = "";
	struct stat status;

	if (strcmp(path, "-") == 0)
		msg_fail("--warnings needs a file, since standard output has the records");
	/* With the option's value left out, a trace would take its place. */
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size) {
		int old = open(path, O_RDONLY);

		if (old < 0 || read(old, start, strlen(HEADER)) < 0 || strcmp(start, HEADER) != 0)
			msg_fail("%s: --warnings would overwrite this file, which holds something "
			         "else; name another",
			         path);
		close(old);
	}
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);

	if (fd < 0)
		msg_fail("%s: %s", path, strerror(errno));
	return fd;
}

void
warning_write_file(int fd, const char *path)
{
	FILE *file = fdopen(fd, "w");

	if (!file || fprintf(file, HEADER "%s", buf_cstr(&warnings_kept.records)) < 0 ||
	    fclose(file) != 0)
		msg_fail("%s: %s", path, strerror(errno));
}
