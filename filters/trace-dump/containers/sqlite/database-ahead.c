/*
 * Jobs read and decode the leaves that follow a tree's place. The tree still finds each leaf for
 * itself, and is lent it if it is here. A job leaves whatever is long, odd or damaged to the tree,
 * so results and faults are those of one thread.
 */
#define _DEFAULT_SOURCE /* preadv */
#include <sys/uio.h>

#include "base/job.h"
#include "containers/sqlite/database-record-internal.h"
#include "containers/sqlite/database-scanner-internal.h"
#include "input/pieces.h"
#include "mem.h"

/* A reader has several tables open, and cannot take rows as fast as this many jobs make them. */
#define MOST_RUNS 6
#define MOST_PAGES_A_READ 64
/* Of its decoded rows. A large page of short rows may take far more, and is left to the tree. */
#define MOST_LEAF_BYTES ((size_t)512 * 1024)

/* Leaves that follow each other in the table, for one job. */
struct run {
	struct job job;
	const struct ahead *ahead;
	struct leaf *leaves;
	size_t count;
	unsigned char *pages;
	struct leaf_row *rows;
	struct cell *cells;
	struct buf rests;
};

/* A ring of runs. */
struct ahead {
	struct pages pages;
	const struct layout *layout;
	int depth; /* of the leaves */
	size_t leaves_a_run, rows_a_run, run_count;
	struct run runs[MOST_RUNS];

	struct tree scout; /* at the last leaf of the ring */
	size_t first;
	bool first_is_ready;
};

/* The cell after the last holds the text for rows_add_rest. */
static size_t
cells_a_row(const struct layout *layout)
{
	return layout->cell_count + 1;
}

static void
write_rest(struct run *run, struct cell *cells)
{
	const struct layout *layout = run->ahead->layout;
	char *at = run->rests.ptr + run->rests.len;
	const char *end = record_put_rest(layout, cells, at);

	cells[layout->cell_count] = end ? cell_of_text(str_between(at, end)) : (struct cell){0};
	run->rests.len += cells[layout->cell_count].len;
}

static void
decode_leaf(struct run *run, struct leaf *leaf, size_t first_row, uint32_t count)
{
	const struct ahead *ahead = run->ahead;
	const struct layout *layout = ahead->layout;
	struct leaf_row *rows = run->rows + first_row;
	struct cell *cells = run->cells + first_row * cells_a_row(layout);
	struct str record;

	for (uint32_t i = 0; i < count; i++, cells += cells_a_row(layout)) {
		bool plain = leaf_record(&ahead->pages, leaf->page, i, &rows[i].id, &record) &&
		             record_decode(layout, record, rows[i].id, cells) == RECORD_DECODED;

		rows[i].cells = plain ? cells : NULL;
		if (plain && layout->rest_count)
			write_rest(run, cells);
	}
	leaf->rows = rows;
}

/* Reads leaves from `first` on, while they follow each other in the file. Returns how many. */
static size_t
read_leaves(struct run *run, size_t first)
{
	const struct pages *pages = &run->ahead->pages;
	struct leaf *leaves = &run->leaves[first];
	struct iovec parts[MOST_PAGES_A_READ];
	size_t count = 0;

	for (;
	     count < MIN(run->count - first, LENGTH(parts)) &&
	     leaves[count].number == leaves->number + count && leaves[count].number <= pages->count;
	     count++) {
		unsigned char *page = run->pages + (first + count) * (pages->size + PAGE_SLACK);

		parts[count] = (struct iovec){page, pages->size};
		leaves[count].page = page;
	}
	ssize_t got =
		preadv(pages->fd, parts, (int)count, (off_t)(leaves->number - 1) * pages->size);

	return (size_t)MAX(got, 0) / pages->size;
}

static void
decode_run(void *argument)
{
	struct run *run = argument;
	const struct ahead *ahead = run->ahead;
	size_t rows = 0, read = 0;

	run->rests.len = 0;
	for (size_t i = 0; i < run->count; i++) {
		struct leaf *leaf = &run->leaves[i];

		if (i >= read)
			read = i + read_leaves(run, i);
		uint32_t count = i < read ? leaf_row_count(&ahead->pages, leaf->page) : 0;

		leaf->rows = NULL;
		if (!count || rows + count > ahead->rows_a_run)
			continue;
		decode_leaf(run, leaf, rows, count);
		rows += count;
	}
}

static void
make_room(const struct ahead *ahead, struct run *run)
{
	run->ahead = ahead;
	run->leaves = mem_alloc(ahead->leaves_a_run * sizeof *run->leaves);
	run->pages = mem_alloc(ahead->leaves_a_run * (ahead->pages.size + PAGE_SLACK));
	run->rows = mem_resize(NULL, ahead->rows_a_run + ROWS_FETCHED_AHEAD, sizeof *run->rows);
	run->cells =
		mem_alloc((ahead->rows_a_run * cells_a_row(ahead->layout) + CELLS_FETCHED_AHEAD) *
	                  sizeof *run->cells);
	buf_room(&run->rests, ahead->rows_a_run * ahead->layout->rest_room);
}

static void
start_run(struct ahead *ahead, struct run *run)
{
	uint32_t number;

	job_wait(&run->job);
	for (run->count = 0; run->count < ahead->leaves_a_run &&
	                     (number = tree_next_leaf(&ahead->scout, ahead->depth));) {
		if (!run->ahead)
			make_room(ahead, run);
		run->leaves[run->count++].number = number;
	}
	if (run->count)
		job_start(&run->job, JOB_BRIEF, decode_run, run);
}

/* A run takes about the memory of a piece, if its leaves are like the tree's present one. */
static struct ahead *
ahead_new(const struct tree *tree)
{
	struct ahead *ahead = mem_alloc(sizeof *ahead);
	size_t rows = tree->levels[tree->depth].cells;
	size_t row_bytes = sizeof(struct leaf_row) + tree->layout->rest_room / 2 +
	                   cells_a_row(tree->layout) * sizeof(struct cell);

	ahead->pages = *tree->pages;
	ahead->layout = tree->layout;
	ahead->depth = tree->depth;
	ahead->leaves_a_run = MAX(1, pieces_len() / (tree->pages->size + rows * row_bytes));
	ahead->rows_a_run =
		MAX(MIN(rows * row_bytes, MOST_LEAF_BYTES), pieces_len()) / row_bytes * 3 / 2;
	ahead->run_count = MIN(pieces_count(), MOST_RUNS);
	ahead->scout.pages = tree->pages;
	return ahead;
}

bool
ahead_pays(const struct tree *tree)
{
	return pieces_count() && tree->leaves_in_order * tree->pages->size >= pieces_len();
}

void
ahead_start(struct tree *tree)
{
	if (!tree->ahead)
		tree->ahead = ahead_new(tree);
	struct ahead *ahead = tree->ahead;

	if (tree->depth != ahead->depth)
		return;
	tree_go_above(&ahead->scout, tree);
	ahead->first = 0;
	ahead->first_is_ready = false;
	for (size_t i = 0; i < ahead->run_count; i++)
		start_run(ahead, &ahead->runs[i]);
}

static const struct leaf *
find_in(const struct run *run, uint32_t number)
{
	for (size_t i = 0; i < run->count; i++)
		if (run->leaves[i].number == number)
			return &run->leaves[i];
	return NULL;
}

const struct leaf *
ahead_lend(struct ahead *ahead, int depth, uint32_t number)
{
	if (depth != ahead->depth)
		return NULL;
	size_t second = (ahead->first + 1) % ahead->run_count;
	const struct leaf *leaf = find_in(&ahead->runs[ahead->first], number);

	if (!leaf && (leaf = find_in(&ahead->runs[second], number))) {
		start_run(ahead, &ahead->runs[ahead->first]);
		ahead->first = second;
		ahead->first_is_ready = false;
	}
	if (leaf && !ahead->first_is_ready) {
		job_finish(&ahead->runs[ahead->first].job);
		ahead->first_is_ready = true;
	}
	return leaf;
}

void
ahead_free(struct ahead *ahead)
{
	if (!ahead)
		return;
	for (struct run *run = ahead->runs; run < ahead->runs + ahead->run_count; run++) {
		job_finish(&run->job);
		mem_free(run->leaves);
		mem_free(run->pages);
		mem_free(run->rows);
		mem_free(run->cells);
		buf_free(&run->rests);
	}
	tree_free(&ahead->scout);
	mem_free(ahead);
}
