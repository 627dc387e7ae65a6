// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <wplat/uapi.h>
#include <wplat/version.h>

#include "cmd/verbs.h"
#include "util/text.h"

static const struct verb *const verbs[] = { &record_verb, &report_verb, &waits_verb, &path_verb,
					    &export_verb, &script_verb, &list_verb };

static void put_help(FILE *out)
{
	fputs("wplat: a wall-clock profiler. It shows where the seconds went.\n\n"
	      "Examples:\n"
	      "  wplat record -- make -j8         a command and all that it starts\n"
	      "  wplat record -a --cgroup build   a cgroup, until Ctrl-C\n"
	      "  wplat report                     the answer\n\n"
	      "Usage: wplat VERB [OPTIONS]\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		fprintf(out, "  %-8s %s\n", verbs[i]->name, verbs[i]->summary);
	fputs("\nEach verb has its own --help.\n", out);
}

static const struct verb *find_verb(const char *name)
{
	const struct verb *nearest = verbs[0];
	struct error *error;

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (text_distance(verbs[i]->name, name) < text_distance(nearest->name, name))
			nearest = verbs[i];
	if (!strcmp(nearest->name, name))
		return nearest;
	error = error_create("there is no verb '%s'", name);
	message_error(text_distance(nearest->name, name) <= 2 ?
			      error_remedy(error, "did you mean: wplat %s", nearest->name) :
			      error_remedy(error, "see: wplat --help"));
	exit(EXIT_USAGE);
}

static int run(int count, char **words)
{
	struct cmdline line;
	int status;

	cmdline_init(&line, find_verb(words[0]), count, words);
	status = line.verb->run(&line);
	cmdline_deinit(&line);
	return status;
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	if (argc < 2) {
		put_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		status = run(2, (char *[]){ argv[2], "--help", NULL });
	else if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		put_help(stdout);
	else if (!strcmp(argv[1], "version") || !strcmp(argv[1], "--version"))
		printf("wplat %s (module ABI %d)\n", WPLAT_VERSION, WPLAT_ABI_VERSION);
	else
		status = run(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		message_check(error_from_errno("cannot write to standard output"));
	return status;
}
