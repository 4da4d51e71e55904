/* Ids count up from 1, so two bits for each do the work. Any other id goes to a table, slowly. */
#include "references.h"

#define MEMORY ((size_t)8 << 20)
#define NEAR_IDS ((uint64_t)1 << 32)
#define USE_BITS 2
#define USES_A_WORD (64 / USE_BITS)

enum { USE_REFERRED = 1, USE_KEPT = 2 };

/* A column with no type may hold a whole number as a real or as text. */
static bool
read_id(sqlite3_value *value, int64_t *id)
{
	int type = sqlite3_value_numeric_type(value);

	*id = sqlite3_value_int64(value);
	return type == SQLITE_INTEGER ||
	       (type == SQLITE_FLOAT && (double)*id == sqlite3_value_double(value));
}

static uint64_t
word_of(int target, int64_t id)
{
	return (uint64_t)id / USES_A_WORD * TARGETS + (uint64_t)target;
}

static uint64_t
shift_of(int64_t id)
{
	return (uint64_t)id % USES_A_WORD * USE_BITS;
}

/* Returns SQLITE_ROW, SQLITE_DONE or the cause of a failure. */
static int
run_far(sqlite3_stmt *statement, int target, int64_t id, int use)
{
	sqlite3_bind_int(statement, 1, target);
	sqlite3_bind_int64(statement, 2, id);
	sqlite3_bind_int(statement, 3, use);
	int result = sqlite3_step(statement);

	sqlite3_reset(statement);
	return result;
}

static void
answer(sqlite3_context *context, int result, bool value)
{
	if (result == SQLITE_ROW || result == SQLITE_DONE)
		sqlite3_result_int(context, value);
	else
		sqlite3_result_error_code(context, result);
}

static void
refer(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct references *references = sqlite3_user_data(context);
	int target = sqlite3_value_int(arguments[0]), kept = sqlite3_value_int(arguments[2]);
	int use = USE_REFERRED | (kept ? USE_KEPT : 0), result = SQLITE_DONE;
	int64_t id;

	(void)count;
	if (!read_id(arguments[1], &id)) {
		if (sqlite3_value_type(arguments[1]) != SQLITE_NULL)
			result = SQLITE_MISMATCH;
	} else if ((uint64_t)id < NEAR_IDS) {
		uint64_t *word = disk_array_edit(&references->uses, word_of(target, id));

		*word |= (uint64_t)use << shift_of(id);
	} else {
		result = run_far(references->add_far, target, id, use);
	}
	answer(context, result, kept);
}

static void
is_abandoned(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct references *references = sqlite3_user_data(context);
	int target = sqlite3_value_int(arguments[0]), result = SQLITE_DONE;
	int64_t id;
	bool is_id = read_id(arguments[1], &id), abandoned = false;

	(void)count;
	if (is_id && (uint64_t)id < NEAR_IDS) {
		const uint64_t *word = disk_array_get(&references->uses, word_of(target, id));

		abandoned = (*word >> shift_of(id) & (USE_REFERRED | USE_KEPT)) == USE_REFERRED;
	} else if (is_id) {
		result = run_far(references->find_far, target, id, USE_REFERRED);
		abandoned = result == SQLITE_ROW;
	}
	answer(context, result, abandoned);
}

bool
references_open(struct references *references, sqlite3 *db)
{
	const int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;

	*references = (struct references){.uses = disk_array_new(sizeof(uint64_t), MEMORY)};
	return !sqlite3_exec(db,
	                     "CREATE TABLE IF NOT EXISTS temp.far (target, id, use, PRIMARY KEY "
	                     "(target, id)) "
	                     "WITHOUT ROWID; DELETE FROM temp.far",
	                     NULL, NULL, NULL) &&
	       !sqlite3_prepare_v2(db,
	                           "INSERT INTO temp.far VALUES (?1, ?2, ?3) "
	                           "ON CONFLICT (target, id) DO UPDATE SET use = use | ?3",
	                           -1, &references->add_far, NULL) &&
	       !sqlite3_prepare_v2(
		       db, "SELECT 1 FROM temp.far WHERE target = ?1 AND id = ?2 AND use = ?3", -1,
		       &references->find_far, NULL) &&
	       !sqlite3_create_function(db, "refer", 3, flags, references, refer, NULL, NULL) &&
	       !sqlite3_create_function(db, "is_abandoned", 2, flags, references, is_abandoned,
	                                NULL, NULL);
}

void
references_close(struct references *references)
{
	sqlite3_finalize(references->add_far);
	sqlite3_finalize(references->find_far);
	disk_array_free(&references->uses);
}
