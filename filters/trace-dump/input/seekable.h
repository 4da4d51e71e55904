/* An input as a file that can be read out of order. */
#ifndef SEEKABLE_H
#define SEEKABLE_H

#include "input/input.h"

/*
 * For an input of which nothing has been taken. Returns in->fd if that is a plain file from its
 * first byte on, and else a temporary copy, which the caller closes.
 */
int seekable_open(struct input *in);

#endif
