/* The rows of rocprofv3's CSVs of agents, calls, kernels, copies and allocations. */
#include "formats/amd/rocprof-csv-internal.h"

bool
rocprof_csv_times(const struct csv_table *table, int start_col, int end_col, int64_t *start,
                  int64_t *end)
{
	*start = *end = 0;
	int absent = !csv_table_int(table, start_col, start) ? start_col
	             : !csv_table_int(table, end_col, end)   ? end_col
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

static struct recording *
recording_of(const struct csv_file *file)
{
	struct table *recordings = &file->run->recordings;
	bool fresh;

	if (file->guid < 0 && recordings->count == 1)
		return recordings->values[0];
	struct str guid = csv_table_text(&file->table, file->guid);
	struct recording *recording = table_get(recordings, guid, &fresh);

	if (fresh)
		*recording =
			(struct recording){guid.len ? (int64_t)recordings->count : 0, NO_NUMBER};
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
		struct recording *recording = recording_of(file);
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

void
rocprof_put_kernel(struct rocm *rocm, const struct dispatch *dispatch, struct str name)
{
	struct event event = {.ts = dispatch->start,
	                      .track = rocm_track(rocm, &dispatch->place, NULL),
	                      .category = STR("KERNEL_DISPATCH"),
	                      .name = name};

	rocm_classify_kernel(rocm, &event);
	rocm_link(rocm, false, dispatch->place.scope, dispatch->correlation);
	rocm_put(rocm, &event, dispatch->end);
}

void
rocprof_read_kernels(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct rocm *rocm = &file->run->rocm;
	int name = csv_table_need(table, "Kernel_Name"), agent = csv_table_need(table, "Agent_Id"),
	    stream = csv_table_column(table, "Stream_Id"),
	    queue = csv_table_column(table, "Queue_Id");
	struct dispatch row;

	/* A range's text replaces the name under --kernel-rename. */
	table->undoubled = name;
	while (csv_table_next(table)) {
		const struct recording *recording = recording_of(file);

		row.place =
			rocm_stream(recording->scope, recording->pid, rocprof_device(file, agent),
		                    csv_file_number(file, stream), csv_file_number(file, queue));
		row.correlation = csv_file_number(file, file->correlation);
		csv_file_launch(file, row.launch);
		if (!rocprof_csv_times(table, file->start, file->end, &row.start, &row.end))
			break;
		if (file->run->counters) {
			rocprof_hold_kernel(file->run, &row, csv_table_text(table, name));
		} else {
			rocm_add_launch(rocm, row.launch);
			rocprof_put_kernel(rocm, &row, csv_table_text(table, name));
		}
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
		const struct recording *recording = recording_of(file);
		struct str direction = csv_table_text(table, name);
		bool upload = str_ends(direction, "HOST_TO_DEVICE");
		int64_t device = rocprof_device(file, upload ? to : from),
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
		const struct recording *recording = recording_of(file);
		struct rocm_place place =
			rocm_thread(recording->scope, recording->pid,
		                    csv_file_number(file, file->launch[LAUNCH_THREAD]));

		rocm_add_int(rocm, "bytes", csv_file_number(file, bytes));
		rocm_add_text(rocm, "address", csv_table_text(table, address));
		rocm_add_int(rocm, "on_device", rocprof_device(file, agent));
		rocm_add_int(rocm, "queue_id", csv_file_number(file, queue));
		rocm_add_int(rocm, "flags", csv_file_number(file, flags));
		if (!start_event(file, name, &event, &end))
			break;
		event.track = rocm_track(rocm, &place, NULL);
		rocm_put(rocm, &event, end);
	}
	rocm_discard(rocm);
}

#define MOST_AGENTS 4096

static int64_t
logical_id(const struct table *agents, const struct agent *agent)
{
	int64_t id;

	memcpy(&id, table_key(agents, agent).ptr, sizeof id);
	return id;
}

static void
number_gpus(const struct table *agents)
{
	for (size_t i = 0; i < agents->count; i++) {
		struct agent *agent = agents->values[i];

		for (size_t j = 0; agent->device != NO_NUMBER && j < agents->count; j++) {
			const struct agent *other = agents->values[j];

			agent->device += other->device != NO_NUMBER &&
			                 logical_id(agents, other) < logical_id(agents, agent);
		}
	}
}

void
rocprof_read_agents(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct table *agents = &file->run->agents;
	int logical = csv_table_need(table, "Logical_Node_Id"),
	    type = csv_table_need(table, "Agent_Type"), node = csv_table_column(table, "Node_Id");

	table_free(agents);
	while (csv_table_next(table)) {
		int64_t id = csv_file_number(file, logical);

		*(struct agent *)table_get(agents, KEY_OF(id), NULL) =
			(struct agent){csv_file_number(file, node),
		                       str_is(csv_table_text(table, type), "GPU") ? 0 : NO_NUMBER};
		if (agents->count > MOST_AGENTS)
			input_fail(table->in, "more than %d agents", MOST_AGENTS);
	}
	number_gpus(agents);
	input_refuse(table->in, "lists agents, which only number the GPUs of its run");
}

/* The 2024 releases write the bare Node_Id. */
static const struct agent *
agent_of_node(const struct table *agents, int64_t node)
{
	for (size_t i = 0; i < agents->count; i++)
		if (((const struct agent *)agents->values[i])->node == node)
			return agents->values[i];
	return NULL;
}

int64_t
rocprof_device(const struct csv_file *file, int col)
{
	const struct table *agents = &file->run->agents;
	struct str text = csv_table_text(&file->table, col);
	bool is_gpu = str_starts(text, "GPU "), is_logical = str_starts(text, "Agent ");
	size_t word = is_gpu ? strlen("GPU ") : is_logical ? strlen("Agent ") : 0;
	int64_t number;

	if (!text.len || str_starts(text, "CPU "))
		return NO_NUMBER;
	if (word ? !num_int_padded(str_after(text, word), &number)
	         : !csv_table_int(&file->table, col, &number)) {
		input_fail(file->table.in, "'%.*s' is no agent", STR_SHOWN(text));
		return NO_NUMBER;
	}
	const struct agent *agent = is_gpu       ? NULL
	                            : is_logical ? table_find(agents, KEY_OF(number))
	                                         : agent_of_node(agents, number);

	return agent ? agent->device : number;
}
