#include "viewers/perfetto-text-internal.h"

#include "base/number.h"
#include "out.h"
#include "text/json.h"
#include "text/utf8.h"
#include "viewers/wire-internal.h"

/* Past this, new text is written in place, so that memory stays bounded. */
#define MOST_KNOWN_BYTES ((size_t)3 << 20)
#define BYTES_AN_ENTRY 128

enum { EVENT_ANNOTATION = 4, ENTRY_IID = 1, ENTRY_TEXT = 2 };
enum { ARG_BOOL = 2, ARG_UNSIGNED, ARG_SIGNED, ARG_DOUBLE, ARG_STRING, ARG_JSON = 9 };

/* Field numbers: of the table in InternedData, and of a reference and of text in place. */
static const struct {
	uint32_t table, iid, in_place;
} fields[TEXT_KINDS] = {
	[TEXT_CATEGORY] = {1, 3, 22}, [TEXT_NAME] = {2, 10, 23}, [TEXT_KEY] = {3, 1, 10}};

struct perfetto_text
perfetto_text_start(void)
{
	return (struct perfetto_text){
		.known = {TABLE_OF(uint64_t), TABLE_OF(uint64_t), TABLE_OF(uint64_t)}};
}

struct str
perfetto_text_valid(struct perfetto_text *text, struct str bytes)
{
	return utf8_valid(bytes, &text->clean, &text->scratch);
}

static struct str
unescape(struct perfetto_text *text, enum text_kind kind, struct str escaped)
{
	if (kind != TEXT_KEY)
		return perfetto_text_valid(text, text_of_field(escaped, &text->scratch));
	/* Readers put this prefix before every annotation. */
	return text_of_json(str_after(escaped, str_starts(escaped, "debug.") ? 6 : 0),
	                    &text->scratch);
}

void
perfetto_text_put(struct perfetto_text *text, enum text_kind kind, struct str field)
{
	uint64_t *iid = table_find(&text->known[kind], field);

	if (!iid && text->known_bytes > MOST_KNOWN_BYTES) {
		wire_bytes(&out_buf, fields[kind].in_place, unescape(text, kind, field));
		return;
	}
	if (!iid) {
		size_t entry = wire_open(&text->fresh, fields[kind].table);

		iid = table_get(&text->known[kind], field, NULL);
		*iid = text->known[kind].count;
		text->known_bytes += field.len + BYTES_AN_ENTRY;
		wire_int(&text->fresh, ENTRY_IID, *iid);
		wire_bytes(&text->fresh, ENTRY_TEXT, unescape(text, kind, field));
		wire_close(&text->fresh, entry);
	}
	wire_int(&out_buf, fields[kind].iid, *iid);
}

static void
put_value(struct perfetto_text *text, struct str json)
{
	struct number number;
	char first = json.ptr[0];

	if (first == '"')
		wire_bytes(&out_buf, ARG_STRING, json_text(json, &text->scratch));
	else if (first == 't' || first == 'f')
		wire_int(&out_buf, ARG_BOOL, first == 't');
	else if (first > '9' || !number_of_field(json, &number))
		wire_bytes(&out_buf, ARG_JSON, json);
	else if (number.is_real)
		wire_fixed(&out_buf, ARG_DOUBLE, &number.real);
	else if (number.whole >= INT64_MIN && number.whole <= UINT64_MAX)
		wire_int(&out_buf, number.whole > INT64_MAX ? ARG_UNSIGNED : ARG_SIGNED,
		         (uint64_t)number.whole);
	else
		wire_bytes(&out_buf, ARG_STRING, json);
}

void
perfetto_text_put_args(struct perfetto_text *text, struct str args)
{
	for (struct str key, value; json_next_member(&args, &key, &value);) {
		/* Perfetto's trace processor aborts on an annotation whose JSON is null. */
		if (str_is(value, "null"))
			continue;
		size_t annotation = wire_open(&out_buf, EVENT_ANNOTATION);

		perfetto_text_put(text, TEXT_KEY, key);
		put_value(text, value);
		wire_close(&out_buf, annotation);
	}
}

void
perfetto_text_free(struct perfetto_text *text)
{
	for (enum text_kind kind = 0; kind < TEXT_KINDS; kind++)
		table_free(&text->known[kind]);
	buf_free(&text->fresh);
	buf_free(&text->scratch);
	buf_free(&text->clean);
}
