#include "containers/json/json-mend.h"

#include "containers/json/json-scan.h"

/* Where the object at the start of `text` ends; NULL if there is none. */
static const char *
copy_object(struct json_scan *scan, struct buf *text, struct buf *copy)
{
	const char *start = json_skip_space(buf_cstr(text));

	scan->end = text->ptr + text->len;
	return *start == '{' ? json_copy_value(scan, start, copy) : NULL;
}

bool
json_mend_object(struct buf *text, struct sink *out)
{
	struct json_scan scan = {0};
	struct buf copy = {0};
	const char *end = copy_object(&scan, text, &copy);
	bool whole = end && json_skip_space(end) == scan.end;

	if (whole) {
		json_report_repairs(&scan, out);
		text->len = 0;
		buf_add(text, buf_str(&copy));
	}
	json_scan_free(&scan);
	buf_free(&copy);
	return whole;
}

bool
json_starts_whole(struct buf *text)
{
	struct json_scan scan = {0};
	struct buf copy = {0};
	bool whole = copy_object(&scan, text, &copy);

	json_scan_free(&scan);
	buf_free(&copy);
	return whole;
}
