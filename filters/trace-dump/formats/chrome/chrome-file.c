/* Chrome trace JSON: a list of events, bare or as the member `traceEvents` of an object. */
#include "base/units.h"
#include "formats/chrome/chrome.h"
#include "formats/reader.h"
#include "text/json.h"

#define LOOKAHEAD ((size_t)8 * 1024)
#define MAX_EVENT ((size_t)16 << 20)
#define END_OF_INPUT (-1)

struct file {
	struct chrome chrome;
	bool has_list, has_events, has_other_objects;
};

typedef const char *parser(struct chrome_event *event, const char *at);

static bool
chrome_probe(struct input *in)
{
	struct str head = input_peek(in, LOOKAHEAD);
	const char *first = json_skip_space(head.ptr + (str_starts(head, "\xef\xbb\xbf") ? 3 : 0));

	if (*first != '[' && *first != '{')
		return false;
	const char *second = json_skip_space(first + 1);

	return second == in->end || (*second && strchr(*first == '[' ? "{]," : "\"}", *second));
}

/* The next byte that is no space, without taking it. */
static inline int
peek(struct input *in)
{
	while ((in->pos = json_skip_space(in->pos)) == in->end)
		if (input_at_end(in))
			return END_OF_INPUT;
	return (unsigned char)*in->pos;
}

static int
fail_unexpected(struct input *in, const char *wanted)
{
	if (peek(in) == END_OF_INPUT)
		return input_fail(in, "the trace is cut off");
	return input_fail(in, "invalid JSON: expected %s", wanted);
}

/* Runs a parser at the current place, on more of the input for as long as it runs off the end. */
static inline const char *
parse_here(struct chrome *chrome, parser *parse)
{
	struct input *in = chrome->in;
	struct json_scan *scan = &chrome->event.scan;

	for (size_t have = input_fill(in, LOOKAHEAD);; have = input_fill(in, 2 * have)) {
		scan->end = in->end;
		scan->repairs = 0;
		const char *end = parse(&chrome->event, in->pos);

		if (end && (end < in->end || in->ended) && (size_t)(end - in->pos) <= MAX_EVENT)
			return end;
		if (!end && (scan->fault_at < in->end || in->ended))
			break;
		if (have > MAX_EVENT) {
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

/* A bare list may end after any event, so that a writer can append until it dies. */
static int
read_list(struct file *file, bool bare)
{
	struct chrome *chrome = &file->chrome;
	struct input *in = chrome->in;
	bool after_comma = false;

	file->has_list = true;
	in->pos++;
	for (int next; (next = peek(in)) != ']'; after_comma = next == ',') {
		if (next == ',') {
			in->pos++;
			continue;
		}
		if (next != '{')
			return bare && next == END_OF_INPUT ? 0 : fail_unexpected(in, "an event");
		const char *end = parse_here(chrome, chrome_event_parse);

		if (!end)
			return -1;
		if (chrome->event.scan.repairs)
			json_report_repairs(&chrome->event.scan, chrome->out);
		file->has_events |= chrome->event.fields[KEY_PH].len > 0;
		file->has_other_objects |= chrome->event.has_keys;
		chrome_take_event(chrome);
		in->pos = end;
	}
	chrome->event.scan.repairs = after_comma ? JSON_LAST_COMMA : 0;
	json_report_repairs(&chrome->event.scan, chrome->out);
	in->pos++;
	return 0;
}

/* Skips a value of any size. */
static int
skip_value(struct input *in)
{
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

static const char *
copy_value(struct chrome_event *event, const char *at)
{
	event->other.len = 0;
	return json_copy_value(&event->scan, at, &event->other);
}

static const char *
copy_key(struct chrome_event *event, const char *at)
{
	return *at == '"' ? copy_value(event, at)
	                  : json_fault(&event->scan, at, "expected a key in quotes");
}

/* Reads a small value or key into `json`. */
static int
take(struct chrome *chrome, parser *parse, struct str *json)
{
	const char *end = parse_here(chrome, parse);

	if (!end)
		return -1;
	chrome->in->pos = end;
	*json = buf_str(&chrome->event.other);
	return 0;
}

/* Only two members besides the events are read: the others name hosts, users and jobs. */
static int
read_member(struct file *file)
{
	struct chrome *chrome = &file->chrome;
	struct input *in = chrome->in;
	struct str key, value;
	int64_t number;

	if (take(chrome, copy_key, &key) < 0)
		return -1;
	if (peek(in) != ':')
		return fail_unexpected(in, "a colon");
	in->pos++;
	int first = peek(in);
	bool is_rank = str_is(key, "\"distributedInfo\"");

	if (str_is(key, "\"traceEvents\""))
		return first == '[' ? read_list(file, false)
		                    : fail_unexpected(in, "a list of events");
	if (!is_rank && !str_is(key, "\"baseTimeNanoseconds\""))
		return skip_value(in);
	if (take(chrome, copy_value, &value) < 0)
		return -1;
	if (units_decimal(json_text(is_rank ? json_get(value, STR("rank")) : value, &chrome->text),
	                  0, &number))
		(is_rank ? sink_set_rank : sink_set_epoch)(chrome->out, number);
	return 0;
}

static int
read_object(struct file *file)
{
	struct input *in = file->chrome.in;

	in->pos++;
	for (int next; (next = peek(in)) != '}';) {
		if (next == ',')
			in->pos++;
		else if (next == END_OF_INPUT)
			return input_fail(in, "the trace is cut off");
		else if (read_member(file) < 0)
			return -1;
	}
	in->pos++;
	return 0;
}

static int
read_document(struct file *file)
{
	struct input *in = file->chrome.in;

	if (str_starts(input_peek(in, 3), "\xef\xbb\xbf"))
		in->pos += 3;
	int first = peek(in);

	if (first != '[' && first != '{')
		return fail_unexpected(in, "a list or an object");
	if ((first == '[' ? read_list(file, true) : read_object(file)) < 0)
		return -1;
	if (!file->has_list)
		return input_refuse(in, "is JSON, but no trace: it has no traceEvents");
	if (file->has_other_objects && !file->has_events)
		return input_refuse(in, "is JSON, but no trace: none of its objects has a ph");
	if (peek(in) == '{' || peek(in) == '[')
		return input_fail(
			in,
			"a second JSON document follows the trace; name each file as an operand");
	if (peek(in) != END_OF_INPUT)
		sink_repair(file->chrome.out, "text after the end of the trace was ignored");
	/* A checksum comes last. */
	while (!input_at_end(in))
		in->pos = in->end;
	return 0;
}

static int
chrome_read(struct input *in, struct sink *out)
{
	struct file file = {.chrome = chrome_start(in, out)};
	int status = read_document(&file);

	chrome_finish(&file.chrome);
	return status;
}

const struct reader chrome_reader = {.name = "chrome", .probe = chrome_probe, .read = chrome_read};
