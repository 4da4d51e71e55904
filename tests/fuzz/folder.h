/* An input that stands for a folder: each file follows a line `==> PATH <==`, as head prints it. */
#ifndef FOLDER_H
#define FOLDER_H

#include "str.h"

/* Creates `root`, which must not exist, with the input's files in it. */
void folder_unpack(const char *root, struct str input);
/* Removes what folder_unpack created, and nothing else. */
void folder_remove(void);

#endif
