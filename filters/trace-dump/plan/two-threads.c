#include "plan/two-threads.h"

#include <setjmp.h>
#include <stdio.h>
#include <sys/stat.h>

#include "input/thread.h"
#include "input/warning.h"
#include "mem.h"
#include "msg.h"

#define WORTH_A_THREAD ((uint64_t)1 << 20)

struct half {
	struct sources sources;
	struct plan plan;
	struct buf notes; /* each with a NUL after it */
	struct warnings warnings;
	struct buf check_marker, failure_marker;
	char trouble[MSG_LONGEST];
	jmp_buf stop;
};

static _Thread_local struct half *this_half;

static void
hold_message(const char *text, bool fatal)
{
	if (fatal) {
		snprintf(this_half->trouble, sizeof this_half->trouble, "%s", text);
		longjmp(this_half->stop, 1);
	}
	buf_add_bytes(&this_half->notes, text, strlen(text) + 1);
}

static void
hold_marker(struct str marker, bool fatal)
{
	struct buf *held = fatal ? &this_half->failure_marker : &this_half->check_marker;

	held->len = 0;
	buf_add(held, marker);
	if (fatal)
		longjmp(this_half->stop, 1);
}

static void *
read_half(void *half)
{
	this_half = half;
	msg_holder = hold_message;
	out_marker_holder = hold_marker;
	if (!setjmp(this_half->stop))
		sources_read(&this_half->sources, &this_half->plan);
	msg_holder = NULL;
	out_marker_holder = NULL;
	this_half->warnings = warnings_kept;
	warnings_kept = (struct warnings){0};
	return NULL;
}

/* 0 for what must wait its turn: a pipe, and a database, whose reader needs memory of its own. */
static uint64_t
weigh(const struct plan_item *item)
{
	const struct reader *likely = reader_by_ending(item->path, false);
	struct stat status;

	if (strcmp(item->path, "-") == 0 || stat(item->path, &status) != 0 ||
	    !S_ISREG(status.st_mode) || (likely && likely->reads_database))
		return 0;
	return (uint64_t)status.st_size + 1;
}

/* Where the second half starts, between two runs; the plan's end if there should be none. */
static size_t
find_middle(const struct plan *plan)
{
	uint64_t total = 0, later = 0, best = WORTH_A_THREAD;
	size_t middle = plan->count;

	for (size_t i = 0; i < plan->count; i++)
		total += weigh(&plan->items[i]);
	for (size_t i = plan->count; i-- > 1;) {
		uint64_t weight = weigh(&plan->items[i]);

		later += weight;
		if (!weight || later > total)
			break;
		if (plan->items[i].run != plan->items[i - 1].run &&
		    MIN(later, total - later) > best) {
			best = MIN(later, total - later);
			middle = i;
		}
	}
	return middle;
}

static void
join_half(struct sources *sources, struct half *half)
{
	sink_match_header(sources->out, half->sources.out);
	for (size_t at = 0; at < half->notes.len; at += strlen(half->notes.ptr + at) + 1)
		msg_note("%s", half->notes.ptr + at);
	if (*half->trouble)
		msg_fail("%s", half->trouble);
	if (half->failure_marker.len)
		out_abort(buf_str(&half->failure_marker));
	if (half->check_marker.len)
		out_check_failed(buf_str(&half->check_marker));
	warning_take_over(&half->warnings);
	sources->failed |= half->sources.failed;
	sources->traces += half->sources.traces;
}

struct sink *
two_threads_read(struct sources *sources, const struct plan *plan, struct sink_options options)
{
	size_t middle = thread_pays() ? find_middle(plan) : plan->count;
	pthread_t thread;

	options.memory /= middle < plan->count ? 2 : 1;
	sources->out = sink_new(&options);
	if (middle == plan->count) {
		sources_read(sources, plan);
		return NULL;
	}
	struct half *half = sink_alloc(sources->out, sizeof *half);

	half->sources = *sources;
	half->sources.out = sink_new(&options);
	half->plan = (struct plan){.items = plan->items + middle, .count = plan->count - middle};
	bool started = thread_start(&thread, read_half, half);

	sources_read(sources, &(struct plan){.items = plan->items, .count = middle});
	if (started)
		pthread_join(thread, NULL);
	else
		read_half(half);
	join_half(sources, half);
	buf_free(&half->notes);
	buf_free(&half->check_marker);
	return half->sources.out;
}
