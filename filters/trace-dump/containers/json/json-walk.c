#include "containers/json/json-walk.h"

int
json_walk_start(struct json_walk *walk)
{
	if (str_starts(input_peek(walk->in, 3), "\xef\xbb\xbf"))
		walk->in->pos += 3;
	return json_walk_peek(walk->in);
}

int
json_walk_fail(struct json_walk *walk, const char *wanted)
{
	if (json_walk_peek(walk->in) == JSON_WALK_END)
		return input_fail(walk->in, "the trace is cut off");
	return input_fail(walk->in, "invalid JSON: expected %s", wanted);
}

/* The parser gets more of the input for as long as it runs off the end. */
const char *
json_walk_parse(struct json_walk *walk, json_parser *parse, void *state)
{
	struct input *in = walk->in;
	struct json_scan *scan = walk->scan;

	for (size_t have = input_fill(in, JSON_WALK_LOOKAHEAD);; have = input_fill(in, 2 * have)) {
		scan->end = in->end;
		scan->repairs = 0;
		const char *end = parse(state, in->pos);

		if (end && (end < in->end || in->ended) &&
		    (size_t)(end - in->pos) <= JSON_WALK_MAX_VALUE)
			return end;
		if (!end && (scan->fault_at < in->end || in->ended))
			break;
		if (have > JSON_WALK_MAX_VALUE) {
			input_fail(in, "an event is longer than 16 MiB");
			return NULL;
		}
	}
	if (scan->fault_at >= in->end) {
		input_fail(in, "the trace is cut off inside the value that starts here");
	} else {
		in->pos = scan->fault_at;
		input_fail(in, "invalid JSON: %s", scan->fault);
	}
	return NULL;
}

static const char *
copy_value(void *state, const char *at)
{
	struct json_walk *walk = state;

	walk->value.len = 0;
	return json_copy_value(walk->scan, at, &walk->value);
}

int
json_walk_copy(struct json_walk *walk, struct str *json)
{
	const char *end = json_walk_parse(walk, copy_value, walk);

	if (!end)
		return -1;
	walk->in->pos = end;
	*json = buf_str(&walk->value);
	return 0;
}

int
json_walk_skip(struct json_walk *walk)
{
	struct input *in = walk->in;
	size_t depth = 0;
	bool quoted = false, escaped = false;

	for (; !input_at_end(in); in->pos++) {
		char c = *in->pos;

		if (quoted) {
			quoted = escaped || c != '"';
			escaped = !escaped && c == '\\';
		} else if (!depth && (c == ',' || c == '}')) {
			return 0;
		} else if (c == '{' || c == '[') {
			depth++;
		} else if (c == '}' || c == ']') {
			depth -= depth > 0;
		} else {
			quoted = c == '"';
		}
	}
	return input_fail(in, "the trace is cut off");
}

int
json_walk_list(struct json_walk *walk, bool open_ended, json_element_reader *read, void *state)
{
	struct input *in = walk->in;
	bool after_comma = false;

	in->pos++;
	for (int next; (next = json_walk_peek(in)) != ']'; after_comma = next == ',') {
		if (next == ',')
			in->pos++;
		else if (next == JSON_WALK_END)
			return open_ended ? 0 : input_fail(in, "the trace is cut off");
		else if (read(state) < 0)
			return -1;
	}
	walk->scan->repairs = after_comma ? JSON_LAST_COMMA : 0;
	json_report_repairs(walk->scan, walk->out);
	in->pos++;
	return 0;
}

static int
read_member(struct json_walk *walk, json_member_reader *read, void *state)
{
	struct str key;

	if (json_walk_peek(walk->in) != '"')
		return json_walk_fail(walk, "a key in quotes");
	if (json_walk_copy(walk, &key) < 0)
		return -1;
	if (json_walk_peek(walk->in) != ':')
		return json_walk_fail(walk, "a colon");
	walk->in->pos++;
	json_walk_peek(walk->in);
	return read(state, key);
}

int
json_walk_object(struct json_walk *walk, json_member_reader *read, void *state)
{
	struct input *in = walk->in;

	in->pos++;
	for (int next; (next = json_walk_peek(in)) != '}';) {
		if (next == ',')
			in->pos++;
		else if (read_member(walk, read, state) < 0)
			return -1;
	}
	in->pos++;
	return 0;
}

int
json_walk_finish(struct json_walk *walk)
{
	struct input *in = walk->in;
	int next = json_walk_peek(in);

	if (next == '{' || next == '[')
		return input_fail(
			in,
			"a second JSON document follows the trace; name each file as an operand");
	if (next != JSON_WALK_END)
		sink_repair(walk->out, "text after the end of the trace was ignored");
	while (!input_at_end(in))
		in->pos = in->end;
	return 0;
}

void
json_walk_free(struct json_walk *walk)
{
	buf_free(&walk->value);
}
