/* NVTX_EVENTS: ranges, marks, and the names of threads and domains. */
#include "formats/nvidia/nsight-internal.h"
#include "mem.h"
#include "sink/args.h"

/* Moves `, KEY = NUMBER` from the start of `rest` to the args. */
static bool
take_number(struct str *rest, const char *prefix, const char *key, struct buf *args)
{
	if (!str_starts(*rest, prefix))
		return false;
	struct str after = str_after(*rest, strlen(prefix));
	const char *comma = memchr(after.ptr, ',', after.len);
	size_t len = comma ? (size_t)(comma - after.ptr) : after.len;
	int64_t number;

	if (!num_int((struct str){after.ptr, len}, &number))
		return false;
	json_add_int(args, key, number);
	*rest = str_after(after, len);
	return true;
}

/* PyTorch's emit_nvtx writes each operator as a range: "aten::mul, seq = 7, op_id = 322567". */
static void
classify(struct nsight *file, struct event *event)
{
	struct buf *args = &file->args;
	const char *end = event->name.ptr + event->name.len;

	event->class = CLASS_RANGE;
	for (const char *at = event->name.ptr; (at = memchr(at, ',', (size_t)(end - at))); at++) {
		struct str rest = str_between(at, end);
		bool has_sequence = take_number(&rest, ", seq = ", "seq", args);

		if (!take_number(&rest, ", op_id = ", "op_id", args) && !has_sequence)
			continue;
		if (rest.len)
			args_add_text(file->out, args, "inputs", str_after(rest, MIN(rest.len, 2)));
		event->name = str_between(event->name.ptr, at);
		event->class = CLASS_OP;
		break;
	}
	event->class = words_step_or(event->name, event->class);
}

bool
nsight_describe_nvtx(struct nsight *file, struct rows *rows, struct event *event)
{
	enum { TEXT = HOST_OWN, TYPE, DOMAIN, JSON };
	enum {
		MARK = 34,
		THREAD_NAME = 39,
		NESTED = 59,
		LOOSE = 60,
		FILE_MARK = 65,
		FILE_NESTED = 70,
		FILE_LOOSE = 71,
		DOMAIN_NAME = 75
	};
	int64_t type = rows_need(rows, TYPE), thread = rows_int(rows, OWNER);
	const int64_t domain[] = {nsight_process(thread), rows_int(rows, DOMAIN)};
	bool loose = type == LOOSE || type == FILE_LOOSE;

	event->name = rows->cells[TEXT].type != CELL_NULL
	                      ? rows_text(rows, TEXT)
	                      : rows_string(rows, NAME, file->strings)->text;
	if (type == THREAD_NAME)
		*(struct str *)table_get(&file->threads, KEY_OF(thread), NULL) =
			sink_keep(file->out, event->name);
	else if (type == DOMAIN_NAME)
		*(struct str *)table_get(&file->domains, KEY_OF(domain), NULL) =
			sink_keep(file->out, event->name);
	if (type == MARK || type == FILE_MARK)
		event->kind = KIND_INSTANT;
	else if (type != NESTED && type != FILE_NESTED && !loose)
		return false;
	const struct str *domain_name =
		domain[1] ? table_find(&file->domains, KEY_OF(domain)) : NULL;

	classify(file, event);
	if (domain_name)
		args_add_text(file->out, &file->args, "domain", *domain_name);
	else if (domain[1] > 0)
		rows_add_arg(rows, DOMAIN, &file->args, NULL, file->out);
	if (rows->cells[JSON].type != CELL_NULL)
		args_add_text(file->out, &file->args, "json",
		              rows_string(rows, JSON, file->strings)->text);
	if (loose)
		json_add_text(&file->args, "event_type", STR("start/end"));
	return nsight_on_host(file, rows, event, loose ? NSIGHT_LOOSE_RANGES : NSIGHT_THREAD);
}
