/* The names, classes and links of Nsight's device work and calls. */
#include "formats/nvidia/nsight-internal.h"
#include "formats/nvidia/nvidia-internal.h"
#include "mem.h"
#include "text/json.h"

#define BACKTRACE_CLASS 67

struct nsight
nsight_open(struct input *in, struct sink *out)
{
	return (struct nsight){
		.in = in,
		.out = out,
		.processes = TABLE_OF(struct nsight_process),
		.threads = TABLE_OF(struct str),
		.domains = TABLE_OF(struct str),
		.contexts = TABLE_OF(int64_t),
		.gpus = TABLE_OF(int64_t),
		.models = TABLE_OF(struct str),
		.earliest = INT64_MAX,
	};
}

void
nsight_close(struct nsight *file)
{
	nsight_put_syncs(file);
	nsight_name_tracks(file);
	nsight_give_ranks(file);
	nsight_give_devices(file);
	if (file->has_nccl_ranges && !sink_drops_args(file->out))
		nsight_pass_groups_to_kernels(file);
	table_free(&file->processes);
	table_free(&file->threads);
	table_free(&file->domains);
	table_free(&file->contexts);
	table_free(&file->gpus);
	table_free(&file->models);
	buf_free(&file->args);
	buf_free(&file->link);
	buf_free(&file->name);
}

/* Processes reuse each other's correlation ids, and 0 is no id. */
void
nsight_link(struct nsight *file, const struct nsight_row *row, bool origin)
{
	if (row->correlation <= 0)
		return;
	buf_add(&file->link, origin ? STR("launch>") : STR("launch<"));
	buf_add(&file->link, row->event.track->pid);
	buf_add_char(&file->link, '.');
	buf_add_int(&file->link, row->correlation);
}

static void
on_device(struct nsight *file, struct nsight_row *row, enum nsight_lane lane)
{
	const int64_t context[] = {row->owner, row->context};
	const struct track *before = file->last_track;

	row->event.track = nsight_track(
		file, (struct nsight_place){lane, row->owner, row->device, row->stream});
	if (lane == NSIGHT_STREAM && row->event.track != before)
		*(int64_t *)table_get(&file->contexts, KEY_OF(context), NULL) = row->device;
	nsight_link(file, row, false);
}

void
nsight_on_host(struct nsight *file, struct nsight_row *row, struct str name, enum nsight_lane lane)
{
	row->event.name = name;
	row->event.track =
		nsight_track(file, (struct nsight_place){lane, row->owner, NO_NUMBER, NO_NUMBER});
}

void
nsight_kernel(struct nsight *file, struct nsight_row *row, struct str name, int *class,
              const int64_t sizes[6])
{
	if (!*class)
		*class = (int)sink_kernel_class(file->out, name);
	file->has_kernels = true;
	row->event.name = name;
	row->event.class = (enum event_class) * class;
	if (*class == CLASS_COMM)
		nsight_process(file, row->owner)->communicates = true;
	nvidia_add_kernel_args(&file->args, &row->event, sizes);
	on_device(file, row, NSIGHT_STREAM);
}

static struct str
copy_name(int64_t kind)
{
	static const char *const names[] = {
		"Memcpy",
		"Memcpy HtoD",
		"Memcpy DtoH",
		"Memcpy HtoA",
		"Memcpy AtoH",
		"Memcpy AtoA",
		"Memcpy AtoD",
		"Memcpy DtoA",
		"Memcpy DtoD",
		"Memcpy HtoH",
		"Memcpy PtoP",
		"Memcpy Unified HtoD",
		"Memcpy Unified DtoH",
		"Memcpy Unified DtoD",
	};

	return str_from(names[(uint64_t)kind < LENGTH(names) ? kind : 0]);
}

void
nsight_copy(struct nsight *file, struct nsight_row *row, int64_t kind)
{
	bool migrates = kind >= 11 && kind <= 13;

	row->event.name = copy_name(kind);
	row->event.class = CLASS_MEMORY;
	on_device(file, row, migrates ? NSIGHT_MIGRATIONS : NSIGHT_STREAM);
}

void
nsight_memset(struct nsight *file, struct nsight_row *row)
{
	row->event.name = STR("Memset");
	row->event.class = CLASS_MEMORY;
	on_device(file, row, NSIGHT_STREAM);
}

void
nsight_graph(struct nsight *file, struct nsight_row *row, struct str id)
{
	sink_repair(file->out, "a graph's replay is one slice; nsys profile "
	                       "--cuda-graph-trace=node records its kernels");
	file->name.len = 0;
	buf_add(&file->name, STR("Graph "));
	buf_add(&file->name, id);
	file->has_kernels = true;
	row->event.name = buf_str(&file->name);
	row->event.class = CLASS_COMPUTE;
	on_device(file, row, NSIGHT_STREAM);
}

/* cudaMalloc_v3020 is cudaMalloc, but cuMemAlloc_v2 is a function's own name. */
static struct str
without_version(struct str name)
{
	size_t len = name.len;

	while (len && (unsigned)(name.ptr[len - 1] - '0') < 10)
		len--;
	bool versioned = name.len - len >= 4 && name.len - len <= 5 &&
	                 str_ends((struct str){name.ptr, len}, "_v");

	return versioned ? (struct str){name.ptr, len - 2} : name;
}

void
nsight_call(struct nsight *file, struct nsight_row *row, struct str name, int64_t class)
{
	nsight_on_host(file, row, without_version(name), NSIGHT_THREAD);
	if (class == BACKTRACE_CLASS)
		return;
	row->event.class = CLASS_API;
	nsight_link(file, row, true);
}

void
nsight_put(struct nsight *file, struct nsight_row *row)
{
	struct event *event = &row->event;

	file->earliest = MIN(file->earliest, event->ts);
	event->unended &= event->kind == KIND_SLICE;
	event->args = json_close(&file->args);
	event->link = buf_str(&file->link);
	sink_put(file->out, event);
}
