/* A table of checks as TAP or as JUnit XML. Both state their counts first, so the records wait. */
#include "msg.h"
#include "spill/disk-list.h"
#include "text/cell.h"
#include "writer.h"

enum result { PASS, FAIL, SKIP, RESULTS };

struct checks {
	struct rec *in;
	int result_col, name_col, message_col, type_col, dur_col;
	size_t count, results[RESULTS];
	struct disk_list *rows;
	struct buf message, safe;
};

static enum result
result_of(const struct checks *checks)
{
	struct str field = rec_get(checks->in, checks->result_col);

	if (str_is(field, "pass") || str_is(field, "1"))
		return PASS;
	if (str_is(field, "fail") || str_is(field, "0"))
		return FAIL;
	if (!str_is(field, "skip"))
		rec_fail(checks->in, "result is '%.*s', not pass, fail, skip, 1 or 0",
		         STR_SHOWN(field));
	return SKIP;
}

/* False if the check has no `dur`. */
static bool
length_of(const struct checks *checks, int128 *ns)
{
	struct str field = rec_get(checks->in, checks->dur_col);
	struct number dur = {0};

	if (field.len && (!number_parse(field, &dur) || dur.is_real))
		rec_fail_int(checks->in, checks->dur_col);
	*ns = dur.whole;
	return field.len > 0;
}

static struct checks
read_checks(struct rec *in, const struct format_options *options)
{
	struct checks checks = {
		.in = in,
		.result_col = rec_find(in, "result"),
		.name_col = rec_find(in, "name"),
		.message_col = rec_find(in, "message"),
		.type_col = rec_find(in, "type"),
		.dur_col = rec_find(in, "dur"),
	};
	int128 ns;

	if (checks.result_col < 0)
		msg_fail("%s: checks need a column 'result'; add it as in trace-cut -a 'result=dur "
		         "< "
		         "5ms'",
		         in->name);
	if (checks.name_col < 0)
		checks.name_col = checks.result_col == 0 ? 1 : 0;
	checks.rows = disk_list_new(options->memory);
	for (; rec_next(in); checks.count++) {
		checks.results[result_of(&checks)]++;
		/* A fault is found here, while its line is known and nothing has been written. */
		length_of(&checks, &ns);
		disk_list_add_line(checks.rows, in->line);
	}
	return checks;
}

static bool
next_check(struct checks *checks)
{
	struct str line;

	if (!disk_list_next(checks->rows, &line))
		return false;
	rec_replay(checks->in, line.ptr);
	return true;
}

static void
free_checks(struct checks *checks)
{
	disk_list_free(checks->rows);
	buf_free(&checks->message);
	buf_free(&checks->safe);
}

/* Without a column for it, a failure is explained by the rest of its record. */
static struct str
message_of(struct checks *checks)
{
	const struct rec *in = checks->in;
	struct buf *message = &checks->message;

	if (checks->message_col >= 0 || result_of(checks) != FAIL)
		return rec_get(in, checks->message_col);
	message->len = 0;
	for (int col = 0; col < in->width; col++) {
		if (col == checks->result_col || col == checks->name_col || !rec_get(in, col).len)
			continue;
		buf_add(message, message->len ? STR(", ") : STR(""));
		buf_add(message, in->columns[col].name);
		buf_add_char(message, ' ');
		cell_put(message, rec_get(in, col), cell_style(in->columns[col].name));
	}
	return buf_str(message);
}

/* Writes text as people may see it, with each of the `special` bytes as its escape. */
static void
put_escaped(struct checks *checks, struct str text, const char *special, const char *const *escapes)
{
	checks->safe.len = 0;
	display_put_safe(&checks->safe, text);
	for (const char *at = buf_cstr(&checks->safe); *at; at++) {
		const char *found = strchr(special, *at);

		out_str(found ? str_from(escapes[found - special]) : (struct str){at, 1});
	}
}

static void
write_tap(struct rec *in, const struct format_options *options)
{
	/* A bare "# TODO" in a name would turn its failure into a pass. */
	static const char *const escapes[] = {"\\\\", "\\#"};
	struct checks checks = read_checks(in, options);

	buf_printf(&out_buf, "1..%zu", checks.count);
	out_line();
	for (size_t number = 1; next_check(&checks); number++) {
		enum result result = result_of(&checks);
		struct str message = message_of(&checks);

		buf_printf(&out_buf, "%sok %zu - ", result == FAIL ? "not " : "", number);
		put_escaped(&checks, rec_get(in, checks.name_col), "\\#", escapes);
		out_str(result == SKIP ? STR(" # SKIP") : STR(""));
		out_line();
		if (!message.len)
			continue;
		out_str(STR("# "));
		display_put_safe(&out_buf, message);
		out_line();
	}
	free_checks(&checks);
}

static void
put_xml(struct checks *checks, struct str text)
{
	static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};

	put_escaped(checks, text, "&<>\"", entities);
}

static void
put_attribute(struct checks *checks, const char *name, struct str value)
{
	buf_printf(&out_buf, " %s=\"", name);
	put_xml(checks, value);
	out_str(STR("\""));
}

static void
put_testcase(struct checks *checks, struct str suite)
{
	struct str type = rec_get(checks->in, checks->type_col), message = message_of(checks);
	enum result result = result_of(checks);
	int128 ns;

	out_str(STR("  <testcase"));
	put_attribute(checks, "classname", suite);
	put_attribute(checks, "name", rec_get(checks->in, checks->name_col));
	if (length_of(checks, &ns)) {
		out_str(STR(" time=\""));
		number_put_fixed(&out_buf, ns, 9);
		out_str(STR("\""));
	}
	if (result != PASS) {
		out_str(result == FAIL ? STR(">\n    <failure") : STR(">\n    <skipped"));
		if (result == FAIL && type.len)
			put_attribute(checks, "type", type);
		if (message.len)
			put_attribute(checks, "message", message);
	}
	/* GitLab shows a failure's body, and others its attribute. */
	if (result == FAIL && message.len) {
		out_str(STR(">"));
		put_xml(checks, message);
		out_str(STR("</failure>"));
	} else {
		out_str(STR("/>"));
	}
	out_str(result == PASS ? STR("") : STR("\n  </testcase>"));
	out_line();
}

static void
write_junit(struct rec *in, const struct format_options *options)
{
	struct checks checks = read_checks(in, options);
	struct str suite = str_from(options->title ? options->title : "tracepipe");

	out_str(STR("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite"));
	put_attribute(&checks, "name", suite);
	buf_printf(&out_buf, " tests=\"%zu\" failures=\"%zu\" errors=\"0\"", checks.count,
	           checks.results[FAIL]);
	if (checks.results[SKIP])
		buf_printf(&out_buf, " skipped=\"%zu\"", checks.results[SKIP]);
	out_str(STR(">"));
	out_line();
	while (next_check(&checks))
		put_testcase(&checks, suite);
	out_str(STR("</testsuite>"));
	out_line();
	free_checks(&checks);
}

const struct writer tap_writer = {"tap", write_tap}, junit_writer = {"junit", write_junit};
