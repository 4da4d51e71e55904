/* How far a figure moved. */
#ifndef CHANGE_H
#define CHANGE_H

#include "base/number.h"

/* Appends `now` less `base`. */
void change_put_delta(struct buf *to, struct number base, struct number now);
/* Appends the change in percent of the base's size: 0 from 0 to 0, else infinite from 0. */
void change_put_percent(struct buf *to, struct number base, struct number now);

#endif
