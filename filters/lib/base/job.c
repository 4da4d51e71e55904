#define _GNU_SOURCE /* sched_getaffinity */
#include "base/job.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"
#include "out.h"

/* With more threads, all wait for what the first alone can do, so it keeps itself free for that. */
#define MOST_THREADS_TO_HELP 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_queued = PTHREAD_COND_INITIALIZER, job_ended = PTHREAD_COND_INITIALIZER;
static struct job *queue;
static size_t threads = 1, helpers;
static bool helpers_started;
/* Helpers that will look at the queue soon, and threads that would help while they wait. */
static size_t helpers_due, willing_waiters;

struct attempt {
	struct job *job;
	jmp_buf stop;
};

static _Thread_local struct attempt *attempt;
static _Thread_local bool is_helper;

size_t
job_processors(void)
{
	long count = MAX(1, sysconf(_SC_NPROCESSORS_ONLN));
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		count = MIN(count, CPU_COUNT(&allowed));
	return (size_t)count;
}

void
job_set_threads(size_t count)
{
	threads = count;
}

size_t
job_threads(void)
{
	return threads;
}

static void
hold_message(const char *text, bool fatal)
{
	struct job *job = attempt->job;

	/* Failing to hold it would fail again. */
	if (fatal)
		msg_holder = NULL;
	buf_add_bytes(fatal ? &job->failure : &job->notes, text, strlen(text) + 1);
	if (fatal) {
		job->outcome = JOB_FAILED;
		longjmp(attempt->stop, 1);
	}
}

static void
hold_marker(struct str marker, bool fatal)
{
	struct job *job = attempt->job;
	struct buf *held = fatal ? &job->failure : &job->check_marker;

	held->len = 0;
	buf_add(held, marker);
	if (fatal) {
		job->outcome = JOB_ABORTED;
		longjmp(attempt->stop, 1);
	}
}

static void
work_quietly(struct job *job)
{
	struct attempt *const outer = attempt, this = {.job = job};

	attempt = &this;
	msg_holder = hold_message;
	out_marker_holder = hold_marker;
	if (!setjmp(this.stop))
		job->work(job->argument);
	attempt = outer;
	msg_holder = outer ? hold_message : NULL;
	out_marker_holder = outer ? hold_marker : NULL;
}

/* Does the job at this place in the queue. The caller holds the lock. */
static void
take(struct job **place)
{
	struct job *job = *place;

	*place = job->next;
	job->state = JOB_RUNNING;
	pthread_mutex_unlock(&lock);
	work_quietly(job);
	pthread_mutex_lock(&lock);
	job->state = JOB_IDLE;
	if (job->is_awaited || willing_waiters)
		pthread_cond_broadcast(&job_ended);
}

/* Waking a thread is slow, so helpers wake each other and spare the first thread. */
static void
take_as_helper(void)
{
	bool is_brief = queue->length == JOB_BRIEF;

	if (queue->next)
		pthread_cond_signal(&job_queued);
	helpers_due += is_brief;
	take(&queue);
	helpers_due -= is_brief;
}

static void *
help(void *unused)
{
	is_helper = true;
	pthread_mutex_lock(&lock);
	for (;;)
		if (queue)
			take_as_helper();
		else
			pthread_cond_wait(&job_queued, &lock);
	return unused;
}

/* Signals stay with the first thread, which owns the output. It can do without any helper. */
static void
start_helpers(void)
{
	sigset_t all, before;
	pthread_t thread;

	helpers_started = true;
#ifdef M_MMAP_THRESHOLD
	/* Each thread has a heap of its own, which would keep the large blocks that it has freed.
	 */
	if (threads > 1) {
		mallopt(M_MMAP_THRESHOLD, 256 * 1024);
		mallopt(M_TRIM_THRESHOLD, 1024 * 1024);
	}
#endif
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	while (helpers + 1 < threads && pthread_create(&thread, NULL, help, NULL) == 0)
		helpers++;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* The link in the queue to `job`; with NULL, its end. */
static struct job **
place_of(const struct job *job)
{
	struct job **place = &queue;

	while (*place != job)
		place = &(*place)->next;
	return place;
}

void
job_start(struct job *job, enum job_length length, void (*work)(void *), void *argument)
{
	pthread_mutex_lock(&lock);
	if (!helpers_started)
		start_helpers();
	*job = (struct job){
		.work = work, .argument = argument, .length = length, .state = JOB_QUEUED};
	*place_of(NULL) = job;
	if (!helpers)
		take(&queue);
	bool wakes = !helpers_due || is_helper || length == JOB_LASTING;

	pthread_mutex_unlock(&lock);
	if (wakes)
		pthread_cond_signal(&job_queued);
}

static bool
may_help(void)
{
	return helpers < MOST_THREADS_TO_HELP || is_helper;
}

/* What this thread should do while it waits for a job; NULL for nothing. */
static struct job **
work_meanwhile(const struct job *awaited)
{
	if (!may_help())
		return NULL;
	if (awaited->state == JOB_QUEUED)
		return place_of(awaited);
	for (struct job **place = &queue; *place; place = &(*place)->next)
		if ((*place)->length == JOB_BRIEF)
			return place;
	return NULL;
}

void
job_wait(struct job *job)
{
	pthread_mutex_lock(&lock);
	while (job->state != JOB_IDLE) {
		struct job **place = work_meanwhile(job);

		if (place) {
			take(place);
			continue;
		}
		job->is_awaited = true;
		willing_waiters += may_help();
		pthread_cond_wait(&job_ended, &lock);
		willing_waiters -= may_help();
	}
	pthread_mutex_unlock(&lock);
}

void
job_wait_ahead(struct job *job, struct job *later)
{
	pthread_mutex_lock(&lock);
	bool must_sleep = job->state != JOB_IDLE && !may_help();

	pthread_mutex_unlock(&lock);
	if (must_sleep)
		job_wait(later);
	job_wait(job);
}

void
job_finish(struct job *job)
{
	job_wait(job);
	for (size_t at = 0; at < job->notes.len; at += strlen(job->notes.ptr + at) + 1)
		msg_note("%s", job->notes.ptr + at);
	if (job->outcome == JOB_FAILED)
		msg_fail("%s", job->failure.ptr);
	if (job->outcome == JOB_ABORTED)
		out_abort(buf_str(&job->failure));
	if (job->check_marker.len)
		out_check_failed(buf_str(&job->check_marker));
	buf_free(&job->notes);
	buf_free(&job->check_marker);
}
