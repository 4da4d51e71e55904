/* What PyTorch says about a collective, in the words that all vendors' records use. */
#include "formats/chrome/kineto-internal.h"
#include "mem.h"
#include "sink/comm.h"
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

/* 0 for a type that is not known. One of under 8 bits is packed into a byte or padded to one. */
static int64_t
element_size(struct str dtype)
{
	/* A prefix stands before those that it starts with. */
	static const struct {
		const char *prefix;
		int64_t size;
	} types[] = {
		{"\"Float\"", 4},     {"\"BFloat16", 2},     {"\"Half", 2},
		{"\"Float", 1},       {"\"Double", 8},       {"\"Long", 8},
		{"\"Int\"", 4},       {"\"Int", 1},          {"\"Short", 2},
		{"\"Byte", 1},        {"\"Char", 1},         {"\"Bool", 1},
		{"\"ComplexHalf", 4}, {"\"ComplexFloat", 8}, {"\"ComplexDouble", 16},
		{"\"BComplex32", 4},  {"\"UInt16", 2},       {"\"UInt32", 4},
		{"\"UInt64", 8},      {"\"UInt", 1},         {"\"QInt32", 4},
		{"\"QInt8", 1},       {"\"QUInt", 1},        {"\"Bits16", 2},
		{"\"Bits", 1},
	};

	for (size_t i = 0; i < LENGTH(types); i++)
		if (str_starts(dtype, types[i].prefix))
			return types[i].size;
	return 0;
}

/* As NCCL's own tests count them: the larger of what goes in and what comes out. */
static int64_t
collective_bytes(const struct chrome_event *source)
{
	int64_t in = 0, out = 0, bytes;

	if (!chrome_whole_arg(source, "In msg nelems", &in) ||
	    !chrome_whole_arg(source, "Out msg nelems", &out))
		return 0;
	return __builtin_mul_overflow(MAX(in, out), element_size(chrome_arg(source, "dtype")),
	                              &bytes)
	               ? 0
	               : bytes;
}

static bool
is_send_recv(struct str kernel)
{
	const char *collective = comm_collective(kernel);

	return collective && strcmp(collective, "send_recv") == 0;
}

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
	else if (*launch == id && is_send_recv(event->name) &&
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

/* NULL if neither the args nor the kernel's name tell. */
static const char *
collective_of(const struct chrome_event *source, struct str kernel)
{
	struct str stated = chrome_arg(source, "Collective name");
	const char *collective = comm_collective(stated);

	if (collective)
		return collective;
	if (str_is(stated, "\"coalesced\"") && is_send_recv(kernel))
		return "send_recv";
	return comm_kernel_collective(kernel);
}

void
kineto_add_collective(struct chrome *chrome, struct kineto_batches **batches,
                      const struct event *kernel)
{
	struct chrome_event *source = &chrome->event;
	const char *collective = collective_of(source, kernel->name);
	int64_t bytes = chrome_arg(source, "bytes").len ? 0 : collective_bytes(source), size, seq;
	bool has_size = chrome_whole_arg(source, "Group size", &size) && size > 0,
	     has_seq = chrome_whole_arg(source, "Seq", &seq) && seq >= 0;

	if (chrome_arg(source, "collective").len || chrome_arg(source, "group").len)
		return;
	if (!collective && is_send_recv(kernel->name))
		kineto_watch_batches(chrome, batches, kernel->track);
	chrome->text.len = 0;
	buf_add(&chrome->text, chrome_arg(source, "Process Group Name"));
	buf_add(&chrome->text, chrome_arg(source, "Process Group Ranks"));
	json_reopen(&source->args);
	if (collective)
		json_add_text(&source->args, "collective", str_from(collective));
	if (chrome->text.len)
		comm_add_group(&source->args, buf_str(&chrome->text));
	if (bytes > 0)
		json_add_int(&source->args, "bytes", bytes);
	if (has_size)
		json_add_int(&source->args, "group_size", size);
	if (has_seq)
		json_add_int(&source->args, "seq", seq);
	json_close(&source->args);
}
