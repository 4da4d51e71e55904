/* Parses expressions by precedence climbing. */
#include <ctype.h>

#include "base/units.h"
#include "expr/expr-internal.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "text/pattern.h"
#include "text/text.h"

#define MAX_NESTING 1000

struct parser {
	struct expr *expr;
	const char *text, *at;
	int nesting;
	struct buf scratch;
};

enum level { LEVEL_OR, LEVEL_AND, LEVEL_COMPARE, LEVEL_SUM, LEVEL_PRODUCT };

/* A token stands before those that are a prefix of it. */
static const struct infix {
	const char *token;
	enum op op;
	enum level level;
} operators[] = {
	{"||", OP_OR, LEVEL_OR},
	{"&&", OP_AND, LEVEL_AND},
	{"==", OP_EQUAL, LEVEL_COMPARE},
	{"!=", OP_UNEQUAL, LEVEL_COMPARE},
	{"<=", OP_AT_MOST, LEVEL_COMPARE},
	{">=", OP_AT_LEAST, LEVEL_COMPARE},
	{"<", OP_LESS, LEVEL_COMPARE},
	{">", OP_GREATER, LEVEL_COMPARE},
	{"!~", OP_MISMATCH, LEVEL_COMPARE},
	{"~", OP_MATCH, LEVEL_COMPARE},
	{"+", OP_ADD, LEVEL_SUM},
	{"-", OP_SUBTRACT, LEVEL_SUM},
	{"*", OP_MULTIPLY, LEVEL_PRODUCT},
	{"/", OP_DIVIDE, LEVEL_PRODUCT},
	{"%", OP_REMAINDER, LEVEL_PRODUCT},
};

static const struct function {
	const char *name;
	enum op op;
	int arity;
} functions[] = {
	{"abs", OP_ABS, 1},        {"contains", OP_CONTAINS, 2}, {"has", OP_HAS, 1},
	{"int", OP_INT, 1},        {"lower", OP_LOWER, 1},       {"max", OP_MAX, 2},
	{"min", OP_MIN, 2},        {"prev", OP_PREV, 1},         {"replace", OP_REPLACE, 3},
	{"short", OP_SHORT, 1},    {"work", OP_WORK, 0},         {"match", OP_EXTRACT, 2},
	{"sub", OP_SUBSTITUTE, 3}, {"stable", OP_STABLE, 1},
};

static struct node *parse_choice(struct parser *parser);

static _Noreturn void
parser_fail(const struct parser *parser, const char *cause)
{
	msg_fail("expression '%.*s': character %td: %s", STR_SHOWN(str_from(parser->text)),
	         parser->at - parser->text + 1, cause);
}

/* The next character that is not white space. */
static char
parser_peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool
parser_take(struct parser *parser, char c)
{
	bool found = parser_peek(parser) == c;

	parser->at += found;
	return found;
}

static void
parser_expect(struct parser *parser, char c, const char *cause)
{
	if (!parser_take(parser, c))
		parser_fail(parser, cause);
}

/* A node that the expression owns. Unused operands are NULL. */
static struct node *
make_node(struct parser *parser, enum op op, struct node *first, struct node *second,
          struct node *third)
{
	struct expr *expr = parser->expr;
	struct node *node = arena_alloc(&expr->arena, sizeof *node);

	*node = (struct node){.op = op, .operands = {first, second, third}, .next = expr->nodes};
	for (size_t i = 0; i < LENGTH(node->operands) && node->operands[i]; i++)
		node->height = MAX(node->height, node->operands[i]->height + 1);
	if (node->height > MAX_NESTING)
		parser_fail(parser, "more than 1000 operators deep");
	return expr->nodes = node;
}

/* Other escapes stay as they are, so that "\." reaches a regular expression whole. */
static struct str
parse_string(struct parser *parser)
{
	const char *start = parser->at;

	for (; *parser->at != '"'; parser->at++) {
		parser->at += parser->at[0] == '\\' && parser->at[1];
		if (!*parser->at)
			parser_fail(parser, "the string has no closing quote");
	}
	struct buf *scratch = &parser->scratch;

	return arena_keep(&parser->expr->arena,
	                  text_of_json(str_between(start, parser->at++), scratch));
}

static bool
is_word_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.' || (unsigned char)c >= 0x80;
}

static struct node *
parse_number(struct parser *parser)
{
	struct node *node = make_node(parser, OP_CONSTANT, NULL, NULL, NULL);
	const char *end = parser->at;
	int64_t ns;

	while (is_word_byte(*end) || ((*end == '-' || *end == '+') && (end[-1] | 0x20) == 'e'))
		end++;
	node->constant.type = VALUE_NUMBER;
	if (end[-1] == 's' && units_time(str_between(parser->at, end), &ns))
		node->constant.number = number_whole(ns);
	else if (!number_parse(str_between(parser->at, end), &node->constant.number))
		parser_fail(parser, "not a number, or a time in ns, us, ms or s");
	parser->at = end;
	return node;
}

/* A key as `args` writes it. */
static struct str
escaped_key(struct parser *parser, struct str key)
{
	parser->scratch.len = 0;
	text_put_json(&parser->scratch, key);
	return arena_keep(&parser->expr->arena,
	                  (struct str){parser->scratch.ptr + 1, parser->scratch.len - 2});
}

/* Reads steps such as `.a.b[0]`, up to one in the form `["key"]`. */
static struct str
parse_path(struct parser *parser)
{
	const char *start = parser->at;

	while (*parser->at == '.' ||
	       (*parser->at == '[' && isdigit((unsigned char)parser->at[1]))) {
		if (*parser->at == '[') {
			parser->at += 1 + strspn(parser->at + 1, "0123456789");
			if (*parser->at != ']')
				parser_fail(parser, "expected ]");
			parser->at++;
		} else if (!is_word_byte(parser->at[1])) {
			parser_fail(parser, "expected a key after the dot");
		}
		while (is_word_byte(*parser->at) && (parser->at[-1] != ']' || *parser->at == '.'))
			parser->at++;
	}
	return arena_keep(&parser->expr->arena, str_between(start, parser->at));
}

static struct node *
parse_args(struct parser *parser, struct node *node)
{
	for (;;) {
		struct str path = parse_path(parser);

		if (path.len) {
			node = make_node(parser, OP_ARG_PATH, node, NULL, NULL);
			node->constant.text = path;
		}
		if (!parser_take(parser, '['))
			return node;
		parser_expect(parser, '"', "expected a key in double quotes, or an index");
		node = make_node(parser, OP_ARG_KEY, node, NULL, NULL);
		node->constant.text = escaped_key(parser, parse_string(parser));
		parser_expect(parser, ']', "expected ]");
	}
}

static struct node *
column(struct parser *parser, struct str name)
{
	struct node *node = make_node(parser, OP_COLUMN, NULL, NULL, NULL);

	node->col = rec_need(parser->expr->in, arena_keep(&parser->expr->arena, name).ptr);
	node->is_time = columns_is_time(name);
	node->is_args = str_is(name, "args");
	return node;
}

static struct str
parse_word(struct parser *parser)
{
	const char *start = parser->at;

	while (is_word_byte(*parser->at))
		parser->at++;
	return str_between(start, parser->at);
}

/* What the word just taken stands for: a column, a path into args, or inf. */
static struct node *
parse_variable(struct parser *parser, struct str word)
{
	struct rec *in = parser->expr->in;
	struct str name = arena_keep(&parser->expr->arena, word);

	if (str_is(name, "args") || (str_starts(name, "args.") && rec_find(in, name.ptr) < 0)) {
		parser->at = word.ptr + strlen("args");
		return parse_args(parser, column(parser, STR("args")));
	}
	if (str_is(name, "inf") && rec_find(in, "inf") < 0) {
		parser->at = word.ptr;
		return parse_number(parser);
	}
	return column(parser, name);
}

static struct node *
condition(const struct parser *parser, struct node *node)
{
	if (!node_is_condition(node))
		parser_fail(parser, "a value is not a condition; compare it, or use has()");
	return node;
}

static struct node *
numeric(const struct parser *parser, struct node *node)
{
	if (node->op == OP_CONSTANT && node->constant.type != VALUE_NUMBER)
		parser_fail(parser, "a string is not a number");
	return node;
}

static bool
is_string(const struct node *node)
{
	return node && node->op == OP_CONSTANT && node->constant.type != VALUE_NUMBER;
}

/* Compiles the node's second operand. */
static void
add_pattern(struct parser *parser, struct node *node)
{
	if (!is_string(node->operands[1]))
		parser_fail(parser, "a regular expression is a string in double quotes");
	node->pattern = pattern_new(text_of_regex(node->operands[1]->written, &parser->scratch),
	                            parser->expr->ignore_case);
}

static struct node *
finish_call(struct parser *parser, struct node *node)
{
	struct node *first = node->operands[0];

	/* Only work() takes no argument. */
	if (!first) {
		node->col = rec_need(parser->expr->in, "class");
		node->other_col = rec_find(parser->expr->in, "device");
	} else if (node->op == OP_INT && first->op == OP_DIVIDE) {
		first->op = OP_QUOTIENT;
		return first;
	} else if (node->op == OP_HAS && first->op == OP_COLUMN) {
		node->op = OP_HAS_FIELD;
		node->col = first->col;
	} else if (node->op == OP_EXTRACT || node->op == OP_SUBSTITUTE) {
		add_pattern(parser, node);
	} else if (node->op == OP_PREV) {
		if (first->op != OP_COLUMN && first->op != OP_ARG_PATH && first->op != OP_ARG_KEY)
			parser_fail(parser, "prev() takes a column");
		parser->expr->looks_back = true;
		node->constant.text = STR("");
	}
	return node;
}

static struct node *
parse_call(struct parser *parser, struct str name)
{
	const struct function *function = functions;
	struct node *operands[3] = {0};

	while (!str_is(name, function->name))
		if (++function == functions + LENGTH(functions))
			parser_fail(parser, "unknown function; trace-where(1) lists them");
	for (int i = 0; i < function->arity; i++) {
		if (i)
			parser_expect(parser, ',', "expected a comma and another argument");
		operands[i] = parse_choice(parser);
	}
	struct node *node = make_node(parser, function->op, operands[0], operands[1], operands[2]);

	while ((node->op == OP_MIN || node->op == OP_MAX) && parser_take(parser, ','))
		node = make_node(parser, node->op, node, parse_choice(parser), NULL);
	parser_expect(parser, ')', "expected ) after the arguments");
	return finish_call(parser, node);
}

static struct node *
parse_name(struct parser *parser)
{
	struct str name = parse_word(parser);

	return parser_take(parser, '(') ? parse_call(parser, name) : parse_variable(parser, name);
}

static struct node *
parse_operand(struct parser *parser)
{
	char c = parser_peek(parser);
	struct node *node;

	if (++parser->nesting > MAX_NESTING)
		parser_fail(parser, "nested more than 1000 deep");
	if (parser_take(parser, '(')) {
		node = parse_choice(parser);
		parser_expect(parser, ')', "expected )");
	} else if (parser_take(parser, '!')) {
		node = make_node(parser, OP_NOT, condition(parser, parse_operand(parser)), NULL,
		                 NULL);
	} else if (parser_take(parser, '-')) {
		node = make_node(parser, OP_NEGATE, numeric(parser, parse_operand(parser)), NULL,
		                 NULL);
	} else if (parser_take(parser, '"')) {
		node = make_node(parser, OP_CONSTANT, NULL, NULL, NULL);
		const char *start = parser->at;

		node->constant.text = parse_string(parser);
		node->written = str_between(start, parser->at - 1);
		node->constant.type = node->constant.text.len ? VALUE_STRING : VALUE_ABSENT;
	} else if (isdigit((unsigned char)c) || c == '.') {
		node = parse_number(parser);
	} else if (is_word_byte(c)) {
		node = parse_name(parser);
	} else {
		parser_fail(parser, c == '\'' || c == '/'
		                            ? "strings and regular expressions take double quotes"
		                            : "expected a value");
	}
	parser->nesting--;
	return node;
}

/* The commonest test of all needs no unescaping if the constant has nothing to escape. */
static bool
is_plain_equality(struct parser *parser, const struct node *node)
{
	const struct node *left = node->operands[0], *right = node->operands[1];

	if (parser->expr->ignore_case || left->op != OP_COLUMN || !is_string(right))
		return false;
	parser->scratch.len = 0;
	text_put_field(&parser->scratch, right->constant.text);
	return str_eq(buf_str(&parser->scratch), right->constant.text);
}

static struct node *
combine(struct parser *parser, const struct infix *infix, struct node *left, struct node *right)
{
	struct node *node = make_node(parser, infix->op, left, right, NULL);

	if (infix->level < LEVEL_COMPARE) {
		condition(parser, left);
		condition(parser, right);
	} else if (infix->level > LEVEL_COMPARE) {
		numeric(parser, left);
		numeric(parser, right);
	} else if (node_is_condition(left) != node_is_condition(right)) {
		parser_fail(parser, "comparisons do not chain; join them with &&");
	} else if (node->op == OP_MATCH || node->op == OP_MISMATCH) {
		add_pattern(parser, node);
	} else if (left->is_time && right->op == OP_CONSTANT &&
	           right->constant.type == VALUE_STRING) {
		parser_fail(parser,
		            "a time is compared with a number, such as 5ms, without quotes");
	} else if ((node->op == OP_EQUAL || node->op == OP_UNEQUAL) &&
	           is_plain_equality(parser, node)) {
		node->op = OP_FIELD_IS;
		node->col = left->col;
		buf_add(&node->result, right->constant.text);
		buf_cstr(&node->result); /* so that even an empty one can be loaded */
		return infix->op == OP_EQUAL ? node : make_node(parser, OP_NOT, node, NULL, NULL);
	}
	return node;
}

static struct node *
parse_binary(struct parser *parser, int least_level)
{
	struct node *left = parse_operand(parser);

	for (;;) {
		const struct infix *infix = operators;

		parser_peek(parser);
		while (strncmp(parser->at, infix->token, strlen(infix->token)) != 0)
			if (++infix == operators + LENGTH(operators))
				return left;
		if ((int)infix->level < least_level)
			return left;
		parser->at += strlen(infix->token);
		left = combine(parser, infix, left, parse_binary(parser, (int)infix->level + 1));
	}
}

static struct node *
parse_choice(struct parser *parser)
{
	struct node *test = parse_binary(parser, LEVEL_OR);

	if (!parser_take(parser, '?'))
		return test;
	parser->nesting++;
	struct node *then = parse_choice(parser);

	parser_expect(parser, ':', "expected : and the other value");
	struct node *otherwise = parse_choice(parser);

	parser->nesting--;
	return make_node(parser, OP_CHOOSE, condition(parser, test), then, otherwise);
}

static struct expr *
parse(struct rec *in, const char *text, bool ignore_case, bool is_condition)
{
	struct expr *expr = mem_alloc(sizeof *expr);
	struct parser parser = {.expr = expr, .text = text, .at = text};

	expr->in = in;
	expr->ignore_case = ignore_case;
	expr->root = parse_choice(&parser);
	if (parser_peek(&parser))
		parser_fail(&parser,
		            *parser.at == '=' ? "write == to compare" : "expected an operator");
	if (is_condition)
		condition(&parser, expr->root);
	buf_free(&parser.scratch);
	return expr;
}

struct expr *
expr_value(struct rec *in, const char *text)
{
	return parse(in, text, false, false);
}

struct expr *
expr_condition(struct rec *in, const char *text, bool ignore_case)
{
	return parse(in, text, ignore_case, true);
}

void
expr_free(struct expr *expr)
{
	for (struct node *node = expr->nodes; node; node = node->next) {
		if (node->pattern)
			pattern_free(node->pattern);
		buf_free(&node->result);
		buf_free(&node->scratch);
		buf_free(&node->previous);
	}
	arena_free(&expr->arena);
	mem_free(expr);
}
