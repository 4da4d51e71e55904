#include "msprof/tx-internal.h"

#include "mem.h"
#include "text/json.h"
#include "text/utf8.h"

struct tx_marks
tx_open(struct rec *in, const struct format_options *options, bool on_device)
{
	return (struct tx_marks){
		.in = in,
		.spans = span_columns(in, false),
		.class = rec_find(in, "class"),
		.device = on_device ? rec_need(in, "device") : rec_find(in, "device"),
		.pid = rec_find(in, "pid"),
		.tid = rec_find(in, "tid"),
		.track = rec_find(in, "track"),
		.name = rec_need(in, "name"),
		.link = rec_find(in, "link"),
		.args = rec_find(in, "args"),
		.on_device = on_device,
		.sorter = sorter_new(options->sort_memory),
	};
}

static bool
is_digits(struct str text)
{
	for (size_t i = 0; i < text.len; i++)
		if ((unsigned)(text.ptr[i] - '0') > 9)
			return false;
	return json_is_number(text);
}

/* Another vendor's mark takes the id of its launch, which ties it to the device too. */
static struct str
find_id(const struct tx_marks *marks, struct str args)
{
	struct str id = json_get(args, marks->on_device ? STR("index_id") : STR("mark_id"));
	struct str links = rec_get(marks->in, marks->link), link;
	const char *launch = marks->on_device ? "launch<" : "launch>";

	while (!is_digits(id) && str_split(&links, ',', &link)) {
		if (!str_starts(link, launch))
			continue;
		id = str_after(link, strlen(launch));
		id = str_after(id, str_starts(id, "tx") ? strlen("tx") : 0);
	}
	return is_digits(id) ? id : STR("");
}

static void
check_device(struct tx_marks *marks, struct str device)
{
	if (!marks->first_device.len)
		buf_add(&marks->first_device, device);
	struct str first = buf_str(&marks->first_device);

	if (!str_eq(first, device))
		rec_fail(marks->in,
		         "this format holds one device, and these records have %.*s and %.*s; pick "
		         "one with trace-where 'device == %.*s'",
		         STR_SHOWN(first), STR_SHOWN(device), STR_SHOWN(first));
}

bool
tx_next(struct tx_marks *marks)
{
	struct rec *in = marks->in;

	while (rec_next(in)) {
		struct str class = rec_get(in, marks->class), device = rec_get(in, marks->device);
		struct str args = rec_get(in, marks->args);

		if ((marks->class >= 0 && !str_is(class, "range") && !str_is(class, "step")) ||
		    marks->on_device != (device.len > 0))
			continue;
		marks->span = span_of(&marks->spans, in);
		marks->unended += marks->span.unended;
		if (marks->span.unended || marks->span.kind == KIND_COUNTER)
			continue;
		span_difference(in, marks->span.end, marks->span.start);
		check_device(marks, device);
		marks->is_old = json_get(args, STR("payload_type")).len > 0;
		marks->id = find_id(marks, args);
		marks->row = -1;
		num_int(json_get(args, STR("row")), &marks->row);
		return true;
	}
	return false;
}

/* The exporter lists old rows, then mstx rows; on a device, markers and then ranges by id. */
void
tx_hold(struct tx_marks *marks, unsigned section, enum tx_order order)
{
	bool has_row = marks->row >= 0;
	uint64_t group = marks->on_device ? !has_row : !marks->is_old;
	uint64_t start = sorter_key(marks->span.start);
	int64_t place = has_row ? marks->row : INT64_MAX;

	if (marks->on_device && !has_row)
		num_int(marks->id, &place);
	char *at = sorter_add(marks->sorter,
	                      order == TX_BY_START ? start
	                                           : (uint64_t)(2 * section + group) << 62 |
	                                                     MIN((uint64_t)place, UINT64_MAX >> 2),
	                      24, marks->line.len);

	at = sorter_put_tie(sorter_put_tie(sorter_put_tie(at, group), (uint64_t)place), start);
	memcpy(at, marks->line.ptr, marks->line.len);
	marks->line.len = 0;
}

void
tx_close(struct tx_marks *marks, struct str separator)
{
	struct sorted item;

	while (sorter_next(marks->sorter, &item)) {
		out_str(separator);
		out_str(item.data);
		out_spill();
	}
	span_warn_unended(marks->unended);
	sorter_free(marks->sorter);
	buf_free(&marks->first_device);
	buf_free(&marks->text);
	buf_free(&marks->valid);
	buf_free(&marks->line);
}

static struct str
make_valid(struct tx_marks *marks, struct str text)
{
	return utf8_valid(text, &marks->valid, &marks->text);
}

struct str
tx_field(struct tx_marks *marks, int col)
{
	return make_valid(marks, text_of_field(rec_get(marks->in, col), &marks->text));
}

struct str
tx_arg(struct tx_marks *marks, const char *key, const char *otherwise)
{
	struct str value = json_get(rec_get(marks->in, marks->args), str_from(key));

	return value.len ? make_valid(marks, json_text(value, &marks->text)) : str_from(otherwise);
}

struct str
tx_event_type(struct tx_marks *marks)
{
	return tx_arg(marks, "event_type",
	              marks->span.kind == KIND_INSTANT ? "marker" : "push/pop");
}
