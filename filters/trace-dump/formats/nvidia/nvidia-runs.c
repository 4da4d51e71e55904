/* nsys writes NAME.nsys-rep, and makes the other files from it. Only one of them is read. */
#include "formats/nvidia/nvidia-internal.h"
#include "input/path.h"
#include "mem.h"

/* Best first: the export has counters and graphs, and the CSV has no calls. */
static const char *const endings[] = {".sqlite", ".nsys-rep", ".qdrep", "_cuda_gpu_trace.csv",
                                      "_gputrace.csv"};

static bool
is_whole_capture(const struct reader *reader)
{
	return reader == &nsight_reader || reader == &nsys_rep_reader;
}

bool
nvidia_in_run(const char *path, struct run_member *member)
{
	struct str name = path_uncompressed(path_base(path));

	for (size_t i = 0; i < LENGTH(endings); i++) {
		if (!str_ends(name, endings[i]))
			continue;
		*member = (struct run_member){.run = {name.ptr, name.len - strlen(endings[i])},
		                              .role = RUN_WHOLE,
		                              .format = (int)i,
		                              .replaces_copies = is_whole_capture};
		return true;
	}
	return false;
}
