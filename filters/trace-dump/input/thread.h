/* The second thread, which trace-dump can always do without. */
#ifndef THREAD_H
#define THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* False if the process is bound to one processor, as taskset or a cluster's scheduler may do. */
bool thread_pays(void);
/* False if it could not be started. Signals stay with the first thread, which owns the output. */
bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument);

#endif
