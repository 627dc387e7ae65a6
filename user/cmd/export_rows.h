/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of an export for a database: its keys and its labels. */
#ifndef WPLAT_CMD_EXPORT_ROWS_H
#define WPLAT_CMD_EXPORT_ROWS_H

#include <stdio.h>

#include "analysis/profile/profile.h"
#include "cmd/input.h"
#include "render/export/labels.h"

/* All zeros is one with no options. */
struct export_rows {
	struct profile_options profile;
	export_label_vec labels;
};

extern const struct option_spec export_rows_options[];

/* Returns whether @key was one of ours. */
bool export_rows_take_option(struct export_rows *rows, struct input *input, struct cmdline *line,
			     int key);
/* Exits if the format of that name does not take the options. */
void export_rows_settle(struct export_rows *rows, const struct cmdline *line, const char *format);
/* For jsonl. The first exits on failure. */
void export_rows_open(const struct export_rows *rows, struct input *input);
void export_rows_write(FILE *out, const struct export_rows *rows, struct selection *selection);

#endif
