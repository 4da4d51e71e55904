/* The `link` column: `TYPE>ID` at an origin and `TYPE<ID` at a target, joined by commas. */
#ifndef LINK_LIST_H
#define LINK_LIST_H

#include "rec.h"

struct link_end {
	struct str type, id;
	bool is_origin;
};

/* Takes the next link off a field of the current record; a malformed one is fatal. */
static inline bool
link_list_next(const struct rec *in, struct str *rest, struct link_end *link)
{
	struct str item;
	size_t arrow = 0;

	if (!rest->len || !str_split(rest, ',', &item))
		return false;
	while (arrow < item.len && item.ptr[arrow] != '>' && item.ptr[arrow] != '<')
		arrow++;
	if (!arrow || arrow + 1 >= item.len)
		rec_fail(in, "link '%.*s' is neither TYPE>ID nor TYPE<ID", STR_SHOWN(item));
	*link = (struct link_end){
		{item.ptr, arrow}, str_after(item, arrow + 1), item.ptr[arrow] == '>'};
	return true;
}

#endif
