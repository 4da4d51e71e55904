/* trace-bin: cut slices at the edges of bins, so that a summary by bin_ts is a series over time. */
#include <inttypes.h>

#include "base/number.h"
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "record/span.h"
#include "spill/disk-list.h"

/* Cutting may add this many rows, and ADDED_A_RECORD more for each record read. */
#define MOST_ADDED 10000000
#define ADDED_A_RECORD 100

/* Precedes the line of a slice that goes on past the current bin. */
struct rest {
	int64_t end;
	size_t len;
};

struct job {
	struct rec *in;
	struct span_columns span;
	int bin_col;
	int64_t origin, width;
	int64_t last_bin; /* with -n it takes a point on its end too */
	int64_t bin;      /* the current one's start */
	struct buf rests;
	uint64_t allowance; /* of added rows */
};

static int64_t
bin_of(const struct job *job, int64_t ts)
{
	if (ts >= job->bin && (uint64_t)ts - (uint64_t)job->bin < (uint64_t)job->width)
		return job->bin;
	int128 into = ((int128)ts - job->origin) % job->width;
	int128 bin = ts - (into < 0 ? into + job->width : into);

	if (bin < INT64_MIN)
		rec_fail(job->in, "the bin's start does not fit 64 bits");
	return MIN((int64_t)bin, job->last_bin);
}

/* Writes the part of the current record from `start`; true if more of it is left. */
static bool
write_piece(struct job *job, int64_t start, int64_t end, bool is_first)
{
	bool goes_on = (int128)end - job->bin > job->width;

	if (!is_first)
		rec_set_int(job->in, job->span.ts, start);
	if (!is_first || goes_on)
		rec_set_int(job->in, job->span.dur,
		            (goes_on ? job->bin + job->width : end) - start);
	rec_set_int(job->in, job->bin_col, job->bin);
	rec_pass(job->in);
	return goes_on;
}

/* Writes the next bin's part of each slice that goes on, which keeps the output in order. */
static void
write_next_bin(struct job *job)
{
	size_t kept = 0;
	struct rest rest;

	job->bin += job->width;
	for (size_t at = 0; at < job->rests.len; at += sizeof rest + rest.len) {
		memcpy(&rest, job->rests.ptr + at, sizeof rest);
		rec_replay(job->in, job->rests.ptr + at + sizeof rest);
		if (!write_piece(job, job->bin, rest.end, false))
			continue;
		memmove(job->rests.ptr + kept, job->rests.ptr + at, sizeof rest + rest.len);
		kept += sizeof rest + rest.len;
	}
	job->rests.len = kept;
}

static void
take_record(struct job *job)
{
	struct rec *in = job->in;
	struct span span = span_of(&job->span, in);
	struct str line = in->line;
	int64_t bin = bin_of(job, span.start), end = span.unended ? span.start : span.end;
	bool goes_on = (int128)end - bin > job->width;
	uint64_t added = goes_on ? ((uint64_t)end - (uint64_t)bin - 1) / (uint64_t)job->width : 0;

	job->allowance += ADDED_A_RECORD;
	if (added > job->allowance)
		rec_fail(in, "bins of %" PRId64 " ns would make too many rows; choose wider ones",
		         job->width);
	job->allowance -= added;
	if (bin != job->bin && job->rests.len) {
		for (bool back = bin < job->bin; job->rests.len && (back || job->bin < bin);)
			write_next_bin(job);
		rec_replay(in, line.ptr);
	}
	job->bin = bin;
	if (write_piece(job, span.start, end, true)) {
		buf_add_bytes(&job->rests, &(struct rest){end, line.len + 1}, sizeof(struct rest));
		buf_add(&job->rests, line);
		buf_add_char(&job->rests, '\n');
	}
}

/* Spools the input, to learn how wide `count` bins over all of it are. */
static struct disk_list *
fit_bins(struct job *job, int64_t count, size_t memory)
{
	struct disk_list *held = disk_list_new(memory);
	int64_t first = INT64_MAX, last = INT64_MIN;

	while (rec_next(job->in)) {
		struct span span = span_of(&job->span, job->in);

		first = MIN(first, span.start);
		last = MAX(last, span.unended ? span.start : span.end);
		disk_list_add_line(held, job->in->line);
	}
	int64_t length = first < last ? span_difference(job->in, last, first) : 1;

	job->origin = job->bin = first;
	job->width = (length - 1) / count + 1;
	job->last_bin = first + (length - 1) / job->width * job->width;
	return held;
}

int
main(int argc, char **argv)
{
	struct job job = {.width = -1, .last_bin = INT64_MAX, .allowance = MOST_ADDED};
	int64_t count = 0;
	size_t memory = SMALL_MEMORY;
	const struct cli_option options[] = {
		{'w', "bin-width=time", units_duration, &job.width,
	         "make bins this wide, from time 0"},
		{'n', "bins=n", units_positive, &count,
	         "make n bins, from the first start to the last end"},
		MEMORY_OPTION(&memory),
		{0, "width=time", units_duration, &job.width, "an older name of --bin-width"},
		{0},
	};
	char **files = cli_parse(argc, argv, "-w time | -n n [file ...]", options);
	struct str line;

	if ((job.width >= 0) == (count > 0))
		msg_fail("give either -w or -n");
	if (!job.width)
		msg_fail("a bin cannot be 0 ns wide");
	if (count > MOST_ADDED)
		msg_fail("-n takes at most %d bins", MOST_ADDED);
	job.in = records_open(files);
	job.span = span_columns(job.in, false);
	job.bin_col = rec_add(job.in, "bin_ts");
	struct disk_list *held = count ? fit_bins(&job, count, memory) : NULL;

	rec_pass_header(job.in);
	while (held ? disk_list_next(held, &line) : rec_next(job.in)) {
		if (held)
			rec_replay(job.in, line.ptr);
		take_record(&job);
	}
	while (job.rests.len)
		write_next_bin(&job);
	return rec_close(job.in);
}
