/* What a timeline's records get as they are written, because only the whole file tells it. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/units.h"
#include "formats/ascend/ascend-json-internal.h"
#include "text/json.h"

static int
compare_ids(const void *a, const void *b)
{
	const struct ascend_ids *left = a, *right = b;

	if (left->note->owner != right->note->owner)
		return left->note->owner < right->note->owner ? -1 : 1;
	return (left->block > right->block) - (left->block < right->block);
}

static void
sort_connections(struct chrome *chrome, struct ascend_json *file)
{
	const struct table *blocks = &file->connections;
	struct ascend_ids *ids = sink_alloc(chrome->out, (blocks->count + 1) * sizeof *ids);
	size_t kept = 0;

	for (size_t i = 0; i < blocks->count; i++)
		ids[i] = *(struct ascend_ids *)blocks->values[i];
	qsort(ids, blocks->count, sizeof *ids, compare_ids);
	for (size_t i = 0; i < blocks->count; i++) {
		if (kept && compare_ids(&ids[kept - 1], &ids[i]) == 0)
			ids[kept - 1].bits |= ids[i].bits;
		else
			ids[kept++] = ids[i];
	}
	file->sorted_connections = ids;
	file->connection_blocks = kept;
}

static bool
is_connection(struct str link, int64_t *connection)
{
	return str_starts(link, "launch<") &&
	       num_int(str_after(link, strlen("launch<")), connection);
}

static bool
serves_collective(const struct ascend_note *note, struct str links)
{
	const struct ascend_json *file = note->file;
	int64_t connection;

	for (struct str link; str_split(&links, ',', &link);) {
		if (!is_connection(link, &connection) || connection < 0)
			continue;
		const struct ascend_ids *ids = bsearch(
			&(struct ascend_ids){note, connection / 64, 0}, file->sorted_connections,
			file->connection_blocks, sizeof *ids, compare_ids);

		return ids && ids->bits >> connection % 64 & 1;
	}
	return false;
}

static enum event_class
final_class(const struct ascend_note *note, const struct event *event)
{
	switch (note->role) {
	case ROLE_COLLECTIVES:
		return CLASS_COMM;
	case ROLE_DERIVED:
		return CLASS_NONE;
	case ROLE_UNMARKED_CALLS:
		return event->class == CLASS_RANGE ? CLASS_RANGE : CLASS_API;
	case ROLE_STREAM:
		if (event->class == CLASS_COMPUTE && serves_collective(note, event->link))
			return CLASS_NONE;
		return event->class == CLASS_COMM && note->file->has_collectives &&
		                       ascend_runs_collective(event->name, event->category)
		               ? CLASS_NONE
		               : event->class;
	default:
		return event->class;
	}
}

static void
add_link(const struct ascend_note *note, struct str type, char direction, struct str id)
{
	if (note->file->new_links.len)
		buf_add_char(&note->file->new_links, ',');
	buf_add(&note->file->new_links, type);
	buf_add_char(&note->file->new_links, direction);
	if (note->file->has_ranks) {
		struct str rest = id;

		buf_printf(&note->file->new_links, "%" PRId64 ":", note->owner);
		/* The sink took the ranks' equal ids for one id that was used again: "#2". */
		if (str_is(type, "queue") || str_is(type, "fwdbwd"))
			str_split(&rest, '#', &id);
	}
	buf_add(&note->file->new_links, id);
}

/* Level 0 has no calls, so there the flow from the operator is the launch. */
static struct str
final_links(const struct ascend_note *note, struct str links)
{
	bool has_calls = note->file->has_calls;
	int64_t connection;

	note->file->new_links.len = 0;
	for (struct str link; str_split(&links, ',', &link);) {
		struct str type = {link.ptr, 0};

		while (type.len < link.len && !strchr("<>", link.ptr[type.len]))
			type.len++;
		if (type.len == link.len || (!has_calls && is_connection(link, &connection)))
			continue;
		add_link(note, !has_calls && str_is(type, "flow") ? STR("launch") : type,
		         link.ptr[type.len], str_after(link, type.len + 1));
	}
	return buf_str(&note->file->new_links);
}

static int64_t
number_in(struct str args, const char *key, struct buf *scratch)
{
	int64_t number;

	return units_decimal(json_text(json_get(args, str_from(key)), scratch), 0, &number)
	               ? number
	               : NO_NUMBER;
}

static struct str
describe_collective(const struct ascend_note *note, const struct event *event)
{
	const struct ascend_collective op = {
		.name = event->name,
		.data_type =
			json_text(json_get(event->args, STR("data_type")), &note->file->data_type),
		.algorithm =
			json_text(json_get(event->args, STR("alg_type")), &note->file->algorithm),
		.count = number_in(event->args, "count", &note->file->new_args),
		.rank_size = number_in(event->args, "rank_size", &note->file->new_args),
		.group = note->group,
	};

	note->file->new_args.len = 0;
	json_add_members(&note->file->new_args, event->args);
	ascend_add_collective(&note->file->new_args, &op);
	ascend_add_group_of_name(&note->file->new_args, event->name);
	return json_close(&note->file->new_args);
}

bool
ascend_amend(struct event *event)
{
	const struct ascend_note *note = event->track->note;

	event->class = final_class(note, event);
	if (note->role == ROLE_COLLECTIVES)
		event->category = STR("HCCL");
	if (event->class == CLASS_COMM && str_is(event->category, "HCCL") &&
	    !json_get(event->args, STR("collective")).len)
		event->args = describe_collective(note, event);
	if (event->link.len && (!note->file->has_calls || note->file->has_ranks))
		event->link = final_links(note, event->link);
	return true;
}

void
ascend_start_amending(struct chrome *chrome, struct ascend_json *file)
{
	const struct table *tracks = sink_tracks(chrome->out);

	sort_connections(chrome, file);
	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		const struct ascend_note *note = track->note;

		if (note->role >= ROLE_STREAM || note->role == ROLE_UNMARKED_CALLS ||
		    file->has_ranks || (note->role == ROLE_PYTORCH && !file->has_calls))
			track->amend = ascend_amend;
	}
}
