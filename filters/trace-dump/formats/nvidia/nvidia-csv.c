#include "formats/nvidia/nvidia-csv-internal.h"

#include <strings.h>

#include "base/units.h"
#include "input/warning.h"
#include "mem.h"
#include "text/text.h"

#define PROBED_BYTES ((size_t)64 << 10)
/* Enough of a line to tell what it is. */
#define LINE_START 256
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool
is_separator(char byte)
{
	return byte == ',' || byte == ';' || byte == '\t';
}

/* A cell may go on after its name, as with a unit. */
static bool
starts_with_names(struct str line, const char *const *names)
{
	if (str_starts(line, BYTE_ORDER_MARK))
		line = str_after(line, strlen(BYTE_ORDER_MARK));
	for (; *names; names++) {
		while (units_take(&line, '"') || units_take(&line, ' '))
			;
		if (line.len < strlen(*names) || strncasecmp(line.ptr, *names, strlen(*names)) != 0)
			return false;
		while (line.len && !is_separator(line.ptr[0]))
			line = str_after(line, 1);
		line = str_after(line, line.len > 0);
	}
	return true;
}

static struct str
line_start(struct str text)
{
	text.len = MIN(text.len, LINE_START);
	text.len = csv_line_length(text);
	return text;
}

bool
printed_table_probe(struct input *in, const char *const *first_names)
{
	struct str rest = input_peek(in, PROBED_BYTES), line;

	rest.len = MIN(rest.len, PROBED_BYTES);
	while (str_split(&rest, '\n', &line))
		if (starts_with_names(line_start(line), first_names))
			return true;
	return false;
}

static struct str
peek_line(struct input *in)
{
	return line_start(input_peek(in, LINE_START));
}

static void
skip_line(struct input *in)
{
	struct str text;
	size_t len;

	do {
		text = input_peek(in, 1);
		len = csv_line_length(text);
		input_take(in, len);
	} while (len && len == text.len);
	input_take(in, csv_line_end_length(input_peek(in, 2)));
}

static bool
has_columns(const struct csv_table *table)
{
	return table->width > 2;
}

bool
printed_table_open(struct printed_table *table, struct input *in, const char *const *first_names)
{
	uint64_t skipped = 0;

	*table = (struct printed_table){.csv.in = in, .first_names = first_names};
	for (; !starts_with_names(peek_line(in), first_names); skipped++) {
		if (input_at_end(in)) {
			input_fail(in, "no line starts with the columns %s, %s and %s",
			           first_names[0], first_names[1], first_names[2]);
			return false;
		}
		skip_line(in);
	}
	bool found = csv_table_open(&table->csv, in, has_columns);

	table->csv.line += skipped;
	in->place += skipped;
	return found;
}

/* Its first cell is a number or empty, and another follows. */
static bool
is_row(struct str line)
{
	size_t len = 0;

	while (len < line.len && ((unsigned)(line.ptr[len] - '0') < 10 ||
	                          (line.ptr[len] && strchr("\" .+-eE", line.ptr[len]))))
		len++;
	return len < line.len && is_separator(line.ptr[len]);
}

bool
printed_table_next(struct printed_table *table)
{
	struct csv_table *csv = &table->csv;
	struct input *in = csv->in;
	bool after_blank = false;

	table->restarted = false;
	for (; !*in->error && csv_table_peek(csv, 1).len; skip_line(in), csv->line++) {
		struct str line = line_start(csv_table_peek(csv, LINE_START));

		if (is_row(line) ||
		    (table->restarted = starts_with_names(line, table->first_names)))
			return csv_table_next(csv);
		bool is_blank = !text_trim(line).len;

		after_blank |= is_blank;
		if (is_blank || str_starts(line, "=="))
			continue;
		in->place = csv->line;
		if (after_blank)
			warning_tell((struct warning){.kind = WARNING_LEFT_OUT,
			                              .file = in->name,
			                              .line = csv->line},
			             "the text after the table is not read");
		else
			input_fail(in, "the line is no row of the table, or is cut off");
		break;
	}
	return false;
}

int
nvidia_time_places(struct str unit)
{
	static const char *const units[][6] = {
		{"ns", "nsec", "nsecond"},
		{"us", "usec", "usecond", "\xce\xbcs", "\xc2\xb5s"},
		{"ms", "msec", "msecond"},
		{"s", "sec", "second"},
	};

	for (size_t i = 0; i < LENGTH(units); i++)
		if (words_any(unit, str_is, units[i]))
			return 3 * (int)i;
	return -1;
}
