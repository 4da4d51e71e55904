#include "sweep.h"

#include "mem.h"
#include "record/held-records.h"

static void
end_interval(const struct sweeper *sweeper, const struct interval *interval, enum figure figure)
{
	if (!interval->account)
		return;
	char *at = sorter_add(sweeper->intervals, sorter_key(interval->start), 1, sizeof *interval);

	*at = (char)figure;
	memcpy(at + 1, interval, sizeof *interval);
}

static inline void
book(const struct sweeper *sweeper, struct device *device, enum figure figure,
     struct account *account, int64_t until)
{
	struct interval *interval = &device->intervals[figure];

	account->figures[figure] += (int128)until - device->now;
	if (!sweeper->intervals)
		return;
	if (interval->account != account || interval->end != device->now) {
		end_interval(sweeper, interval, figure);
		*interval = (struct interval){.start = device->now, .account = account};
	}
	interval->end = until;
}

/* The account that a class owes the next moment to, or NULL; `until` is cut to its claim. */
static inline struct account *
running(struct claims *claims, int64_t now, int64_t *until)
{
	while (claims->first < claims->count && claims->list[claims->first].end <= now)
		claims->first++;
	if (claims->first == claims->count)
		return NULL;
	*until = MIN(*until, claims->list[claims->first].end);
	return claims->list[claims->first].account;
}

static void
settle_waiting(const struct sweeper *sweeper, struct device *device)
{
	while (device->waiting_ends.count && device->waiting_ends.items[0].key <= device->now) {
		struct waiting *waiting = &device->waiting[heap_pop(&device->waiting_ends).value];

		held_settle(sweeper->held, waiting->ticket,
		            (int64_t)(device->exposed - waiting->exposed_before));
		heap_push(&device->free_waiting, waiting - device->waiting, 0);
	}
}

void
sweep_until(const struct sweeper *sweeper, struct device *device, int64_t until)
{
	while (device->now < until) {
		int64_t next = device->waiting_ends.count
		                       ? MIN(until, device->waiting_ends.items[0].key)
		                       : until;
		struct account *compute =
			running(&device->claims[WORK_COMPUTE], device->now, &next);
		struct account *comm = running(&device->claims[WORK_COMM], device->now, &next);
		struct account *memory = running(&device->claims[WORK_MEMORY], device->now, &next);

		if (!compute && !comm && !memory)
			return;
		if (compute)
			book(sweeper, device, COMPUTE, compute, next);
		if (comm) {
			book(sweeper, device, COMM, comm, next);
			book(sweeper, device, compute ? OVERLAP : EXPOSED, comm, next);
			device->exposed += compute ? 0 : (uint64_t)next - (uint64_t)device->now;
		}
		if (!compute && !comm)
			book(sweeper, device, MEMORY, memory, next);
		device->now = next;
		settle_waiting(sweeper, device);
	}
}

static void
add_claim(struct claims *claims, struct claim claim)
{
	if (claims->first > claims->count / 2) {
		claims->count -= claims->first;
		memmove(claims->list, claims->list + claims->first, claims->count * sizeof claim);
		claims->first = 0;
	}
	if (claims->count && claims->list[claims->count - 1].end >= claim.end)
		return;
	if (claims->count > claims->first &&
	    claims->list[claims->count - 1].account == claim.account)
		claims->count--;
	MEM_ROOM(claims->list, claims->count, claims->cap);
	claims->list[claims->count++] = claim;
}

void
sweep_add(const struct sweeper *sweeper, struct device *device, struct span span, enum work work,
          struct account *account)
{
	if (!device->started)
		device->now = span.start;
	device->started = true;
	sweep_until(sweeper, device, span.start);
	if (device->now < span.start)
		book(sweeper, device, IDLE, account, span.start);
	device->now = span.start;
	if (!account->count++)
		account->first_start = account->last_end = span.start;
	account->last_end = MAX(account->last_end, span.end);
	if (span.end > span.start)
		add_claim(&device->claims[work], (struct claim){span.end, account});
}

void
sweep_watch(struct device *device, int64_t end, uint64_t ticket)
{
	size_t slot = device->free_waiting.count ? (size_t)heap_pop(&device->free_waiting).key
	                                         : device->waiting_ends.count;

	MEM_ROOM(device->waiting, slot, device->waiting_cap);
	device->waiting[slot] = (struct waiting){ticket, device->exposed};
	heap_push(&device->waiting_ends, end, slot);
}

void
sweep_finish(const struct sweeper *sweeper, struct device *device)
{
	sweep_until(sweeper, device, INT64_MAX);
	for (enum figure figure = 0; figure < FIGURES; figure++)
		end_interval(sweeper, &device->intervals[figure], figure);
}
