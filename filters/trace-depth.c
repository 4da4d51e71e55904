/* trace-depth: nest the slices of each timeline, and add depth, self time, parent or stack. */
#include "base/table.h"
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/held-records.h"
#include "record/nest.h"
#include "record/records.h"
#include "text/text.h"

/* For -c. Each name leads a list of its depths, in order of first appearance. */
struct tally {
	int64_t depth, count;
	struct tally *next, *last;
};

struct job {
	struct rec *in;
	struct nester nester;
	struct disk_queue *held;
	struct span_columns span;
	struct columns timeline_cols;
	struct table timelines, names, tallies;
	bool counting;
	struct buf categories; /* as fields, each between tabs; empty for all */
	struct buf key;
	int name_col, category_col, depth_col, self_col, parent_col, stack_col, row_col;
};

static struct str
excerpt_text(const struct job *job, struct excerpt excerpt)
{
	return (struct str){job->nester.text.ptr + excerpt.start, excerpt.len};
}

static bool
is_selected(struct job *job)
{
	if (!job->categories.len)
		return true;
	job->key.len = 0;
	buf_add_char(&job->key, '\t');
	buf_add(&job->key, rec_get(job->in, job->category_col));
	buf_add_char(&job->key, '\t');
	return text_find(buf_str(&job->categories), buf_str(&job->key));
}

static void
count(struct job *job, const struct member *member)
{
	struct tally *name = table_get(&job->names, excerpt_text(job, member->name), NULL);
	const int64_t key[] = {(intptr_t)name, member->depth};
	struct tally *tally = table_get(&job->tallies, KEY_OF(key), NULL);

	if (!tally->count++) {
		tally->depth = member->depth;
		name->last = (name->last ? name->last : name)->next = tally;
	}
}

static void
write_counts(const struct job *job)
{
	out_str(STR("name\tdepth\tcount"));
	out_line();
	for (size_t i = 0; i < job->names.count; i++) {
		const struct tally *name = job->names.values[i];

		for (const struct tally *tally = name->next; tally; tally = tally->next) {
			out_str(table_key(&job->names, name));
			out_int_field(tally->depth);
			out_int_field(tally->count);
			out_line();
		}
	}
}

/* A counter has none of these. */
static void
set_figure(struct rec *in, int col, bool known, int64_t value)
{
	if (col >= 0 && known)
		rec_set_int(in, col, value);
	else if (col >= 0)
		rec_edit(in, col);
}

/* Returns a ticket if the record must wait for its self time, else 0. */
static uint64_t
write_member(struct job *job, const struct member *member)
{
	struct rec *in = job->in;

	set_figure(in, job->depth_col, member->timeline, member->depth);
	set_figure(in, job->row_col, member->timeline, member->row);
	if (job->parent_col >= 0)
		rec_set(in, job->parent_col, excerpt_text(job, member->parent));
	if (job->stack_col >= 0)
		rec_set(in, job->stack_col, excerpt_text(job, member->stack));
	if (job->self_col >= 0 && member->open)
		return held_hold(job->held, in, job->self_col);
	set_figure(in, job->self_col, member->timeline && !member->span.unended, member->self);
	held_pass(job->held, in);
	return 0;
}

static void
settle(void *held, uint64_t ticket, int64_t self)
{
	held_settle(held, ticket, self);
}

static void
finish_batch(struct job *job)
{
	struct nester *nester = &job->nester;

	nest_batch(nester);
	for (size_t i = 0; i < nester->count; i++) {
		const struct member *member = &nester->members[i];
		uint64_t ticket = 0;

		rec_replay(job->in, nester->text.ptr + member->line);
		if (is_selected(job) && !job->counting)
			ticket = write_member(job, member);
		else if (member->timeline && is_selected(job))
			count(job, member);
		nest_hand_over(member, ticket);
	}
	nester->count = nester->text.len = 0;
	held_drain(job->held);
}

static void
add_member(struct job *job, struct span span)
{
	struct nester *nester = &job->nester;
	const struct rec *in = job->in;
	struct member member = {.span = span, .stated = NOT_STATED, .line = nester->text.len};

	if (span.kind != KIND_COUNTER)
		member.timeline =
			table_get(&job->timelines, columns_key(&job->timeline_cols, in), NULL);
	if (rec_int(in, job->depth_col, &member.stated) &&
	    (member.stated < 0 || member.stated > INT32_MAX))
		rec_fail(in, "depth is out of range");
	if (job->name_col >= 0) {
		struct str name = rec_get(in, job->name_col);

		member.name =
			(struct excerpt){member.line + (size_t)(name.ptr - in->line.ptr), name.len};
	}
	buf_add(&nester->text, in->line);
	buf_add_char(&nester->text, '\n');
	MEM_ROOM(nester->members, nester->count, nester->cap);
	nester->members[nester->count++] = member;
}

static void
nest_records(struct job *job)
{
	struct nester *nester = &job->nester;
	size_t since_sweep = 0;

	while (rec_next(job->in)) {
		struct span span = span_of(&job->span, job->in);
		const char *line = job->in->line.ptr;

		if (nester->count && span.start > nester->members[0].span.start) {
			finish_batch(job);
			rec_replay(job->in, line);
		}
		if (nester->want_self && held_sweep_due(&since_sweep, job->timelines.count))
			for (size_t i = 0; i < job->timelines.count; i++)
				nest_expire(nester, job->timelines.values[i], span.start);
		add_member(job, span);
	}
	finish_batch(job);
	for (size_t i = 0; i < job->timelines.count; i++)
		nest_close_all(nester, job->timelines.values[i]);
	held_drain(job->held);
}

static const char *
parse_categories(const char *text, void *target)
{
	struct str rest = str_from(text), category = rest;

	/* An event can have a list for its category, so the whole text is a category too. */
	if (!((struct buf *)target)->len)
		buf_add_char(target, '\t');
	do {
		text_put_field(target, category);
		buf_add_char(target, '\t');
	} while (str_split(&rest, ',', &category));
	return NULL;
}

static void
find_columns(struct job *job)
{
	const struct nester *nester = &job->nester;
	struct rec *in = job->in;

	job->span = span_columns(in, true);
	rec_need(in, "dur");
	job->timeline_cols = columns_of_timeline(in);
	job->name_col = job->counting || nester->want_parent || nester->want_stack
	                        ? rec_need(in, "name")
	                        : -1;
	job->category_col = job->categories.len ? rec_need(in, "category") : -1;
	job->depth_col = rec_add(in, "depth");
	job->self_col = nester->want_self ? rec_add(in, "self") : -1;
	job->parent_col = nester->want_parent ? rec_add(in, "parent") : -1;
	job->stack_col = nester->want_stack ? rec_add(in, "stack") : -1;
	job->row_col = nester->want_rows ? rec_add(in, "row") : -1;
}

int
main(int argc, char **argv)
{
	struct job job = {.timelines = TABLE_OF(struct timeline),
	                  .names = TABLE_OF(struct tally),
	                  .tallies = TABLE_OF(struct tally)};
	struct nester *nester = &job.nester;
	size_t memory = DEFAULT_MEMORY;
	const struct cli_option options[] = {
		{0, "stated", cli_flag, &nester->keep_stated,
	         "keep the depth that a record states"},
		{0, "self", cli_flag, &nester->want_self,
	         "add self: dur less the time in children"},
		{0, "parent", cli_flag, &nester->want_parent,
	         "add parent: the enclosing slice's name"},
		{0, "stack", cli_flag, &nester->want_stack,
	         "add stack: names from the root, joined by ;"},
		{0, "rows", cli_flag, &nester->want_rows,
	         "add row: the first free row, as viewers pack them"},
		{'c', "tally", cli_flag, &job.counting, "count instead: name, depth, count"},
		{0, "category=list", parse_categories, &job.categories,
	         "keep these categories, after depth is set"},
		MEMORY_OPTION(&memory),
		{0, "count", cli_flag, &job.counting, "an older name of --tally"},
		{0},
	};
	char **files = cli_parse(argc, argv, "[-c] [option ...] [file ...]", options);

	if (job.counting &&
	    (nester->want_self || nester->want_parent || nester->want_stack || nester->want_rows))
		msg_fail("-c gives counts, so it has no records to add a column to");
	job.in = records_open(files);
	nester->owner = job.held = disk_queue_new(memory);
	nester->settle = settle;
	find_columns(&job);
	if (!job.counting)
		rec_pass_header(job.in);
	nest_records(&job);
	if (job.counting)
		write_counts(&job);
	return rec_close(job.in);
}
