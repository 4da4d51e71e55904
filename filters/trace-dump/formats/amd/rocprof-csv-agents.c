/* rocprofv3 numbers CPUs and GPUs together, as agents. Its agent_info says which are the GPUs. */
#include "formats/amd/rocprof-csv-internal.h"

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
