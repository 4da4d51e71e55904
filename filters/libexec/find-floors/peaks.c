#include "peaks.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "text/text.h"

static const char *const types[PEAK_TYPES] = {"fp64", "fp32", "tf32", "fp16",
                                              "bf16", "fp8",  "int8", "fp4"};

static double
rate_in(const struct rec *in, int col, double unit)
{
	struct str text = text_trim(rec_get(in, col));
	struct number rate;

	if (!text.len)
		return 0;
	if (number_is_grouped(text) || !number_parse(text, &rate) || !(number_double(rate) > 0) ||
	    !isfinite(number_double(rate) * unit))
		rec_fail(in, "%.*s is '%.*s'; write a plain number above 0, or nothing",
		         STR_SHOWN(in->columns[col].name), STR_SHOWN(text));
	return number_double(rate) * unit;
}

void
peaks_read(struct peaks *peaks, char *path)
{
	struct rec *in = records_open((char *[]){path, NULL});
	int name_col = rec_need(in, "device"), bytes_col = rec_need(in, "GB/s"),
	    words_col = rec_find(in, "words"), type_cols[PEAK_TYPES];

	for (size_t i = 0; i < PEAK_TYPES; i++)
		type_cols[i] = rec_find(in, types[i]);
	while (rec_next(in)) {
		struct device device = {
			.name = arena_keep(&peaks->arena, text_trim(rec_get(in, name_col))),
			.words = arena_keep(&peaks->arena, text_trim(rec_get(in, words_col))),
			.bytes = rate_in(in, bytes_col, 1),
		};

		if (!text_trim(in->line).len)
			continue;
		if (!device.name.len)
			rec_fail(in, "the row names no device");
		if (!device.words.len)
			device.words = device.name;
		for (size_t i = 0; i < PEAK_TYPES; i++)
			device.flops[i] = rate_in(in, type_cols[i], 1e3);
		MEM_ROOM(peaks->devices, peaks->count, peaks->cap);
		peaks->devices[peaks->count++] = device;
	}
	rec_free(in);
}

static bool
is_edge(struct str text, size_t at)
{
	return at == 0 || at == text.len || !isalnum((unsigned char)text.ptr[at - 1]) ||
	       !isalnum((unsigned char)text.ptr[at]);
}

/* Whole words, so that L4 is not L40S. */
static bool
has_word(struct str text, struct str word)
{
	for (size_t at = 0; at + word.len <= text.len; at++)
		if (strncasecmp(text.ptr + at, word.ptr, word.len) == 0 && is_edge(text, at) &&
		    is_edge(text, at + word.len))
			return true;
	return false;
}

static bool
has_words(struct str text, struct str words)
{
	bool has_one = false;

	for (struct str word; str_split(&words, ' ', &word);) {
		bool is_barred = str_starts(word, "!");

		if (word.len > is_barred && has_word(text, str_after(word, is_barred)) == is_barred)
			return false;
		has_one |= word.len && !is_barred;
	}
	return has_one;
}

const struct device *
peaks_of_model(const struct peaks *peaks, struct str model)
{
	for (size_t i = 0; i < peaks->count; i++)
		for (struct str rest = peaks->devices[i].words, words;
		     str_split(&rest, '|', &words);)
			if (has_words(model, words))
				return &peaks->devices[i];
	return NULL;
}

const struct device *
peaks_named(const struct peaks *peaks, struct str name)
{
	const struct device *end = peaks->devices + peaks->count, *found;
	struct buf names = {0};

	for (found = peaks->devices; found < end; found++)
		if (found->name.len == name.len &&
		    !strncasecmp(found->name.ptr, name.ptr, name.len))
			return found;
	if ((found = peaks_of_model(peaks, name)))
		return found;
	for (found = peaks->devices; found < end; found++) {
		if (has_words(found->name, name)) {
			msg_note("warning: --device '%.*s' is taken for '%s'", STR_SHOWN(name),
			         found->name.ptr);
			buf_free(&names);
			return found;
		}
		buf_printf(&names, "%s, ", found->name.ptr);
	}
	msg_fail("--device '%.*s' has no peaks; name one of %sor give --peak FLOPS,BYTES",
	         STR_SHOWN(name), buf_cstr(&names));
}

double
peaks_flops(const struct device *device, struct str type)
{
	for (size_t i = 0; i < PEAK_TYPES; i++)
		if (str_is(type, types[i]))
			return device->flops[i];
	return 0;
}

void
peaks_free(struct peaks *peaks)
{
	mem_free(peaks->devices);
	arena_free(&peaks->arena);
}
