#include "graph/notes.h"

#define CELL 64

struct notes
notes_new(size_t memory)
{
	return (struct notes){.cells = disk_array_new(CELL, memory),
	                      .cell_count = 1,
	                      .recent = TABLE_OF(uint32_t),
	                      .recent_memory = memory / 8};
}

uint32_t
notes_keep(struct notes *notes, const struct rec *in, const struct str *fields, size_t count)
{
	char *start = buf_room(&notes->text, CELL + in->line.len);
	char *at = start + count * sizeof(uint32_t);
	bool fresh;

	for (size_t i = 0; i < count; i++) {
		memcpy(start + i * sizeof(uint32_t), &(uint32_t){(uint32_t)fields[i].len},
		       sizeof(uint32_t));
		if (fields[i].len)
			at = str_copy_padded(at, fields[i]);
	}
	if (notes->recent.arena.total > notes->recent_memory)
		table_free(&notes->recent);
	uint32_t *first = table_get(&notes->recent, str_between(start, at), &fresh);

	if (!fresh)
		return *first;
	if (notes->cell_count > UINT32_MAX - REC_MAX_LINE)
		rec_fail(in, "too many different names; take a part with trace-window");
	for (*first = notes->cell_count; start < at; start += CELL)
		memcpy(disk_array_edit(&notes->cells, notes->cell_count++), start, CELL);
	return *first;
}

void
notes_recall(struct notes *notes, uint32_t note, struct buf *text, struct str *fields, size_t count)
{
	const uint32_t *lens = disk_array_get(&notes->cells, note);
	size_t size = count * sizeof *lens;

	for (size_t i = 0; i < count; i++)
		size += fields[i].len = lens[i];
	char *at = buf_room(text, size);

	for (size_t done = 0; done < size; done += CELL)
		memcpy(at + done, disk_array_get(&notes->cells, note++), CELL);
	at += count * sizeof *lens;
	for (size_t i = 0; i < count; at += fields[i++].len)
		fields[i].ptr = at;
}
