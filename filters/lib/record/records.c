#include "record/records.h"

struct rec *
records_open(char **operands)
{
	return rec_open(operands);
}
