/*
 * find-floors: the least time that each call of an operator could take on its device.
 *
 * It reads work that has `owner`, as trace-flops --owner describes it, sorted by that column. It
 * writes a record for each call, which has either a floor or the `reason` why it has none. The
 * operands are tables of peaks.
 */
#include <math.h>

#include "base/number.h"
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "peaks.h"
#include "record/records.h"
#include "text/json.h"
#include "text/text.h"

#define HEADER                                                                                     \
	"op\tshape\tdtypes\tflops\tbytes\tat_most\tdur\tmodel\tdevice\ttype\tpeak_flops\t"         \
	"peak_bytes\tcompute_ns\tmemory_ns\tfloor_ns\treason"

/* A rate that is given in the wrong unit, such as 989 for 989 TFLOP/s, is below this. */
#define LEAST_LIKELY_RATE 1e6

/* The type of a float operand does not say that it ran as tf32, but the kernel's name does. */
static const char *const tf32_words[] = {"tf32", "xf32", "s1688", NULL};
/* These copies cross a link that is far slower than the device's memory. */
static const char *const transfer_words[] = {"HtoD", "DtoH",   "HtoH",     "PtoP",
                                             "Host", "_HOST_", "_TO_HOST", NULL};

/* FLOPs and bytes a nanosecond; 0 is unknown. */
struct rates {
	double flops, bytes;
};

struct call {
	struct buf owner, model;
	int128 dur;
	bool is_comm, is_tf32, is_transfer;
};

struct floors {
	struct peaks peaks;
	const struct device *chosen; /* by --device */
	struct rates given;          /* by --peak */
	struct table by_model;       /* const struct device *, or NULL */
	struct buf json, text;
};

/* A number that may end in a prefix such as T, or nothing. */
static bool
parse_rate(struct str text, double *rate)
{
	static const char prefixes[] = "KMGTP";
	const char *prefix = text.len ? strchr(prefixes, text.ptr[text.len - 1]) : NULL;
	struct number number;

	if (!text.len)
		return true;
	if (!number_parse((struct str){text.ptr, text.len - !!prefix}, &number))
		return false;
	double per_second =
		number_double(number) * (prefix ? pow(1e3, (double)(prefix - prefixes + 1)) : 1);

	if (per_second >= 1 && per_second < LEAST_LIKELY_RATE)
		msg_note("warning: --peak takes plain FLOP/s and bytes a second, and %.*s is very "
		         "few; write them as in 989T,3350G",
		         STR_SHOWN(text));
	*rate = per_second / 1e9;
	return per_second >= 1 && isfinite(per_second);
}

static const char *
parse_rates(const char *text, void *target)
{
	struct rates *rates = target;
	struct str bytes = str_from(text), flops;

	str_split(&bytes, ',', &flops);
	return bytes.ptr && flops.len + bytes.len && parse_rate(flops, &rates->flops) &&
	                       parse_rate(bytes, &rates->bytes)
	               ? NULL
	               : "FLOP/s, a comma, and bytes a second, such as 989T,3350G";
}

static bool
has_any(struct str name, const char *const *words)
{
	while (*words && !text_find(name, str_from(*words)))
		words++;
	return *words;
}

static const struct device *
device_of(struct floors *floors, struct str model)
{
	if (floors->chosen)
		return floors->chosen;
	bool fresh;
	const struct device **device = table_get(&floors->by_model, model, &fresh);

	if (fresh)
		*device = peaks_of_model(&floors->peaks, model);
	return *device;
}

/* The members of `owner`, as JSON. */
struct owner {
	struct str op, shape, dtypes, flops, bytes, at_most, peak, formula;
};

static struct owner
read_owner(struct str json)
{
	struct owner owner = {0};
	const struct {
		const char *key;
		struct str *value;
	} members[] = {{"op", &owner.op},         {"shape", &owner.shape},
	               {"dtypes", &owner.dtypes}, {"flops", &owner.flops},
	               {"bytes", &owner.bytes},   {"at_most", &owner.at_most},
	               {"peak", &owner.peak},     {"formula", &owner.formula}};

	for (struct str key, value; json.len && json_next_member(&json, &key, &value);)
		for (size_t i = 0; i < LENGTH(members); i++)
			if (str_is(key, members[i].key))
				*members[i].value = value;
	return owner;
}

static void
put_json(struct floors *floors, struct str value)
{
	if (value.len)
		text_put_field(&out_buf, json_text(value, &floors->text));
	buf_add_char(&out_buf, '\t');
}

static void
put_real(double value, bool is_known)
{
	buf_add_char(&out_buf, '\t');
	if (is_known)
		number_put_real(&out_buf, value);
}

static double
time_at(struct str amount, double rate)
{
	int64_t whole = 0;

	return rate > 0 && amount.len && num_int(amount, &whole) ? (double)whole / rate : 0;
}

/* A key of roofline-reasons.tsv, or NULL if the call's cost can be held against a device. */
static const char *
fault_of_call(const struct call *call, const struct owner *owner)
{
	if (!owner->op.len)
		return call->is_comm ? "communication" : "no operator";
	if (!str_is(owner->formula, "1"))
		return "no formula";
	if (!owner->bytes.len)
		return owner->shape.len > strlen("[]") ? "unknown argument" : "no shapes";
	return call->is_transfer ? "transfer" : NULL;
}

static void
put_call(struct floors *floors, const struct call *call)
{
	static const struct device unknown = {.name = {"", 0}};
	struct owner owner = read_owner(text_of_field(buf_str(&call->owner), &floors->json));
	const struct device *device = device_of(floors, buf_str(&call->model));
	const struct device *known = device ? device : &unknown;
	struct str type =
		owner.peak.len > 2 ? (struct str){owner.peak.ptr + 1, owner.peak.len - 2} : STR("");
	bool by_bytes = str_is(type, "bytes");

	if (by_bytes)
		type = STR("");
	else if (call->is_tf32 && str_is(type, "fp32"))
		type = STR("tf32");
	struct rates given = floors->given;
	struct rates peak = {by_bytes          ? 0
	                     : given.flops > 0 ? given.flops
	                                       : peaks_flops(known, type),
	                     given.bytes > 0 ? given.bytes : known->bytes};
	double compute = time_at(owner.flops, peak.flops),
	       memory = time_at(owner.bytes, peak.bytes);
	const char *reason = fault_of_call(call, &owner);

	if (!reason && !(peak.bytes > 0 && (by_bytes || peak.flops > 0)))
		reason = device ? "no peak" : call->model.len ? "unknown device" : "no device";
	if (!owner.op.len)
		out_str(call->is_comm ? STR("(communication)") : STR("(no operator)"));
	const struct str described[] = {owner.op,    owner.shape, owner.dtypes,
	                                owner.flops, owner.bytes, owner.at_most};

	for (size_t i = 0; i < LENGTH(described); i++)
		put_json(floors, described[i]);
	number_put_whole(&out_buf, call->dur);
	out_field(buf_str(&call->model));
	out_field(known->name);
	out_field(type);
	put_real(round(peak.flops * 1e9), peak.flops > 0);
	put_real(round(peak.bytes * 1e9), peak.bytes > 0);
	put_real(compute, !reason);
	put_real(memory, !reason);
	put_real(fmax(compute, memory), !reason);
	out_field(str_from(reason ? reason : ""));
	out_line();
}

static void
put_calls(struct floors *floors, struct rec *in)
{
	int owner_col = rec_need(in, "owner"), model_col = rec_need(in, "model"),
	    class_col = rec_need(in, "class"), name_col = rec_need(in, "name"),
	    dur_col = rec_need(in, "dur");
	struct call call = {0};
	bool is_open = false;

	out_str(STR(HEADER));
	out_line();
	while (rec_next(in)) {
		struct str class = rec_get(in, class_col), name = rec_get(in, name_col);
		bool is_comm = str_is(class, "comm");
		struct str owner = rec_get(in, owner_col);
		int64_t dur;

		if (!rec_int(in, dur_col, &dur))
			continue;
		if (!owner.len || !str_eq(owner, buf_str(&call.owner))) {
			if (is_open)
				put_call(floors, &call);
			call = (struct call){
				.owner = call.owner, .model = call.model, .is_comm = is_comm};
			call.owner.len = call.model.len = 0;
			buf_add(&call.owner, owner);
			buf_add(&call.model, rec_get(in, model_col));
			is_open = true;
		}
		call.dur += dur;
		call.is_tf32 |= has_any(name, tf32_words);
		call.is_transfer |= str_is(class, "memory") && has_any(name, transfer_words);
	}
	if (is_open)
		put_call(floors, &call);
	buf_free(&call.owner);
	buf_free(&call.model);
}

int
main(int argc, char **argv)
{
	struct floors floors = {.by_model = TABLE_OF(const struct device *)};
	const char *name = NULL;
	const struct cli_option options[] = {
		{0, "device=name", cli_text, &name, "use this row of the tables for all the work"},
		{0, "peak=flops,bytes", parse_rates, &floors.given, "use these rates a second"},
		{0},
	};
	char **tables = cli_parse(argc, argv, "[option ...] table ...", options);

	if (!*tables)
		msg_fail("needs a table of peaks; try --help");
	while (*tables)
		peaks_read(&floors.peaks, *tables++);
	floors.chosen = name ? peaks_named(&floors.peaks, str_from(name)) : NULL;
	struct rec *in = records_open(tables);

	put_calls(&floors, in);
	peaks_free(&floors.peaks);
	table_free(&floors.by_model);
	buf_free(&floors.json);
	buf_free(&floors.text);
	return rec_close(in);
}
