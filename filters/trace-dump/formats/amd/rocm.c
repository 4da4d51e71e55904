#include "formats/amd/rocm-internal.h"

#include <inttypes.h>
#include <math.h>

#include "formats/process-ranks.h"
#include "mem.h"
#include "sink/args.h"
#include "sink/comm.h"
#include "sink/words.h"
#include "text/json.h"
#include "text/text.h"

#define MOST_KERNEL_BYTES ((size_t)2 << 20)

struct rocm
rocm_make(struct sink *out)
{
	return (struct rocm){.out = out,
	                     .wants_args = !sink_drops_args(out),
	                     .rank = NO_NUMBER,
	                     .kernels = TABLE_OF(struct rocm_kernel)};
}

/* A track has a note once it has communicated. */
static struct track_owner
owner_of(const struct sink *out, const struct track *track)
{
	struct rocm_place place = rocm_place_of(out, track);

	return (struct track_owner){place.pid, place.scope, track->note != NULL};
}

void
rocm_finish(struct rocm *rocm, const struct input *in)
{
	process_ranks_assign(rocm->out, in->name, owner_of);
	buf_free(&rocm->link);
	buf_free(&rocm->args);
	table_free(&rocm->kernels);
}

static struct str
numbered(struct sink *out, const char *word, int64_t number)
{
	return number == NO_NUMBER ? STR("") : sink_keepf(out, "%s%" PRId64, word, number);
}

void
rocm_name_track(struct rocm *rocm, struct track *track, enum lane lane, struct str stream,
                struct str queue)
{
	const struct str parts[] = {stream, queue,
	                            lane == LANE_GRAPHS   ? STR("graphs")
	                            : lane == LANE_EVENTS ? STR("events")
	                                                  : STR("")};
	struct buf name = {0};

	for (size_t i = 0; i < LENGTH(parts); i++) {
		buf_add(&name, name.len && parts[i].len ? STR(" / ") : STR(""));
		buf_add(&name, parts[i]);
	}
	track->name = sink_keep(rocm->out, buf_str(&name));
	buf_free(&name);
}

static void
describe_track(struct rocm *rocm, struct track *track, const struct rocm_place *place)
{
	struct sink *out = rocm->out;

	track->pid = numbered(out, "", place->pid);
	track->tid = numbered(out, "", place->tid);
	track->device = place->device;
	track->rank = rocm->rank;
	rocm_name_track(rocm, track, (enum lane)place->lane,
	                numbered(out, "Stream ", place->stream),
	                numbered(out, "Queue ", place->queue));
}

struct track *
rocm_track(struct rocm *rocm, const struct rocm_place *place, bool *fresh)
{
	struct rocm_recent *recent = &rocm->recent[place->lane != LANE_HOST];
	bool added = false;

	if (!recent->track || memcmp(&recent->place, place, sizeof *place) != 0)
		*recent =
			(struct rocm_recent){*place, sink_track(rocm->out, KEY_OF(*place), &added)};
	if (added)
		describe_track(rocm, recent->track, place);
	if (fresh)
		*fresh = added;
	return recent->track;
}

struct rocm_place
rocm_place_of(const struct sink *out, const struct track *track)
{
	struct rocm_place place;

	memcpy(&place, table_key(sink_tracks(out), track).ptr, sizeof place);
	return place;
}

struct track *
rocm_counter_track(struct rocm *rocm, const struct rocm_place *place, struct str name,
                   struct str instance)
{
	/* A counter has no link, so that buffer is free for the key. */
	struct buf *key = &rocm->link;
	bool fresh;

	buf_add(key, KEY_OF(*place));
	buf_add(key, name);
	buf_add(key, instance);
	buf_add_char(key, '\0');
	struct track *track = sink_track(rocm->out, buf_str(key), &fresh);

	if (fresh) {
		describe_track(rocm, track, place);
		track->name = sink_keep(
			rocm->out, (struct str){key->ptr + sizeof *place, name.len + instance.len});
	}
	key->len = 0;
	return track;
}

enum event_class
rocm_host_class(struct str category)
{
	static const char *const calls[] = {
		"HIP_RUNTIME_API", "HIP_COMPILER_API", "RCCL_API",       "ROCDECODE_API",
		"ROCJPEG_API",     "HIP_API_DOMAIN",   "HSA_API_DOMAIN", NULL};

	if (str_starts(category, "MARKER_CORE_") || str_is(category, "rocm_marker_api"))
		return CLASS_RANGE;
	if (words_any(category, str_starts, calls) ||
	    (str_starts(category, "HSA_") && str_ends(category, "_API")) ||
	    (str_starts(category, "rocm_") && str_ends(category, "_api") &&
	     !str_is(category, "rocm_ompt_api")))
		return CLASS_API;
	return CLASS_NONE;
}

bool
rocm_is_copy(struct str operation)
{
	return words_any(operation, str_starts,
	                 LIST("Copy", "COPY", "Fill", "Memcpy", "Memset", "MEMORY_COPY"));
}

enum event_class
rocm_marker_class(struct str text)
{
	return words_step_or(text, CLASS_RANGE);
}

struct rocm_kernel *
rocm_kernel(struct rocm *rocm, struct str name)
{
	if (rocm->kernels.arena.total > MOST_KERNEL_BYTES)
		table_free(&rocm->kernels);
	return table_get(&rocm->kernels, name, NULL);
}

void
rocm_classify_known(struct rocm *rocm, struct event *event, struct rocm_kernel *known)
{
	if (known->class == CLASS_NONE) {
		known->class = sink_kernel_class(rocm->out, event->name);
		if (known->class == CLASS_COMM)
			known->collective = comm_kernel_collective(event->name);
	}
	event->class = known->class;
	if (known->collective)
		rocm_add_text(rocm, "collective", str_from(known->collective));
}

void
rocm_classify_kernel(struct rocm *rocm, struct event *event)
{
	rocm_classify_known(rocm, event, rocm_kernel(rocm, event->name));
}

void
rocm_link(struct rocm *rocm, bool is_call, int64_t scope, int64_t id)
{
	char text[2 * NUM_ROOM], *at = text;

	if (id < 1)
		return;
	if (!scope) {
		link_add_number(&rocm->link, LINK_LAUNCH, is_call, (uint64_t)id);
		return;
	}
	at = num_put(at, scope);
	*at++ = '.';
	link_add(&rocm->link, LINK_LAUNCH, is_call, str_between(text, num_put(at, id)));
}

void
rocm_put(struct rocm *rocm, struct event *event, int64_t end)
{
	bool may_be_point = event->class == CLASS_NONE || event->class >= CLASS_API;

	event->kind = end == event->ts && may_be_point ? KIND_INSTANT : KIND_SLICE;
	event->link = buf_str(&rocm->link);
	event->args = json_close(&rocm->args);
	event->unended = end == NO_NUMBER;
	if (event->class == CLASS_COMM)
		event->track->note = event->track;
	if (event->unended || sink_set_end(rocm->out, event, end))
		sink_put(rocm->out, event);
	rocm_discard(rocm);
}

void
rocm_put_counter(struct rocm *rocm, struct event *event, double value)
{
	struct buf *text = &rocm->link;

	if (isfinite(value))
		number_put_real(text, value);
	else
		sink_repair(rocm->out, NOT_FINITE);
	event->kind = KIND_COUNTER;
	event->value = buf_str(text);
	event->args = json_close(&rocm->args);
	sink_put(rocm->out, event);
	rocm_discard(rocm);
}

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
rocm_write_launch(struct buf *args, const int64_t *launch)
{
	char *at = buf_room(args, LAUNCH_COUNT * (sizeof *leads + NUM_ROOM));

	at = put_numbers(at, launch, LAUNCH_DISPATCH, LAUNCH_KERNEL);
	at = put_size(at, launch, LAUNCH_GRID_X);
	at = put_size(at, launch, LAUNCH_WORKGROUP_X);
	at = put_numbers(at, launch, LAUNCH_GRID_SIZE, LAUNCH_SGPR);
	args->ptr[0] = '{';
	args->len = (size_t)(at - args->ptr);
}

void
rocm_add_launch(struct rocm *rocm, const int64_t launch[LAUNCH_COUNT])
{
	if (rocm->wants_args)
		rocm_write_launch(&rocm->args, launch);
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

/* Strings are file names, and RCCL's id holds the host's address. */
bool
rocm_is_private(struct str type)
{
	return text_find(type, STR("char")) || text_find(type, STR("UniqueId"));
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
