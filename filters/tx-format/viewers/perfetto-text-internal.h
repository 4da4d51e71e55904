/* The text of Perfetto's track events: names, categories and arguments, interned while it pays. */
#ifndef PERFETTO_TEXT_H
#define PERFETTO_TEXT_H

#include "base/table.h"
#include "buf.h"

enum text_kind { TEXT_CATEGORY, TEXT_NAME, TEXT_KEY, TEXT_KINDS };

struct perfetto_text {
	struct table known[TEXT_KINDS];
	size_t known_bytes;
	struct buf fresh; /* InternedData that the next packet must carry */
	struct buf scratch, clean;
};

struct perfetto_text perfetto_text_start(void);
/* Any bytes as valid UTF-8, which protobuf demands, until the next call. */
struct str perfetto_text_valid(struct perfetto_text *text, struct str bytes);
/* Writes a TrackEvent's name or category from a field. */
void perfetto_text_put(struct perfetto_text *text, enum text_kind kind, struct str field);
/* Writes a TrackEvent's debug annotations from a valid JSON object. */
void perfetto_text_put_args(struct perfetto_text *text, struct str args);
void perfetto_text_free(struct perfetto_text *text);

#endif
