/* NVTX_EVENTS: ranges, marks, and the names of threads and domains. */
#include "formats/nvidia/nsight-internal.h"
#include "mem.h"
#include "sink/args.h"

enum nvtx_type {
	MARK = 34,
	THREAD_NAME = 39,
	NESTED = 59,
	LOOSE = 60,
	FILE_MARK = 65,
	FILE_NESTED = 70,
	FILE_LOOSE = 71,
	DOMAIN_NAME = 75
};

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

static bool
gives_record(int64_t type)
{
	return type == NESTED || type == LOOSE || type == MARK || type == FILE_NESTED ||
	       type == FILE_LOOSE || type == FILE_MARK;
}

static const struct str *
domain_name(const struct nsight *file, int64_t thread, int64_t domain)
{
	const int64_t key[] = {nsight_process_key(thread), domain};

	return domain ? table_find(&file->domains, KEY_OF(key)) : NULL;
}

bool
nsight_nvtx_lacks_domain(const struct nsight *file, int64_t thread, const struct nsight_nvtx *nvtx)
{
	return nvtx->domain > 0 && gives_record(nvtx->type) &&
	       !domain_name(file, thread, nvtx->domain);
}

static void
take_name(struct nsight *file, int64_t thread, const struct nsight_nvtx *nvtx)
{
	const int64_t domain[] = {nsight_process_key(thread), nvtx->domain};

	if (nvtx->type == THREAD_NAME) {
		*(struct str *)table_get(&file->threads, KEY_OF(thread), NULL) =
			sink_keep(file->out, nvtx->text);
	} else if (nvtx->type == DOMAIN_NAME) {
		*(struct str *)table_get(&file->domains, KEY_OF(domain), NULL) =
			sink_keep(file->out, nvtx->text);
		nsight_process(file, thread)->communicates |= str_is(nvtx->text, "NCCL");
	}
}

bool
nsight_nvtx(struct nsight *file, struct nsight_row *row, const struct nsight_nvtx *nvtx)
{
	bool loose = nvtx->type == LOOSE || nvtx->type == FILE_LOOSE;
	const struct str *domain = domain_name(file, row->owner, nvtx->domain);

	if (!gives_record(nvtx->type)) {
		take_name(file, row->owner, nvtx);
		return false;
	}
	if (nvtx->type == MARK || nvtx->type == FILE_MARK)
		row->event.kind = KIND_INSTANT;
	nsight_on_host(file, row, nvtx->text, loose ? NSIGHT_LOOSE_RANGES : NSIGHT_THREAD);
	classify(file, &row->event);
	if (domain)
		args_add_text(file->out, &file->args, "domain", *domain);
	else if (nvtx->domain > 0)
		json_add_int(&file->args, "domainId", nvtx->domain);
	if (nvtx->json.ptr)
		args_add_text(file->out, &file->args, "json", nvtx->json);
	if (loose)
		json_add_text(&file->args, "event_type", STR("start/end"));
	return true;
}
