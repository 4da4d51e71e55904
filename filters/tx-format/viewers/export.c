#include "viewers/export-internal.h"

#include <math.h>

#include "mem.h"
#include "text/json.h"
#include "text/text.h"

static struct columns
find_added_columns(struct rec *in)
{
	struct columns standard =
		columns_present(in, "kind,ts,dur,source,rank,pid,process,tid,device,"
	                            "track,depth,class,category,name,value,link,args");
	struct columns added = columns_first(in, in->width);

	for (int i = 0; i < standard.count; i++)
		added.cols[standard.cols[i]] = -1;
	added.count = 0;
	for (int col = 0; col < in->width; col++)
		if (added.cols[col] >= 0)
			added.cols[added.count++] = col;
	columns_free(&standard);
	return added;
}

struct exporter
export_start(struct rec *in)
{
	return (struct exporter){
		.in = in,
		.span_cols = span_columns(in, false),
		.tracks = tracks_start(in),
		.name_col = rec_find(in, "name"),
		.category_col = rec_find(in, "category"),
		.value_col = rec_find(in, "value"),
		.link_col = rec_find(in, "link"),
		.args_col = rec_find(in, "args"),
		.added_cols = find_added_columns(in),
		.ids = TABLE_OF(int),
		.counters = TABLE_OF(uint64_t),
	};
}

/* Viewers know a thread by its tid alone, and take a process's pid for that of its main thread. */
int32_t
export_claim_id(struct exporter *exporter, struct str stated, int32_t pid)
{
	int64_t id;

	if (num_int(stated, &id) && id > 0 && id <= INT32_MAX) {
		int *claims = table_get(&exporter->ids, KEY_OF(id), NULL);

		if (*claims == (id == pid)) {
			++*claims;
			return (int32_t)id;
		}
	}
	do
		id = ++exporter->last_free_id;
	while (table_find(&exporter->ids, KEY_OF(id)));
	*(int *)table_get(&exporter->ids, KEY_OF(id), NULL) = 1;
	return (int32_t)id;
}

static void
adopt_track(struct exporter *exporter, struct track *track)
{
	struct group *group = track->group;
	struct export_track *own = track->own = arena_alloc(&exporter->tracks.arena, sizeof *own);

	own->latest_ts = INT64_MIN;
	if (group->own)
		return;
	group->own = arena_alloc(&exporter->tracks.arena, sizeof(struct export_group));
	export_group_of(track)->pid =
		export_claim_id(exporter, group->device.len ? STR("") : group->pid, 0);
}

bool
export_next(struct exporter *exporter)
{
	struct rec *in = exporter->in;

	if (!rec_next(in))
		return false;
	exporter->span = span_of(&exporter->span_cols, in);
	exporter->track = tracks_find(&exporter->tracks, in);
	if (!exporter->track->own)
		adopt_track(exporter, exporter->track);
	struct export_track *own = exporter->track->own;

	if (exporter->span_cols.kind < 0 && exporter->span_cols.dur < 0)
		exporter->span.kind = exporter->value_col < 0 ? KIND_INSTANT : KIND_COUNTER;
	if (exporter->span.kind == KIND_COUNTER)
		return true;
	if (exporter->span.start < own->latest_ts)
		rec_fail(in, "records are not in ts order; put trace-sort before this filter");
	own->latest_ts = exporter->span.start;
	return true;
}

uint64_t *
export_counter(struct exporter *exporter)
{
	exporter->key.len = 0;
	buf_add(&exporter->key, KEY_OF(exporter->track->index));
	buf_add(&exporter->key, rec_get(exporter->in, exporter->name_col));
	return table_get(&exporter->counters, buf_str(&exporter->key), NULL);
}

struct number
export_value(const struct exporter *exporter)
{
	struct rec *in = exporter->in;
	struct str field =
		rec_get(in, exporter->value_col < 0 ? rec_need(in, "value") : exporter->value_col);
	struct number value = number_real(NAN);

	if (field.len && !number_of_field(field, &value))
		rec_fail(in, "value is '%.*s', not a number", STR_SHOWN(field));
	return value;
}

static void
add_column(struct exporter *exporter, int col, struct str stated)
{
	struct str name = exporter->in->columns[col].name, field = rec_get(exporter->in, col);

	if (!field.len || json_get(stated, name).len)
		return;
	json_key(&exporter->args, text_of_field(name, &exporter->text));
	if (json_is_number(field) && !columns_is_text(name))
		buf_add(&exporter->args, field);
	else
		text_put_json(&exporter->args, text_of_field(field, &exporter->text));
}

struct str
export_args(struct exporter *exporter)
{
	struct str stated = rec_get(exporter->in, exporter->args_col);

	if (stated.len && !json_is_object(stated))
		rec_fail(exporter->in, "args is not a JSON object");
	if (!exporter->added_cols.count)
		return stated;
	exporter->args.len = 0;
	for (int i = 0; i < exporter->added_cols.count; i++)
		add_column(exporter, exporter->added_cols.cols[i], stated);
	if (json_next_member(&(struct str){stated.ptr, stated.len}, &(struct str){0},
	                     &(struct str){0}))
		json_add_members(&exporter->args, stated);
	return json_close(&exporter->args);
}

bool
export_next_link(const struct exporter *exporter, struct str *rest, struct arrow_end *end)
{
	if (!link_list_next(exporter->in, rest, &end->link))
		return false;
	/* A table of ids would grow with the trace. The factors keep equal parts apart. */
	end->id = exporter->track->group->source_hash + 3 * table_hash(end->link.type) +
	          5 * table_hash(end->link.id);
	return true;
}

struct str
export_group_name(struct exporter *exporter, const struct group *group)
{
	int64_t pid;

	exporter->key.len = 0;
	tracks_put_group_name(&exporter->tracks, group, &exporter->key);
	/* Viewers show our pid after the name. */
	if (group->pid.len && !str_eq(group->pid, group->process) &&
	    !(num_int(group->pid, &pid) && pid == ((struct export_group *)group->own)->pid))
		buf_printf(&exporter->key, " (pid %.*s)", STR_SHOWN(group->pid));
	return text_of_field(buf_str(&exporter->key), &exporter->text);
}

struct str
export_lane_name(struct exporter *exporter, const struct track *track, const struct lane *lane)
{
	size_t index = (size_t)(lane - export_lanes(track)->list);

	exporter->key.len = 0;
	buf_add(&exporter->key, track->name);
	if (index)
		buf_printf(&exporter->key, " (overlap %zu)", index);
	return text_of_field(buf_str(&exporter->key), &exporter->text);
}

void
export_free(struct exporter *exporter)
{
	for (size_t i = 0; i < exporter->tracks.tracks.count; i++)
		lanes_close(export_lanes(exporter->tracks.tracks.values[i]));
	tracks_free(&exporter->tracks);
	columns_free(&exporter->added_cols);
	table_free(&exporter->ids);
	table_free(&exporter->counters);
	buf_free(&exporter->key);
	buf_free(&exporter->args);
	buf_free(&exporter->text);
}
