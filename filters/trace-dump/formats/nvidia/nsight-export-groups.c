/*
 * The communicators of MPI and NCCL. NCCL attaches a payload to its NVTX ranges, which an export
 * has if it was made with --include-blobs=true; NVTX_PAYLOAD_SCHEMA_ENTRIES gives its layout.
 */
#include "formats/nvidia/nsight-export-internal.h"
#include "mem.h"
#include "sink/comm.h"
#include "text/json.h"

#define PAYLOAD_HEADER 32
#define HEADER_DOMAIN 0
#define HEADER_SCHEMA 8

enum member { COMMUNICATOR, BYTES, SIZE, RANK, MEMBERS };

static const struct {
	const char *name;
	size_t width;
} members[MEMBERS] = {
	[COMMUNICATOR] = {"NCCL communicator ID", 8},
	[BYTES] = {"Message size [bytes]", 8},
	[SIZE] = {"No. of ranks", 4},
	[RANK] = {"Rank", 4},
};

/* MPI reuses the handle of a communicator that was freed. The newest comes first. */
struct mpi_communicator {
	int64_t created, size;
	struct mpi_communicator *older;
};

/* A call's communicator is sought among this many that had its handle. */
#define MOST_REUSES 64

struct groups {
	struct table mpi;        /* struct mpi_communicator *, by rank and handle */
	struct table offsets;    /* int64_t, by domain, schema and member */
	struct table nccl_sizes; /* int64_t, by communicator */
};

static void
load_mpi(struct export *export)
{
	struct rows *rows = rows_open(export->db, "MPI_COMMUNICATORS",
	                              LIST("rank?", "commHandle?", "timestamp?", "size?"));

	while (rows_next(rows)) {
		const int64_t key[] = {rows_int(rows, 0), rows_int(rows, 1)};

		if (key[0] == NO_NUMBER || key[1] == NO_NUMBER)
			continue;
		struct mpi_communicator **newest =
			table_get(&export->groups->mpi, KEY_OF(key), NULL);
		struct mpi_communicator *added = sink_alloc(export->file.out, sizeof *added);

		*added = (struct mpi_communicator){rows_int(rows, 2), rows_int(rows, 3), *newest};
		*newest = added;
	}
}

void
export_add_mpi_group_size(struct export *export, int64_t thread, int64_t handle, int64_t ts)
{
	const int64_t key[] = {nsight_process(&export->file, thread)->rank, handle};
	struct mpi_communicator **newest = table_find(&export->groups->mpi, KEY_OF(key));
	const struct mpi_communicator *used = newest ? *newest : NULL;

	for (int reuses = 0; used && used->created > ts; reuses++)
		used = reuses < MOST_REUSES ? used->older : NULL;
	if (used && used->size > 0)
		json_add_int(&export->file.args, "group_size", used->size);
}

static void
load_schemas(struct export *export)
{
	struct rows *rows = rows_open(export->db, "NVTX_PAYLOAD_SCHEMA_ENTRIES",
	                              LIST("domainId?", "schemaId?", "name?", "offset?"));

	while (rows_next(rows)) {
		for (int member = 0; member < MEMBERS; member++) {
			const int64_t key[] = {rows_int(rows, 0), rows_int(rows, 1), member};

			if (str_is(rows_text(rows, 2), members[member].name))
				*(int64_t *)table_get(&export->groups->offsets, KEY_OF(key), NULL) =
					MAX(rows_int(rows, 3), 0);
		}
	}
}

static int64_t
number_at(const char *bytes, size_t width)
{
	int64_t number = 0;

	memcpy(&number, bytes, width);
	return number;
}

/* NO_NUMBER if the payload does not have it. */
static int64_t
member_of(const struct groups *groups, struct str payload, enum member member)
{
	size_t width = members[member].width;

	if (payload.len < PAYLOAD_HEADER + width)
		return NO_NUMBER;
	const int64_t key[] = {number_at(payload.ptr + HEADER_DOMAIN, 4),
	                       number_at(payload.ptr + HEADER_SCHEMA, 4), member};
	const int64_t *offset = table_find(&groups->offsets, KEY_OF(key));

	return offset && (uint64_t)*offset <= payload.len - PAYLOAD_HEADER - width
	               ? number_at(payload.ptr + PAYLOAD_HEADER + *offset, width)
	               : NO_NUMBER;
}

/* The calls that make and destroy a communicator state its size, and the caller's rank in it. */
static void
load_nccl(struct export *export)
{
	struct groups *groups = export->groups;
	struct rows *rows = rows_open(export->db, "NVTX_EVENTS", LIST("globalTid", "binaryData?"));

	while (rows_next(rows)) {
		struct str payload = rows_text(rows, 1);
		int64_t id = member_of(groups, payload, COMMUNICATOR);
		int64_t size = member_of(groups, payload, SIZE);
		int64_t rank = member_of(groups, payload, RANK);

		if (id == NO_NUMBER || rank < 0 || rank >= size)
			continue;
		struct nsight_process *process = nsight_process(&export->file, rows_int(rows, 0));

		*(int64_t *)table_get(&groups->nccl_sizes, KEY_OF(id), NULL) = size;
		process->communicates = true;
		if (size > process->communicator_size) {
			process->communicator = id;
			process->communicator_size = size;
			process->communicator_rank = rank;
		} else if (id == process->communicator && rank != process->communicator_rank) {
			/* One process can drive several ranks. */
			process->communicator_rank = NO_NUMBER;
		}
	}
	rows_close(rows);
}

void
export_load_groups(struct export *export)
{
	struct groups *groups = export->groups = mem_alloc(sizeof *groups);

	groups->mpi = TABLE_OF(struct mpi_communicator *);
	groups->offsets = groups->nccl_sizes = TABLE_OF(int64_t);
	load_mpi(export);
	load_schemas(export);
	if (groups->offsets.count)
		load_nccl(export);
}

/* For these NCCL states one rank's share, where `bytes` is the whole. */
static bool
states_a_share(struct str range)
{
	return words_any(range, str_is,
	                 LIST("ncclAllGather", "ncclReduceScatter", "ncclAlltoAll", "ncclGather",
	                      "ncclScatter"));
}

void
export_describe_nccl(struct export *export, const struct nsight_row *row, struct str payload)
{
	struct groups *groups = export->groups;
	struct buf *args = &export->file.args;
	int64_t id = member_of(groups, payload, COMMUNICATOR);
	int64_t bytes = member_of(groups, payload, BYTES);
	const int64_t *size = table_find(&groups->nccl_sizes, KEY_OF(id));

	if (id == NO_NUMBER)
		return;
	export->file.has_nccl_ranges = true;
	comm_add_group(args, KEY_OF(id));
	if (size)
		json_add_int(args, "group_size", *size);
	if (states_a_share(row->event.name) &&
	    (!size || __builtin_mul_overflow(bytes, *size, &bytes)))
		return;
	if (bytes >= 0)
		json_add_int(args, "bytes", bytes);
}

void
export_free_groups(struct export *export)
{
	struct groups *groups = export->groups;

	table_free(&groups->mpi);
	table_free(&groups->offsets);
	table_free(&groups->nccl_sizes);
	mem_free(groups);
}
