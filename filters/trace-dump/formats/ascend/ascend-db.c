/* ascend_pytorch_profiler*.db and msprof_*.db. Times are Unix nanoseconds, and names are ids. */
#include "formats/ascend/ascend-db-internal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mem.h"
#include "text/json.h"

static bool
probe(struct input *in)
{
	struct database *db = database_open(in);

	return database_has(db, "STRING_IDS") || database_has(db, "CANN_API") ||
	       database_has(db, "PYTORCH_API") || database_has(db, "COMPUTE_TASK_INFO");
}

struct track *
ascend_track(struct ascend_db *file, struct ascend_place place)
{
	bool fresh;

	if (file->last_track && memcmp(&place, &file->last_place, sizeof place) == 0)
		return file->last_track;
	struct track *track = sink_track(file->out, KEY_OF(place), &fresh);

	if (fresh && (place.lane == ASCEND_GROUP || place.lane == ASCEND_PLANE))
		table_get(&file->groups, KEY_OF(place.first), NULL);
	if (fresh && place.pid != NO_NUMBER && place.device != NO_NUMBER) {
		*(int64_t *)table_get(&file->device_of_pid, KEY_OF(place.pid), NULL) = place.device;
		*(int64_t *)table_get(&file->pid_of_device, KEY_OF(place.device), NULL) = place.pid;
	}
	file->last_place = place;
	return file->last_track = track;
}

struct event
ascend_event(struct ascend_db *file)
{
	file->args.len = file->link.len = 0;
	return (struct event){.kind = KIND_SLICE};
}

void
ascend_put(struct ascend_db *file, const struct rows *rows, struct event *event)
{
	event->args = json_close(&file->args);
	event->link = buf_str(&file->link);
	if (!rows->bad)
		sink_put(file->out, event);
}

void
ascend_link(struct ascend_db *file, enum link_type type, bool origin, int64_t connection)
{
	if (connection >= 0)
		link_add_number(&file->link, type, origin, (uint64_t)connection);
}

void
ascend_add_numbers(struct ascend_db *file, struct rows *rows, int first, int last)
{
	for (int column = first; column <= last && file->wants_args; column++) {
		const struct cell *cell = &rows->cells[column];

		if (cell->type != CELL_INT || (cell->whole != ASCEND_NONE && cell->whole != -1))
			rows_add_arg(rows, column, &file->args, NULL, file->out);
	}
}

void
ascend_add_strings(struct ascend_db *file, struct rows *rows, int first, int last)
{
	for (int column = first; column <= last && file->wants_args; column++) {
		struct string *string = ascend_string(file, rows, column);

		if (!string->text.len || str_is(string->text, "N/A"))
			continue;
		rows_add_key(rows, column, &file->args);
		buf_add(&file->args, strings_json(file->strings, string, file->out));
	}
}

static int
compare_ids(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

/* A group's name holds an address, so tracks show its place among the file's groups. */
static void
number_groups(struct table *groups)
{
	int64_t *ids = mem_alloc(groups->count * sizeof *ids);

	for (size_t i = 0; i < groups->count; i++)
		memcpy(&ids[i], table_key(groups, groups->values[i]).ptr, sizeof *ids);
	qsort(ids, groups->count, sizeof *ids, compare_ids);
	for (size_t i = 0; i < groups->count; i++)
		*(int64_t *)table_find(groups, KEY_OF(ids[i])) = (int64_t)i;
	mem_free(ids);
}

static int64_t
look_up(const struct table *table, int64_t key)
{
	const int64_t *value = table_find(table, KEY_OF(key));

	return value ? *value : NO_NUMBER;
}

static struct table
read_ranks(struct ascend_db *file)
{
	struct rows *rows = rows_open(file->db, "RANK_DEVICE_MAP", LIST("rankId", "deviceId"));
	struct table ranks = TABLE_OF(int64_t);
	int64_t only = NO_NUMBER;
	bool several = false;

	while (rows_next(rows)) {
		int64_t rank = ascend_id(rows, 0), device = rows_int(rows, 1);

		if (rank < 0)
			continue;
		*(int64_t *)table_get(&ranks, KEY_OF(device), NULL) = rank;
		several |= only != NO_NUMBER && only != rank;
		only = rank;
	}
	rows_close(rows);
	if (only != NO_NUMBER && !several)
		sink_set_rank(file->out, only);
	return ranks;
}

static void
read_models(struct ascend_db *file)
{
	struct rows *rows = rows_open(file->db, "NPU_INFO", LIST("id?", "name?"));

	while (rows_next(rows))
		sink_set_model(file->out, rows_int(rows, 0), rows_text(rows, 1));
	rows_close(rows);
}

static void
finish_track(struct ascend_db *file, struct track *track, const struct table *ranks)
{
	struct sink *out = file->out;
	struct ascend_place place;

	memcpy(&place, table_key(sink_tracks(out), track).ptr, sizeof place);
	track->device = place.device;
	if (place.pid == NO_NUMBER)
		place.pid = look_up(&file->pid_of_device, place.device);
	if (place.device == NO_NUMBER)
		place.device = look_up(&file->device_of_pid, place.pid);
	if (place.device != NO_NUMBER)
		track->rank = look_up(ranks, place.device);
	if (place.pid != NO_NUMBER)
		track->pid = sink_keepf(out, "%" PRId64, place.pid);
	if (place.tid != NO_NUMBER)
		track->tid = sink_keepf(out, "%" PRId64, place.tid);
	int64_t group = look_up(&file->groups, place.first);

	if (place.lane == ASCEND_GROUP)
		track->name = sink_keepf(out, "Group %" PRId64 " Communication", group);
	else if (place.lane == ASCEND_PLANE && place.second == NO_NUMBER)
		track->name = sink_keepf(out, "Group %" PRId64 " Plane", group);
	else if (place.lane == ASCEND_PLANE)
		track->name =
			sink_keepf(out, "Group %" PRId64 " Plane %" PRId64, group, place.second);
}

static void
finish(struct ascend_db *file)
{
	const struct table *tracks = sink_tracks(file->out);
	struct table ranks = read_ranks(file);

	number_groups(&file->groups);
	for (size_t i = 0; i < tracks->count; i++)
		finish_track(file, tracks->values[i], &ranks);
	table_free(&ranks);
	table_free(&file->device_of_pid);
	table_free(&file->pid_of_device);
	table_free(&file->groups);
	table_free(&file->group_facts);
	buf_free(&file->args);
	buf_free(&file->link);
	buf_free(&file->text);
}

static int
read_database(struct input *in, struct sink *out)
{
	struct ascend_db file = {
		.db = database_need_table(in, "STRING_IDS"),
		.out = out,
		.none = {.text = STR("")},
		.device_of_pid = TABLE_OF(int64_t),
		.pid_of_device = TABLE_OF(int64_t),
		.groups = TABLE_OF(int64_t),
		.group_facts = TABLE_OF(struct ascend_group),
		.wants_args = !sink_drops_args(out),
	};

	if (!file.db)
		return -1;
	sink_set_epoch(out, 0);
	file.strings = strings_load(file.db, "STRING_IDS", "id", "value");
	ascend_read_device(&file);
	ascend_read_collectives(&file);
	ascend_read_host(&file);
	ascend_read_memory(&file);
	ascend_read_counters(&file);
	if (sink_wants_model(out))
		read_models(&file);
	finish(&file);
	ascend_warn_of_unread(in);
	return database_status(file.db);
}

const struct reader ascend_db_reader = {.name = "ascend-db",
                                        .endings = LIST(".db"),
                                        .reads_database = true,
                                        .probe = probe,
                                        .read = read_database,
                                        .in_run = ascend_in_run};
