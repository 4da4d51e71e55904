#define _GNU_SOURCE /* sched_getaffinity */
#include "input/thread.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

bool
thread_pays(void)
{
	cpu_set_t allowed;

	return sysconf(_SC_NPROCESSORS_ONLN) > 1 &&
	       (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) > 1);
}

bool
thread_start(pthread_t *thread, void *(*work)(void *), void *argument)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	bool started = pthread_create(thread, NULL, work, argument) == 0;

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}
