/* SPDX-License-Identifier: GPL-2.0-only */
/* One table for each verb drives its option parsing, its help, its man page and its completion. */
#ifndef WPLAT_CMD_CMDLINE_H
#define WPLAT_CMD_CMDLINE_H

#include <getopt.h>

#include "cmd/message.h"

/*
 * Shells complete a value that is called FILE, DIR, PIDS or USER. They offer the words of a help
 * text that is a list, or has one after a colon: "what to weigh: wall (default), cpu or off-cpu".
 */
struct option_spec {
	int key; /* a letter if it has a short form; a table ends with 0 */
	const char *name;
	const char *value; /* what to call its value, or NULL; in [brackets] if it is optional */
	const char *help;  /* NULL to leave it out of the help */
};

/* Every verb has it. */
extern const struct option_spec help_option;

bool option_has_letter(const struct option_spec *spec);
bool option_value_is_optional(const struct option_spec *spec);

struct cmdline;

struct verb {
	const char *name;
	const char *summary;
	const char *usage;
	const char *examples;	 /* lines of "  COMMAND  WHAT IT DOES" */
	const char *description; /* for the man page: plain text, with a \n between paragraphs */
	const char *sample;	 /* for the man page: "$ wplat ...\n" and what a real run printed */
	const struct option_spec *const *options; /* tables, up to a NULL */
	bool takes_command;			  /* options end at the first other word */
	int (*run)(struct cmdline *line);
};

#define option_for_each(spec, verb)                                                     \
	for (const struct option_spec *const *table = (verb)->options; *table; table++) \
		for (const struct option_spec *spec = *table; spec->key; spec++)

struct cmdline {
	const struct verb *verb;
	int count;
	char **words;
	VEC(struct option) long_options;
	byte_vec short_options;
	const struct option_spec *option; /* the latest, and its value */
	const char *value;
};

/* @words starts with the verb. */
void cmdline_init(struct cmdline *line, const struct verb *verb, int count, char **words);
void cmdline_deinit(struct cmdline *line);
/* The key of the next option, or 0. It deals with --help and with mistakes itself. */
int cmdline_next(struct cmdline *line);
/* The words after the options, up to a NULL. */
char **cmdline_rest(const struct cmdline *line);
/* Takes the first of them, or returns NULL. */
const char *cmdline_take_word(struct cmdline *line);
void cmdline_expect_end(const struct cmdline *line);

__attribute__((noreturn))
PRINTF_LIKE(2) void cmdline_refuse(const struct cmdline *line, const char *format, ...);
/* "OPTION takes WANTED, not 'VALUE'". */
__attribute__((noreturn)) void cmdline_refuse_value(const struct cmdline *line, const char *wanted);
/* Exits as for a mistake in usage, unless @error is NULL. */
void cmdline_check(struct error *error);

/* The latest option's value, or part of it, as a number. */
u64 cmdline_number(const struct cmdline *line, const char *text, u64 least, u64 most);
u64 cmdline_duration(const struct cmdline *line, const char *text);
double cmdline_percent(const struct cmdline *line, const char *text);

#endif
