#include "server.h"

#include "base/units.h"
#include "num.h"
#include "text/pattern.h"

/* More digits than any batch has, and few enough that two counts add up. */
#define MOST_DIGITS 15

static bool
take_word(struct str *text, const char *word)
{
	if (!str_starts(*text, word))
		return false;
	*text = str_after(*text, strlen(word));
	return true;
}

static int64_t
take_count(struct str *text)
{
	struct str digits = units_take_digits(text);
	int64_t count;

	return digits.len <= MOST_DIGITS && num_int(digits, &count) ? count : UNCOUNTED;
}

/* 9(8155), 9(8155_7475785) or 9(sq8155sk8430...): the requests, then their tokens. */
static bool
take_requests(struct str *text, struct batch *part)
{
	struct str inside;

	part->requests = take_count(text);
	if (part->requests == UNCOUNTED || !units_take(text, '('))
		return false;
	str_split(text, ')', &inside);
	take_word(&inside, "sq");
	part->tokens = take_count(&inside);
	return text->ptr && part->tokens != UNCOUNTED;
}

/* vLLM's, after "execute_": an optional total, then context_R(T)_generation_R(T). */
static bool
read_execute(struct str text, struct batch *batch)
{
	int64_t total = take_count(&text);
	struct batch context, generation;

	units_take(&text, '_');
	if (!take_word(&text, "context_") || !take_requests(&text, &context) ||
	    !take_word(&text, "_generation_") || !take_requests(&text, &generation))
		return false;
	batch->phase = (context.requests ? PHASE_PREFILL : PHASE_NONE) |
	               (generation.requests ? PHASE_DECODE : PHASE_NONE);
	batch->tokens = total == UNCOUNTED ? context.tokens + generation.tokens : total;
	batch->requests = context.requests + generation.requests;
	return true;
}

/* SGLang's and ATOM's words, such as "bs=15 toks=15360]". In bs=117/128, 128 is the padded size. */
static bool
read_settings(struct str text, enum phase phase, struct batch *batch)
{
	*batch = (struct batch){phase, UNCOUNTED, UNCOUNTED};
	for (struct str word; str_split(&text, ' ', &word);) {
		if (take_word(&word, "bs="))
			batch->requests = take_count(&word);
		else if (take_word(&word, "toks=") || take_word(&word, "tok="))
			batch->tokens = take_count(&word);
	}
	if (phase == PHASE_DECODE && batch->tokens == UNCOUNTED)
		batch->tokens = batch->requests;
	return batch->requests != UNCOUNTED;
}

bool
server_read_range(struct str name, struct batch *batch)
{
	if (take_word(&name, "execute_"))
		return read_execute(name, batch);
	if (take_word(&name, "step[EXTEND ") || take_word(&name, "prefill["))
		return read_settings(name, PHASE_PREFILL, batch);
	if (take_word(&name, "step[DECODE ") || take_word(&name, "decode["))
		return read_settings(name, PHASE_DECODE, batch);
	if (take_word(&name, "step[MIXED "))
		return read_settings(name, PHASE_MIXED, batch);
	return take_word(&name, "step[") && read_settings(name, PHASE_NONE, batch);
}

struct kernel_sign
server_read_kernel(struct str name)
{
	static struct pattern *cache, *prefill, *decode;

	if (!cache) {
		cache = pattern_new(STR("reshape_and_cache|kv_?cache|paged_?kv|unified_attention"),
		                    true);
		prefill = pattern_new(STR("Prefill|fmha.*Context"), false);
		decode = pattern_new(STR("paged_attention|BatchDecode|fmha.*ForGen"), false);
	}
	enum phase phase = pattern_matches(prefill, name)  ? PHASE_PREFILL
	                   : pattern_matches(decode, name) ? PHASE_DECODE
	                                                   : PHASE_NONE;

	return (struct kernel_sign){phase != PHASE_NONE || pattern_matches(cache, name), phase};
}
