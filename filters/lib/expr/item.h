/* The items of trace-cut and trace-link --carry: `ts,dur,args.grid` or `name=expression`. */
#ifndef ITEM_H
#define ITEM_H

#include "base/arena.h"
#include "expr/expr.h"

struct item {
	const char *name;
	int col; /* the column that it copies, if `expr` is NULL */
	struct expr *expr;
	size_t run; /* how many items from this one on copy adjacent columns */
};

struct items {
	struct item *list;
	size_t count, cap;
	struct arena arena;
};

/* Adds the items of one operand. A name that is given twice is fatal. */
void items_add(struct items *items, struct rec *in, const char *operand);
/* Appends an item's value for the current record, as a field. */
void item_put(const struct item *item, const struct rec *in, struct buf *to);
/* Appends the values of all the items, with tabs between them. */
void items_put(const struct items *items, const struct rec *in, struct buf *to);
/* Appends their names in the same way. */
void items_put_names(const struct items *items, struct buf *to);

#endif
