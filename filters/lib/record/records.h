/* Opens a filter's input, with messages that say why a file is no records or lacks a column. */
#ifndef RECORDS_H
#define RECORDS_H

#include "rec.h"

/* As rec_open and rec_open_reader. */
struct rec *records_open(char **operands);
struct rec *records_open_reader(const char *name, bool piped,
                                ssize_t (*read)(void *, char *, size_t), void *from);

#endif
