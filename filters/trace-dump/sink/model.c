/* The column `model`, which --model puts before `args`. */
#include "sink/sink-internal.h"
#include "text/text.h"

/* What AMD's driver calls any GPU that its list of products lacks. */
#define NAMELESS "AMD Radeon Graphics"

bool
sink_wants_model(const struct sink *out)
{
	return out->options.model;
}

struct str
sink_model_name(struct sink *out, struct str product, struct str description)
{
	if (!description.len || (product.len && !str_is(product, NAMELESS)))
		return sink_keep(out, product);
	return sink_keepf(out, "%.*s%s(%.*s)", STR_SHOWN(product), product.len ? " " : "",
	                  STR_SHOWN(description));
}

void
sink_set_model(struct sink *out, int64_t device, struct str model)
{
	if (out->options.model && device != NO_NUMBER)
		*(struct str *)table_get(&out->source.models, KEY_OF(device), NULL) =
			sink_keep(out, model);
}

/* PyTorch on ROCm numbers its list of devices otherwise than the devices of its kernels. */
static const struct str *
only_model(const struct table *models)
{
	const struct str *first = models->count ? models->values[0] : NULL;

	for (size_t i = 1; i < models->count; i++)
		if (!str_eq(*first, *(const struct str *)models->values[i]))
			return NULL;
	return first;
}

void
model_describe_tracks(struct sink *out)
{
	struct source *source = &out->source;
	const struct str *only = only_model(&source->models);

	for (size_t i = 0; out->options.model && i < source->tracks.count; i++) {
		struct track *track = source->tracks.values[i];
		const struct str *model = table_find(&source->models, KEY_OF(track->device));

		model = model ? model : only;
		out->text.len = 0;
		if (track->device != NO_NUMBER && (track->model.len || model))
			text_put_field(&out->text, track->model.len ? track->model : *model);
		track->model = sink_keep(out, buf_str(&out->text));
	}
	table_free(&source->models);
}

void
model_insert(struct buf *line, struct str field)
{
	size_t args = line->len;

	if (!field.len && line->ptr[args - 1] == '\t') {
		buf_add_char(line, '\t');
		return;
	}
	while (line->ptr[args - 1] != '\t')
		args--;
	buf_room(line, field.len + 1);
	memmove(line->ptr + args + field.len + 1, line->ptr + args, line->len - args);
	memcpy(line->ptr + args, field.ptr, field.len);
	line->ptr[args + field.len] = '\t';
	line->len += field.len + 1;
}

struct str
model_in_line(struct sink *out, struct str line, struct str field)
{
	if (out->source.model_place == MODEL_NOT_ADDED)
		return line;
	out->model_line.len = 0;
	buf_add(&out->model_line, line);
	if (out->source.model_place == MODEL_BEFORE_ARGS) {
		model_insert(&out->model_line, field);
	} else {
		buf_add_char(&out->model_line, '\t');
		buf_add(&out->model_line, field);
	}
	return buf_str(&out->model_line);
}

struct str
model_in_header(struct sink *out, struct str header)
{
	bool is_added = out->options.model;
	struct str last = STR("");

	for (struct str names = header, name; str_split(&names, '\t', &name); last = name)
		is_added &= !str_is(name, "model");
	out->source.model_place = !is_added ? MODEL_NOT_ADDED
	                          : last.len < header.len && str_is(last, "args")
	                                  ? MODEL_BEFORE_ARGS
	                                  : MODEL_LAST;
	return model_in_line(out, header, STR("model"));
}
