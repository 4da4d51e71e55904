#include "formats/nvidia/nvidia-internal.h"

#include "sink/comm.h"
#include "text/json.h"

static void
add_triple(struct buf *args, struct str key, const int64_t sizes[3])
{
	if (sizes[0] == NO_NUMBER || sizes[1] == NO_NUMBER || sizes[2] == NO_NUMBER)
		return;
	buf_add_char(args, args->len ? ',' : '{');
	buf_add(args, key);
	for (int i = 0; i < 3; i++) {
		buf_add_int(args, sizes[i]);
		buf_add_char(args, i < 2 ? ',' : ']');
	}
}

void
nvidia_add_sizes(struct buf *args, const int64_t sizes[6])
{
	add_triple(args, STR("\"grid\":["), sizes);
	add_triple(args, STR("\"block\":["), sizes + 3);
}

void
nvidia_add_kernel_args(struct buf *args, const struct event *kernel, const int64_t sizes[6])
{
	const char *collective =
		kernel->class == CLASS_COMM ? comm_kernel_collective(kernel->name) : NULL;

	if (collective)
		json_add_text(args, "collective", str_from(collective));
	nvidia_add_sizes(args, sizes);
}
