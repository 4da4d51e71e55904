#include "plan/sources.h"

#include "input/path.h"
#include "input/warning.h"
#include "mem.h"
#include "msg.h"
#include "sink/sink-owner.h"

/* One of the plan's files, open. */
struct file {
	struct input *in;
	const struct reader *reader; /* NULL if none can read it */
	bool optional;
};

/* The parts of a run, while their reader asks for them. */
struct parts {
	struct run_files files;
	struct sources *sources;
	const struct plan_item *items;
	size_t count, next;
	bool has_events; /* by the names, so that its statistics may be skipped */
	struct file file;
	bool *strays; /* for each item: it turned out to be of another format */
};

static bool
looks_like_trace(const char *path)
{
	return reader_by_ending(path, false) || path_uncompressed(path).len < strlen(path);
}

static bool
must_be_trace(const struct plan_item *item)
{
	return reader_by_ending(item->path, true) ||
	       (item->run_reader && item->member.role == RUN_PART);
}

static struct file
open_file(const struct sources *sources, const struct plan_item *item)
{
	struct file file = {
		item->is_folder ? input_of_bytes(item->path, STR("")) : input_open(item->path),
		item->reader ? item->reader : sources->forced,
		item->optional,
	};

	file.in->in_folder = item->optional;
	/* An empty log beside the traces is harmless, but an empty trace is a failed run. */
	if (!item->is_folder && input_at_end(file.in)) {
		bool harmless = item->optional && !looks_like_trace(item->path);

		(harmless ? input_refuse : input_fail)(file.in, "empty input");
		file.reader = NULL;
	} else if (!file.reader) {
		file.reader = reader_for(file.in);
	}
	if (!file.reader && item->optional && must_be_trace(item))
		file.in->foreign = false;
	return file;
}

static void
close_file(struct sources *sources, struct file file)
{
	const struct input *in = file.in;
	bool damaged = *in->error && !in->foreign;

	sources->traces += file.reader && !in->foreign;
	if (*in->error)
		warning_keep_error(in->foreign ? WARNING_SKIPPED : WARNING_CUT_OFF, in);
	if (in->foreign ? !file.optional : !file.reader && !(sources->salvage && file.optional))
		msg_fail("%s", in->error);
	if (damaged && sources->salvage)
		msg_note("%s; warning: keeping what could be read", in->error);
	else if (damaged)
		msg_note("%s; --salvage keeps what could be read", in->error);
	sources->failed |= damaged && !sources->salvage;
	input_close(file.in);
}

/* True if the source had events. */
static bool
finish_source(struct sink *out, struct input *in)
{
	sink_set_input(out, in);
	sink_finish_source(out);
	return sink_tracks(out)->count > 0;
}

/* Returns the reader, if that found events. */
static const struct reader *
read_file(struct sources *sources, const struct plan_item *item)
{
	warning_set_source(NULL);
	struct file file = open_file(sources, item);
	bool found = false;

	if (file.reader) {
		sink_start_source(sources->out, item->path);
		sink_set_input(sources->out, file.in);
		file.reader->read(file.in, sources->out);
		found = finish_source(sources->out, file.in);
	}
	close_file(sources, file);
	return found ? file.reader : NULL;
}

static struct input *
next_part(struct run_files *files)
{
	struct parts *parts = (struct parts *)files;
	struct sources *sources = parts->sources;

	if (parts->file.in)
		close_file(sources, parts->file);
	for (; parts->next < parts->count; parts->next++) {
		struct plan_item item = parts->items[parts->next];

		item.optional |= item.member.role == RUN_ASIDE && parts->has_events;
		parts->file = open_file(sources, &item);
		if (parts->file.reader == item.run_reader) {
			parts->next++;
			sink_set_input(sources->out, parts->file.in);
			return parts->file.in;
		}
		parts->strays[parts->next] = parts->file.reader;
		if (parts->file.reader)
			input_close(parts->file.in);
		else
			close_file(sources, parts->file);
	}
	parts->file.in = NULL;
	sink_set_input(sources->out, files->whole);
	return NULL;
}

/* The path of the only part, or else what the parts' paths start with; NULL if all are asides. */
static const char *
name_of_parts(struct sink *out, const struct plan_item *items, size_t count)
{
	const struct plan_item *first = NULL;

	for (const struct plan_item *item = items; item < items + count; item++) {
		if (item->member.role != RUN_PART)
			continue;
		if (first && !first->member.prefix_len)
			return ".";
		if (first)
			return sink_keep(out, (struct str){first->path, first->member.prefix_len})
			        .ptr;
		first = item;
	}
	return first ? first->path : NULL;
}

static const struct reader *
read_parts(struct sources *sources, const struct plan_item *items, size_t count)
{
	const char *name = name_of_parts(sources->out, items, count);
	struct input *whole = input_of_bytes(name ? name : items->path, STR(""));
	struct parts parts = {.files = {next_part, whole},
	                      .sources = sources,
	                      .items = items,
	                      .count = count,
	                      .has_events = name,
	                      .strays = mem_alloc(count * sizeof(bool))};
	size_t traces;

	sink_start_source(sources->out, whole->name);
	items->run_reader->read_run(&parts.files, sources->out);
	bool found = finish_source(sources->out, whole);

	traces = sources->traces;
	close_file(sources, (struct file){whole, items->run_reader, items->optional});
	sources->traces = traces;
	for (size_t i = 0; i < count; i++)
		if (parts.strays[i])
			read_file(sources, &items[i]);
	mem_free(parts.strays);
	return found ? items->run_reader : NULL;
}

/* How many items, from the first, make one source. */
static size_t
count_parts(const struct plan_item *items, const struct plan_item *end)
{
	const struct plan_item *item = items + 1;

	while (item < end && item->run == items->run && items->member.role != RUN_WHOLE &&
	       item->member.role != RUN_WHOLE)
		item++;
	return (size_t)(item - items);
}

void
sources_read(struct sources *sources, const struct plan *plan)
{
	const struct plan_item *end = plan->items + plan->count, *original = NULL;

	for (const struct plan_item *item = plan->items; item < end;) {
		if (original && original->run == item->run) {
			warning_skip(item->path, "the same run as %s", original->path);
			item++;
			continue;
		}
		size_t count = count_parts(item, end);
		const struct reader *reader =
			count > 1 ? read_parts(sources, item, count) : read_file(sources, item);

		if (reader && item->run_reader && item->member.replaces_copies(reader))
			for (original = item;
			     original < item + count - 1 && original->member.role == RUN_ASIDE;)
				original++;
		item += count;
	}
}
