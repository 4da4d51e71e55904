/* What PyTorch says about a collective, in the words that all vendors' records use. */
#include "formats/chrome/kineto-internal.h"
#include "formats/pytorch.h"
#include "text/json.h"

/* A driver makes the host wait once about a thousand launches are queued. */
#define MOST_QUEUED 8192
#define SEND_RECV "{\"collective\":\"send_recv\"}"

struct kineto_batches {
	struct sink *out;
	uint64_t launches[MOST_QUEUED]; /* hashes of ids, each at its remainder */
	char *args;                     /* an amended record's */
	size_t args_cap;
};

struct batch_note {
	struct kineto_batches *batches;
	int64_t end; /* of the thread's latest batch */
};

static struct str
args_of_batch(struct kineto_batches *batches, struct str args)
{
	struct buf all = {0};

	json_add_members(&all, args);
	json_add_members(&all, STR(SEND_RECV));
	args = json_close(&all);
	if (args.len + BUF_SLACK > batches->args_cap)
		batches->args =
			sink_alloc(batches->out, batches->args_cap = 2 * args.len + BUF_SLACK);
	args.ptr = memcpy(batches->args, args.ptr, args.len);
	buf_free(&all);
	return args;
}

/* Records are written in order of time: a batch's range, then its call, then its kernel. */
static bool
follow_batch(struct event *event)
{
	struct batch_note *note = event->track->note;

	if (str_is(event->name, KINETO_BATCH_RANGE))
		note->end = event->ts + event->dur;
	if (!str_starts(event->link, "launch") ||
	    (event->class == CLASS_API ? event->ts >= note->end : event->class != CLASS_COMM))
		return true;
	uint64_t id = table_hash(str_after(event->link, strlen("launch>")));
	uint64_t *launch = &note->batches->launches[id % MOST_QUEUED];

	if (event->class == CLASS_API)
		*launch = id;
	else if (*launch == id && pytorch_is_send_recv(event->name) &&
	         !json_get(event->args, STR("collective")).len)
		event->args = args_of_batch(note->batches, event->args);
	return true;
}

void
kineto_watch_batches(struct chrome *chrome, struct kineto_batches **batches, struct track *track)
{
	if (track->note)
		return;
	if (!*batches) {
		*batches = sink_alloc(chrome->out, sizeof **batches);
		(*batches)->out = chrome->out;
	}
	struct batch_note *note = track->note = sink_alloc(chrome->out, sizeof *note);

	*note = (struct batch_note){*batches, INT64_MIN};
	track->amend = follow_batch;
}

void
kineto_add_collective(struct chrome *chrome, struct kineto_batches **batches,
                      const struct event *kernel)
{
	if (!pytorch_add_collective(chrome_edit_args(&chrome->event), kernel->name,
	                            &chrome->text) &&
	    pytorch_is_send_recv(kernel->name))
		kineto_watch_batches(chrome, batches, kernel->track);
}
