/* The values of a row, as the types that readers need. SQLite lets any column hold any type. */
#include <inttypes.h>
#include <math.h>

#include "containers/sqlite/database-cursor.h"
#include "sink/args.h"

#define EXACT_REALS 9007199254740992.0

static const char *
name_of(struct rows *rows, int column)
{
	const char *name = cursor_of(rows)->wanted[column].name;

	return name ? name : "a missing column";
}

int64_t
rows_convert(struct rows *rows, int column, bool needed)
{
	const struct cell *cell = &rows->cells[column];
	const char *name = name_of(rows, column);
	int64_t value = NO_NUMBER;

	if (cell->type == CELL_NULL || (cell->type == CELL_TEXT && !cell->text.len)) {
		if (needed)
			rows_fail(rows, "%s has no value", name);
	} else if (cell->type == CELL_TEXT) {
		if (num_int_padded(cell->text, &value))
			return value;
		rows_fail(rows, "%s is text, not a whole number", name);
		return NO_NUMBER;
	} else if (fabs(cell->real) < EXACT_REALS && cell->real == floor(cell->real)) {
		value = (int64_t)cell->real;
	} else {
		rows_fail(rows, "%s is the real number %.17g, not an exact whole one", name,
		          cell->real);
	}
	return value;
}

struct str
rows_text(struct rows *rows, int column)
{
	const struct cell *cell = &rows->cells[column];
	struct buf *text = &cursor_of(rows)->wanted[column].text;

	if (cell->type == CELL_TEXT)
		return cell->text;
	text->len = 0;
	if (cell->type == CELL_INT)
		buf_add_int(text, cell->whole);
	else if (cell->type == CELL_REAL)
		number_put_real(text, cell->real);
	return buf_str(text);
}

bool
rows_number(struct rows *rows, int column, struct number *number)
{
	const struct cell *cell = &rows->cells[column];

	if (cell->type != CELL_TEXT) {
		*number = cell->type == CELL_INT ? number_whole(cell->whole)
		                                 : number_real(cell->real);
		return cell->type != CELL_NULL;
	}
	struct str text = text_trim(cell->text);

	if (!text.len || number_parse(text, number))
		return text.len;
	*number = number_real(NAN);
	return words_not_finite(text) ||
	       rows_fail(rows, "%s is text, not a number", name_of(rows, column));
}

bool
rows_put_number(struct rows *rows, int column, struct buf *to, struct sink *out)
{
	struct number number;

	if (!rows_number(rows, column, &number))
		return false;
	if (number.is_real && !isfinite(number.real))
		sink_repair(out, NOT_FINITE);
	else
		number_put(to, number);
	return true;
}

void
rows_add_key(struct rows *rows, int column, struct buf *args)
{
	struct wanted *wanted = &cursor_of(rows)->wanted[column];

	if (!wanted->key.len)
		json_key(&wanted->key, str_from(wanted->name));
	char *at = buf_room(args, wanted->key.len);

	/* Both buffers have slack, and a copy of fixed size needs no call. */
	if (wanted->key.len <= 32)
		memcpy(at, wanted->key.ptr, 32);
	else
		memcpy(at, wanted->key.ptr, wanted->key.len);
	*at = args->len ? ',' : '{';
	args->len += wanted->key.len;
}

void
rows_add_arg(struct rows *rows, int column, struct buf *args, const char *key, struct sink *out)
{
	const struct cell *cell = &rows->cells[column];

	if (cell->type == CELL_NULL || (cell->type == CELL_REAL && !isfinite(cell->real)))
		return;
	if (key)
		json_key(args, str_from(key));
	else
		rows_add_key(rows, column, args);
	if (cell->type == CELL_INT)
		buf_add_int(args, cell->whole);
	else if (cell->type == CELL_REAL)
		number_put_real(args, cell->real);
	else
		args_put_text(out, args, cell->text);
}

bool
rows_span(struct rows *rows, int start, int end, struct event *event)
{
	int64_t last = rows_int(rows, end);

	event->ts = rows_need(rows, start);
	event->dur = 0;
	event->unended = last == NO_NUMBER;
	if (!rows->bad && !event->unended && __builtin_sub_overflow(last, event->ts, &event->dur))
		rows_fail(rows, "a slice at %" PRId64 " ns is longer than 64 bits hold", event->ts);
	return !rows->bad;
}
