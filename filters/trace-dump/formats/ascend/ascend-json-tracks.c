/* Gives the tracks of trace_view.json the names and ids that they have in the database. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/ascend/ascend-internal.h"
#include "formats/ascend/ascend-json-internal.h"
#include "mem.h"

#define MOST_PLANES 256
#define DEVICE_BITS 31

static int
compare_blocks(const void *a, const void *b)
{
	int64_t left = ((const struct ascend_ids *)a)->block,
		right = ((const struct ascend_ids *)b)->block;

	return (left > right) - (left < right);
}

static void
keep_collectives(struct chrome *chrome)
{
	const struct table *blocks = &chrome->ascend->collectives;
	struct ascend_facts *facts = chrome->ascend->facts;

	facts->collectives =
		sink_alloc(chrome->out, (blocks->count + 1) * sizeof *facts->collectives);
	facts->collective_blocks = blocks->count;
	for (size_t i = 0; i < blocks->count; i++)
		facts->collectives[i] = *(struct ascend_ids *)blocks->values[i];
	qsort(facts->collectives, blocks->count, sizeof *facts->collectives, compare_blocks);
}

static bool
is_connection(struct str link, int64_t *connection)
{
	return str_starts(link, "launch<") &&
	       num_int(str_after(link, strlen("launch<")), connection);
}

static bool
serves_collective(const struct ascend_facts *facts, struct str links)
{
	int64_t connection;

	for (struct str link; str_split(&links, ',', &link);) {
		if (!is_connection(link, &connection) || connection < 0)
			continue;
		const struct ascend_ids *ids =
			bsearch(&(struct ascend_ids){connection / 64, 0}, facts->collectives,
		                facts->collective_blocks, sizeof *ids, compare_blocks);

		return ids && ids->bits >> connection % 64 & 1;
	}
	return false;
}

/* Level 0 has no calls, so the flow from the operator is the launch. */
static struct str
launch_by_flow(struct ascend_facts *facts, struct str links)
{
	size_t len = 0;
	int64_t connection;

	for (struct str rest = links, link; links.len && str_split(&rest, ',', &link);) {
		bool is_flow = str_starts(link, "flow");

		if (is_connection(link, &connection))
			continue;
		link = str_after(link, is_flow ? strlen("flow") : 0);
		size_t room = sizeof facts->link - len;
		size_t added = (size_t)snprintf(facts->link + len, room, "%s%s%.*s", len ? "," : "",
		                                is_flow ? "launch" : "", STR_SHOWN(link));

		if (added >= room)
			return links;
		len += added;
	}
	return (struct str){facts->link, len};
}

static bool
amend(struct event *event)
{
	const struct ascend_note *note = event->track->note;

	if (note->role == ROLE_COLLECTIVES || note->role == ROLE_DERIVED)
		event->class = note->role == ROLE_COLLECTIVES ? CLASS_COMM : CLASS_NONE;
	else if (event->class == CLASS_COMPUTE && serves_collective(note->facts, event->link))
		event->class = CLASS_NONE;
	if (!note->facts->has_calls)
		event->link = launch_by_flow(note->facts, event->link);
	return true;
}

/* Newer files put the group's name, which holds an address, where older ones have its number. */
static int64_t
group_number(struct table *groups, struct str thread)
{
	struct str rest = str_after(thread, strlen("Group ")), word;
	int64_t number;
	bool fresh;

	if (str_split(&rest, ' ', &word) && word.len < 4 && num_int(word, &number))
		return number;
	int64_t *known = table_get(groups, word, &fresh);

	if (fresh)
		*known = (int64_t)groups->count - 1;
	return *known;
}

/* A group's planes are the threads that follow its own. */
static struct str
name_communication(struct chrome *chrome, struct table *groups, const struct track *track,
                   struct str stated)
{
	char text[NUM_ROOM];
	int64_t tid;

	if (str_starts(stated, "Group "))
		return sink_keepf(chrome->out, "Group %" PRId64 " Communication",
		                  group_number(groups, stated));
	for (int i = 1; i <= MOST_PLANES && num_int(track->tid, &tid) && tid >= i; i++) {
		struct str thread = chrome_stated_name(chrome, track->pid,
		                                       str_between(text, num_put(text, tid - i)));

		if (str_starts(thread, "Group "))
			return sink_keepf(chrome->out, "Group %" PRId64 " %.*s",
			                  group_number(groups, thread), STR_SHOWN(stated));
	}
	return stated;
}

static struct str
name_thread(struct chrome *chrome, struct table *groups, struct track *track, struct str process)
{
	struct str stated = chrome_stated_name(chrome, track->pid, track->tid);
	struct ascend_note *note = track->note;
	bool has_ranges = chrome_lane(chrome, track) == LANE_STREAM_RANGES;

	if (note->role == ROLE_PYTORCH)
		return STR("PyTorch");
	if (note->role == ROLE_STREAM || has_ranges) {
		note->role = ROLE_STREAM;
		return sink_keepf(chrome->out, "Stream %.*s%s", STR_SHOWN(track->tid),
		                  has_ranges ? " MSTX" : "");
	}
	if (str_is(process, "HCCL") || str_is(process, "Communication")) {
		note->role = str_starts(stated, "Group ") || str_is(stated, "Communication")
		                     ? ROLE_COLLECTIVES
		                     : ROLE_DERIVED;
		return name_communication(chrome, groups, track, stated);
	}
	if (str_is(process, "Overlap Analysis")) {
		note->role = ROLE_DERIVED;
		return sink_keepf(chrome->out, "Overlap %.*s",
		                  STR_SHOWN(stated.len ? stated : track->tid));
	}
	if (process.len && !str_is(process, "Python"))
		return sink_keepf(chrome->out, "%.*s %.*s", STR_SHOWN(process),
		                  STR_SHOWN(stated.len ? stated : track->tid));
	return stated.len ? stated : sink_keepf(chrome->out, "Thread %.*s", STR_SHOWN(track->tid));
}

/* Every pid but Python's is packed: the real one, then 5 bits of sort index and 5 of device. */
static void
finish_track(struct chrome *chrome, struct table *groups, struct track *track)
{
	struct str process = chrome_stated_name(chrome, track->pid, (struct str){0});
	const struct ascend_note *note = ascend_json_note(chrome, track);
	int64_t pid;

	if (chrome_lane(chrome, track) != LANE_NAMED)
		track->name = name_thread(chrome, groups, track, process);
	bool on_device = note->role >= ROLE_STREAM || table_find(&chrome->npu_pids, track->pid);
	bool is_python = note->role == ROLE_PYTORCH || note->role == ROLE_PYTHON ||
	                 str_is(process, "Python");

	if (note->role >= ROLE_STREAM || (note->role == ROLE_PYTORCH && !note->facts->has_calls))
		track->amend = amend;
	if (on_device) {
		track->device = 0;
		track->tid = STR("");
	}
	if (is_python || !num_int(track->pid, &pid) || pid < 1024)
		return;
	track->pid = sink_keepf(chrome->out, "%" PRId64, pid >> 10);
	if (on_device)
		track->device = pid & DEVICE_BITS;
}

static void
finish_tracks(struct chrome *chrome)
{
	const struct table *tracks = sink_tracks(chrome->out);
	struct table groups = TABLE_OF(int64_t);

	keep_collectives(chrome);
	for (size_t i = 0; i < tracks->count; i++)
		finish_track(chrome, &groups, tracks->values[i]);
	table_free(&groups);
	sink_set_epoch(chrome->out, 0);
	ascend_find_rank(chrome->in->name, chrome->out);
}

bool
ascend_json_finish(struct chrome *chrome)
{
	bool certain = chrome->ascend->certain;

	if (certain)
		finish_tracks(chrome);
	table_free(&chrome->ascend->collectives);
	buf_free(&chrome->ascend->text);
	mem_free(chrome->ascend);
	return certain;
}
