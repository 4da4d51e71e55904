/* The command line. One table gives the options, their long forms and --help. */
#ifndef CLI_H
#define CLI_H

#include <stdbool.h>
#include <stdint.h>

/* Stores `text` in `target` and returns NULL, or returns what was wanted instead. */
typedef const char *cli_parser(const char *text, void *target);

struct cli_option {
	char letter;      /* 0 for none */
	const char *name; /* "limit", or "limit=time" to name the value in --help */
	cli_parser *parse;
	void *target;
	const char *help;
};

cli_parser cli_flag;  /* bool; takes no value */
cli_parser cli_text;  /* const char * */
cli_parser cli_count; /* int64_t, 0 or more */

/* Reads options, which end with a zeroed one, and returns the operands, which end with NULL. */
char **cli_parse(int argc, char **argv, const char *usage, const struct cli_option *options);

#endif
