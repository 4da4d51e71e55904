/* Finds the regular expressions on which the C library would run out of time, stack or memory. */
#include <stdlib.h>

#include "mem.h"
#include "text/pattern.h"

#define MAX_NESTING 100
#define OPERATOR_SIZE 32
#define MAX_SIZE ((size_t)2000 * OPERATOR_SIZE)
#define MAX_WAYS 100
#define MAX_ANCHORS 16
/* In a loop, an anchor makes regcomp copy all that can follow it, anchors included. */
#define WAYS_OF_LOOPED_ANCHOR 8

/* The ways through a part without taking a character: all through it, in from its start, and out.
 */
struct ways {
	size_t through, in, out;
	size_t steps, anchors; /* on the ways through */
	bool refers_back;
	bool has_anchor; /* anywhere */
};

struct walk {
	const char *at;
	bool too_many, has_empty_group;
	bool tries_every_way; /* as regcomp does past an anchor, or near a loop that takes nothing
	                       */
};

static const struct ways character = {.in = 1, .out = 1};
static const struct ways nothing = {.through = 1, .in = 1, .out = 1};

/* The last byte of the character, escape or bracket expression at `at`. */
static const char *
end_of_atom(const char *at)
{
	if (*at != '[')
		return at + (*at == '\\' && at[1]);
	const char *first = at + 1 + (at[1] == '^'), *end = *first ? strchr(first + 1, ']') : NULL;

	while (end && end[-1] == ':' && strchr(end + 1, ']'))
		end = strchr(end + 1, ']');
	return end ? end : at;
}

/* How many copies of its operand the + or {n,m} at `at` becomes. */
static size_t
copies_of(const char *at)
{
	if (*at == '+')
		return 2;
	char *end;
	size_t least = strtoul(at + 1, &end, 10),
	       most = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;

	return MIN(MAX(least, most), MAX_SIZE) + 1;
}

/* regcomp recurses on groups, writes repeats out, and takes the square of the operators' number. */
static const char *
past_size(const char *at)
{
	size_t outer[MAX_NESTING], depth = 0, size = 0, last = 0;

	for (; *at && size <= MAX_SIZE; at++) {
		if (*at == '(' && depth == MAX_NESTING)
			return "nested more than 100 deep";
		if (*at == '(') {
			outer[depth++] = size;
			last = 0;
		} else if (*at == ')' && depth) {
			size += OPERATOR_SIZE;
			last = size - outer[--depth];
		} else if (strchr("|?*+{", *at)) {
			size -= last;
			last = (last + OPERATOR_SIZE) * (strchr("+{", *at) ? copies_of(at) : 1);
			size += last;
			at += *at == '{' ? strspn(at + 1, "0123456789,}") : 0;
		} else {
			at = end_of_atom(at);
			size += last = 1;
		}
	}
	return size > MAX_SIZE ? "too large: over 2000 operators or 64000 characters, with its "
	                         "repeats written out"
	                       : NULL;
}

/* Completes the ways of a part that is made of `a` and `b`, and holds them to the limits. */
static struct ways
joined(struct walk *walk, struct ways ways, struct ways a, struct ways b)
{
	if (ways.through) {
		ways.steps = a.steps + b.steps;
		ways.anchors = a.anchors + b.anchors;
		ways.refers_back = a.refers_back || b.refers_back;
	}
	ways.has_anchor = a.has_anchor || b.has_anchor;
	walk->too_many |= ways.through > MAX_WAYS || ways.anchors > MAX_ANCHORS;
	ways.through = MIN(ways.through, MAX_WAYS);
	ways.in = MIN(MAX(ways.in, ways.through), MAX_WAYS);
	ways.out = MIN(MAX(ways.out, ways.through), MAX_WAYS);
	return ways;
}

static struct ways
in_turn(struct walk *walk, struct ways a, struct ways b)
{
	struct ways both = {.through = a.through * b.through,
	                    .in = MAX(a.in, a.through * b.in),
	                    .out = MAX(b.out, a.out * b.through)};

	walk->too_many |= a.out * b.in > MAX_WAYS;
	return joined(walk, both, a, b);
}

static struct ways
either(struct walk *walk, struct ways a, struct ways b)
{
	struct ways any = {
		.through = a.through + b.through, .in = MAX(a.in, b.in), .out = MAX(a.out, b.out)};

	return joined(walk, any, a, b);
}

static struct ways
looped(struct walk *walk, struct ways part)
{
	walk->tries_every_way |= part.through > 0;
	for (size_t i = 0; i < part.anchors && part.through <= MAX_WAYS; i++)
		part.through *= WAYS_OF_LOOPED_ANCHOR;
	/* regexec recurses without end on a loop of references to an empty group. */
	walk->too_many |= part.refers_back || part.steps > MAX_WAYS;
	return either(walk, part, nothing);
}

/* Takes one of ? * + {n} {n,} {n,m}, and writes it out as regcomp does. */
static struct ways
take_repeat(struct walk *walk, struct ways part)
{
	char sign = *walk->at++, *end;
	size_t least = sign == '+', most = 1;
	bool endless = sign == '*' || sign == '+';
	struct ways all = nothing, rest = nothing;

	if (sign == '{') {
		least = most = strtoul(walk->at, &end, 10);
		endless = end[0] == ',' && end[1] == '}';
		most = end[0] == ',' ? strtoul(end + 1, NULL, 10) : most;
		walk->at += strspn(walk->at, "0123456789,");
		walk->at += *walk->at == '}';
	}
	walk->too_many |= part.through && part.has_anchor && MAX(least, most) > MAX_ANCHORS;
	for (size_t i = 0; i < least; i++)
		all = in_turn(walk, all, part);
	for (size_t i = least; !endless && i < most; i++)
		rest = either(walk, in_turn(walk, rest, part), nothing);
	return in_turn(walk, all, endless ? looped(walk, part) : rest);
}

static struct ways take_branches(struct walk *walk, bool in_group);

static struct ways
take_atom(struct walk *walk)
{
	const char *at = walk->at;
	struct ways ways = nothing;

	walk->at = end_of_atom(at) + 1;
	if (*at == '(') {
		ways = take_branches(walk, true);
		walk->at += *walk->at == ')';
		walk->has_empty_group |= ways.through > 0;
	} else if (*at == '^' || *at == '$' || (*at == '\\' && at[1] && strchr("bB<>`'", at[1]))) {
		/* The edge of a word is its start or its end. */
		ways.through = *at == '\\' && (at[1] == 'b' || at[1] == 'B') ? 2 : 1;
		ways.anchors = 1;
		ways.has_anchor = walk->tries_every_way = true;
	} else if (*at == '\\' && at[1] >= '1' && at[1] <= '9' && walk->has_empty_group) {
		ways.through = 2;
		ways.refers_back = walk->tries_every_way = true;
	} else {
		ways = character;
	}
	ways.steps += ways.through > 0;
	return ways;
}

static struct ways
take_branches(struct walk *walk, bool in_group)
{
	for (struct ways any = character;; walk->at++) {
		struct ways branch = nothing;

		while (*walk->at && *walk->at != '|' && !(in_group && *walk->at == ')')) {
			struct ways piece = take_atom(walk);

			while (*walk->at && strchr("?*+{", *walk->at))
				piece = take_repeat(walk, piece);
			branch = in_turn(walk, branch, piece);
		}
		any = either(walk, any, branch);
		if (*walk->at != '|')
			return any;
	}
}

const char *
pattern_past_limit(const char *regex)
{
	const char *limit = past_size(regex);
	struct walk walk = {.at = regex};

	/* The size bounds the depth and the loops of the walk. */
	if (limit)
		return limit;
	take_branches(&walk, false);
	return walk.tries_every_way && walk.too_many
	               ? "can match nothing in too many ways; make what is repeated take a "
	                 "character"
	               : NULL;
}
