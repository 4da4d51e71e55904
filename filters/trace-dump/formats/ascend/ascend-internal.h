/* What the forms of an Ascend profile have in common. */
#ifndef ASCEND_INTERNAL_H
#define ASCEND_INTERNAL_H

#include "formats/reader.h"
#include "input/path.h"

/* How ids and counts spell "none". */
#define ASCEND_NONE 4294967295
/* The key, in a run's metadata, of the groups and their ranks. */
#define ASCEND_GROUPS "parallel_group_info"

/* What a file says of a group of ranks, apart from its collectives. All zero if nothing. */
struct ascend_group {
	int64_t stated_size;
	uint64_t peers; /* a bit for each rank that a step names */
	bool spans_servers;
	bool looked_up; /* `stated_size` was sought */
};

struct ascend_collective {
	struct str name, data_type, algorithm;
	int64_t count, rank_size; /* or NO_NUMBER */
	struct ascend_group group;
};

extern const struct reader msproftx_reader;

/* True for a kernel that is a collective as a stream sees it. `core` may be empty. */
bool ascend_runs_collective(struct str name, struct str core);
/* CLASS_COMM for one of those, which the caller takes back if collectives have rows of their own.
 */
enum event_class ascend_kernel_class(struct sink *out, struct str name, struct str core);
/* The class of a task that is no kernel, by its type. */
enum event_class ascend_task_class(struct str type);
/* Adds those of `collective`, `bytes` (the whole buffer) and `group_size` that can be known. */
void ascend_add_collective(struct buf *args, const struct ascend_collective *op);
/* Takes the source or destination of a step. */
void ascend_note_peer(struct ascend_group *group, int64_t rank);
/* The number of a group's ranks in the JSON of ASCEND_GROUPS; 0 if it is not there. */
int64_t ascend_stated_size(struct str groups, struct str name);
/* That JSON, from the profiler_metadata.json of the run of `path`, read into `json`; or empty. */
struct str ascend_find_groups(const char *path, struct buf *json);
/* Adds `group` where only a collective's name tells it, as hcom_allReduce__586_0_1 does. */
void ascend_add_group_of_name(struct buf *args, struct str name);
/* The name of one of HCCL's numbered data types; empty if it is unknown. */
struct str ascend_data_type(int64_t number);
/* The same for the kinds of mstx event. */
struct str ascend_mstx_type(int64_t number);
/* Groups the forms of a run that were copied out of their folder, or named one by one. */
bool ascend_in_run(const char *path, struct run_member *member);
/* Sets the source's rank, if a profiler_info file beside `path`, or one folder up, has it. */
void ascend_find_rank(const char *path, struct sink *out);
/*
 * The files that belong to the timeline at `path` and are called `table`.csv by torch_npu, or
 * `msprof_table`_*.csv by msprof.
 */
struct listing ascend_find_companions(const char *path, const char *table, const char *msprof_table,
                                      struct arena *arena);
/* Closes one of those. A fault in it only gets a warning, since the timeline is sound. */
void ascend_close_companion(struct input *in);
/* Gives `take` each kernel of the table at `path` that has args. It has no track. */
void ascend_list_kernels(const char *path, struct sink *out,
                         void (*take)(void *state, const struct event *kernel), void *state);
/* Puts the samples of an npu_module_mem.csv, on tracks that are finished. */
void ascend_read_module_memory(const char *path, struct sink *out);
/* Call it when a database has been read: warns of each table of events that was not. */
void ascend_warn_of_unread(struct input *in);
/* Reads a file of settings into `to`; false, with errno set, if it cannot be read or is huge. */
bool ascend_read_settings(const char *path, struct buf *to);

#endif
