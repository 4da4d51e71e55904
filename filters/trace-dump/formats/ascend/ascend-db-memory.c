/* Allocations and frees, as instants: PyTorch's in OP_MEMORY, and the graph engine's in NPU_OP_MEM.
 */
#include "formats/allocation.h"
#include "formats/ascend/ascend-db-internal.h"
#include "mem.h"
#include "spill/sorter.h"
#include "text/json.h"

#define SORT_MEMORY ((size_t)4 << 20)
#define PYTORCH_TABLE "OP_MEMORY"
#define ENGINE_TABLE "NPU_OP_MEM"

static const char *const engine_columns[] = {
	"operatorName", "size", "deviceId",       "timestampNs",   "globalTid?",
	"type",         "addr", "totalAllocate?", "totalReserve?", NULL,
};
static const char *const pytorch_columns[] = {
	"name",
	"size",
	"deviceId|device_id",
	"streamPtr|stream_ptr",
	"allocationTime|allocation_time",
	"allocationTotalAllocated|allocation_total_allocated",
	"allocationTotalReserved|allocation_total_reserved",
	"releaseTime|release_time",
	"releaseTotalAllocated|release_total_allocated",
	"releaseTotalReserved|release_total_reserved",
	NULL,
};

/* An operator, or an allocation or free that names one. */
struct moment {
	enum { OPERATOR, PYTORCH_BLOCK, ENGINE_BLOCK } kind;
	int64_t name, thread, end;
	struct allocation change;
};

/* Of the operators with one name that have started, that which ends last. */
struct running {
	bool started;
	int64_t thread, end;
};

/* Without a thread, a change still belongs to the process whose operators the file has. */
static struct ascend_place
place_of(int64_t thread, int64_t pid)
{
	struct ascend_place place = {ASCEND_MEMORY, pid,       NO_NUMBER,
	                             NO_NUMBER,     NO_NUMBER, NO_NUMBER};

	if (thread != NO_NUMBER) {
		place.pid = (int64_t)((uint64_t)thread >> 32);
		place.tid = thread & UINT32_MAX;
	}
	return place;
}

static void
put_change(struct ascend_db *file, struct str table, int64_t ts, struct ascend_place place,
           const struct allocation *change)
{
	struct event event = ascend_event(file);

	event.kind = KIND_INSTANT;
	event.ts = ts;
	event.category = table;
	event.name = change->bytes > 0 ? STR("allocate") : STR("release");
	event.track = ascend_track(file, place);
	event.track->name = STR("Memory");
	if (file->wants_args)
		allocation_add(file->out, &file->args, change);
	event.args = json_close(&file->args);
	sink_put(file->out, &event);
}

/* A row that has only the release may have a negative size. */
static int64_t
size_of(struct rows *rows, int column)
{
	int64_t size = rows_int(rows, column);

	return size == NO_NUMBER ? 0 : MAX(size, -size);
}

/* False if the table has no rows. */
static bool
read_engine(struct ascend_db *file)
{
	enum { NAME, SIZE, DEVICE, TIME, THREAD, TYPE, ADDRESS, IN_USE, RESERVED };
	struct rows *rows = rows_open(file->db, ENGINE_TABLE, engine_columns);
	/* The first releases list the types apart from the strings. */
	struct rows *types = rows_open(file->db, "ENUM_MEMORY", LIST("id", "name"));
	bool any = false;

	for (; rows_next(rows); any = true) {
		struct allocation change = allocation_of(size_of(rows, SIZE));
		int64_t ts = rows_need(rows, TIME), thread = rows_int(rows, THREAD);
		struct str type = rows_find(types, rows_int(rows, TYPE))
		                          ? rows_text(types, 1)
		                          : ascend_string(file, rows, TYPE)->text;

		change.block = rows_int(rows, ADDRESS);
		change.device = rows_need(rows, DEVICE);
		change.reserved = rows_int(rows, RESERVED);
		change.pool = STR("GE");
		change.owner = ascend_string(file, rows, NAME)->text;
		/* A release's total is from before it in some releases, and from after it in
		 * others. */
		if (str_is(type, "allocate"))
			change.in_use = rows_int(rows, IN_USE);
		else if (str_is(type, "release"))
			change.bytes = -change.bytes;
		else
			rows_fail(rows, "type is neither allocate nor release");
		if (!rows->bad && change.bytes)
			put_change(file, STR(ENGINE_TABLE), ts, place_of(thread, NO_NUMBER),
			           &change);
	}
	rows_close(types);
	rows_close(rows);
	return any;
}

static void
sort_moment(struct sorter *sorter, int64_t ts, const struct moment *moment)
{
	char *at = sorter_add(sorter, sorter_key(ts), 1, sizeof *moment);

	*at = (char)(moment->kind != OPERATOR);
	memcpy(at + 1, moment, sizeof *moment);
}

/* A row is a block's whole life. Those with no stream are the engine's, copied from its table. */
static void
sort_blocks(struct ascend_db *file, struct sorter *sorter, struct table *names, bool has_engine)
{
	enum { NAME, SIZE, DEVICE, STREAM, TAKEN, GIVEN_BACK = TAKEN + 3 };
	struct rows *rows = rows_open(file->db, PYTORCH_TABLE, pytorch_columns);

	while (rows_next(rows)) {
		bool is_engine = rows->cells[STREAM].type == CELL_NULL;
		int64_t size = size_of(rows, SIZE);
		struct moment moment = {is_engine ? ENGINE_BLOCK : PYTORCH_BLOCK,
		                        ascend_id(rows, NAME), .change = allocation_of(0)};

		moment.change.block = rows->id;
		moment.change.device = rows_need(rows, DEVICE);
		moment.change.pool = is_engine ? STR("GE") : STR("PTA");
		moment.change.owner = ascend_string(file, rows, NAME)->text;
		if (!size || (is_engine && has_engine))
			continue;
		table_get(names, KEY_OF(moment.name), NULL);
		for (int time = TAKEN; time <= GIVEN_BACK; time += GIVEN_BACK - TAKEN) {
			int64_t ts = rows_int(rows, time);

			moment.change.bytes = time == TAKEN ? size : -size;
			moment.change.in_use =
				is_engine && time != TAKEN ? NO_NUMBER : rows_int(rows, time + 1);
			moment.change.reserved = rows_int(rows, time + 2);
			if (ts != NO_NUMBER && !rows->bad)
				sort_moment(sorter, ts, &moment);
		}
	}
	rows_close(rows);
}

/* Returns the process that ran them, or NO_NUMBER. */
static int64_t
sort_operators(struct ascend_db *file, struct sorter *sorter, const struct table *names)
{
	enum { START, END, THREAD, NAME };
	struct rows *rows =
		rows_open(file->db, "PYTORCH_API", LIST("startNs", "endNs", "globalTid", "name"));
	int64_t pid = NO_NUMBER;

	while (rows_next(rows)) {
		struct moment moment = {OPERATOR, rows_int(rows, NAME), rows_int(rows, THREAD),
		                        .end = rows_int(rows, END)};
		int64_t start = rows_int(rows, START);

		if (start != NO_NUMBER && table_find(names, KEY_OF(moment.name)))
			sort_moment(sorter, start, &moment);
		if (pid == NO_NUMBER)
			pid = place_of(moment.thread, NO_NUMBER).pid;
	}
	rows_close(rows);
	return pid;
}

/* The table names no thread. It is that of the operator which the row names, while that runs. */
static void
read_pytorch(struct ascend_db *file, bool has_engine)
{
	struct sorter *sorter = sorter_new(SORT_MEMORY);
	struct table names = TABLE_OF(struct running);
	struct moment moment;

	sort_blocks(file, sorter, &names, has_engine);
	int64_t pid = names.count ? sort_operators(file, sorter, &names) : NO_NUMBER;

	for (struct sorted item; sorter_next(sorter, &item);) {
		memcpy(&moment, item.data.ptr, sizeof moment);
		struct running *running = table_find(&names, KEY_OF(moment.name));
		int64_t ts = sorter_value(item.key);
		bool runs = running->started && running->end >= ts;

		if (moment.kind != OPERATOR)
			put_change(file, STR(PYTORCH_TABLE), ts,
			           place_of(runs ? running->thread : NO_NUMBER, pid),
			           &moment.change);
		else if (!running->started || moment.end > running->end)
			*running = (struct running){true, moment.thread, moment.end};
	}
	table_free(&names);
	sorter_free(sorter);
}

/* A table of another shape is left unread, with a warning, so that it costs no other events. */
static bool
has_columns(struct ascend_db *file, const char *table, const char *const *columns)
{
	for (; *columns; columns++) {
		struct str names = str_from(*columns), name;
		bool found = str_ends(names, "?");

		while (!found && str_split(&names, '|', &name)) {
			file->text.len = 0;
			buf_add(&file->text, name);
			found = database_has_column(file->db, table, buf_cstr(&file->text));
		}
		if (!found)
			return false;
	}
	return true;
}

void
ascend_read_memory(struct ascend_db *file)
{
	bool has_engine = has_columns(file, ENGINE_TABLE, engine_columns) && read_engine(file);

	if (has_columns(file, PYTORCH_TABLE, pytorch_columns))
		read_pytorch(file, has_engine);
}
