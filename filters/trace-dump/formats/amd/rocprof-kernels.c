#include "formats/amd/rocprof-kernels-internal.h"

#include "formats/hardware-counters.h"
#include "mem.h"
#include "spill/sorter.h"

#define SORT_MEMORY ((size_t)8 << 20)

/* The order of the items that share a key. */
enum item { ITEM_READING, ITEM_TRACED, ITEM_COUNTED };

/* Tells apart the dispatches under one key: files can join processes, whose ids repeat. */
struct identity {
	int64_t recording, thread, dispatch;
};

struct reading {
	struct identity of;
	int64_t pid;
	struct rocm_sum sum;
};

struct counters {
	struct sorter *items;
	struct table names; /* of counters; each value is its own index */
	/* The 2024 releases have no times here, and may have no Dispatch_Id in the kernel file. */
	bool timed, any_joined;
	struct identity last;            /* of the latest reading */
	struct buf readings, done, sums; /* of the current key */
};

static struct identity
identity_of(const struct dispatch *dispatch)
{
	return (struct identity){dispatch->recording, dispatch->launch[LAUNCH_THREAD],
	                         dispatch->launch[LAUNCH_DISPATCH]};
}

static bool
may_agree(int64_t a, int64_t b)
{
	return a == b || a == NO_NUMBER || b == NO_NUMBER;
}

static bool
may_be_same(struct identity a, struct identity b)
{
	return may_agree(a.recording, b.recording) && may_agree(a.thread, b.thread) &&
	       may_agree(a.dispatch, b.dispatch);
}

static void
add_item(struct counters *counters, const struct dispatch *dispatch, enum item item,
         struct str fixed, struct str name)
{
	int64_t key = counters->timed ? dispatch->launch[LAUNCH_DISPATCH] : dispatch->correlation;
	char *at = sorter_add(counters->items, sorter_key(key), 1, fixed.len + name.len);

	*at++ = (char)item;
	memcpy(at, fixed.ptr, fixed.len);
	memcpy(at + fixed.len, name.ptr, name.len);
}

struct counters *
rocprof_counters_new(bool timed)
{
	struct counters *counters = mem_alloc(sizeof *counters);

	*counters = (struct counters){.items = sorter_new(SORT_MEMORY),
	                              .names = TABLE_OF(int64_t),
	                              .timed = timed,
	                              .last = {NO_NUMBER, NO_NUMBER, NO_NUMBER}};
	return counters;
}

void
rocprof_add_reading(struct counters *counters, const struct dispatch *dispatch, struct str kernel,
                    struct str counter, double value)
{
	bool fresh;
	int64_t *index = table_get(&counters->names, counter, &fresh);

	if (fresh)
		*index = (int64_t)counters->names.count - 1;
	const struct reading reading = {
		identity_of(dispatch), dispatch->place.pid, {*index, value}};

	add_item(counters, dispatch, ITEM_READING, KEY_OF(reading), STR(""));
	if (counters->timed && !str_eq(KEY_OF(counters->last), KEY_OF(reading.of)))
		add_item(counters, dispatch, ITEM_COUNTED, KEY_OF(*dispatch), kernel);
	counters->last = reading.of;
}

void
rocprof_put_kernel(struct rocm *rocm, const struct dispatch *dispatch, struct str name,
                   struct rocm_kernel *known)
{
	struct event event = {.ts = dispatch->start,
	                      .track = rocm_track(rocm, &dispatch->place, NULL),
	                      .category = STR("KERNEL_DISPATCH"),
	                      .name = name};

	known = known ? known : rocm_kernel(rocm, name);
	event.label_memo = &known->label_memo;
	rocm_classify_known(rocm, &event, known);
	rocm_add_text(rocm, "region", dispatch->region);
	rocm_link(rocm, false, dispatch->place.scope, dispatch->correlation);
	rocm_put(rocm, &event, dispatch->end);
}

void
rocprof_add_kernel(struct rocm *rocm, struct counters *counters, const struct dispatch *dispatch,
                   struct str name)
{
	if (counters) {
		add_item(counters, dispatch, ITEM_TRACED, KEY_OF(*dispatch), name);
		return;
	}
	rocm_add_launch(rocm, dispatch->launch);
	rocprof_put_kernel(rocm, dispatch, name, NULL);
}

/* Adds the dispatch's counters to the args. They also know its process. */
static void
add_sums(struct rocm *rocm, struct counters *counters, struct dispatch *dispatch)
{
	const struct table *names = &counters->names;
	const struct reading *readings = (const struct reading *)counters->readings.ptr;

	counters->sums.len = 0;
	for (size_t i = 0; i < counters->readings.len / sizeof *readings; i++) {
		if (!may_be_same(readings[i].of, identity_of(dispatch)))
			continue;
		rocm_sum_add(&counters->sums, readings[i].sum);
		counters->any_joined = true;
		if (dispatch->place.pid == NO_NUMBER)
			dispatch->place.pid = readings[i].pid;
	}
	const struct rocm_sum *sums = (const struct rocm_sum *)counters->sums.ptr;

	if (counters->sums.len && rocm->wants_args)
		hardware_counters_begin(&rocm->args);
	for (size_t i = 0; i < counters->sums.len / sizeof *sums; i++)
		rocm_add_sum(rocm, table_key(names, names->values[sums[i].counter]), sums[i].value);
	rocm_drop_repeats(rocm);
}

static bool
is_done(const struct counters *counters, struct identity id)
{
	const struct identity *done = (const struct identity *)counters->done.ptr;

	for (size_t i = 0; i < counters->done.len / sizeof *done; i++)
		if (may_be_same(id, done[i]))
			return true;
	return false;
}

static void
put_dispatch(struct rocm *rocm, struct counters *counters, enum item item, struct str data)
{
	struct dispatch dispatch;

	memcpy(&dispatch, data.ptr, sizeof dispatch);
	struct identity id = identity_of(&dispatch);

	if (item == ITEM_COUNTED && is_done(counters, id))
		return;
	buf_add(&counters->done, KEY_OF(id));
	rocm_add_launch(rocm, dispatch.launch);
	add_sums(rocm, counters, &dispatch);
	rocprof_put_kernel(rocm, &dispatch, str_after(data, sizeof dispatch), NULL);
}

bool
rocprof_join_counters(struct rocm *rocm, struct counters *counters)
{
	struct sorted item;

	for (uint64_t key = 0; sorter_next(counters->items, &item); key = item.key) {
		if (item.key != key)
			counters->readings.len = counters->done.len = 0;
		if (item.tie.ptr[0] == ITEM_READING)
			buf_add(&counters->readings, item.data);
		else
			put_dispatch(rocm, counters, (enum item)item.tie.ptr[0], item.data);
	}
	bool sound = counters->timed || counters->any_joined;

	sorter_free(counters->items);
	table_free(&counters->names);
	buf_free(&counters->readings);
	buf_free(&counters->done);
	buf_free(&counters->sums);
	mem_free(counters);
	return sound;
}
