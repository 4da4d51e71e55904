/*
 * Work that another thread may do. A job that no thread has begun is done by the one that waits for
 * it, so that a program gives the same results with any number of threads.
 */
#ifndef JOB_H
#define JOB_H

#include "buf.h"

/* A lasting job is left to a thread with nothing else to do, since others would wait for it. */
enum job_length { JOB_BRIEF, JOB_LASTING };

/* Zeroed, it is idle. Neither it nor what it uses may lie on a stack that a failure unwinds. */
struct job {
	void (*work)(void *argument);
	void *argument;
	enum job_length length;
	enum { JOB_IDLE, JOB_QUEUED, JOB_RUNNING } state;
	struct job *next;
	bool is_awaited; /* by a thread that sleeps */
	/* What the work said, for the thread that finishes the job. A NUL follows each note. */
	struct buf notes, check_marker, failure;
	enum { JOB_SOUND, JOB_FAILED, JOB_ABORTED } outcome;
};

/* The processors that this process may use, as taskset or a cluster's scheduler has set them. */
size_t job_processors(void);
/* How many threads may work, the caller's among them. It is 1 until this is called. */
void job_set_threads(size_t count);
size_t job_threads(void);

/* The job must be idle. With one thread, it is done at once. */
void job_start(struct job *job, enum job_length length, void (*work)(void *), void *argument);
/* Returns when the job is idle. */
void job_wait(struct job *job);
/* The same. A thread that must sleep for it waits for `later` too, and so is woken less often. */
void job_wait_ahead(struct job *job, struct job *later);
/* As job_wait, and then says what the work said. If that failed, so does the caller. */
void job_finish(struct job *job);

#endif
