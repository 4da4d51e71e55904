/* Chrome's trace JSON, an event a line. Names and order come last, when all tracks are known. */
#include <math.h>
#include <stdlib.h>

#include "mem.h"
#include "msg.h"
#include "text/text.h"
#include "viewers/export-internal.h"
#include "writer.h"

#define RECENT_ORIGINS 4096
#define EXACT_IN_DOUBLE ((int64_t)1 << 53)

/* A counter that needs a process of its own. */
struct namesake {
	const struct track *track;
	int32_t pid;
};

struct chrome {
	struct exporter exporter;
	bool started, has_negative_times, has_long_times;
	struct table counter_names;
	struct namesake *namesakes;
	size_t namesake_count, namesake_cap;
	uint64_t origins[RECENT_ORIGINS];
	struct buf text, arrow_type, arrow_members;
};

static inline void
put_microseconds(struct str key, int64_t ns)
{
	uint64_t size = ns < 0 ? -(uint64_t)ns : (uint64_t)ns, fraction = size % 1000;
	const char decimals[] = {'.', (char)('0' + fraction / 100),
	                         (char)('0' + fraction / 10 % 10), (char)('0' + fraction % 10)};

	out_str(key);
	if (ns < 0)
		out_str(STR("-"));
	buf_add_int(&out_buf, (int64_t)(size / 1000));
	buf_add_bytes(&out_buf, decimals, sizeof decimals);
}

/* Most names need no escape, as a field or in JSON. */
static inline void
put_text(struct chrome *chrome, struct str key, struct str field)
{
	out_str(key);
	if (text_plain_prefix(field, '"') < field.len) {
		text_put_json(&out_buf, text_of_field(field, &chrome->text));
		return;
	}
	out_str(STR("\""));
	out_str(field);
	out_str(STR("\""));
}

static void
begin_event(struct chrome *chrome, char phase, int32_t pid, uint64_t tid)
{
	if (chrome->started)
		out_str(STR(","));
	chrome->started = true;
	out_line();
	out_str(STR("{\"ph\":\""));
	buf_add_char(&out_buf, phase);
	out_str(STR("\",\"pid\":"));
	buf_add_int(&out_buf, pid);
	out_str(STR(",\"tid\":"));
	buf_add_int(&out_buf, (int64_t)tid);
}

static void
begin_record(struct chrome *chrome, char phase, int32_t pid, uint64_t tid)
{
	const struct exporter *exporter = &chrome->exporter;
	struct str category = rec_get(exporter->in, exporter->category_col);

	begin_event(chrome, phase, pid, tid);
	put_microseconds(STR(",\"ts\":"), exporter->span.start);
	if (phase == 'X')
		put_microseconds(STR(",\"dur\":"), exporter->span.end - exporter->span.start);
	if (category.len)
		put_text(chrome, STR(",\"cat\":"), category);
	put_text(chrome, STR(",\"name\":"), rec_get(exporter->in, exporter->name_col));
}

/* A driver call has the id of the runtime call around it, and Perfetto refuses a second start. */
static bool
is_repeated_origin(struct chrome *chrome, uint64_t id)
{
	uint64_t *recent = &chrome->origins[id % RECENT_ORIGINS];
	bool repeated = *recent == id;

	*recent = id;
	return repeated;
}

/* Nearly every arrow has the type of the one before. */
static void
put_arrow_type(struct chrome *chrome, struct str type)
{
	size_t start = out_buf.len;

	if (str_eq(type, buf_str(&chrome->arrow_type))) {
		out_str(buf_str(&chrome->arrow_members));
		return;
	}
	put_text(chrome, STR(",\"cat\":"), type);
	put_text(chrome, STR(",\"name\":"), type);
	chrome->arrow_type.len = chrome->arrow_members.len = 0;
	buf_add(&chrome->arrow_type, type);
	buf_add(&chrome->arrow_members, str_after(buf_str(&out_buf), start));
}

static void
put_arrows(struct chrome *chrome, int32_t pid, uint64_t tid)
{
	const struct exporter *exporter = &chrome->exporter;
	struct str links = rec_get(exporter->in, exporter->link_col);

	for (struct arrow_end end; export_next_link(exporter, &links, &end);) {
		if (end.link.is_origin && is_repeated_origin(chrome, end.id))
			continue;
		begin_event(chrome, end.link.is_origin ? 's' : 'f', pid, tid);
		put_microseconds(STR(",\"ts\":"), exporter->span.start);
		put_arrow_type(chrome, end.link.type);
		/* Text, since JavaScript would round a number of 64 bits. */
		out_str(STR(",\"id\":\"0x"));
		char *digits = buf_room(&out_buf, 16);

		for (int i = 0; i < 16; i++)
			digits[i] = "0123456789abcdef"[end.id >> (60 - 4 * i) & 15];
		out_buf.len += 16;
		out_str(end.link.is_origin ? STR("\"}") : STR("\",\"bp\":\"e\"}"));
	}
}

static void
put_slice(struct chrome *chrome)
{
	struct exporter *exporter = &chrome->exporter;
	bool instant = exporter->span.kind == KIND_INSTANT;
	struct lane *lane = export_place(exporter);
	int32_t pid = export_group_of(exporter->track)->pid;
	struct str args = export_args(exporter);

	if (!lane->id)
		lane->id = (uint64_t)export_claim_id(exporter, exporter->track->tid, pid);
	begin_record(chrome, *(instant ? "i" : exporter->span.unended ? "B" : "X"), pid, lane->id);
	if (args.len) {
		out_str(STR(",\"args\":"));
		out_str(args);
	}
	out_str(instant ? STR(",\"s\":\"t\"}") : STR("}"));
	put_arrows(chrome, pid, lane->id);
}

/* This format tells counters apart by process and name alone. */
static int32_t
choose_counter_pid(struct chrome *chrome)
{
	struct exporter *exporter = &chrome->exporter;
	int32_t pid = export_group_of(exporter->track)->pid;
	bool fresh;

	chrome->text.len = 0;
	buf_add(&chrome->text, KEY_OF(pid));
	buf_add(&chrome->text, rec_get(exporter->in, exporter->name_col));
	table_get(&chrome->counter_names, buf_str(&chrome->text), &fresh);
	if (fresh)
		return pid;
	pid = export_claim_id(exporter, STR(""), 0);
	MEM_ROOM(chrome->namesakes, chrome->namesake_count, chrome->namesake_cap);
	chrome->namesakes[chrome->namesake_count++] = (struct namesake){exporter->track, pid};
	return pid;
}

static void
put_counter(struct chrome *chrome)
{
	uint64_t *pid = export_counter(&chrome->exporter);
	struct number value = export_value(&chrome->exporter);

	if (!*pid)
		*pid = (uint64_t)choose_counter_pid(chrome);
	begin_record(chrome, 'C', (int32_t)*pid, *pid);
	out_str(STR(",\"args\":{\"\":"));
	if (value.is_real && !isfinite(value.real))
		out_str(STR("\"nan\""));
	else
		number_put(&out_buf, value);
	out_str(STR("}}"));
}

/* Names a thread, or with `tid` 0 a process, and gives it its place. */
static void
put_metadata(struct chrome *chrome, int32_t pid, uint64_t tid, struct str name, size_t place)
{
	const char *what = tid ? "thread" : "process";

	begin_event(chrome, 'M', pid, tid ? tid : (uint64_t)pid);
	buf_printf(&out_buf, ",\"name\":\"%s_name\",\"args\":{\"name\":", what);
	text_put_json(&out_buf, name);
	out_str(STR("}}"));
	begin_event(chrome, 'M', pid, tid ? tid : (uint64_t)pid);
	buf_printf(&out_buf, ",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%zu}}", what,
	           place);
}

static int
by_place(const void *a, const void *b)
{
	return tracks_compare(*(void *const *)a, *(void *const *)b);
}

static void
put_names(struct chrome *chrome)
{
	struct exporter *exporter = &chrome->exporter;
	const struct table *tracks = &exporter->tracks.tracks;
	size_t place = 0;

	if (tracks->count)
		qsort(tracks->values, tracks->count, sizeof *tracks->values, by_place);
	for (size_t i = 0; i < tracks->count; i++) {
		const struct track *track = tracks->values[i];
		const struct lanes *lanes = export_lanes(track);
		struct export_group *group = export_group_of(track);

		if (!group->declared)
			put_metadata(chrome, group->pid, 0,
			             export_group_name(exporter, track->group), place++);
		group->declared = true;
		for (size_t lane = 0; lane < lanes->count; lane++)
			put_metadata(chrome, group->pid, lanes->list[lane].id,
			             export_lane_name(exporter, track, &lanes->list[lane]),
			             place++);
	}
	for (size_t i = 0; i < chrome->namesake_count; i++) {
		const struct track *track = chrome->namesakes[i].track;

		chrome->text.len = 0;
		buf_add(&chrome->text, export_group_name(exporter, track->group));
		buf_printf(&chrome->text, ": %.*s%s%.*s", STR_SHOWN(track->name),
		           track->tid.len ? ", tid " : "", STR_SHOWN(track->tid));
		put_metadata(chrome, chrome->namesakes[i].pid, 0, buf_str(&chrome->text), place++);
	}
}

static void
write_chrome(struct rec *in, const struct format_options *options)
{
	struct chrome chrome = {.exporter = export_start(in), .counter_names = TABLE_OF(char)};

	(void)options;
	out_str(STR("{\"displayTimeUnit\":\"ns\",\"traceEvents\":["));
	while (export_next(&chrome.exporter)) {
		int64_t ts = chrome.exporter.span.start;

		chrome.has_negative_times |= ts < 0;
		chrome.has_long_times |= ts > EXACT_IN_DOUBLE && ts % 1000;
		(chrome.exporter.span.kind == KIND_COUNTER ? put_counter : put_slice)(&chrome);
	}
	put_names(&chrome);
	out_str(STR("\n]}\n"));
	if (chrome.has_negative_times)
		msg_note("warning: viewers drop events with a negative ts; trace-window -z shifts "
		         "them");
	if (chrome.has_long_times)
		msg_note("warning: viewers round times this large in JSON; use -t perfetto, or "
		         "trace-window -z");
	export_free(&chrome.exporter);
	table_free(&chrome.counter_names);
	mem_free(chrome.namesakes);
	buf_free(&chrome.text);
	buf_free(&chrome.arrow_type);
	buf_free(&chrome.arrow_members);
}

const struct writer chrome_writer = {"chrome", write_chrome};
