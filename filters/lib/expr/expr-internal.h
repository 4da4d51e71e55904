/* A parsed expression: what expr-parse.c makes and expr-eval.c walks. */
#ifndef EXPR_INTERNAL_H
#define EXPR_INTERNAL_H

#include "base/arena.h"
#include "base/number.h"
#include "expr/expr.h"

enum op {
	OP_CONSTANT,
	OP_COLUMN,
	OP_ARG_PATH,
	OP_ARG_KEY,
	OP_PREV,
	OP_NEGATE,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_QUOTIENT, /* int(a / b), which is exact */
	OP_REMAINDER,
	OP_ABS,
	OP_INT,
	OP_MIN,
	OP_MAX,
	OP_LOWER,
	OP_REPLACE,
	OP_SHORT,
	OP_STABLE,
	OP_EXTRACT,
	OP_SUBSTITUTE,
	OP_CHOOSE,
	/* The rest are conditions. */
	OP_OR,
	OP_AND,
	OP_NOT,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_AT_MOST,
	OP_GREATER,
	OP_AT_LEAST,
	OP_FIELD_IS, /* column == "text", without unescaping */
	OP_MATCH,
	OP_MISMATCH,
	OP_HAS,
	OP_HAS_FIELD, /* has(column) */
	OP_CONTAINS,
	OP_WORK,
};

/* As in awk, a record's text is a number where it looks like one; a string constant never is. */
enum value_type { VALUE_ABSENT, VALUE_NUMBER, VALUE_STRING, VALUE_INPUT };

struct value {
	enum value_type type;
	struct str text;
	struct number number;
};

struct node {
	enum op op;
	struct node *first_test, *if_true, *if_false; /* set when a condition is first evaluated */
	struct node *operands[3];
	struct value constant; /* or the key or path into args, or the value of prev() */
	struct str written;    /* a string constant, with its escapes */
	int col, other_col, height;
	bool is_time, is_args;
	struct pattern *pattern;
	struct buf result, scratch, previous;
	struct node *next; /* in the list of all nodes */
};

struct expr {
	struct rec *in;
	bool ignore_case, looks_back;
	struct node *root, *nodes;
	struct arena arena;
};

static inline bool
node_is_condition(const struct node *node)
{
	while (node->op == OP_CHOOSE && node_is_condition(node->operands[1]))
		node = node->operands[2];
	return node->op >= OP_OR;
}

#endif
