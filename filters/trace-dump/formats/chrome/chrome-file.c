/* Chrome trace JSON: a list of events, bare or as the member `traceEvents` of an object. */
#include <inttypes.h>

#include "base/units.h"
#include "containers/json/json-walk.h"
#include "formats/chrome/chrome-pieces.h"
#include "formats/reader.h"
#include "text/json.h"

struct file {
	struct chrome chrome;
	struct json_walk walk;
	bool has_list, has_events, has_other_objects;
};

static bool
chrome_probe(struct input *in)
{
	struct str head = input_peek(in, JSON_WALK_LOOKAHEAD);
	const char *first = json_skip_space(head.ptr + (str_starts(head, "\xef\xbb\xbf") ? 3 : 0));

	if (*first != '[' && *first != '{')
		return false;
	const char *second = json_skip_space(first + 1);

	return second == in->end || (*second && strchr(*first == '[' ? "{]," : "\"}", *second));
}

static int
read_event(void *state)
{
	struct file *file = state;
	struct chrome *chrome = &file->chrome;

	if (*chrome->in->pos != '{' && file->has_other_objects && !file->has_events)
		return input_refuse(chrome->in,
		                    "is JSON, but no trace: none of its objects has a ph");
	if (*chrome->in->pos != '{')
		return json_walk_fail(&file->walk, "an event");
	if (chrome_take_parsed(chrome))
		return 0;
	const char *end = json_walk_parse(&file->walk, chrome_event_parse, &chrome->event);

	if (!end)
		return -1;
	if (chrome->event.scan.repairs)
		json_report_repairs(&chrome->event.scan, chrome->out);
	file->has_events |= chrome->event.fields[KEY_PH].len > 0;
	file->has_other_objects |= chrome->event.seen_keys != 0;
	chrome_take_event(chrome);
	chrome->in->pos = end;
	return 0;
}

/* A bare list may end after any event, so that a writer can append until it dies. */
static int
read_events(struct file *file, bool bare)
{
	if (json_walk_peek(file->chrome.in) != '[')
		return json_walk_fail(&file->walk,
		                      bare ? "a list or an object" : "a list of events");
	file->has_list = true;
	return json_walk_list(&file->walk, bare, read_event, file);
}

static int
read_devices(struct file *file)
{
	struct chrome *chrome = &file->chrome;
	struct str list, device;

	if (json_walk_copy(&file->walk, &list) < 0)
		return -1;
	while (json_next_element(&list, &device)) {
		int64_t id, major, minor, units, memory;

		chrome->value.len = 0;
		if (num_int(json_get(device, STR("computeMajor")), &major) &&
		    num_int(json_get(device, STR("computeMinor")), &minor) &&
		    num_int(json_get(device, STR("numSms")), &units) &&
		    num_int(json_get(device, STR("totalGlobalMem")), &memory))
			buf_printf(&chrome->value,
			           "version %" PRId64 ".%" PRId64 ", %" PRId64 " units, %.0f GiB",
			           major, minor, units, (double)memory / (1 << 30));
		struct str product = json_text(json_get(device, STR("name")), &chrome->text);

		if (num_int(json_get(device, STR("id")), &id))
			sink_set_model(
				chrome->out, id,
				sink_model_name(chrome->out, product, buf_str(&chrome->value)));
	}
	return 0;
}

/* Only three members besides the events are read: the others name hosts, users and jobs. */
static int
read_member(void *state, struct str key)
{
	struct file *file = state;
	struct chrome *chrome = &file->chrome;
	bool is_rank = str_is(key, "\"distributedInfo\"");
	struct str value;
	int64_t number;

	if (str_is(key, "\"traceEvents\""))
		return read_events(file, false);
	if (str_is(key, "\"deviceProperties\"") && sink_wants_model(chrome->out))
		return read_devices(file);
	if (!is_rank && !str_is(key, "\"baseTimeNanoseconds\""))
		return json_walk_skip(&file->walk);
	if (json_walk_copy(&file->walk, &value) < 0)
		return -1;
	if (units_decimal(json_text(is_rank ? json_get(value, STR("rank")) : value, &chrome->text),
	                  0, &number))
		(is_rank ? sink_set_rank : sink_set_epoch)(chrome->out, number);
	return 0;
}

static int
read_document(struct file *file)
{
	struct json_walk *walk = &file->walk;

	if ((json_walk_start(walk) == '{' ? json_walk_object(walk, read_member, file)
	                                  : read_events(file, true)) < 0)
		return -1;
	if (!file->has_list)
		return input_refuse(walk->in, "is JSON, but no trace: it has no traceEvents");
	if (file->has_other_objects && !file->has_events)
		return input_refuse(walk->in,
		                    "is JSON, but no trace: none of its objects has a ph");
	return json_walk_finish(walk);
}

static int
chrome_read(struct input *in, struct sink *out)
{
	struct file file = {.chrome = chrome_start(in, out)};

	file.walk = (struct json_walk){.in = in, .out = out, .scan = &file.chrome.event.scan};
	int status = read_document(&file);

	json_walk_free(&file.walk);
	chrome_finish(&file.chrome);
	return status;
}

const struct reader chrome_reader = {.name = "chrome",
                                     .endings = LIST(".json"),
                                     .sure_endings = LIST(".trace.json"),
                                     .probe = chrome_probe,
                                     .read = chrome_read};
