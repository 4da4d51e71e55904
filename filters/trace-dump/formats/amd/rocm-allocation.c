/* ROCm's allocations in the neutral form. A free names neither its size nor its device. */
#include <stdio.h>
#include <stdlib.h>

#include "formats/allocation.h"
#include "formats/amd/rocm-internal.h"

int64_t
rocm_address(struct str text)
{
	char digits[sizeof "0x0123456789abcdef"], *end;

	if (!text.len || text.len >= sizeof digits)
		return NO_NUMBER;
	snprintf(digits, sizeof digits, "%.*s", (int)text.len, text.ptr);
	uint64_t address = strtoull(digits, &end, 16);

	return *end ? NO_NUMBER : (int64_t)address;
}

/* Scratch memory has no address, so its frees cannot be paired. */
void
rocm_add_allocation(struct rocm *rocm, struct str operation, int64_t bytes, int64_t address,
                    int64_t device)
{
	bool frees = str_ends(operation, "FREE");
	bool allocates = str_ends(operation, "ALLOC") || str_ends(operation, "ALLOCATE");
	struct allocation change = allocation_of(frees ? 0 : bytes);

	if (!rocm->wants_args || address == NO_NUMBER || !address ||
	    !(frees || (allocates && bytes > 0 && device != NO_NUMBER)))
		return;
	change.block = address;
	change.device = frees ? NO_NUMBER : device;
	allocation_add(rocm->out, &rocm->args, &change);
}
