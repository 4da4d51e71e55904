#include "record/records.h"

#include "mem.h"
#include "record/spreadsheet-rules.h"
#include "record/vector-scan-internal.h"
#include "text/utf16.h"

/* Which filter adds a column. */
static const struct {
	const char *columns, *maker;
} makers[] = {
	{" kind ts dur source rank pid process tid device track ", "trace-dump"},
	{" class category name value link args ", "trace-dump"},
	{" depth ", "trace-depth"},
	{" self ", "trace-depth --self"},
	{" parent ", "trace-depth --parent"},
	{" stack ", "trace-depth --stack"},
	{" row ", "trace-depth --rows"},
	{" launch_ts delay api op range step ", "trace-link"},
	{" forward_op ", "trace-link --forward"},
	{" top_op top_op_ts ", "trace-link --top"},
	{" forward_top_op ", "trace-link --top --forward"},
	{" module ", "trace-link --module"},
	{" phase ", "trace-link --phase"},
	{" wait cause ", "trace-gaps"},
	{" bound inferred unexplained ", "trace-path"},
	{" bin_ts ", "trace-bin"},
	{" count total pct mean min max stddev ", "trace-stat"},
	{" median mad ", "trace-stat --median"},
	{" span busy compute comm memory overlap exposed idle ", "trace-overlap"},
	{" status total_base total_delta total_change count_change mean_change ", "trace-diff"},
	{" sample tick se c0 ", "spm-extract"},
};

static void
check_start(const struct rec *in, struct str bytes)
{
	if (utf16_order(bytes) != UTF16_NONE)
		rec_fail(in, "is UTF-16 text; read it through trace-dump, or save it as UTF-8");
	if (memchr(bytes.ptr, '\0', MIN(bytes.len, 16)) || str_starts(bytes, "\x1f\x8b") ||
	    str_starts(bytes, "\x28\xb5\x2f\xfd"))
		rec_fail(in, "is binary or compressed, not records; read it through trace-dump");
}

static void
explain_missing(const struct rec *in, const char *name)
{
	struct buf word = {0};

	if (strchr("{[", in->header.ptr[0]))
		rec_fail(in, "no column '%s': this looks like JSON; read it through trace-dump",
		         name);
	spreadsheet_explain_missing(in, name);
	buf_printf(&word, " %s ", name);
	for (size_t i = 0; i < LENGTH(makers); i++)
		if (strstr(makers[i].columns, buf_cstr(&word)))
			rec_fail(in, "no column '%s'; %s adds it", name, makers[i].maker);
	buf_free(&word);
	if (str_starts(str_from(name), "args."))
		rec_fail(in, "no column '%s'; trace-cut -a %s adds it", name, name);
}

static const struct rec_checks checks = {
	.start = check_start,
	.missing = explain_missing,
	.line = spreadsheet_doubt_total,
	.line_start = 'T',
};

static struct rec *
with_vector_scan(struct rec *in)
{
	in->scan = vector_scan_choose();
	return in;
}

struct rec *
records_open(char **operands)
{
	rec_checks = checks;
	return with_vector_scan(rec_open(operands));
}

struct rec *
records_open_reader(const char *name, bool piped, ssize_t (*read)(void *, char *, size_t),
                    void *from)
{
	rec_checks = checks;
	return with_vector_scan(rec_open_reader(name, piped, read, from));
}
