#include "undecided.h"

#include "mem.h"

#define MOST_HELD (1 << 20)

struct choice {
	uint64_t call;
	int64_t call_end;
	size_t start, other, end; /* the offsets of the two forms, and of what follows */
	bool is_withdrawn;
};

/* Returns the offset after the line. */
static size_t
hold(struct undecided *held, struct rec *in)
{
	rec_format(in, &held->lines, -1);
	buf_add_char(&held->lines, '\n');
	return held->dropped + held->lines.len;
}

void
undecided_pass(struct undecided *held, struct rec *in)
{
	if (held->count)
		hold(held, in);
	else
		rec_pass(in);
}

void
undecided_offer(struct undecided *held, struct rec *in, uint64_t call, int64_t end)
{
	struct choice choice = {
		.call = call, .call_end = end, .start = held->dropped + held->lines.len};

	choice.other = hold(held, in);
	MEM_ROOM(held->choices, held->count, held->cap);
	held->choices[held->count++] = choice;
}

void
undecided_offer_other(struct undecided *held, struct rec *in)
{
	held->choices[held->count - 1].end = hold(held, in);
}

void
undecided_withdraw(struct undecided *held, uint64_t call)
{
	for (size_t i = held->first; i < held->count; i++)
		held->choices[i].is_withdrawn |= held->choices[i].call == call;
}

static void
write_lines(const struct undecided *held, size_t start, size_t end)
{
	if (start == end)
		return;
	out_str((struct str){held->lines.ptr + (start - held->dropped), end - start - 1});
	out_line();
}

/* Moves what is held to the front, once that is no more than what was written. */
static void
drop_written(struct undecided *held)
{
	size_t done = held->written - held->dropped;

	if (done < held->lines.len - done)
		return;
	memmove(held->lines.ptr, held->lines.ptr + done, held->lines.len -= done);
	held->dropped = held->written;
	held->count -= held->first;
	memmove(held->choices, held->choices + held->first, held->count * sizeof *held->choices);
	held->first = 0;
}

void
undecided_advance(struct undecided *held, int64_t now)
{
	size_t all = held->dropped + held->lines.len;

	if (!held->count)
		return;
	for (; held->first < held->count; held->first++) {
		const struct choice *choice = &held->choices[held->first];

		if (!choice->is_withdrawn && choice->call_end > now) {
			if (all - choice->start <= MOST_HELD)
				break;
			undecided_withdraw(held, choice->call);
		}
		write_lines(held, held->written, choice->start);
		if (choice->is_withdrawn)
			write_lines(held, choice->other, choice->end);
		else
			write_lines(held, choice->start, choice->other);
		held->written = choice->end;
	}
	size_t next = held->first < held->count ? held->choices[held->first].start : all;

	write_lines(held, held->written, next);
	held->written = next;
	drop_written(held);
}

void
undecided_finish(struct undecided *held)
{
	undecided_advance(held, INT64_MAX);
	buf_free(&held->lines);
	mem_free(held->choices);
}
