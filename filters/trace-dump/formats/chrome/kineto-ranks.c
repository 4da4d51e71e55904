/*
 * Tells apart the processes of a file into which several of PyTorch's traces were merged. Their
 * correlation ids, flow ids and device numbers repeat. A merger marks each event, or does not:
 *
 *	"pid": "[TP01-DP00] 4711"                 SGLang's label
 *	"args": {"rank": 1, "pid_raw": 4711}      TraceLens
 *	"pid": 4711                               lists of events that were just joined
 */
#include <stdlib.h>

#include "base/cache.h"
#include "base/units.h"
#include "formats/chrome/kineto-internal.h"
#include "input/warning.h"
#include "mem.h"

#define RECENT_CALLS 8192

struct id_range {
	int64_t least, most;
};

struct kineto_call {
	int64_t correlation;
	struct chrome_process *process;
};

/* The axes of parallelism in a label, the slowest to change first. */
enum { AXIS_DP, AXIS_PP, AXIS_TP, AXIS_EP, AXES };

/* A process's `note`. */
struct member {
	int64_t order[AXES];   /* from its label, or its pid alone */
	struct id_range taken; /* the ids of the traces that were whole before its own began */
	bool has_work, is_over, communicates;
};

static struct member *
member_of(struct chrome *chrome, struct chrome_process *process)
{
	if (!process->note)
		process->note = sink_alloc(chrome->out, sizeof(struct member));
	return process->note;
}

/* The inside of the brackets; empty if the pid has no label. */
static struct str
label_of(struct str pid)
{
	const char *end = str_starts(pid, "[TP") ? memchr(pid.ptr, ']', pid.len) : NULL;

	return end ? str_between(pid.ptr + 1, end) : STR("");
}

struct str
kineto_own_pid(const struct chrome *chrome)
{
	struct str pid = chrome_pid(chrome), raw = chrome_arg(&chrome->event, "pid_raw");
	size_t label_len = label_of(pid).len;

	return raw.len ? raw : label_len ? str_after(pid, MIN(label_len + 3, pid.len)) : pid;
}

void
kineto_look_for_marks(const struct chrome *chrome, struct kineto_ranks *ranks)
{
	int64_t rank;

	if (label_of(chrome_pid(chrome)).len)
		ranks->marks = MARKS_LABEL;
	else if (chrome_whole_arg(&chrome->event, "rank", &rank))
		ranks->marks =
			chrome_arg(&chrome->event, "pid_raw").len ? MARKS_RANK_AND_PID : MARKS_RANK;
}

static void
read_label(struct member *member, struct str label)
{
	static const char *const axes[AXES] = {"DP", "PP", "TP", "EP"};

	for (struct str part; str_split(&label, '-', &part);)
		for (size_t i = 0; i < AXES; i++)
			if (str_starts(part, axes[i]))
				units_decimal(str_after(part, 2), 0, &member->order[i]);
}

void
kineto_follow_mark(struct chrome *chrome, const struct kineto_ranks *ranks)
{
	struct str pid = chrome_pid(chrome), label = label_of(pid);
	int64_t rank;

	if (ranks->marks == MARKS_LABEL && label.len) {
		struct chrome_process *process = chrome_enter_process(chrome, label);

		if (!process->note)
			read_label(member_of(chrome, process), label);
	} else if (ranks->marks != MARKS_LABEL && chrome_whole_arg(&chrome->event, "rank", &rank) &&
	           rank >= 0) {
		chrome_enter_process(chrome, KEY_OF(rank))->rank = rank;
	} else {
		struct chrome_process *process = chrome_process_of_pid(chrome, pid);

		chrome->process = process ? process : chrome->process;
		return;
	}
	chrome_claim_pid(chrome, pid);
}

void
kineto_enter_host(struct chrome *chrome, struct kineto_ranks *ranks, const struct event *event)
{
	struct chrome_process *before = ranks->host;
	size_t known = chrome->processes.count;

	if (ranks->marks) {
		if (!chrome->process->pid.ptr)
			chrome->process->pid = event->track->pid;
		return;
	}
	chrome_enter_host(chrome, event->track->pid);
	ranks->host = chrome->process;
	struct member *member = member_of(chrome, ranks->host);

	member->is_over = false;
	if (!before || chrome->processes.count == known)
		return;
	/* A file in order of time mixes its processes. In any other, one trace follows another. */
	if (member_of(chrome, before)->has_work && ranks->went_back) {
		member_of(chrome, before)->is_over = true;
		member->taken = (struct id_range){ranks->least_id, ranks->most_id};
	}
}

static struct kineto_call *
recent_call(struct chrome *chrome, struct kineto_ranks *ranks, int64_t correlation)
{
	if (!ranks->calls)
		ranks->calls = sink_alloc(chrome->out, RECENT_CALLS * sizeof *ranks->calls);
	return &ranks->calls[(uint64_t)correlation % RECENT_CALLS];
}

static bool
is_live(const struct chrome_process *process)
{
	return process && !((const struct member *)process->note)->is_over;
}

void
kineto_enter_owner(struct chrome *chrome, struct kineto_ranks *ranks, int64_t correlation)
{
	if (ranks->marks)
		return;
	if (chrome->processes.count > 1) {
		const struct kineto_call *call = recent_call(chrome, ranks, correlation);
		struct chrome_process *last = chrome_process_of_pid(chrome, chrome_pid(chrome));

		chrome->process = call->correlation == correlation && is_live(call->process)
		                          ? call->process
		                  : is_live(last) ? last
		                                  : ranks->host;
	}
	struct member *member = member_of(chrome, chrome->process);

	if (!member->has_work || chrome->processes.count > 1)
		chrome_claim_pid(chrome, chrome_pid(chrome));
	member->has_work = true;
}

/* True if an earlier trace in the file may have used the id too. */
static bool
note_id(struct chrome *chrome, struct kineto_ranks *ranks, int64_t id, bool is_call)
{
	const struct id_range *taken = &member_of(chrome, chrome->process)->taken;
	bool is_taken = id >= taken->least && id <= taken->most;

	if (is_call) {
		struct kineto_call *call = recent_call(chrome, ranks, id);

		/* Ids mostly rise by a few at a time. */
		cache_fetch(&ranks->calls[((uint64_t)id + 64) % RECENT_CALLS], 2 * CACHE_LINE);
		ranks->ids_clash |= call->correlation == id && call->process != chrome->process &&
		                    !is_taken && is_live(call->process);
		*call = (struct kineto_call){id, chrome->process};
	}
	if (ranks->most_id || is_call) {
		ranks->least_id = ranks->most_id ? MIN(ranks->least_id, id) : id;
		ranks->most_id = MAX(ranks->most_id, id);
	}
	return is_taken;
}

struct str
kineto_launch(struct chrome *chrome, struct kineto_ranks *ranks, int64_t correlation, bool is_call)
{
	bool is_shared = ranks->marks ? chrome->process->number > 0
	                              : note_id(chrome, ranks, correlation, is_call);

	chrome->link.len = 0;
	link_add_number(&chrome->link, LINK_LAUNCH, is_call, (uint64_t)correlation);
	if (is_shared) {
		buf_add_char(&chrome->link, '.');
		buf_add_int(&chrome->link, chrome->process->number);
	}
	return buf_str(&chrome->link);
}

void
kineto_join_group(struct chrome *chrome, struct kineto_ranks *ranks)
{
	bool fresh;

	if (ranks->marks)
		return;
	ranks->groups.value_size = sizeof(uint32_t);
	uint32_t *first = table_get(&ranks->groups,
	                            chrome_arg(&chrome->event, "Process Group Ranks"), &fresh);

	if (fresh)
		*first = chrome->process->number;
	ranks->share_group |= *first != chrome->process->number;
	member_of(chrome, chrome->process)->communicates = true;
}

static int
compare_processes(const void *left, const void *right)
{
	const struct chrome_process *a = *(struct chrome_process *const *)left,
				    *b = *(struct chrome_process *const *)right;
	const struct member *first = a->note, *second = b->note;

	for (size_t i = 0; i < AXES; i++)
		if (first->order[i] != second->order[i])
			return first->order[i] < second->order[i] ? -1 : 1;
	return a->number < b->number ? -1 : 1;
}

static void
warn(const struct chrome *chrome, const char *doubt)
{
	warning_tell((struct warning){.kind = WARNING_DOUBTFUL, .file = chrome->in->name}, "%s",
	             doubt);
}

/* Where the labels are of one group of tensor parallelism, their numbers are the ranks. */
static bool
take_tp_ranks(struct chrome_process **sorted, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		sorted[i]->rank = ((const struct member *)sorted[i]->note)->order[AXIS_TP];
		if (i && sorted[i]->rank <= sorted[i - 1]->rank)
			return false;
	}
	return true;
}

static void
number_processes(struct chrome *chrome, bool labelled)
{
	struct chrome_process **sorted =
		sink_alloc(chrome->out, chrome->processes.count * sizeof(struct chrome_process *));
	size_t count = 0;

	for (size_t i = 0; i < chrome->processes.count; i++) {
		struct chrome_process *process =
			*(struct chrome_process **)chrome->processes.values[i];
		struct member *member = member_of(chrome, process);

		if (!labelled)
			units_decimal(process->pid, 0, &member->order[0]);
		if (labelled || member->communicates)
			sorted[count++] = process;
	}
	qsort(sorted, count, sizeof(struct chrome_process *), compare_processes);
	if (labelled && take_tp_ranks(sorted, count))
		return;
	for (size_t i = 0; i < count; i++)
		sorted[i]->rank = (int64_t)i;
	warn(chrome, labelled ? "the labels state no global rank; the processes were numbered in "
	                        "order of DP, PP and TP"
	                      : "several processes share a group but state no rank; they were "
	                        "numbered in order of pid");
}

void
kineto_finish_ranks(struct chrome *chrome, struct kineto_ranks *ranks)
{
	/* A lone process with such an argument may mean something else by it. */
	if (ranks->marks == MARKS_RANK && chrome->processes.count == 1)
		chrome->process->rank = NO_NUMBER;
	/* A label's rank is in a group, and that of a lone process is better stated by the file. */
	if (ranks->share_group || (ranks->marks == MARKS_LABEL && chrome->processes.count > 1))
		number_processes(chrome, ranks->marks == MARKS_LABEL);
	/* A merger keeps the first trace's rank for the whole file. */
	if (chrome->processes.count > 1 && (ranks->marks || ranks->share_group))
		sink_set_rank(chrome->out, NO_NUMBER);
	if (ranks->ids_clash)
		warn(chrome, "several processes use the same correlation ids, so a kernel may be "
		             "tied to another's call; give each rank's own file instead");
	table_free(&ranks->groups);
}
