#include "verdict.h"

#include "msg.h"
#include "num.h"
#include "text/json.h"

enum { TS_COL = 1, DUR_COL = 2, ARGS_COL = 16 };

const char *
verdict_on_ending(struct str output, int status)
{
	if (status < 0 || status > EXIT_TROUBLE)
		return "the exit status is not 0, 1 or 2";
	if (output.len && !str_ends(output, "\n"))
		return "the last line is not ended";
	size_t start = output.len ? output.len - 1 : 0;

	while (start && output.ptr[start - 1] != '\n')
		start--;
	if (status == EXIT_TROUBLE && !str_starts(str_after(output, start), "\\!"))
		return "trouble left output that looks whole";
	return NULL;
}

/* The length of the character at the start; 0 for a control character, or one that is no UTF-8. */
static size_t
safe_character(struct str text)
{
	static const uint32_t least[] = {0, ' ', 0xa0, 0x800, 0x10000};
	uint32_t code = (uint8_t)text.ptr[0];
	size_t len = code < 0x80 ? 1 : code < 0xc0 ? 0 : code < 0xe0 ? 2 : code < 0xf0 ? 3 : 4;

	if (!len || len > text.len || code > 0xf4)
		return 0;
	code &= len > 1 ? 0x7fU >> len : 0x7f;
	for (size_t i = 1; i < len; i++) {
		if ((text.ptr[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text.ptr[i] & 0x3f);
	}
	bool surrogate = code >= 0xd800 && code < 0xe000;

	return code < least[len] || code == 0x7f || code > 0x10ffff || surrogate ? 0 : len;
}

static const char *
verdict_on_record(struct str line, int64_t *latest)
{
	struct str fields[ARGS_COL + 2];
	size_t count = 0;
	int64_t ts, dur = 0;

	while (count < ARGS_COL + 2 && str_split(&line, '\t', &fields[count]))
		for (struct str rest = fields[count++]; rest.len;) {
			size_t len = safe_character(rest);

			if (!len)
				return "a field holds a control character, or is not UTF-8";
			rest = str_after(rest, len);
		}
	if (count != ARGS_COL + 1)
		return "a record has the wrong number of fields";
	if (!num_int(fields[TS_COL], &ts) || ts < *latest)
		return "ts is no number, or out of order";
	*latest = ts;
	if (fields[DUR_COL].len && !num_int(fields[DUR_COL], &dur))
		return "dur is no number";
	if (dur < 0 || ts > INT64_MAX - dur)
		return "a slice ends before it starts, or past 64 bits";
	if (fields[ARGS_COL].len && !json_is_object(fields[ARGS_COL]))
		return "args is no JSON object";
	return NULL;
}

const char *
verdict_on_trace(struct str output)
{
	int64_t latest = INT64_MIN;
	const char *fault = NULL;
	struct str line;

	if (!str_starts(output, "kind\tts\tdur\tsource\t") || !str_split(&output, '\n', &line))
		return NULL;
	while (!fault && str_split(&output, '\n', &line) && line.len && !str_starts(line, "\\!"))
		fault = verdict_on_record(line, &latest);
	return fault;
}
