/* The host processes of a trace, which own the streams of its devices and have the ranks. */
#include "formats/chrome/chrome.h"

static struct chrome_process *
new_process(struct chrome *chrome)
{
	struct chrome_process *process = sink_alloc(chrome->out, sizeof *process);

	process->rank = NO_NUMBER;
	process->number = (uint32_t)chrome->processes.count;
	return process;
}

void
chrome_start_processes(struct chrome *chrome)
{
	chrome->processes = TABLE_OF(struct chrome_process *);
	chrome->owners = TABLE_OF(struct chrome_process *);
	chrome->processes_by_pid = TABLE_OF(struct chrome_process *);
	chrome->process = new_process(chrome);
}

struct chrome_process *
chrome_enter_process(struct chrome *chrome, struct str key)
{
	struct chrome_process **known = table_find(&chrome->processes, key);

	if (known)
		return chrome->process = *known;
	/* The first takes over the streams that came before it. */
	if (chrome->processes.count)
		chrome->process = new_process(chrome);
	*(struct chrome_process **)table_get(&chrome->processes, key, NULL) = chrome->process;
	return chrome->process;
}

void
chrome_claim_pid(struct chrome *chrome, struct str pid)
{
	*(struct chrome_process **)table_get(&chrome->processes_by_pid, pid, NULL) =
		chrome->process;
}

struct chrome_process *
chrome_process_of_pid(const struct chrome *chrome, struct str pid)
{
	struct chrome_process **process = table_find(&chrome->processes_by_pid, pid);

	return process ? *process : NULL;
}

void
chrome_enter_host(struct chrome *chrome, struct str pid)
{
	if (chrome->process->pid.ptr && str_eq(chrome->process->pid, pid))
		return;
	struct chrome_process *process = chrome_enter_process(chrome, pid);

	if (!process->pid.ptr)
		process->pid = sink_keep(chrome->out, pid);
	chrome_claim_pid(chrome, pid);
}

void
chrome_give_track(struct chrome *chrome, const struct track *track, struct chrome_process *owner)
{
	*(struct chrome_process **)table_get(&chrome->owners, KEY_OF(track->index), NULL) = owner;
}

const struct chrome_process *
chrome_owner(const struct chrome *chrome, const struct track *track)
{
	struct chrome_process **owner = table_find(&chrome->owners, KEY_OF(track->index));

	return owner ? *owner : NULL;
}

void
chrome_free_processes(struct chrome *chrome)
{
	table_free(&chrome->processes);
	table_free(&chrome->processes_by_pid);
	table_free(&chrome->owners);
}
