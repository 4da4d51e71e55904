/* Decompresses on a second thread while the first one parses. */
#include "input/decode.h"
#include "input/thread.h"
#include "mem.h"

#define WORTH_A_THREAD ((size_t)1 << 20)
#define BLOCK_SIZE ((size_t)256 * 1024)
#define BLOCKS 6

/* A ring: the thread fills block `filled`, and the reader empties block `emptied`. */
struct ahead {
	size_t given;
	bool tried, running, stop;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	char *bytes;
	size_t lens[BLOCKS], filled, emptied;
	struct str rest; /* of the block being emptied */
};

static void *
fill_blocks(void *argument)
{
	struct input *in = argument;
	struct ahead *ahead = in->state;

	for (bool more = true; more;) {
		size_t block = ahead->filled % BLOCKS;
		size_t len = input_read(in->below, ahead->bytes + block * BLOCK_SIZE, BLOCK_SIZE);

		pthread_mutex_lock(&ahead->lock);
		ahead->lens[block] = len;
		ahead->filled++;
		pthread_cond_signal(&ahead->changed);
		while (len && !ahead->stop && ahead->filled - ahead->emptied == BLOCKS)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		more = len && !ahead->stop;
		pthread_mutex_unlock(&ahead->lock);
	}
	return NULL;
}

static void
start_thread(struct input *in)
{
	struct ahead *ahead = in->state;

	ahead->tried = true;
	if (!thread_pays())
		return;
	ahead->bytes = mem_resize(NULL, BLOCKS, BLOCK_SIZE);
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	ahead->running = thread_start(&ahead->thread, fill_blocks, in);
}

static size_t
take_filled(struct ahead *ahead, char *to, size_t len)
{
	if (!ahead->rest.len) {
		pthread_mutex_lock(&ahead->lock);
		ahead->emptied += ahead->rest.ptr != NULL;
		/* Waking the thread for half the ring at once saves switches. */
		if (ahead->filled - ahead->emptied <= BLOCKS / 2)
			pthread_cond_signal(&ahead->changed);
		while (ahead->filled == ahead->emptied)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		size_t block = ahead->emptied % BLOCKS;

		ahead->rest = (struct str){ahead->bytes + block * BLOCK_SIZE, ahead->lens[block]};
		pthread_mutex_unlock(&ahead->lock);
	}
	len = MIN(len, ahead->rest.len);
	memcpy(to, ahead->rest.ptr, len);
	ahead->rest = str_after(ahead->rest, len);
	return len;
}

static size_t
pull_ahead(struct input *in, char *to, size_t len)
{
	struct ahead *ahead = in->state;

	if (!ahead->tried && ahead->given >= WORTH_A_THREAD)
		start_thread(in);
	len = ahead->running ? take_filled(ahead, to, len) : input_read(in->below, to, len);
	ahead->given += len;
	if (!len && !*in->error)
		memcpy(in->error, in->below->error, sizeof in->error);
	return len;
}

static void
release_ahead(struct input *in)
{
	struct ahead *ahead = in->state;

	if (ahead->running) {
		pthread_mutex_lock(&ahead->lock);
		ahead->stop = true;
		pthread_cond_signal(&ahead->changed);
		pthread_mutex_unlock(&ahead->lock);
		pthread_join(ahead->thread, NULL);
	}
	mem_free(ahead->bytes);
}

struct input *
decode_ahead(struct input *below)
{
	struct input *in = input_layer(below, sizeof(struct ahead));

	in->pull = pull_ahead;
	in->release = release_ahead;
	return in;
}
