/* Finds when each kernel was launched, by sorting both ends of the links. */
#include "mem.h"
#include "record/link-list.h"
#include "steps.h"
#include "text/kernel-name.h"

struct call {
	struct owner *owner;
	int64_t start, end;
};

/* A link's calls sort before its kernels. Most ids count up, so by number they come in order. */
static void
add_end(struct finder *finder, const struct source *source, struct link_end link, struct str data)
{
	uintptr_t address = (uintptr_t)source;
	size_t tie = sizeof address + link.id.len + 3;
	int64_t number;
	uint64_t key = num_int(link.id, &number) ? (uint64_t)number : table_hash(link.id);
	char *at = sorter_add(finder->link_ends, key, tie, data.len);

	memcpy(at, &address, sizeof address);
	memcpy(at + sizeof address, link.id.ptr, link.id.len);
	at[tie - 3] = '\0';
	at[tie - 2] = str_is(link.type, "flow") ? 'f' : 'l';
	at[tie - 1] = (char)!link.is_origin;
	memcpy(at + tie, data.ptr, data.len);
}

void
launches_add_call(struct finder *finder, struct source *source, struct span span)
{
	struct str links = rec_get(finder->in, finder->link_col);
	/* Some profilers tie an operator straight to its work. */
	bool is_op = str_is(rec_get(finder->in, finder->class_col), "op");

	for (struct link_end link; link_list_next(finder->in, &links, &link);) {
		if (!link.is_origin ||
		    !(str_is(link.type, "launch") || (is_op && str_is(link.type, "flow"))))
			continue;
		struct call call = {finder_owner(finder, source), span.start,
		                    span.unended ? span.start : span.end};

		add_end(finder, source, link, KEY_OF(call));
	}
}

static uint32_t
name_number(struct finder *finder)
{
	struct str text = rec_get(finder->in, finder->name_col);
	struct kernel_name *name = table_find(&finder->names, text);
	bool fresh;

	if (name)
		return name->number;
	finder->scratch.len = 0;
	kernel_name_put_stable(&finder->scratch, text);
	name = table_get(&finder->names, buf_str(&finder->scratch), &fresh);
	if (fresh)
		*name = (struct kernel_name){(uint32_t)finder->names.count - 1,
		                             server_read_kernel(text)};
	return name->number;
}

static void
keep_kernel(struct finder *finder, const struct kernel *kernel)
{
	/* A kernel with two links comes twice, and its earlier launch first. */
	char *at = sorter_add(finder->kernels, kernel->stream->number, 2 * sizeof(uint64_t),
	                      sizeof *kernel);

	at = sorter_put_tie(sorter_put_tie(at, kernel->line), sorter_key(kernel->launch));
	memcpy(at, kernel, sizeof *kernel);
}

void
launches_add_kernel(struct finder *finder, struct source *source, struct span span, uint64_t line)
{
	struct str links = rec_get(finder->in, finder->link_col);
	bool fresh, is_target = false;
	struct stream *stream =
		table_get(&finder->streams, columns_key(&finder->stream_cols, finder->in), &fresh);
	struct kernel kernel = {
		.stream = stream,
		.line = line,
		.start = span.start,
		.end = span.unended ? span.start : span.end,
		.launch = NO_LAUNCH,
		.name = name_number(finder),
	};

	if (fresh) {
		stream->number = finder->streams.count;
		stream->device = finder_owner(finder, source);
	}
	stream->kernels++;
	source->has_work = true;
	for (struct link_end link; link_list_next(finder->in, &links, &link);) {
		if (link.is_origin || !(str_is(link.type, "launch") || str_is(link.type, "flow")))
			continue;
		add_end(finder, source, link, KEY_OF(kernel));
		is_target = true;
	}
	if (!is_target)
		keep_kernel(finder, &kernel);
}

static void
note_launch(struct kernel *kernel, const struct call *call)
{
	struct stream *stream = kernel->stream;

	kernel->launch = call->start;
	if (!stream->launched++)
		stream->launcher = call->owner;
	call->owner->last_call_end = MAX(call->owner->last_call_end, call->end);
	call->owner->source->has_launches = true;
}

static void
join_ends(struct finder *finder)
{
	struct buf *link = &finder->scratch;
	struct call call = {0};

	link->len = 0;
	for (struct sorted end; sorter_next(finder->link_ends, &end);) {
		struct str id = {end.tie.ptr, end.tie.len - 1};
		struct kernel kernel;

		if (!str_eq(id, buf_str(link))) {
			link->len = 0;
			buf_add(link, id);
			call.owner = NULL;
		}
		if (!id.ptr[id.len]) {
			if (!call.owner)
				memcpy(&call, end.data.ptr, sizeof call);
			continue;
		}
		memcpy(&kernel, end.data.ptr, sizeof kernel);
		if (!source_needs_guess(kernel.stream->device->source))
			continue;
		if (call.owner)
			note_launch(&kernel, &call);
		keep_kernel(finder, &kernel);
	}
}

static uint64_t
weight(const struct stream *stream)
{
	return !stream ? 0 : stream->launcher ? stream->launched : stream->kernels;
}

void
launches_resolve(struct finder *finder)
{
	join_ends(finder);
	for (size_t i = 0; i < finder->streams.count; i++) {
		struct stream *stream = finder->streams.values[i];
		const struct source *source = stream->device->source;
		struct owner *owner = source->has_launches ? stream->launcher : stream->device;

		if (owner && source_needs_guess(source) && weight(stream) > weight(owner->busiest))
			owner->busiest = stream;
	}
}
