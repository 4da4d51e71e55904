#include "sink/comm.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/table.h"
#include "mem.h"
#include "text/json.h"

bool
comm_only_prepares(struct str kernel)
{
	return kernel.len >= 7 && strncasecmp(kernel.ptr, "triton_", 7) == 0;
}

const char *
comm_collective(struct str name)
{
	/* A word stands before those that it contains. */
	static const char *const words[][2] = {
		{"allreduce", "all_reduce"},
		{"allgather", "all_gather"},
		{"reducescatter", "reduce_scatter"},
		{"alltoall", "all_to_all"},
		{"broadcast", "broadcast"},
		{"barrier", "barrier"},
		{"crossdevicereduce", "all_reduce"},
		{"sendrecv", "send_recv"},
		{"send", "send"},
		{"recv", "recv"},
		{"receive", "recv"},
		{"reduce", "reduce"},
		{"gather", "gather"},
		{"scatter", "scatter"},
	};
	char letters[128];
	size_t len = 0;

	for (size_t i = 0; i < name.len && len < sizeof letters - 1; i++)
		if (isalpha((unsigned char)name.ptr[i]))
			letters[len++] = (char)(name.ptr[i] | 0x20);
	letters[len] = '\0';
	for (size_t i = 0; i < LENGTH(words); i++)
		if (strstr(letters, words[i][0]))
			return words[i][1];
	return NULL;
}

const char *
comm_kernel_collective(struct str kernel)
{
	const char *collective = comm_collective(kernel);

	/* NCCL and RCCL run other collectives in their SendRecv kernel too. */
	return collective && strcmp(collective, "send_recv") != 0 ? collective : NULL;
}

void
comm_add_group(struct buf *args, struct str name)
{
	json_key(args, STR("group"));
	buf_printf(args, "\"g%012" PRIx64 "\"", table_hash(name) >> 16);
}
