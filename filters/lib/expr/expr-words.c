#include "expr/expr-words.h"

#include <ctype.h>

#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "text/text.h"

void
parser_fail(const struct parser *parser, const char *cause)
{
	msg_fail("expression '%.*s': character %td: %s", STR_SHOWN(str_from(parser->text)),
	         parser->at - parser->text + 1, cause);
}

char
parser_peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

bool
parser_take(struct parser *parser, char c)
{
	bool found = parser_peek(parser) == c;

	parser->at += found;
	return found;
}

void
parser_expect(struct parser *parser, char c, const char *cause)
{
	if (!parser_take(parser, c))
		parser_fail(parser, cause);
}

struct node *
parser_make(struct parser *parser, enum op op, struct node *first, struct node *second,
            struct node *third)
{
	struct expr *expr = parser->expr;
	struct node *node = arena_alloc(&expr->arena, sizeof *node);

	*node = (struct node){.op = op, .operands = {first, second, third}, .next = expr->nodes};
	for (size_t i = 0; i < LENGTH(node->operands) && node->operands[i]; i++)
		node->height = MAX(node->height, node->operands[i]->height + 1);
	if (node->height > PARSER_MAX_NESTING)
		parser_fail(parser, "more than 1000 operators deep");
	return expr->nodes = node;
}

/* Other escapes stay as they are, so that "\." reaches a regular expression whole. */
struct str
parser_string(struct parser *parser)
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

bool
parser_is_word_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.' || (unsigned char)c >= 0x80;
}

struct node *
parser_number(struct parser *parser)
{
	struct node *node = parser_make(parser, OP_CONSTANT, NULL, NULL, NULL);
	const char *end = parser->at;
	int64_t ns;

	while (parser_is_word_byte(*end) ||
	       ((*end == '-' || *end == '+') && (end[-1] | 0x20) == 'e'))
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
		} else if (!parser_is_word_byte(parser->at[1])) {
			parser_fail(parser, "expected a key after the dot");
		}
		while (parser_is_word_byte(*parser->at) &&
		       (parser->at[-1] != ']' || *parser->at == '.'))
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
			node = parser_make(parser, OP_ARG_PATH, node, NULL, NULL);
			node->constant.text = path;
		}
		if (!parser_take(parser, '['))
			return node;
		parser_expect(parser, '"', "expected a key in double quotes, or an index");
		node = parser_make(parser, OP_ARG_KEY, node, NULL, NULL);
		node->constant.text = escaped_key(parser, parser_string(parser));
		parser_expect(parser, ']', "expected ]");
	}
}

static struct node *
column(struct parser *parser, struct str name)
{
	struct node *node = parser_make(parser, OP_COLUMN, NULL, NULL, NULL);

	node->col = rec_need(parser->expr->in, arena_keep(&parser->expr->arena, name).ptr);
	node->is_time = columns_is_time(name);
	node->is_args = str_is(name, "args");
	return node;
}

struct str
parser_word(struct parser *parser)
{
	const char *start = parser->at;

	while (parser_is_word_byte(*parser->at))
		parser->at++;
	return str_between(start, parser->at);
}

struct node *
parser_variable(struct parser *parser, struct str word)
{
	struct rec *in = parser->expr->in;
	struct str name = arena_keep(&parser->expr->arena, word);

	if (str_is(name, "args") || (str_starts(name, "args.") && rec_find(in, name.ptr) < 0)) {
		parser->at = word.ptr + strlen("args");
		return parse_args(parser, column(parser, STR("args")));
	}
	if (str_is(name, "inf") && rec_find(in, "inf") < 0) {
		parser->at = word.ptr;
		return parser_number(parser);
	}
	return column(parser, name);
}
