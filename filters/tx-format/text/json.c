/* JSON: an object a record, in a list or one a line. Numbers keep all their digits. */
#include "text/json.h"
#include "mem.h"
#include "record/columns.h"
#include "text/text.h"
#include "writer.h"

struct json_column {
	struct buf key; /* with what precedes and follows it */
	bool is_text, is_args;
};

static void
put_object(const struct rec *in, const struct json_column *columns, struct buf *scratch)
{
	for (int col = 0; col < in->width; col++) {
		struct str field = rec_get(in, col);

		out_str(buf_str(&columns[col].key));
		if (!field.len)
			out_str(STR("null"));
		else if (columns[col].is_args ? json_is_object(field)
		                              : !columns[col].is_text && json_is_number(field))
			out_str(field);
		else
			text_put_json(&out_buf, text_of_field(field, scratch));
	}
	out_str(STR("}"));
}

static void
write_objects(struct rec *in, bool as_list)
{
	struct json_column *columns = mem_alloc((size_t)in->width * sizeof *columns);
	struct buf scratch = {0};
	bool first = true;

	for (int col = 0; col < in->width; col++) {
		struct str name = in->columns[col].name;

		columns[col] = (struct json_column){.is_text = columns_is_text(name),
		                                    .is_args = str_is(name, "args")};
		buf_add_char(&columns[col].key, col ? ',' : '{');
		text_put_json(&columns[col].key, text_of_field(name, &scratch));
		buf_add_char(&columns[col].key, ':');
	}
	for (; rec_next(in); first = false) {
		if (as_list) {
			out_str(first ? STR("[") : STR(","));
			out_line();
		}
		put_object(in, columns, &scratch);
		if (!as_list)
			out_line();
	}
	if (as_list)
		out_str(first ? STR("[]\n") : STR("\n]\n"));
	for (int col = 0; col < in->width; col++)
		buf_free(&columns[col].key);
	mem_free(columns);
	buf_free(&scratch);
}

static void
write_json(struct rec *in, const struct format_options *options)
{
	(void)options;
	write_objects(in, true);
}

static void
write_jsonl(struct rec *in, const struct format_options *options)
{
	(void)options;
	write_objects(in, false);
}

const struct writer json_writer = {"json", write_json}, jsonl_writer = {"jsonl", write_jsonl};
