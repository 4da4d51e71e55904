/* Holds regular expressions to tracepipe-limits(7), past which regcomp may not return. */
#include <stdlib.h>

#include "mem.h"
#include "str.h"
#include "text/pattern-internal.h"

#define MAX_NESTING 100
#define OPERATOR_SIZE 32
#define MAX_SIZE ((size_t)2000 * OPERATOR_SIZE)
#define MAX_WAYS 100
#define MAX_ANCHORS 16
/* In a loop, an anchor makes regcomp copy all that can follow it. */
#define WAYS_OF_LOOPED_ANCHOR 8

/* The ways to take no character: all through a part, in from its start, and out to its end. */
struct ways {
	size_t through, in, out;
	size_t steps, anchors; /* on the ways through */
	bool has_anchor;
};

struct walk {
	const char *at;
	size_t size; /* so far, with repeats written out */
	bool too_deep, too_many_ways, has_empty_group;
	bool ways_count; /* there is an anchor, or an endless repeat of what can be empty */
};

static const struct ways character = {.in = 1, .out = 1};
static const struct ways nothing = {.through = 1, .in = 1, .out = 1};

/* `b` after `a`, or with `either` in place of it. */
static struct ways
join(struct walk *walk, struct ways a, struct ways b, bool either)
{
	size_t through = either ? a.through + b.through : a.through * b.through;
	size_t in = MAX(MAX(through, a.in), either ? b.in : a.through * b.in);
	size_t out = MAX(MAX(through, b.out), either ? a.out : a.out * b.through);
	size_t anchors = through ? a.anchors + b.anchors : 0;

	walk->too_many_ways |=
		MAX(through, either ? 0 : a.out * b.in) > MAX_WAYS || anchors > MAX_ANCHORS;
	return (struct ways){
		MIN(through, MAX_WAYS),          MIN(in, MAX_WAYS), MIN(out, MAX_WAYS),
		through ? a.steps + b.steps : 0, anchors,           a.has_anchor || b.has_anchor};
}

/* Takes one of ? * + {n} {n,} {n,m}, whose operand began when the size was `start`. */
static struct ways
take_repeat(struct walk *walk, struct ways part, size_t start)
{
	char sign = *walk->at++, *end;
	size_t least = sign == '+', most = sign == '?';
	bool endless = sign == '*' || sign == '+';
	struct ways all = nothing, rest = nothing;

	if (sign == '{') {
		least = strtoul(walk->at, &end, 10);
		endless = end[0] == ',' && end[1] == '}';
		most = end[0] == ',' ? strtoul(end + 1, &end, 10) : least;
		walk->at = end + (*end == '}');
	}
	size_t count = MIN(MAX(least, most), MAX_SIZE);

	walk->size = start + (walk->size - start + OPERATOR_SIZE) * (sign == '?' ? 1 : count + 1);
	walk->too_many_ways |= part.through && part.has_anchor && count > MAX_ANCHORS;
	for (size_t i = 0; i < count && walk->size <= MAX_SIZE; i++) {
		if (i < least)
			all = join(walk, all, part, false);
		else
			rest = join(walk, join(walk, rest, part, false), nothing, true);
	}
	if (endless && part.through) {
		for (size_t i = 0; i < part.anchors && part.through <= MAX_WAYS; i++)
			part.through *= WAYS_OF_LOOPED_ANCHOR;
		walk->too_many_ways |= part.steps > MAX_WAYS;
		walk->ways_count = true;
	}
	return join(walk, all, endless ? join(walk, part, nothing, true) : rest, false);
}

static struct ways take_branches(struct walk *walk, int depth);

static struct ways
take_atom(struct walk *walk, int depth)
{
	const char *at = walk->at;
	const char *escaped = *at == '\\' && at[1] ? at + 1 : "-";
	struct ways ways = character;

	walk->at = pattern_atom_end(at);
	walk->size += *at == '(' ? OPERATOR_SIZE : 1;
	walk->too_deep |= *at == '(' && depth == MAX_NESTING;
	if (*at == '(' && !walk->too_deep) {
		ways = take_branches(walk, depth + 1);
		walk->at += *walk->at == ')';
		walk->has_empty_group |= ways.through > 0;
	} else if (strchr("^$", *at) || strchr("bB<>`'", *escaped)) {
		/* The edge of a word is its start or its end. */
		ways.through = strchr("bB", *escaped) ? 2 : 1;
		ways.anchors = 1;
		ways.has_anchor = walk->ways_count = true;
	} else if (strchr("123456789", *escaped) && walk->has_empty_group) {
		/* regexec never leaves a loop of references to an empty group, so none fits in one.
		 */
		ways.through = 2;
		ways.steps = MAX_WAYS;
		walk->ways_count = true;
	}
	ways.steps += ways.through > 0;
	return ways;
}

static struct ways
take_branches(struct walk *walk, int depth)
{
	struct ways any = character, branch = nothing;

	while (*walk->at && !(depth && *walk->at == ')') && walk->size <= MAX_SIZE) {
		size_t start = walk->size;

		if (*walk->at == '|') {
			walk->at++;
			walk->size += OPERATOR_SIZE;
			any = join(walk, any, branch, true);
			branch = nothing;
			continue;
		}
		struct ways piece = take_atom(walk, depth);

		while (*walk->at && strchr("?*+{", *walk->at) && walk->size <= MAX_SIZE)
			piece = take_repeat(walk, piece, start);
		branch = join(walk, branch, piece, false);
	}
	return join(walk, any, branch, true);
}

const char *
pattern_past_limit(const char *regex)
{
	struct walk walk = {.at = regex};

	take_branches(&walk, 0);
	if (walk.too_deep)
		return "nested more than 100 deep";
	if (walk.size > MAX_SIZE)
		return "too large: over 2000 operators or 64000 characters, with its repeats "
		       "written out";
	if (walk.ways_count && walk.too_many_ways)
		return "can match nothing in too many ways; make what is repeated take a character";
	return NULL;
}
