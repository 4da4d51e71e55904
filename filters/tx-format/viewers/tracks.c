#include "viewers/tracks.h"

#include <ctype.h>

#include "mem.h"

struct tracks
tracks_start(struct rec *in)
{
	return (struct tracks){
		.tracks = TABLE_OF(struct track),
		.groups = TABLE_OF(struct group),
		.hosts = TABLE_OF(int64_t),
		.ranks = TABLE_OF(int64_t),
		.sources = TABLE_OF(char),
		.track_cols = columns_present(in, "source,rank,pid,tid,device,track"),
		.group_cols = columns_present(in, "source,rank,pid,device"),
		.host_cols = columns_present(in, "source,rank,pid"),
		.source_col = rec_find(in, "source"),
		.rank_col = rec_find(in, "rank"),
		.pid_col = rec_find(in, "pid"),
		.process_col = rec_find(in, "process"),
		.tid_col = rec_find(in, "tid"),
		.device_col = rec_find(in, "device"),
		.track_col = rec_find(in, "track"),
		.class_col = rec_find(in, "class"),
	};
}

static struct str
keep(struct tracks *tracks, const struct rec *in, int col)
{
	return arena_keep(&tracks->arena, rec_get(in, col));
}

static void
add_source(struct tracks *tracks, struct str source)
{
	table_get(&tracks->sources, source, NULL);
	struct str first = table_key(&tracks->sources, tracks->sources.values[0]);
	size_t most =
		MIN(source.len, tracks->sources.count > 1 ? tracks->shared_folder : first.len);

	tracks->shared_folder = 0;
	for (size_t i = 0; i < most && source.ptr[i] == first.ptr[i]; i++)
		tracks->shared_folder = source.ptr[i] == '/' ? i + 1 : tracks->shared_folder;
}

/* 0 for no number, else one more than it, but at most `most`. */
static int64_t
place_of(struct str number, int64_t most)
{
	int64_t value;

	return num_int(number, &value) && value >= 0 ? MIN(value, most - 1) + 1 : 0;
}

/* Perfetto takes a group's place once, in 31 bits, when later groups are still unknown. */
static int32_t
order_of(struct tracks *tracks, const struct group *group, const struct rec *in)
{
	int64_t *hosts_of_rank = table_get(&tracks->ranks, group->rank, NULL);
	int64_t *host = table_get(&tracks->hosts, columns_key(&tracks->host_cols, in), NULL);

	*host = *host ? *host : ++*hosts_of_rank;
	/* A profiler's own tracks, such as "Spans", belong to no real process. */
	bool aside = !place_of(group->pid, 1) && !group->device.len &&
	             !rec_get(in, tracks->class_col).len;
	return (int32_t)(place_of(group->rank, 0x7fff) << 16 | aside << 15 | MIN(*host, 0xff) << 7 |
	                 place_of(group->device, 0x7f));
}

static struct group *
find_group(struct tracks *tracks, const struct rec *in)
{
	bool fresh;
	struct group *group =
		table_get(&tracks->groups, columns_key(&tracks->group_cols, in), &fresh);

	if (fresh) {
		*group = (struct group){.source = keep(tracks, in, tracks->source_col),
		                        .rank = keep(tracks, in, tracks->rank_col),
		                        .pid = keep(tracks, in, tracks->pid_col),
		                        .device = keep(tracks, in, tracks->device_col),
		                        .index = tracks->groups.count - 1};
		group->source_hash = table_hash(group->source);
		group->order = order_of(tracks, group, in);
		add_source(tracks, group->source);
	}
	if (!group->process.len)
		group->process = keep(tracks, in, tracks->process_col);
	return group;
}

struct track *
tracks_find(struct tracks *tracks, const struct rec *in)
{
	bool fresh;
	struct track *track =
		table_get(&tracks->tracks, columns_key(&tracks->track_cols, in), &fresh);
	struct buf name = {0};

	if (!fresh)
		return track;
	track->group = find_group(tracks, in);
	track->tid = keep(tracks, in, tracks->tid_col);
	track->index = tracks->tracks.count - 1;
	buf_add(&name, rec_get(in, tracks->track_col));
	if (!name.len)
		buf_printf(&name, track->tid.len ? "thread %.*s" : "records%.*s",
		           STR_SHOWN(track->tid));
	track->name = arena_keep(&tracks->arena, buf_str(&name));
	buf_free(&name);
	return track;
}

void
tracks_put_group_name(const struct tracks *tracks, const struct group *group, struct buf *to)
{
	if (tracks->sources.count > tracks->ranks.count && group->source.len) {
		buf_add(to, str_after(group->source, tracks->shared_folder));
		buf_add(to, STR(": "));
	}
	if (group->rank.len)
		buf_printf(to, "rank %.*s: ", STR_SHOWN(group->rank));
	if (group->device.len)
		buf_printf(to, "device %.*s", STR_SHOWN(group->device));
	else
		buf_add(to, group->process.len ? group->process : STR("host"));
}

static size_t
digits_at(struct str text)
{
	size_t count = 0;

	while (count < text.len && isdigit((unsigned char)text.ptr[count]))
		count++;
	return count;
}

static int
compare_naturally(struct str a, struct str b)
{
	while (a.len && b.len) {
		size_t left = digits_at(a), right = digits_at(b), len = left && right ? left : 1;
		int order = left && right && left != right ? (left > right) - (left < right)
		                                           : memcmp(a.ptr, b.ptr, len);

		if (order)
			return order;
		a = str_after(a, len);
		b = str_after(b, len);
	}
	return (a.len > 0) - (b.len > 0);
}

int
tracks_compare(const struct track *a, const struct track *b)
{
	if (a->group->order != b->group->order)
		return a->group->order < b->group->order ? -1 : 1;
	if (a->group != b->group)
		return a->group->index < b->group->index ? -1 : 1;
	int order = !a->tid.len - !b->tid.len;

	order = order ? order : compare_naturally(a->tid, b->tid);
	return order ? order : compare_naturally(a->name, b->name);
}

void
tracks_free(struct tracks *tracks)
{
	struct table *tables[] = {&tracks->tracks, &tracks->groups, &tracks->hosts, &tracks->ranks,
	                          &tracks->sources};

	for (size_t i = 0; i < LENGTH(tables); i++)
		table_free(tables[i]);
	columns_free(&tracks->track_cols);
	columns_free(&tracks->group_cols);
	columns_free(&tracks->host_cols);
	arena_free(&tracks->arena);
}
