/* Evaluates a parsed expression on the current record. */
#include <math.h>

#include "base/bytes16.h"
#include "expr/expr-internal.h"
#include "mem.h"
#include "record/columns.h"
#include "record/span.h"
#include "text/json.h"
#include "text/kernel-name.h"
#include "text/pattern.h"
#include "text/text.h"

#define WHOLE_LIMIT 0x1p126

static struct value evaluate(const struct expr *expr, struct node *node);
static bool holds(const struct expr *expr, struct node *node);

static const struct value absent = {.text = {"", 0}};

static struct value
text_value(enum value_type type, struct str text)
{
	return text.len ? (struct value){.type = type, .text = text} : absent;
}

static struct value
number_as_value(struct number number)
{
	if (number.is_real && isnan(number.real))
		return absent;
	return (struct value){.type = VALUE_NUMBER, .number = number};
}

static bool
to_number(struct value *value)
{
	if (value->type == VALUE_INPUT && number_parse(value->text, &value->number))
		value->type = VALUE_NUMBER;
	return value->type == VALUE_NUMBER;
}

/* A number that came from a record keeps its spelling. */
static struct str
to_text(struct value value, struct buf *scratch)
{
	if (value.text.len || value.type != VALUE_NUMBER)
		return value.text;
	scratch->len = 0;
	number_put(scratch, value.number);
	return buf_str(scratch);
}

static struct str
text_of(const struct expr *expr, struct node *node)
{
	if (node->op == OP_COLUMN && !node->is_time && !node->is_args)
		return text_of_field(rec_get(expr->in, node->col), &node->result);
	return to_text(node->op == OP_CONSTANT ? node->constant : evaluate(expr, node),
	               &node->scratch);
}

/* The text as -i compares it. */
static struct str
folded(const struct expr *expr, struct str text, struct buf *scratch)
{
	if (!expr->ignore_case)
		return text;
	scratch->len = 0;
	text_put_lower(scratch, text);
	return buf_str(scratch);
}

static struct value
column_value(const struct expr *expr, struct node *node)
{
	struct value value = {.type = VALUE_NUMBER, .text = rec_get(expr->in, node->col)};
	int64_t whole;

	if (!node->is_time || !value.text.len)
		return text_value(VALUE_INPUT, node->is_args
		                                       ? value.text
		                                       : text_of_field(value.text, &node->result));
	if (num_int_padded(value.text, &whole)) {
		value.number = number_whole(whole);
		return value;
	}
	columns_check_time(expr->in, node->col);
	if (!number_parse(value.text, &value.number))
		rec_fail_int(expr->in, node->col);
	return value;
}

static struct str
json_of(const struct expr *expr, const struct node *node)
{
	if (node->op != OP_COLUMN)
		return (node->op == OP_ARG_KEY ? json_get : json_at_path)(
			json_of(expr, node->operands[0]), node->constant.text);
	struct str args = rec_get(expr->in, node->col);

	/* Else every key would be absent, without a word. */
	if (str_starts(args, "\"{"))
		rec_fail(expr->in, "args is in a spreadsheet's quotes; read it through trace-dump");
	return args;
}

static struct value
truncated(struct number number)
{
	if (number.is_real && number.real > -WHOLE_LIMIT && number.real < WHOLE_LIMIT)
		number = number_whole((int128)number.real);
	return number_as_value(number);
}

static struct value
real_arithmetic(enum op op, double a, double b)
{
	if (op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY)
		return number_as_value(number_real(op == OP_ADD        ? a + b
		                                   : op == OP_SUBTRACT ? a - b
		                                                       : a * b));
	if (b == 0)
		return absent;
	if (op == OP_DIVIDE)
		return number_as_value(number_real(a / b));
	struct value quotient = truncated(number_real(a / b));

	if (op == OP_QUOTIENT || quotient.type == VALUE_ABSENT)
		return quotient;
	return number_as_value(number_real(a - b * number_double(quotient.number)));
}

static struct value
arithmetic(const struct expr *expr, enum op op, struct value left, struct value right)
{
	if (!to_number(&left) || !to_number(&right))
		return absent;
	int128 a = left.number.whole, b = right.number.whole, result = 0;
	bool overflow = false;

	if (left.number.is_real || right.number.is_real || (op == OP_DIVIDE && b && a % b))
		return real_arithmetic(op, number_double(left.number), number_double(right.number));
	if (op == OP_ADD)
		overflow = __builtin_add_overflow(a, b, &result);
	else if (op == OP_SUBTRACT)
		overflow = __builtin_sub_overflow(a, b, &result);
	else if (op == OP_MULTIPLY)
		overflow = __builtin_mul_overflow(a, b, &result);
	else if (b == 0)
		return absent;
	else
		result = op == OP_REMAINDER ? a % b : a / b;
	/* The least int128 has no opposite, so dividing it could overflow later. */
	if (overflow || (uint128)result == (uint128)1 << 127)
		rec_fail(expr->in, "the expression's value does not fit 128 bits");
	return number_as_value(number_whole(result));
}

static struct value
unary(const struct expr *expr, enum op op, struct value value)
{
	if (!to_number(&value))
		return absent;
	if (op == OP_INT)
		return truncated(value.number);
	if (op == OP_ABS && number_value(value.number) >= 0)
		return number_as_value(value.number);
	return arithmetic(expr, OP_SUBTRACT, number_as_value(number_whole(0)), value);
}

static struct value
extreme(enum op op, struct value a, struct value b)
{
	if (!to_number(&a) || !to_number(&b))
		return absent;
	return (number_compare(a.number, b.number) < 0) == (op == OP_MIN) ? a : b;
}

static void
put_replaced(struct buf *to, struct str text, struct str old, struct str new)
{
	for (const char *at; old.len && to->len <= REC_MAX_LINE && (at = text_find(text, old));) {
		buf_add(to, str_between(text.ptr, at));
		buf_add(to, new);
		text = str_between(at + old.len, text.ptr + text.len);
	}
	buf_add(to, text);
}

static void
put_substituted(struct buf *to, struct str text, struct str found, struct str new)
{
	if (found.ptr) {
		buf_add(to, str_between(text.ptr, found.ptr));
		buf_add(to, new);
		text = str_between(found.ptr + found.len, text.ptr + text.len);
	}
	buf_add(to, text);
}

static struct value
text_function(const struct expr *expr, struct node *node)
{
	struct str text = text_of(expr, node->operands[0]);

	node->result.len = 0;
	if (node->op == OP_LOWER)
		text_put_lower(&node->result, text);
	else if (node->op == OP_SHORT)
		kernel_name_put_short(&node->result, text);
	else if (node->op == OP_STABLE)
		kernel_name_put_stable(&node->result, text);
	else if (node->op == OP_EXTRACT)
		buf_add(&node->result, pattern_find(node->pattern, text));
	else if (node->op == OP_SUBSTITUTE)
		put_substituted(&node->result, text, pattern_find(node->pattern, text),
		                text_of(expr, node->operands[2]));
	else
		put_replaced(&node->result, text, text_of(expr, node->operands[1]),
		             text_of(expr, node->operands[2]));
	if (node->result.len > REC_MAX_LINE)
		rec_fail(expr->in, "the expression's value is longer than a line may be");
	return text_value(VALUE_INPUT, buf_str(&node->result));
}

static struct value
evaluate(const struct expr *expr, struct node *node)
{
	struct node *const *operands = node->operands;

	switch (node->op) {
	case OP_CONSTANT:
		return node->constant;
	case OP_COLUMN:
		return column_value(expr, node);
	case OP_ARG_PATH:
	case OP_ARG_KEY:
		return text_value(VALUE_INPUT, json_text(json_of(expr, node), &node->result));
	case OP_PREV:
		return node->constant;
	case OP_NEGATE:
	case OP_ABS:
	case OP_INT:
		return unary(expr, node->op, evaluate(expr, operands[0]));
	case OP_ADD:
	case OP_SUBTRACT:
	case OP_MULTIPLY:
	case OP_DIVIDE:
	case OP_QUOTIENT:
	case OP_REMAINDER:
		return arithmetic(expr, node->op, evaluate(expr, operands[0]),
		                  evaluate(expr, operands[1]));
	case OP_MIN:
	case OP_MAX:
		return extreme(node->op, evaluate(expr, operands[0]), evaluate(expr, operands[1]));
	case OP_LOWER:
	case OP_REPLACE:
	case OP_SHORT:
	case OP_STABLE:
	case OP_EXTRACT:
	case OP_SUBSTITUTE:
		return text_function(expr, node);
	case OP_CHOOSE:
		return evaluate(expr, operands[holds(expr, operands[0]) ? 1 : 2]);
	default:
		return number_as_value(number_whole(holds(expr, node)));
	}
}

/* False if the two have no order: one is absent, or one is a number and the other a word. */
static bool
find_order(const struct expr *expr, struct node *node, struct value a, struct value b, int *order)
{
	if (a.type == VALUE_ABSENT || b.type == VALUE_ABSENT)
		return false;
	if (a.type == VALUE_INPUT && b.type == VALUE_INPUT && str_eq(a.text, b.text)) {
		*order = 0;
		return true;
	}
	if (a.type != VALUE_STRING && b.type != VALUE_STRING) {
		if (to_number(&a) != to_number(&b)) {
			const struct node *word = node->operands[a.type == VALUE_NUMBER];

			if (word->op == OP_COLUMN)
				columns_check_figure(expr->in, word->col);
			return false;
		}
		if (a.type == VALUE_NUMBER) {
			*order = number_compare(a.number, b.number);
			return true;
		}
	}
	*order = str_cmp(folded(expr, to_text(a, &node->operands[0]->scratch), &node->result),
	                 folded(expr, to_text(b, &node->operands[1]->scratch), &node->previous));
	return true;
}

static inline bool
is_small_whole(const struct value *value)
{
	return value->type == VALUE_NUMBER && !value->number.is_real &&
	       value->number.whole == (int64_t)value->number.whole;
}

static bool combine_wholes(const struct expr *expr, const struct node *node, int64_t *whole);

/* The short way for whole numbers, their sums and extremes, which most comparisons are made of. */
__attribute__((always_inline)) static inline bool
evaluate_whole(const struct expr *expr, const struct node *node, int64_t *whole)
{
	if (node->op == OP_COLUMN)
		return num_int_padded(rec_get(expr->in, node->col), whole);
	if (node->op != OP_CONSTANT && node->op != OP_PREV)
		return combine_wholes(expr, node, whole);
	*whole = (int64_t)node->constant.number.whole;
	return is_small_whole(&node->constant);
}

static bool
combine_wholes(const struct expr *expr, const struct node *node, int64_t *whole)
{
	enum op op = node->op;
	int64_t a, b;

	if ((op != OP_ADD && op != OP_SUBTRACT && op != OP_MIN && op != OP_MAX) ||
	    !evaluate_whole(expr, node->operands[0], &a) ||
	    !evaluate_whole(expr, node->operands[1], &b))
		return false;
	if (op == OP_ADD)
		return !__builtin_add_overflow(a, b, whole);
	if (op == OP_SUBTRACT)
		return !__builtin_sub_overflow(a, b, whole);
	*whole = op == OP_MIN ? MIN(a, b) : MAX(a, b);
	return true;
}

static bool
compare(const struct expr *expr, struct node *node)
{
	bool ordered = true, both_absent = false;
	int64_t left, right;
	int order = 1;

	if (evaluate_whole(expr, node->operands[0], &left) &&
	    evaluate_whole(expr, node->operands[1], &right)) {
		order = (left > right) - (left < right);
	} else {
		struct value a = evaluate(expr, node->operands[0]);
		struct value b = evaluate(expr, node->operands[1]);

		ordered = find_order(expr, node, a, b, &order);
		both_absent = a.type == VALUE_ABSENT && b.type == VALUE_ABSENT;
	}
	if (node->op == OP_EQUAL || node->op == OP_UNEQUAL)
		return (!order || both_absent) == (node->op == OP_EQUAL);
	if (!ordered || !order)
		return ordered && (node->op == OP_AT_MOST || node->op == OP_AT_LEAST);
	return (order < 0) == (node->op == OP_LESS || node->op == OP_AT_MOST);
}

__attribute__((noinline)) static bool
holds_of_values(const struct expr *expr, struct node *node)
{
	struct node *const *operands = node->operands;

	switch (node->op) {
	case OP_CHOOSE:
		return holds(expr, operands[holds(expr, operands[0]) ? 1 : 2]);
	case OP_MATCH:
	case OP_MISMATCH:
		return pattern_matches(node->pattern, text_of(expr, operands[0])) ==
		       (node->op == OP_MATCH);
	case OP_HAS:
	case OP_HAS_FIELD:
		return evaluate(expr, operands[0]).type != VALUE_ABSENT;
	case OP_CONTAINS:
		return text_find(folded(expr, text_of(expr, operands[0]), &node->result),
		                 folded(expr, text_of(expr, operands[1]), &node->previous));
	default:
		return compare(expr, node);
	}
}

/* A time is read even so, since one that is no number is an error. */
__attribute__((noinline)) static bool
has_time(const struct expr *expr, struct node *has)
{
	return num_int_padded(rec_get(expr->in, has->col), &(int64_t){0}) ||
	       holds_of_values(expr, has);
}

static inline bool
has_field(const struct expr *expr, struct node *has)
{
	return rec_get(expr->in, has->col).len &&
	       (!has->operands[0]->is_time || has_time(expr, has));
}

static inline bool
field_is(struct str field, const struct buf *word)
{
	return field.len == word->len && bytes16_equal(field.ptr, word->ptr, field.len);
}

/* The tests that need no value made are apart from the rest, so that they stay cheap. */
static inline bool
passes(const struct expr *expr, struct node *test)
{
	if (test->op == OP_FIELD_IS)
		return field_is(rec_get(expr->in, test->col), &test->result);
	if (test->op == OP_HAS_FIELD)
		return has_field(expr, test);
	if (test->op == OP_WORK)
		return span_work(expr->in, test->col, test->other_col) != NOT_WORK;
	return holds_of_values(expr, test);
}

/* Tells each test under &&, || and ! which comes after it, and returns the first. */
static struct node *
chain_tests(struct node *node, struct node *if_true, struct node *if_false)
{
	struct node *const *operands = node->operands;

	if (node->op == OP_NOT)
		return chain_tests(operands[0], if_false, if_true);
	if (node->op == OP_AND)
		return chain_tests(operands[0], chain_tests(operands[1], if_true, if_false),
		                   if_false);
	if (node->op == OP_OR)
		return chain_tests(operands[0], if_true,
		                   chain_tests(operands[1], if_true, if_false));
	node->if_true = if_true;
	node->if_false = if_false;
	return node;
}

static bool
holds(const struct expr *expr, struct node *node)
{
	static struct node yes, no;

	if (!node->first_test)
		node->first_test = chain_tests(node, &yes, &no);
	for (node = node->first_test; node != &yes && node != &no;)
		node = passes(expr, node) ? node->if_true : node->if_false;
	return node == &yes;
}

/* Appends the commonest values without making them first; false for any other. */
static bool
put_directly(const struct expr *expr, struct node *node, struct buf *field)
{
	int64_t whole;

	if (node->op >= OP_OR) {
		buf_add_char(field, holds(expr, node) ? '1' : '0');
		return true;
	}
	if ((node->op == OP_ADD || node->op == OP_SUBTRACT) && evaluate_whole(expr, node, &whole)) {
		buf_add_int(field, whole);
		return true;
	}
	if (node->op != OP_COLUMN)
		return node->op == OP_CONSTANT && node->constant.type == VALUE_ABSENT;
	struct str text = rec_get(expr->in, node->col);

	if (node->is_time ? !num_int_padded(text, &whole)
	                  : text_plain_prefix(text, '\\') < text.len)
		return false;
	buf_add_padded(field, text);
	return true;
}

__attribute__((noinline)) static void
remember_record(const struct expr *expr)
{
	for (struct node *node = expr->nodes; node; node = node->next) {
		if (node->op == OP_PREV) {
			struct value value = evaluate(expr, node->operands[0]);

			node->previous.len = 0;
			buf_add(&node->previous, to_text(value, &node->scratch));
			node->constant = text_value(VALUE_INPUT, buf_str(&node->previous));
			if (is_small_whole(&value)) {
				node->constant.type = VALUE_NUMBER;
				node->constant.number = value.number;
			}
		}
	}
}

bool
expr_holds(struct expr *expr)
{
	if (!expr->looks_back)
		return holds(expr, expr->root);
	bool result = holds(expr, expr->root);

	remember_record(expr);
	return result;
}

void
expr_put(struct expr *expr, struct buf *field)
{
	struct node *node = expr->root;

	while (node->op == OP_CHOOSE)
		node = node->operands[holds(expr, node->operands[0]) ? 1 : 2];
	if (!put_directly(expr, node, field))
		text_put_field(field, text_of(expr, node));
	if (expr->looks_back)
		remember_record(expr);
}
