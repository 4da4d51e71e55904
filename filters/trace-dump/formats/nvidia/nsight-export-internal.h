/* Nsight Systems' SQLite export. */
#ifndef NSIGHT_EXPORT_INTERNAL_H
#define NSIGHT_EXPORT_INTERNAL_H

#include "containers/sqlite/database.h"
#include "formats/nvidia/nsight-internal.h"

struct mpi_call {
	int64_t start, end, name;
};

struct export
{
	struct nsight file;
	struct database *db;
	struct strings *strings;
	struct table last_mpi_calls; /* struct mpi_call, by globalTid */
	struct groups *groups;
};

void export_read_events(struct export *export);
void export_read_counters(struct export *export);

/* nsight-export-groups.c: the communicators of MPI and NCCL. MPI's need the ranks. */
void export_load_groups(struct export *export);
void export_add_mpi_group_size(struct export *export, int64_t thread, int64_t handle, int64_t ts);
/* Adds to the args of an NVTX range what its payload says, if that is one of NCCL's. */
void export_describe_nccl(struct export *export, const struct nsight_row *row, struct str payload);
void export_free_groups(struct export *export);

#endif
