#include "record/held-records.h"

enum state { COMPLETE, WAITING, SETTLED };

/* What precedes a line in the queue. Settling overwrites the part before `gap`. */
struct hold {
	int64_t value;
	uint32_t state;
	uint32_t gap; /* where in the line the value goes */
};

static uint64_t
enqueue(struct disk_queue *queue, struct rec *in, enum state state, int col)
{
	/* The output buffer is free past its end, and the line is made there. */
	size_t start = out_buf.len;
	struct hold hold = {.state = state,
	                    .gap = (uint32_t)(rec_format(in, &out_buf, col) - start)};
	size_t len = out_buf.len - start;
	uint64_t ticket;

	out_buf.len = start;
	char *item = disk_queue_add(queue, sizeof hold + len, &ticket);

	memcpy(item, &hold, sizeof hold);
	memcpy(item + sizeof hold, out_buf.ptr + start, len);
	return ticket;
}

void
held_pass(struct disk_queue *queue, struct rec *in)
{
	if (disk_queue_peek(queue, &(struct str){0}))
		enqueue(queue, in, COMPLETE, -1);
	else
		rec_pass(in);
}

uint64_t
held_hold(struct disk_queue *queue, struct rec *in, int col)
{
	rec_edit(in, col);
	return enqueue(queue, in, WAITING, col);
}

void
held_settle(struct disk_queue *queue, uint64_t ticket, int64_t value)
{
	struct hold hold = {.value = value, .state = SETTLED};

	disk_queue_patch(queue, ticket, &hold, offsetof(struct hold, gap));
}

void
held_drain(struct disk_queue *queue)
{
	struct str item;
	struct hold hold;

	while (disk_queue_peek(queue, &item)) {
		struct str line = str_after(item, sizeof hold);

		memcpy(&hold, item.ptr, sizeof hold);
		if (hold.state == WAITING)
			return;
		if (hold.state == SETTLED) {
			buf_add_bytes(&out_buf, line.ptr, hold.gap);
			buf_add_int(&out_buf, hold.value);
			line = str_after(line, hold.gap);
		}
		out_str(line);
		out_line();
		disk_queue_pop(queue, item);
	}
}
