/* For expr-parse.c: the place in an expression's text, and the constants and columns there. */
#ifndef EXPR_WORDS_H
#define EXPR_WORDS_H

#include "expr/expr-internal.h"

#define PARSER_MAX_NESTING 1000

struct parser {
	struct expr *expr;
	const char *text, *at;
	int nesting;
	struct buf scratch;
};

_Noreturn void parser_fail(const struct parser *parser, const char *cause);
/* These three skip white space first. */
char parser_peek(struct parser *parser);
bool parser_take(struct parser *parser, char c);
void parser_expect(struct parser *parser, char c, const char *cause);
/* A node that the expression owns. Unused operands are NULL. */
struct node *parser_make(struct parser *parser, enum op op, struct node *first, struct node *second,
                         struct node *third);

bool parser_is_word_byte(char c);
/* The word that comes next, in the expression's text. */
struct str parser_word(struct parser *parser);
/* What the word just taken stands for: a column, a path into args, or inf. */
struct node *parser_variable(struct parser *parser, struct str word);
struct node *parser_number(struct parser *parser);
/* The text of a string whose opening quote is taken. */
struct str parser_string(struct parser *parser);

#endif
