/* What the forms of an Ascend profile have in common. */
#ifndef ASCEND_INTERNAL_H
#define ASCEND_INTERNAL_H

#include "formats/reader.h"

extern const struct reader msproftx_reader;

/* The class of a task that is no kernel, by its type. */
enum event_class ascend_task_class(struct str type);
/* Adds `collective`, and `bytes` unless the type is unknown or `count` is NO_NUMBER. */
void ascend_add_collective(struct buf *args, struct str name, struct str data_type, int64_t count);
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
/* Reads a file of settings into `to`; false, with errno set, if it cannot be read or is huge. */
bool ascend_read_settings(const char *path, struct buf *to);

#endif
