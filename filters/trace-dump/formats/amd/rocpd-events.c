/* rocpd's tables of events, each to its records. */
#include <inttypes.h>

#include "formats/amd/rocpd-internal.h"
#include "mem.h"

static void
add_arguments(struct rocpd *rocpd, int64_t event_id)
{
	struct rows *args = rocpd->args;

	if (!rocpd->rocm->wants_args || !rows_find(args, event_id))
		return;
	do
		if (!rocm_is_private(rows_text(args, ARG_TYPE)))
			rocm_add_value(rocpd->rocm, rows_text(args, ARG_NAME),
			               rows_text(args, ARG_VALUE));
	while (rows_find_next(args));
	rocm_drop_repeats(rocpd->rocm);
}

static void
put_region(struct rocpd *rocpd, struct rocpd_row *row)
{
	struct event *event = &row->event;

	if (!event->name.len)
		rocpd_name(rocpd, row);
	event->class =
		row->host_class == CLASS_RANGE ? rocm_marker_class(event->name) : row->host_class;
	event->track = rocpd_thread_track(rocpd, row);
	if (event->class == CLASS_API)
		rocm_link(rocpd->rocm, true, rocpd->scope, row->stack_id);
	add_arguments(rocpd, row->event_id);
	rocm_put_row(rocpd->rocm, row->rows, event, row->end);
}

static void
put_reading(struct rocpd *rocpd, struct rocpd_row *row, struct rows *reading)
{
	static const char *const parts[] = {"xcc", "shader_engine", "instance"};
	const struct cached_row *counter = row_cache_follow(
		&rocpd->counters, rows_need(reading, PMC_COUNTER), reading, "counter");
	double value = rocm_rows_real(reading, PMC_VALUE);
	struct buf *instance = &rocpd->text;

	if (!counter || reading->bad)
		return;
	int64_t agent = counter->numbers[0] == NO_NUMBER ? row->ids[ID_AGENT] : counter->numbers[0];
	struct rocm_place place =
		rocm_stream(rocpd->scope, rocpd_pid(rocpd, row), rocpd_device(rocpd, row, agent),
	                    NO_NUMBER, NO_NUMBER);

	if (row->rows->bad)
		return;
	if (place.device == NO_NUMBER)
		place.tid = rocpd_tid(rocpd, row);
	instance->len = 0;
	for (size_t i = 0; i < LENGTH(parts); i++) {
		int64_t number = rows_int(reading, PMC_XCC + (int)i);

		if (number != NO_NUMBER)
			buf_printf(instance, " %s=%" PRId64, parts[i], number);
		rocm_add_int(rocpd->rocm, parts[i], number);
	}
	row->event.name = cached_text(counter);
	row->event.track =
		rocm_counter_track(rocpd->rocm, &place, row->event.name, buf_str(instance));
	rocm_put_counter(rocpd->rocm, &row->event, value);
}

/* A sample is counters if it has readings, and else a mark or a call without length. */
static void
put_sample(struct rocpd *rocpd, struct rocpd_row *row)
{
	struct rows *readings = rocpd->readings_by_sample;
	bool own = rows_has(readings, 0) && rows_find(readings, row->rows->id), any = false;

	if (!own)
		readings = rocpd->readings_by_event;
	for (bool more = own || rows_find(readings, row->event_id); more;
	     more = rows_find_next(readings)) {
		if (own || rows_int(readings, PMC_SAMPLE) == NO_NUMBER) {
			put_reading(rocpd, row, readings);
			any = true;
		}
	}
	row->end = row->event.ts;
	/* Where readings were lost, only a category shows that this was no counter. */
	if (!any && (row->host_class != CLASS_NONE || !rows_incomplete(readings)))
		put_region(rocpd, row);
}

static void
put_on_device(struct rocpd *rocpd, struct rocpd_row *row, enum lane lane, int64_t device)
{
	row->event.track = rocpd_device_track(rocpd, row, lane, device);
	rocm_link(rocpd->rocm, false, rocpd->scope, row->stack_id);
	rocm_put_row(rocpd->rocm, row->rows, &row->event, row->end);
}

/* Later releases write 0 for work that is not part of a graph. */
static void
add_graph_ids(struct rocpd *rocpd, struct rows *rows, int column)
{
	int64_t graph = rows_int(rows, column);

	if (graph == NO_NUMBER || !graph)
		return;
	rocm_add_int(rocpd->rocm, "graph_exec_id", graph);
	rocm_add_int(rocpd->rocm, "graph_node_id", rows_int(rows, column + 1));
}

static void
put_kernel(struct rocpd *rocpd, struct rocpd_row *row)
{
	enum { KERNEL = COL_OWN, DISPATCH, GRID, LDS = GRID + 6, SCRATCH, REGION, GRAPH };
	struct rows *rows = row->rows;
	struct rocm *rocm = rocpd->rocm;
	int64_t launch[LAUNCH_COUNT] = {rows_int(rows, DISPATCH), rocpd_tid(rocpd, row),
	                                rows_need(rows, KERNEL)};
	struct cached_row *symbol =
		row_cache_follow(&rocpd->symbols, launch[LAUNCH_KERNEL], rows, "kernel symbol");

	if (!symbol)
		return;
	for (int i = 0; i < 6; i++)
		launch[LAUNCH_GRID_X + i] = rows_int(rows, GRID + i);
	launch[LAUNCH_GRID_SIZE] = launch[LAUNCH_WORKGROUP_SIZE] = NO_NUMBER;
	launch[LAUNCH_LDS] = rows_int(rows, LDS);
	launch[LAUNCH_SCRATCH] = rows_int(rows, SCRATCH);
	memcpy(&launch[LAUNCH_VGPR], symbol->numbers, 3 * sizeof *launch);
	row->event.name = cached_text(
		symbol->text.len ? symbol : row_cache_find(&rocpd->mangled_symbols, symbol->id));
	rocm_add_launch(rocm, launch);
	row->event.label_memo = cached_label_memo(symbol, row->category_id);
	rocm_classify_known(rocm, &row->event, &symbol->kernel);
	rocm_add_text(rocm, "region",
	              cached_text(row_cache_find(&rocpd->names, rows_int(rows, REGION))));
	add_graph_ids(rocpd, rows, GRAPH);
	rocm_add_counters(rocm, rocpd->readings_by_event, row->event_id, &rocpd->counters,
	                  &rocpd->sums);
	put_on_device(rocpd, row, LANE_WORK, rocpd_device(rocpd, row, row->ids[ID_AGENT]));
}

static void
put_copy(struct rocpd *rocpd, struct rocpd_row *row)
{
	enum { SOURCE = COL_OWN, DESTINATION, SIZE, SOURCE_ADDRESS, DESTINATION_ADDRESS, GRAPH };
	struct rows *rows = row->rows;
	struct rocm *rocm = rocpd->rocm;
	int64_t from = rocpd_device(rocpd, row, rows_int(rows, SOURCE));
	int64_t to = rocpd_device(rocpd, row, rows_int(rows, DESTINATION));

	rocpd_name(rocpd, row);
	row->event.class = CLASS_MEMORY;
	row->ids[ID_QUEUE] = NO_NUMBER;
	rocm_add_int(rocm, "bytes", rows_int(rows, SIZE));
	rocm_add_int(rocm, "dst_device", from == NO_NUMBER ? NO_NUMBER : to);
	rocm_add_int(rocm, "tid", rocpd_tid(rocpd, row));
	rocm_add_address(rocm, "src_address", rows_int(rows, SOURCE_ADDRESS));
	rocm_add_address(rocm, "dst_address", rows_int(rows, DESTINATION_ADDRESS));
	add_graph_ids(rocpd, rows, GRAPH);
	put_on_device(rocpd, row, LANE_WORK, from == NO_NUMBER ? to : from);
}

static void
put_allocation(struct rocpd *rocpd, struct rocpd_row *row)
{
	enum { TYPE = COL_OWN, LEVEL, SIZE, ADDRESS };
	struct rows *rows = row->rows;
	struct rocm *rocm = rocpd->rocm;

	row->event.name = rows_text(rows, TYPE);
	row->event.track = rocpd_thread_track(rocpd, row);
	rocm_add_int(rocm, "bytes", rows_int(rows, SIZE));
	rocm_add_address(rocm, "address", rows_int(rows, ADDRESS));
	rocm_add_int(rocm, "on_device", rocpd_device(rocpd, row, row->ids[ID_AGENT]));
	rocm_add_text(rocm, "level", rows_text(rows, LEVEL));
	rocm_add_allocation(rocm, row->event.name, rows_int(rows, SIZE), rows_int(rows, ADDRESS),
	                    rocpd_device(rocpd, row, row->ids[ID_AGENT]));
	rocm_put_row(rocm, rows, &row->event, row->end);
}

static void
put_graph(struct rocpd *rocpd, struct rocpd_row *row)
{
	enum { GRAPH = COL_OWN, KERNELS };

	row->event.name = STR("graph launch");
	rocm_add_int(rocpd->rocm, "tid", rocpd_tid(rocpd, row));
	rocm_add_int(rocpd->rocm, "graph_exec_id", rows_int(row->rows, GRAPH));
	rocm_add_int(rocpd->rocm, "kernels", rows_int(row->rows, KERNELS));
	put_on_device(rocpd, row, LANE_GRAPHS, rocpd_device(rocpd, row, row->ids[ID_AGENT]));
}

static void
put_hip_event(struct rocpd *rocpd, struct rocpd_row *row)
{
	rocpd_name(rocpd, row);
	row->event.class = CLASS_SYNC;
	rocm_add_int(rocpd->rocm, "tid", rocpd_tid(rocpd, row));
	rocm_add_address(rocpd->rocm, "event", rows_int(row->rows, COL_OWN));
	put_on_device(rocpd, row, LANE_EVENTS, rocpd_device(rocpd, row, row->ids[ID_AGENT]));
}

const struct rocpd_table rocpd_tables[ROCPD_TABLES] = {
	{"region", put_region, "name_id", {NULL}},
	{"sample", put_sample, "name_id?", {NULL}},
	{"memory_allocate", put_allocation, "name_id?", {"type", "level?", "size?", "address?"}},
	{"graph_launch", put_graph, "name_id?", {"graph_exec_id?", "kernel_dispatch_count?"}},
	{"kernel_dispatch",
         put_kernel,
         "name_id?",
         {"kernel_id", "dispatch_id?", "grid_size_x?", "grid_size_y?", "grid_size_z?",
          "workgroup_size_x?", "workgroup_size_y?", "workgroup_size_z?", "group_segment_size?",
          "private_segment_size?", "region_name_id?", "graph_exec_id?", "graph_node_id?"}},
	{"memory_copy",
         put_copy,
         "name_id",
         {"src_agent_id", "dst_agent_id", "size?", "src_address?", "dst_address?", "graph_exec_id?",
          "graph_node_id?"}},
	{"hip_event", put_hip_event, "name_id?", {"hip_event_handle?"}},
};
