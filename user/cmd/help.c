// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/completion.h"
#include "cmd/manual.h"
#include "cmd/usage.h"
#include "cmd/verbs.h"

enum {
	OPTION_MAN = 0x100,
	OPTION_COMPLETION,
	OPTION_VERBS
};

static const struct option_spec options[] = {
	{ OPTION_MAN, "man", NULL, "print the man page's source" },
	{ OPTION_COMPLETION, "completion", "SHELL", "print a completion script: bash or zsh" },
	{ OPTION_VERBS, "verbs", NULL, "print only the names of the verbs" },
	{},
};

static void put_completion(const struct cmdline *line)
{
	if (!strcmp(line->value, "bash"))
		completion_write_bash(stdout);
	else if (!strcmp(line->value, "zsh"))
		completion_write_zsh(stdout);
	else
		cmdline_refuse_value(line, "bash or zsh");
}

static int run_help(struct cmdline *line)
{
	int key = cmdline_next(line);
	const char *name;

	if (key && cmdline_next(line))
		cmdline_refuse(line, "help takes one option at most");
	name = !key || key == OPTION_MAN ? cmdline_take_word(line) : NULL;
	cmdline_expect_end(line);
	if (key == OPTION_COMPLETION) {
		put_completion(line);
	} else if (key == OPTION_VERBS) {
		verb_for_each(verb)
			puts(verb->name);
	} else if (key == OPTION_MAN) {
		manual_write(stdout, name ? verb_find(name) : &overview);
	} else if (name) {
		usage_write(stdout, verb_find(name));
	} else {
		usage_write_overview(stdout);
	}
	return EXIT_SUCCESS;
}

const struct verb help_verb = {
	.name = "help",
	.summary = "show a verb's help, its man page, or a shell's completions",
	.usage = "[OPTION] [VERB]",
	.examples = "  wplat help record                        the same as wplat record --help\n"
		    "  wplat help --man record | man -l -       its man page\n"
		    "  source <(wplat help --completion bash)   completion in this shell\n",
	.description =
		"An installed wplat has its man pages and completions in place. This gives them "
		"to one that is run from where it was built.",
	.sample = "$ wplat help --verbs | head -2\n"
		  "record\n"
		  "report\n",
	.options = (const struct option_spec *const[]){ options, NULL },
	.run = run_help,
};
