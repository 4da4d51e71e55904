#include "cli.h"

#include <stdlib.h>

#include "msg.h"
#include "out.h"

#define VERSION "0.1.0"

const char *
cli_flag(const char *text, void *target)
{
	*(bool *)target = true;
	return text ? "no value" : NULL;
}

const char *
cli_text(const char *text, void *target)
{
	*(const char **)target = text;
	return NULL;
}

const char *
cli_count(const char *text, void *target)
{
	return num_int(str_from(text), target) && *text != '-' ? NULL : "a whole number, 0 or more";
}

static struct str
long_name(const char *text)
{
	return (struct str){text, strcspn(text, "=")};
}

static _Noreturn void
show_help(const char *usage, const struct cli_option *option)
{
	buf_printf(&out_buf, "usage: %s %s\n", msg_tool, usage);
	for (; option->name; option++) {
		const char short_form[] = {'-', option->letter, ',', '\0'};

		buf_printf(&out_buf, "  %3s --%-18s %s\n", option->letter ? short_form : "",
		           option->name, option->help);
	}
	buf_printf(&out_buf, "See %s(1), and tracepipe-recipes(7) for recipes.\n", msg_tool);
	exit(out_close());
}

/* Applies one option, taking its value from the next argument if it came with none. */
static void
apply(const struct cli_option *option, const char *value, char ***next)
{
	struct str name = long_name(option->name);

	if (!value && option->parse != cli_flag && !(value = *(*next)++))
		msg_fail("--%.*s needs a value", STR_SHOWN(name));
	const char *wanted = option->parse(value, option->target);

	if (wanted)
		msg_fail("--%.*s '%s': expected %s", STR_SHOWN(name), value, wanted);
}

static void
parse_long(const char *word, const struct cli_option *option, char ***next)
{
	struct str name = long_name(word);

	while (option->name && !str_eq(long_name(option->name), name))
		option++;
	if (!option->name)
		msg_fail("unknown option --%.*s; try --help", STR_SHOWN(name));
	apply(option, word[name.len] ? word + name.len + 1 : NULL, next);
}

static void
parse_letters(const char *letters, const struct cli_option *options, char ***next)
{
	for (; *letters; letters++) {
		const struct cli_option *option = options;

		while (option->name && option->letter != *letters)
			option++;
		if (!option->name)
			msg_fail("unknown option -%c; try --help", *letters);
		bool flag = option->parse == cli_flag;

		apply(option, !flag && letters[1] ? letters + 1 : NULL, next);
		if (!flag)
			return;
	}
}

char **
cli_parse(int argc, char **argv, const char *usage, const struct cli_option *options)
{
	char **operand = argv + 1, **next = argv + 1;
	bool options_ended = false;

	if (argc < 1)
		exit(EXIT_TROUBLE);
	msg_tool = strrchr(argv[0], '/') ? strrchr(argv[0], '/') + 1 : argv[0];
	out_open();
	while (*next) {
		char *word = *next++;

		if (options_ended || word[0] != '-' || !word[1]) {
			*operand++ = word;
		} else if (strcmp(word, "--") == 0) {
			options_ended = true;
		} else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
			show_help(usage, options);
		} else if (strcmp(word, "--version") == 0) {
			buf_printf(&out_buf, "%s (tracepipe) " VERSION "\n", msg_tool);
			exit(out_close());
		} else if (word[1] == '-') {
			parse_long(word + 2, options, &next);
		} else {
			parse_letters(word + 1, options, &next);
		}
	}
	*operand = NULL;
	return argv + 1;
}
