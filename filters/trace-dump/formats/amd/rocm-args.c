/* The args of AMD's events, under the same keys for every format. */
#include <math.h>

#include "formats/amd/rocm-internal.h"
#include "mem.h"
#include "sink/args.h"

/* What precedes a number, padded so that it is one fixed-size copy. */
struct lead {
	char text[23];
	uint8_t len;
};

#define LEAD(literal)                                                                              \
	{                                                                                          \
		literal, sizeof(literal) - 1                                                       \
	}

static const struct lead leads[LAUNCH_COUNT] = {
	LEAD(",\"dispatch_id\":"),
	LEAD(",\"tid\":"),
	LEAD(",\"kernel_id\":"),
	LEAD(",\"grid\":["),
	LEAD(","),
	LEAD(","),
	LEAD(",\"workgroup\":["),
	LEAD(","),
	LEAD(","),
	LEAD(",\"grid_size\":"),
	LEAD(",\"workgroup_size\":"),
	LEAD(",\"lds\":"),
	LEAD(",\"scratch\":"),
	LEAD(",\"vgpr\":"),
	LEAD(",\"accum_vgpr\":"),
	LEAD(",\"sgpr\":"),
};

static inline char *
put_member(char *at, const int64_t *launch, size_t which)
{
	memcpy(at, &leads[which], sizeof *leads);
	at += leads[which].len;
	if ((uint64_t)launch[which] > 9)
		return num_put(at, launch[which]);
	*at = (char)('0' + launch[which]);
	return at + 1;
}

static inline char *
put_numbers(char *at, const int64_t *launch, size_t first, size_t last)
{
	for (size_t i = first; i <= last; i++)
		if (launch[i] != NO_NUMBER)
			at = put_member(at, launch, i);
	return at;
}

static inline char *
put_size(char *at, const int64_t *launch, size_t x)
{
	if (launch[x] == NO_NUMBER || launch[x + 1] == NO_NUMBER || launch[x + 2] == NO_NUMBER)
		return at;
	at = put_numbers(at, launch, x, x + 2);
	*at = ']';
	return at + 1;
}

void
rocm_add_launch(struct rocm *rocm, const int64_t launch[LAUNCH_COUNT])
{
	if (!rocm->wants_args)
		return;
	char *at = buf_room(&rocm->args, LAUNCH_COUNT * (sizeof *leads + NUM_ROOM));

	at = put_numbers(at, launch, LAUNCH_DISPATCH, LAUNCH_KERNEL);
	at = put_size(at, launch, LAUNCH_GRID_X);
	at = put_size(at, launch, LAUNCH_WORKGROUP_X);
	at = put_numbers(at, launch, LAUNCH_GRID_SIZE, LAUNCH_SGPR);
	rocm->args.ptr[0] = '{';
	rocm->args.len = (size_t)(at - rocm->args.ptr);
}

void
rocm_add_int(struct rocm *rocm, const char *key, int64_t value)
{
	if (!rocm->wants_args || value == NO_NUMBER)
		return;
	/* Our own keys need no escapes. */
	buf_add(&rocm->args, rocm->args.len ? STR(",\"") : STR("{\""));
	buf_add(&rocm->args, str_from(key));
	buf_add(&rocm->args, STR("\":"));
	buf_add_int(&rocm->args, value);
}

void
rocm_add_address(struct rocm *rocm, const char *key, int64_t address)
{
	char text[18], *end = text + sizeof text, *at = end;

	if (address == NO_NUMBER)
		return;
	for (uint64_t rest = (uint64_t)address; rest || at == end; rest /= 16)
		*--at = "0123456789abcdef"[rest % 16];
	*--at = 'x';
	*--at = '0';
	rocm_add_text(rocm, key, str_between(at, end));
}

void
rocm_add_text(struct rocm *rocm, const char *key, struct str text)
{
	if (rocm->wants_args && text.len)
		args_add_text(rocm->out, &rocm->args, key, text);
}

void
rocm_add_value(struct rocm *rocm, struct str key, struct str text)
{
	if (!rocm->wants_args || !text.len)
		return;
	args_add_key(rocm->out, &rocm->args, key);
	if (json_is_number(text))
		buf_add(&rocm->args, text);
	else
		args_put_text(rocm->out, &rocm->args, text);
}

void
rocm_drop_repeats(struct rocm *rocm)
{
	json_close(&rocm->args);
	json_drop_repeats(&rocm->args);
	json_reopen(&rocm->args);
}

void
rocm_add_arguments(struct rocm *rocm, struct str text)
{
	struct str value, key;

	if (!rocm->wants_args || !text.len || memchr(text.ptr, '/', text.len))
		return;
	if (!memchr(text.ptr, '=', text.len) || text.ptr[0] == '(') {
		rocm_add_text(rocm, "arguments", text);
		return;
	}
	while (str_split(&text, '|', &value))
		if (str_split(&value, '=', &key) && value.ptr)
			rocm_add_value(rocm, text_trim(key), text_trim(value));
	rocm_drop_repeats(rocm);
}

void
rocm_sum_add(struct buf *sums, struct rocm_sum reading)
{
	/* Readings of one counter mostly follow each other. */
	for (size_t i = sums->len / sizeof reading; i--;) {
		struct rocm_sum *sum = (struct rocm_sum *)sums->ptr + i;

		if (sum->counter == reading.counter) {
			sum->value += reading.value;
			return;
		}
	}
	buf_add(sums, KEY_OF(reading));
}

void
rocm_add_sum(struct rocm *rocm, struct str name, double value)
{
	if (!rocm->wants_args)
		return;
	args_add_key(rocm->out, &rocm->args, name);
	if (isfinite(value))
		number_put_real(&rocm->args, value);
	else
		buf_add(&rocm->args, STR("null"));
}
