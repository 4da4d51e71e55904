/*
 * Which GPU an agent is. A cell has an agent's Logical_Node_Id, or in some releases and by an
 * option its Node_Id. The two differ where GPUs are masked, and only the numbers in use tell which
 * was written. So tracks get the agent as written, and their device when the run has been read.
 */
#include "formats/amd/rocprof-csv-internal.h"

#define MOST_AGENTS 4096

struct agent {
	int64_t logical, node, device; /* `device` is NO_NUMBER for a CPU */
	struct str model;
};

static void
number_gpus(const struct table *agents)
{
	for (size_t i = 0; i < agents->count; i++) {
		struct agent *agent = agents->values[i];

		for (size_t j = 0; agent->device != NO_NUMBER && j < agents->count; j++) {
			const struct agent *other = agents->values[j];

			agent->device +=
				other->device != NO_NUMBER && other->logical < agent->logical;
		}
	}
}

void
rocprof_read_agents(struct csv_file *file)
{
	struct csv_table *table = &file->table;
	struct table *machines = &file->run->machines;
	int logical = csv_table_need(table, "Logical_Node_Id"),
	    type = csv_table_need(table, "Agent_Type"), node = csv_table_column(table, "Node_Id");
	int product = csv_table_column(table, "Product_Name"),
	    name = csv_table_column(table, "Name");

	if (machines->count) {
		input_refuse(table->in, "lists the agents of its run again");
		return;
	}
	while (csv_table_next(table)) {
		struct table *agents = table_get(machines, csv_table_text(table, file->guid), NULL);
		struct agent agent = {csv_file_number(file, logical), csv_file_number(file, node),
		                      str_is(csv_table_text(table, type), "GPU") ? 0 : NO_NUMBER,
		                      sink_model_name(file->run->rocm.out,
		                                      csv_table_text(table, product),
		                                      csv_table_text(table, name))};

		agents->value_size = sizeof agent;
		*(struct agent *)table_get(agents, KEY_OF(agent.logical), NULL) = agent;
		if (agents->count > MOST_AGENTS)
			input_fail(table->in, "more than %d agents", MOST_AGENTS);
	}
	for (size_t i = 0; i < machines->count; i++)
		number_gpus(machines->values[i]);
	input_refuse(table->in, "lists agents, which only number the GPUs of its run");
}

const struct table *
rocprof_machine(const struct csv_run *run, struct str guid)
{
	const struct table *own = table_find(&run->machines, guid);

	return own || !run->machines.count ? own : run->machines.values[0];
}

static const struct agent *
agent_of_node(const struct table *agents, int64_t node)
{
	for (size_t i = 0; i < agents->count; i++)
		if (((const struct agent *)agents->values[i])->node == node)
			return agents->values[i];
	return NULL;
}

static const struct table *
machine_of_row(const struct csv_file *file)
{
	return rocprof_machine(file->run, csv_table_text(&file->table, file->guid));
}

int64_t
rocprof_agent(const struct csv_file *file, int col)
{
	struct csv_run *run = file->run;
	struct str text = csv_table_text(&file->table, col);
	bool is_gpu = str_starts(text, "GPU ");
	size_t word = is_gpu ? strlen("GPU ") : str_starts(text, "Agent ") ? strlen("Agent ") : 0;
	int64_t number;

	/* `rocpd convert` writes a quote where it means nothing. */
	if (!text.len || str_starts(text, "CPU ") || str_is(text, "\""))
		return NO_NUMBER;
	if (word ? !num_int_padded(str_after(text, word), &number)
	         : !csv_table_int(&file->table, col, &number)) {
		input_fail(file->table.in, "'%.*s' is no agent", STR_SHOWN(text));
		return NO_NUMBER;
	}
	const struct table *agents = run->numbering == AGENTS_LOGICAL ? machine_of_row(file) : NULL;

	if (is_gpu)
		run->numbering = AGENTS_BY_TYPE;
	else if (agents && !table_find(agents, KEY_OF(number)) && agent_of_node(agents, number))
		run->numbering = AGENTS_BY_NODE;
	return number;
}

static int64_t
device_of(const struct csv_run *run, const struct table *agents, int64_t number)
{
	if (!agents || number == NO_NUMBER || run->numbering == AGENTS_BY_TYPE)
		return number;
	const struct agent *agent = run->numbering == AGENTS_BY_NODE
	                                    ? agent_of_node(agents, number)
	                                    : table_find(agents, KEY_OF(number));

	return agent ? agent->device : number;
}

int64_t
rocprof_device(const struct csv_file *file, int col)
{
	int64_t agent = rocprof_agent(file, col);

	return device_of(file->run, machine_of_row(file), agent);
}

static struct str
model_of(const struct table *agents, int64_t device)
{
	for (size_t i = 0; agents && i < agents->count; i++) {
		const struct agent *agent = agents->values[i];

		if (agent->device == device)
			return agent->model;
	}
	return STR("");
}

void
rocprof_finish_agents(struct csv_run *run)
{
	const struct table *tracks = sink_tracks(run->rocm.out), *recordings = &run->recordings;

	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		size_t place = (size_t)rocm_place_of(run->rocm.out, track).scope - 1;
		const struct recording *recording =
			place < recordings->count ? recordings->values[place] : NULL;
		const struct table *agents =
			recording ? recording->agents : rocprof_machine(run, STR(""));

		track->device = device_of(run, agents, track->device);
		track->model = model_of(agents, track->device);
	}
	for (size_t i = 0; i < run->machines.count; i++)
		table_free(run->machines.values[i]);
	table_free(&run->machines);
}
