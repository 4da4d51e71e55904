#include "formats/process-ranks.h"

#include <stdlib.h>

#include "input/warning.h"
#include "mem.h"

static int
compare_owners(const void *left, const void *right)
{
	const struct track_owner *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (a->scope > b->scope) - (a->scope < b->scope);
}

/* Sorts them and drops repeats; returns how many are left. */
static size_t
sort_owners(struct track_owner *owners, size_t count)
{
	size_t kept = 0;

	qsort(owners, count, sizeof *owners, compare_owners);
	for (size_t i = 0; i < count; i++)
		if (!kept || compare_owners(&owners[kept - 1], &owners[i]))
			owners[kept++] = owners[i];
	return kept;
}

void
process_ranks_assign(struct sink *out, const char *file, track_owner_finder *owner_of)
{
	const struct table *tracks = sink_tracks(out);
	struct track_owner *owners = mem_alloc((tracks->count + 1) * sizeof *owners);
	size_t count = 0;
	bool stated = false;

	for (size_t i = 0; i < tracks->count; i++) {
		const struct track *track = tracks->values[i];

		stated |= track->rank != NO_NUMBER;
		owners[count] = owner_of(out, track);
		count += owners[count].communicates;
	}
	count = stated ? 0 : sort_owners(owners, count);
	for (size_t i = 0; count > 1 && i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		const struct track_owner owner = owner_of(out, track),
					 *found = bsearch(&owner, owners, count, sizeof owner,
		                                          compare_owners);

		if (found)
			track->rank = found - owners;
	}
	if (count > 1)
		warning_tell((struct warning){.kind = WARNING_DOUBTFUL, .file = file},
		             "%zu processes state no rank; they were numbered by pid", count);
	mem_free(owners);
}
