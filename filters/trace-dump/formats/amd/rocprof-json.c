/*
 * rocprofv3's JSON. Each process lists its names, and then its events, which hold only numbers:
 *
 *   {"rocprofiler-sdk-tool":[{"metadata":{"pid":717},"agents":[...],"strings":{...},
 *     "kernel_symbols":[...],"buffer_records":{"kernel_dispatch":[...],"hip_api":[...]}}]}
 */
#include "formats/amd/rocprof-json-internal.h"

#include "input/warning.h"
#include "mem.h"
#include "text/json.h"

#define TOOL "\"rocprofiler-sdk-tool\""
#define AGENT_GPU 2

static struct str
keep_text(struct rocprof_json *file, enum member member)
{
	return arena_keep(&file->process.texts, json_object_text(&file->object, member));
}

/* The entry for the id that a member holds. Without that member it is one that nothing finds. */
static void *
entry_of(struct rocprof_json *file, struct table *table, enum member id)
{
	struct str key = file->object.values[id];

	return table_get(table, key.len ? key : STR(""), NULL);
}

static void
take_metadata(struct rocprof_json *file)
{
	file->process.pid = json_object_int(&file->object, MEMBER_PID);
}

static void
take_agent(struct rocprof_json *file)
{
	bool is_gpu = json_object_int(&file->object, MEMBER_TYPE) == AGENT_GPU;
	int64_t stated = json_object_int(&file->object, MEMBER_GPU_NUMBER),
		*device = entry_of(file, &file->process.agents, MEMBER_ID);

	*device = !is_gpu ? NO_NUMBER : stated >= 0 ? stated : file->process.gpu_count;
	file->process.gpu_count += is_gpu;
	if (is_gpu && sink_wants_model(file->rocm.out))
		sink_set_model(file->rocm.out, *device,
		               sink_model_name(file->rocm.out, keep_text(file, MEMBER_PRODUCT),
		                               keep_text(file, MEMBER_NAME)));
}

static void
take_counter_name(struct rocprof_json *file)
{
	*(struct str *)entry_of(file, &file->process.counter_names, MEMBER_ID) =
		keep_text(file, MEMBER_NAME);
}

static void
take_region(struct rocprof_json *file)
{
	*(struct str *)entry_of(file, &file->process.regions, MEMBER_KEY) =
		keep_text(file, MEMBER_VALUE);
}

static void
take_symbol(struct rocprof_json *file)
{
	struct json_symbol *symbol = entry_of(file, &file->process.symbols, MEMBER_KERNEL);

	symbol->name = keep_text(file, MEMBER_KERNEL_NAME);
	for (unsigned i = 0; i < LENGTH(symbol->registers); i++)
		symbol->registers[i] = json_object_int(&file->object, MEMBER_VGPR + i);
}

/* Releases number kinds and operations differently, so each file lists its own. */
static void
take_kind(struct rocprof_json *file)
{
	struct arena *texts = &file->process.texts;
	struct json_kind kind = {.name = keep_text(file, MEMBER_KIND)};
	const struct str list = file->object.values[MEMBER_OPERATIONS];
	struct str rest = list, name;

	while (list.len && json_next_element(&rest, &name))
		kind.operation_count++;
	kind.operations = arena_alloc(texts, kind.operation_count * sizeof name);
	rest = list;
	for (size_t i = 0; i < kind.operation_count && json_next_element(&rest, &name); i++)
		kind.operations[i] = arena_keep(texts, json_text(name, &file->object.text));
	kind.class = rocm_host_class(kind.name);
	buf_add(&file->process.kinds, KEY_OF(kind));
}

/* Messages give the place where the object starts, so it is passed only when it has been used. */
static int
read_object(void *state)
{
	struct rocprof_json *file = state;
	const char *end = json_walk_parse(&file->walk, json_object_parse, &file->object);

	if (!end)
		return -1;
	file->take(file);
	if (*file->walk.in->error)
		return -1;
	file->walk.in->pos = end;
	return 0;
}

static int
read_each(struct rocprof_json *file, json_element_reader *read)
{
	if (json_walk_peek(file->walk.in) != '[')
		return json_walk_fail(&file->walk, "a list");
	return json_walk_list(&file->walk, false, read, file);
}

static int
read_list(struct rocprof_json *file, void (*take)(struct rocprof_json *file))
{
	file->take = take;
	return read_each(file, read_object);
}

static int
read_members(struct rocprof_json *file, json_member_reader *read)
{
	if (json_walk_peek(file->walk.in) != '{')
		return json_walk_fail(&file->walk, "an object");
	return json_walk_object(&file->walk, read, file);
}

static int
leave_out(struct rocprof_json *file, struct str key)
{
	struct input *in = file->walk.in;
	struct str head = input_peek(in, JSON_WALK_LOOKAHEAD);

	if (str_starts(head, "[") && *json_skip_space(head.ptr + 1) == '{')
		warning_tell((struct warning){.kind = WARNING_LEFT_OUT, .file = in->name},
		             "the events of the list %.*s are not read", STR_SHOWN(key));
	return json_walk_skip(&file->walk);
}

static int
read_buffer_records(void *state, struct str key)
{
	if (str_is(key, "\"kernel_dispatch\""))
		return read_list(state, rocprof_json_take_kernel);
	if (str_is(key, "\"memory_copy\""))
		return read_list(state, rocprof_json_take_copy);
	if (str_is(key, "\"marker_api\""))
		return read_list(state, rocprof_json_take_marker);
	if (str_ends(key, "_api\""))
		return read_list(state, rocprof_json_take_call);
	if (str_is(key, "\"memory_allocation\"") || str_is(key, "\"scratch_memory\""))
		return read_list(state, rocprof_json_take_allocation);
	return leave_out(state, key);
}

static int
read_callback_records(void *state, struct str key)
{
	return str_is(key, "\"counter_collection\"") ? read_list(state, rocprof_json_take_counters)
	                                             : leave_out(state, key);
}

static int
read_correlation_strings(void *state, struct str key)
{
	struct rocprof_json *file = state;

	return str_is(key, "\"external\"") ? read_list(file, take_region)
	                                   : json_walk_skip(&file->walk);
}

static int
read_strings(void *state, struct str key)
{
	struct rocprof_json *file = state;

	if (str_is(key, "\"buffer_records\""))
		return read_list(file, take_kind);
	if (str_is(key, "\"marker_api\""))
		return read_list(file, rocprof_json_take_marker_text);
	if (str_is(key, "\"correlation_id\""))
		return read_members(file, read_correlation_strings);
	return json_walk_skip(&file->walk);
}

static int
read_process_member(void *state, struct str key)
{
	struct rocprof_json *file = state;

	if (str_is(key, "\"metadata\"")) {
		file->take = take_metadata;
		return read_object(file);
	}
	if (str_is(key, "\"agents\""))
		return read_list(file, take_agent);
	if (str_is(key, "\"counters\""))
		return read_list(file, take_counter_name);
	if (str_is(key, "\"kernel_symbols\""))
		return read_list(file, take_symbol);
	if (str_is(key, "\"strings\""))
		return read_members(file, read_strings);
	if (str_is(key, "\"callback_records\""))
		return read_members(file, read_callback_records);
	if (str_is(key, "\"buffer_records\""))
		return read_members(file, read_buffer_records);
	return json_walk_skip(&file->walk);
}

static int
read_process(void *state)
{
	struct rocprof_json *file = state;
	struct json_process *process = &file->process;

	*process = (struct json_process){.scope = process->scope + 1,
	                                 .pid = NO_NUMBER,
	                                 .agents = TABLE_OF(int64_t),
	                                 .symbols = TABLE_OF(struct json_symbol),
	                                 .counter_names = TABLE_OF(struct str),
	                                 .regions = TABLE_OF(struct str)};
	int status = read_members(file, read_process_member);

	rocm_discard(&file->rocm);
	rocprof_json_put_markers(file);
	if (process->counters && !rocprof_join_counters(&file->rocm, process->counters))
		status = input_fail(file->walk.in, "the counters have no times; record them with "
		                                   "--kernel-trace");
	table_free(&process->agents);
	table_free(&process->symbols);
	table_free(&process->counter_names);
	table_free(&process->regions);
	buf_free(&process->kinds);
	arena_free(&process->texts);
	return status;
}

static int
read_document_member(void *state, struct str key)
{
	struct rocprof_json *file = state;

	return str_is(key, TOOL) ? read_each(file, read_process) : json_walk_skip(&file->walk);
}

static bool
rocprof_json_probe(struct input *in)
{
	struct str head = input_peek(in, 512);
	const char *at = json_skip_space(head.ptr + (str_starts(head, "\xef\xbb\xbf") ? 3 : 0));

	return *at == '{' &&
	       str_starts(str_between(json_skip_space(at + 1), head.ptr + head.len), TOOL);
}

static int
rocprof_json_read(struct input *in, struct sink *out)
{
	struct json_scan scan = {0};
	/* The first process, which is mostly the only one, has scope 0. */
	struct rocprof_json file = {.walk = {.in = in, .out = out, .scan = &scan},
	                            .rocm = rocm_make(out),
	                            .object.walk = &file.walk,
	                            .element.walk = &file.walk,
	                            .process.scope = -1};

	if (!rocprof_json_probe(in))
		return input_refuse(in, "is not rocprofv3's JSON, whose first key is " TOOL);
	json_walk_start(&file.walk);
	if (read_members(&file, read_document_member) == 0)
		json_walk_finish(&file.walk);
	rocm_finish(&file.rocm, in);
	json_object_free(&file.object);
	json_object_free(&file.element);
	json_walk_free(&file.walk);
	json_scan_free(&scan);
	return *in->error ? -1 : 0;
}

const struct reader rocprof_json_reader = {
	.name = "rocprof-json", .probe = rocprof_json_probe, .read = rocprof_json_read};
