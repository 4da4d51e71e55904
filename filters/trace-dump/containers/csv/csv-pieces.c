#include "containers/csv/csv-pieces.h"

#include "base/cache.h"
#include "base/table.h"
#include "input/pieces.h"
#include "mem.h"
#include "record/spreadsheet-rules.h"

#define MOST_NAME_BYTES ((size_t)128 * 1024)
/* A cell takes 12 bytes, so a piece of little but separators is not split to its end. */
#define LEAST_BYTES_A_CELL 2
/* A line inside a quoted cell may look like the start of a row that runs on for long. */
#define MOST_PASSES 4
#define ROWS_FETCHED_AHEAD 6

struct settings {
	char separator;
	size_t width, least_width;
	struct csv_ahead ahead;
};

struct split_row {
	const char *text;     /* where its cells lie */
	uint32_t start, next; /* in the piece */
	uint16_t lines, count;
	uint32_t draft, draft_len; /* in the digest; the length is 0 for none */
	void *memo;
};

/* Each row has `width` spans and numbers. */
struct digest {
	struct split_row *rows;
	size_t count, cap, taken;
	struct csv_span *spans;
	int64_t *numbers;
	struct buf copies, drafts, draft;
	struct csv_row row;
	struct table memos;
};

/* Cells that lost their doubled quotes are not in the text. The buffer has room for them all. */
static const char *
keep_copies(struct digest *digest)
{
	const char *kept = digest->copies.ptr + digest->copies.len;

	buf_add(&digest->copies, buf_str(&digest->row.copies));
	return kept;
}

/* One with a sign is left to the reader. */
static inline int64_t
number_in(struct str cell)
{
	int64_t number = *cell.ptr - '0';

	if (!cell.len || (uint64_t)number > 9)
		return NO_NUMBER;
	return cell.len == 1 || num_int_padded(cell, &number) ? number : NO_NUMBER;
}

static void
write_draft(struct digest *digest, const struct csv_ahead *ahead, const struct str *cells,
            const int64_t *numbers, struct split_row *row)
{
	int64_t chosen[CSV_MOST_DRAFTED];

	for (size_t i = 0; i < ahead->draft_count; i++) {
		int col = ahead->draft_cols[i];

		chosen[i] = col < 0 ? NO_NUMBER : numbers[col];
		if (chosen[i] == NO_NUMBER && col >= 0 && cells[col].len)
			return;
	}
	digest->draft.len = 0;
	ahead->draft(&digest->draft, chosen);
	row->draft = (uint32_t)digest->drafts.len;
	row->draft_len = (uint32_t)digest->draft.len;
	buf_add(&digest->drafts, buf_str(&digest->draft));
}

static void
keep_row(struct digest *digest, const struct settings *settings, struct str line, size_t start)
{
	const struct csv_row *split = &digest->row;
	const struct csv_ahead *ahead = &settings->ahead;
	const struct str *cells = split->cells;
	const char *text = cells[0].ptr == split->copies.ptr ? split->copies.ptr : line.ptr;
	size_t count = MIN(split->count, settings->width);
	struct csv_span *spans = digest->spans + digest->count * settings->width;
	int64_t *numbers = digest->numbers + digest->count * settings->width;
	struct split_row *row = &digest->rows[digest->count++];

	*row = (struct split_row){.text = text == line.ptr ? text : keep_copies(digest),
	                          .start = (uint32_t)start,
	                          .next = (uint32_t)(start + line.len),
	                          .lines = (uint16_t)(1 + split->inner_lines),
	                          .count = (uint16_t)count};
	for (size_t i = 0; i < count; i++) {
		spans[i] =
			(struct csv_span){(uint16_t)(cells[i].ptr - text), (uint16_t)cells[i].len};
		numbers[i] = number_in(cells[i]);
	}
	if (ahead->memo_size)
		row->memo = table_get(&digest->memos, cells[ahead->memo_col], NULL);
	if (ahead->draft)
		write_draft(digest, ahead, cells, numbers, row);
}

static void
clear(struct digest *digest, const struct piece *piece, const struct settings *settings)
{
	if (!digest->cap) {
		digest->cap = piece->len / LEAST_BYTES_A_CELL / settings->width + 1;
		size_t cells = digest->cap * settings->width;

		digest->rows = mem_resize(NULL, digest->cap, sizeof *digest->rows);
		digest->spans = mem_resize(NULL, cells, sizeof *digest->spans);
		digest->numbers = mem_resize(NULL, cells, sizeof *digest->numbers);
		digest->row.separator = settings->separator;
		digest->memos.value_size = settings->ahead.memo_size;
		buf_room(&digest->copies, piece->text.len);
	}
	if (digest->memos.arena.total > MOST_NAME_BYTES)
		table_free(&digest->memos);
	digest->count = digest->taken = digest->copies.len = digest->drafts.len = 0;
}

/* A row may start at the first byte, or after any line end that no row so far has taken in. */
static void
digest_piece(const struct piece *piece, const void *argument)
{
	const struct settings *settings = argument;
	struct digest *digest = piece->digest;
	struct csv_row *row = &digest->row;
	size_t wasted = 0;

	clear(digest, piece, settings);
	for (size_t at = 0, next; at < piece->len && digest->count < digest->cap &&
	                          wasted < MOST_PASSES * piece->text.len;
	     at = next) {
		struct str text = str_after(piece->text, at);
		bool sound = csv_row_split(row, text) == CSV_ROW_WHOLE &&
		             row->len + 2 <= MIN(text.len, UINT16_MAX) &&
		             csv_row_fits(row, settings->least_width, settings->width) &&
		             !csv_row_is_blank_from(row, 0) && !spreadsheet_is_total(row->cells[0]);
		size_t len = sound ? row->len : csv_line_length(text);

		next = at + len + csv_line_end_length(str_after(text, len));
		if (sound)
			keep_row(digest, settings, (struct str){text.ptr, next - at}, at);
		else
			wasted += row->len;
	}
}

static void
free_digest(void *state)
{
	struct digest *digest = state;

	mem_free(digest->rows);
	mem_free(digest->spans);
	mem_free(digest->numbers);
	buf_free(&digest->copies);
	buf_free(&digest->drafts);
	buf_free(&digest->draft);
	csv_row_free(&digest->row);
	table_free(&digest->memos);
}

static void
start_pieces(struct csv_table *table)
{
	static const struct piece_reader reader = {.digest_size = sizeof(struct digest),
	                                           .digest = digest_piece,
	                                           .free_digest = free_digest};
	const struct settings settings = {table->row.separator, (size_t)table->width,
	                                  csv_table_least_width(table), table->ahead};

	pieces_start(table->in, &reader, KEY_OF(settings));
	table->in_pieces = true;
}

/* GCC drops a call that does nothing but fetch. */
__attribute__((always_inline)) static inline void
fetch_row(const struct digest *digest, size_t index, size_t width)
{
	const struct split_row *row = &digest->rows[index];

	cache_fetch(row->text, row->next - row->start);
	cache_fetch(digest->spans + index * width, width * sizeof *digest->spans);
	cache_fetch(digest->numbers + index * width, width * sizeof *digest->numbers);
	cache_fetch(buf_str(&digest->drafts).ptr + row->draft, row->draft_len);
}

bool
csv_pieces_take(struct csv_table *table)
{
	struct input *in = table->in;

	if (!table->in_pieces && pieces_pay(in))
		start_pieces(table);
	const struct piece *piece = table->in_pieces ? pieces_here(in) : NULL;

	if (!piece)
		return false;
	struct digest *digest = piece->digest;
	uint64_t place = input_offset(in) - piece->offset;

	while (digest->taken < digest->count && digest->rows[digest->taken].start < place)
		digest->taken++;
	if (digest->taken == digest->count || digest->rows[digest->taken].start != place)
		return false;
	const struct split_row *row = &digest->rows[digest->taken];
	size_t first_cell = digest->taken++ * (size_t)table->width;

	table->text = row->text;
	table->spans = digest->spans + first_cell;
	table->numbers = digest->numbers + first_cell;
	table->count = row->count;
	table->memo = row->memo;
	table->draft = (struct str){buf_str(&digest->drafts).ptr + row->draft, row->draft_len};
	table->line += row->lines;
	pieces_skip_to(in, piece->offset + row->next);
	if (digest->taken + ROWS_FETCHED_AHEAD < digest->count)
		fetch_row(digest, digest->taken + ROWS_FETCHED_AHEAD, (size_t)table->width);
	return true;
}

struct str
csv_table_peek(struct csv_table *table, size_t want)
{
	struct input *in = table->in;
	const struct piece *piece = table->in_pieces ? pieces_here(in) : NULL;

	return piece ? str_after(piece->text, (size_t)(input_offset(in) - piece->offset))
	             : input_peek(in, want);
}
