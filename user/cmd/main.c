// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/uapi.h>
#include <wplat/version.h>

#include "cmd/key_help.h"
#include "cmd/usage.h"
#include "cmd/verbs.h"

static int run(int count, char **words)
{
	struct cmdline line;
	int status;

	cmdline_init(&line, verb_find(words[0]), count, words);
	status = line.verb->run(&line);
	cmdline_deinit(&line);
	return status;
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	key_help_init();
	if (argc < 2) {
		usage_write_overview(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		usage_write_overview(stdout);
	else if (!strcmp(argv[1], "version") || !strcmp(argv[1], "--version"))
		printf("wplat %s (module ABI %d)\n", WPLAT_VERSION, WPLAT_ABI_VERSION);
	else
		status = run(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		message_check(error_from_errno("cannot write to standard output"));
	return status;
}
