/* SPDX-License-Identifier: GPL-2.0-only */
/* Where stat's figures go, and in which form. */
#ifndef WPLAT_CMD_STAT_OUTPUT_H
#define WPLAT_CMD_STAT_OUTPUT_H

#include <stdio.h>

#include "analysis/stat/statistics.h"
#include "cmd/invocation.h"

struct stat_output {
	const char *path;
	bool append;
	const char *separator;
	bool json;

	FILE *file;
	bool used;
};

extern const struct option_spec stat_output_options[];

/* Returns whether @key was one of ours. */
bool stat_output_take_option(struct stat_output *output, struct cmdline *line, int key);
/* Call it before any command is forked, since it can take standard output away from them. */
struct error *stat_output_open(struct stat_output *output, const struct invocation *invocation);
struct error *stat_output_write(struct stat_output *output, const struct statistics *stats);
void stat_output_close(struct stat_output *output);

#endif
