/* Opens a filter's input. */
#ifndef RECORDS_H
#define RECORDS_H

#include "rec.h"

struct rec *records_open(char **operands);

#endif
