/* Puts a file's text in args that are being built, with a warning if it is not UTF-8. */
#ifndef ARGS_H
#define ARGS_H

#include "sink/sink.h"
#include "text/json.h"
#include "text/text.h"

/* The value of a key that was just added. */
static inline void
args_put_text(struct sink *out, struct buf *args, struct str text)
{
	if (!text_put_json(args, text))
		sink_repair(out, NOT_UTF8);
}

static inline void
args_add_key(struct sink *out, struct buf *args, struct str key)
{
	buf_add_char(args, args->len ? ',' : '{');
	args_put_text(out, args, key);
	buf_add_char(args, ':');
}

static inline void
args_add_text(struct sink *out, struct buf *args, const char *key, struct str text)
{
	json_key(args, str_from(key));
	args_put_text(out, args, text);
}

#endif
