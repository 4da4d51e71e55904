/* Marks in the databases that msprof parses its raw files into. */
#include "containers/sqlite/database.h"
#include "formats/ascend/msproftx-internal.h"

static void
close_input(struct msproftx *file, struct input *in)
{
	if (!*file->in->error)
		memcpy(file->in->error, in->error, sizeof in->error);
	sink_set_input(file->out, file->in);
	input_close(in);
}

static void
read_host_table(struct msproftx *file, struct part *part, struct database *db, bool is_mstx)
{
	enum {
		PID,
		TID,
		TYPE,
		START,
		END,
		MESSAGE,
		ID,
		DOMAIN,
		CATEGORY,
		PAYLOAD_TYPE,
		PAYLOAD,
		MESSAGE_TYPE
	};
	const char *const columns[] = {
		"pid",
		"tid",
		"event_type",
		"start_time",
		"end_time",
		"message",
		is_mstx ? "mark_id" : "mark_id?",
		"domain?",
		"category?",
		"payload_type?",
		"payload_value?",
		"message_type?",
		NULL,
	};
	struct rows *rows = rows_open(db, is_mstx ? "MsprofTxEx" : "MsprofTx", columns);

	while (rows_next(rows)) {
		struct host_mark mark = {
			.is_mstx = is_mstx,
			.row = rows->id,
			.pid = rows_need(rows, PID),
			.tid = rows_need(rows, TID),
			.start = rows_need(rows, START),
			.end = rows_int(rows, END),
			.category = rows_int(rows, CATEGORY),
			.payload_type = rows_int(rows, PAYLOAD_TYPE),
			.message_type = rows_int(rows, MESSAGE_TYPE),
			.payload = rows_int(rows, PAYLOAD),
			.id = is_mstx ? (uint64_t)rows_need(rows, ID) : 0,
			.type = rows_text(rows, TYPE),
			.domain = rows_text(rows, DOMAIN),
			.message = rows_text(rows, MESSAGE),
		};

		if (!rows->bad)
			msproftx_take_host(file, part, mark);
	}
}

static void
read_device_table(struct msproftx *file, struct part *part, struct database *db)
{
	struct rows *rows = rows_open(
		db, "StepTrace", LIST("tag_id", "index_id", "timestamp", "stream_id", "task_id"));

	while (rows_next(rows)) {
		if (!msproftx_is_mark(rows_need(rows, 0)))
			continue;
		struct device_mark mark = {(uint64_t)rows_need(rows, 1), rows->id,
		                           rows_need(rows, 2),           rows_need(rows, 3),
		                           rows_need(rows, 4),           rows_need(rows, 0)};

		if (!rows->bad)
			msproftx_take_device(file, part, mark);
	}
}

void
msproftx_read_database(struct msproftx *file, struct part *part, const char *path)
{
	struct input *in = input_open(path);
	struct database *db = database_need(in);

	sink_set_input(file->out, in);
	if (db && part->device == MSPROFTX_HOST) {
		read_host_table(file, part, db, false);
		read_host_table(file, part, db, true);
	} else if (db) {
		read_device_table(file, part, db);
	}
	if (db)
		database_status(db);
	close_input(file, in);
}
