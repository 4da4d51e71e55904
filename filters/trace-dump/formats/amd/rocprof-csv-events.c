/* The rows of rocprofv3's CSVs of calls, kernels, copies, allocations, graphs and HIP's events. */
#include "formats/amd/rocprof-csv-internal.h"

/* rocprofiler-compute gives the mean of a kernel's times in several passes. */
static inline bool
read_time(const struct csv_table *table, int col, int64_t *time)
{
	struct str rest = csv_table_cell(table, col), whole;
	int64_t fraction;

	if (col >= 0 && csv_table_digits(table, col, time))
		return true;
	if (str_split(&rest, '.', &whole) && whole.len > strlen("999") &&
	    num_int(rest, &fraction) && num_int(whole, time))
		return true;
	return csv_table_int(table, col, time);
}

bool
rocprof_csv_times(const struct csv_table *table, int start_col, int end_col, int64_t *start,
                  int64_t *end)
{
	*start = *end = 0;
	int absent = !read_time(table, start_col, start) ? start_col
	             : !read_time(table, end_col, end)   ? end_col
	                                                 : -1;
	int last = table->width - 1;

	/* Without a line end, only a last cell that cannot be right shows a cut. */
	if (table->unended &&
	    (!csv_table_cell(table, last).len || (absent < 0 && end_col == last && *end < *start)))
		input_fail(table->in, "cut off in %.*s", STR_SHOWN(table->names[last]));
	if (absent >= 0)
		input_fail(table->in, "%.*s is empty", STR_SHOWN(table->names[absent]));
	return absent < 0 && !*table->in->error;
}

struct recording *
rocprof_recording(const struct csv_file *file)
{
	struct table *recordings = &file->run->recordings;
	bool fresh;

	if (file->guid < 0 && recordings->count == 1)
		return recordings->values[0];
	struct str guid = csv_table_text(&file->table, file->guid);
	struct recording *recording = table_get(recordings, guid, &fresh);

	if (fresh)
		*recording = (struct recording){guid.len ? (int64_t)recordings->count : 0,
		                                NO_NUMBER, rocprof_machine(file->run, guid)};
	return recording;
}

/* Call it after reading the row's other numbers, since it is false if any of them was bad. */
static inline bool
start_event(const struct csv_file *file, int name_col, struct event *event, int64_t *end)
{
	*event = (struct event){.category = csv_table_text(&file->table, file->category),
	                        .name = csv_table_text(&file->table, name_col)};
	return rocprof_csv_times(&file->table, file->start, file->end, &event->ts, end);
}

void
rocprof_read_calls(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct rocm *rocm = &file->run->rocm;
	int name = csv_table_need(table, "Function"), pid = csv_table_column(table, "Process_Id");
	struct event event;
	int64_t end;

	table->undoubled = name;
	while (csv_table_next(table)) {
		struct recording *recording = rocprof_recording(file);
		struct rocm_place place =
			rocm_thread(recording->scope, csv_file_number(file, pid),
		                    csv_file_number(file, file->launch[LAUNCH_THREAD]));
		int64_t correlation = csv_file_number(file, file->correlation);

		if (!start_event(file, name, &event, &end))
			break;
		if (recording->pid == NO_NUMBER)
			recording->pid = place.pid;
		event.track = rocm_track(rocm, &place, NULL);
		event.class = rocm_host_class(event.category);
		if (event.class == CLASS_API)
			rocm_link(rocm, true, recording->scope, correlation);
		if (event.class == CLASS_RANGE) {
			event.name = csv_table_cell(table, name);
			event.class = rocm_marker_class(event.name);
		}
		rocm_put(rocm, &event, end);
	}
}

_Static_assert(LAUNCH_COUNT <= CSV_MOST_DRAFTED, "a launch cannot be drafted");

static void
have_launches_drafted(struct csv_file *file, int name_col)
{
	struct csv_ahead *ahead = &file->table.ahead;

	*ahead = (struct csv_ahead){.memo_size = sizeof(struct rocm_kernel),
	                            .memo_col = name_col,
	                            .draft = rocm_write_launch,
	                            .draft_count = LAUNCH_COUNT};
	memcpy(ahead->draft_cols, file->launch, sizeof file->launch);
}

void
rocprof_read_kernels(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct rocm *rocm = &file->run->rocm;
	int name = csv_table_need(table, "Kernel_Name"), agent = csv_table_need(table, "Agent_Id"),
	    stream = csv_table_column(table, "Stream_Id"),
	    queue = csv_table_column(table, "Queue_Id");
	struct dispatch row = {0};

	/* A range's text replaces the name under --kernel-rename. */
	table->undoubled = name;
	if (rocm->wants_args && !file->run->counters)
		have_launches_drafted(file, name);
	while (csv_table_next(table)) {
		const struct recording *recording = rocprof_recording(file);

		row.place =
			rocm_stream(recording->scope, recording->pid, rocprof_agent(file, agent),
		                    csv_file_number(file, stream), csv_file_number(file, queue));
		row.recording = file->guid < 0 ? NO_NUMBER : recording->scope;
		row.correlation = csv_file_number(file, file->correlation);
		if (!table->draft.len)
			csv_file_launch(file, row.launch);
		if (!rocprof_csv_times(table, file->start, file->end, &row.start, &row.end))
			break;
		struct str kernel = csv_table_text(table, name);

		buf_add(&rocm->args, table->draft);
		if (table->draft.len)
			rocprof_put_kernel(rocm, &row, kernel, table->memo);
		else
			rocprof_add_kernel(rocm, file->run->counters, &row, kernel);
	}
}

void
rocprof_read_copies(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct rocm *rocm = &file->run->rocm;
	int name = csv_table_need(table, "Direction"),
	    from = csv_table_need(table, "Source_Agent_Id"),
	    to = csv_table_need(table, "Destination_Agent_Id"),
	    stream = csv_table_column(table, "Stream_Id"), bytes = csv_table_column(table, "Bytes");
	struct event event;
	int64_t end;

	while (csv_table_next(table)) {
		const struct recording *recording = rocprof_recording(file);
		struct str direction = csv_table_text(table, name);
		bool upload = str_ends(direction, "HOST_TO_DEVICE");
		int64_t device = rocprof_agent(file, upload ? to : from),
			peer = str_ends(direction, "DEVICE_TO_DEVICE") ? rocprof_device(file, to)
		                                                       : NO_NUMBER;
		struct rocm_place place = rocm_stream(recording->scope, recording->pid, device,
		                                      csv_file_number(file, stream), NO_NUMBER);
		int64_t correlation = csv_file_number(file, file->correlation),
			size = csv_file_number(file, bytes);

		if (!start_event(file, name, &event, &end))
			break;
		event.track = rocm_track(rocm, &place, NULL);
		event.class = CLASS_MEMORY;
		rocm_link(rocm, false, recording->scope, correlation);
		rocm_add_int(rocm, "bytes", size);
		rocm_add_int(rocm, "dst_device", peer);
		rocm_put(rocm, &event, end);
	}
}

void
rocprof_read_allocations(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct rocm *rocm = &file->run->rocm;
	int name = csv_table_need(table, "Operation"), agent = csv_table_column(table, "Agent_Id"),
	    bytes = csv_table_column(table, "Allocation_Size"),
	    address = csv_table_column(table, "Address"),
	    queue = csv_table_column(table, "Queue_Id"),
	    flags = csv_table_column(table, "Alloc_Flags");
	struct event event;
	int64_t end;

	while (csv_table_next(table)) {
		const struct recording *recording = rocprof_recording(file);
		struct rocm_place place =
			rocm_thread(recording->scope, recording->pid,
		                    csv_file_number(file, file->launch[LAUNCH_THREAD]));

		rocm_add_int(rocm, "bytes", csv_file_number(file, bytes));
		rocm_add_text(rocm, "address", csv_table_text(table, address));
		rocm_add_int(rocm, "on_device", rocprof_device(file, agent));
		rocm_add_int(rocm, "queue_id", csv_file_number(file, queue));
		rocm_add_int(rocm, "flags", csv_file_number(file, flags));
		rocm_add_allocation(rocm, csv_table_text(table, name), csv_file_number(file, bytes),
		                    rocm_address(csv_table_text(table, address)),
		                    rocprof_device(file, agent));
		if (!start_event(file, name, &event, &end))
			break;
		event.track = rocm_track(rocm, &place, NULL);
		rocm_put(rocm, &event, end);
	}
	rocm_discard(rocm);
}

/* Puts a row beside the work of its stream, with the args so far. */
static void
put_beside_work(struct csv_file *file, enum lane lane, struct event *event)
{
	const struct csv_table *table = &file->table;
	const struct recording *recording = rocprof_recording(file);
	struct rocm *rocm = &file->run->rocm;
	struct rocm_place place =
		rocm_stream(recording->scope, recording->pid,
	                    rocprof_agent(file, csv_table_need(table, "Agent_Id")),
	                    csv_file_number(file, csv_table_column(table, "Stream_Id")),
	                    csv_file_number(file, csv_table_column(table, "Queue_Id")));
	int64_t end;

	place.lane = lane;
	rocm_link(rocm, false, recording->scope, csv_file_number(file, file->correlation));
	rocm_add_int(rocm, "tid", csv_file_number(file, file->launch[LAUNCH_THREAD]));
	if (!rocprof_csv_times(table, file->start, file->end, &event->ts, &end)) {
		rocm_discard(rocm);
		return;
	}
	event->category = csv_table_text(table, file->category);
	event->track = rocm_track(rocm, &place, NULL);
	rocm_put(rocm, event, end);
}

void
rocprof_read_graphs(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	int graph = csv_table_column(table, "Graph_Exec_Id"),
	    kernels = csv_table_column(table, "Kernel_Dispatch_Count");

	while (csv_table_next(table)) {
		rocm_add_int(&file->run->rocm, "graph_exec_id", csv_file_number(file, graph));
		rocm_add_int(&file->run->rocm, "kernels", csv_file_number(file, kernels));
		put_beside_work(file, LANE_GRAPHS, &(struct event){.name = STR("graph launch")});
	}
}

void
rocprof_read_hip_events(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	int name = csv_table_need(table, "Operation"),
	    handle = csv_table_column(table, "Event_Handle");

	while (csv_table_next(table)) {
		rocm_add_address(&file->run->rocm, "event", csv_file_number(file, handle));
		put_beside_work(
			file, LANE_EVENTS,
			&(struct event){.class = CLASS_SYNC, .name = csv_table_text(table, name)});
	}
}
