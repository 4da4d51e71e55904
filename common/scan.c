#include "scan.h"

static size_t
scan_bytes(const char *line, uint32_t *starts, size_t wanted, size_t *tabs)
{
	size_t len = 0, count = 0;

	for (; line[len] != '\n'; len++)
		if (line[len] == '\t' && count++ < wanted)
			starts[count] = (uint32_t)len + 1;
	*tabs = count;
	return len;
}

scanner *
scan_choose(void)
{
	return scan_bytes;
}
