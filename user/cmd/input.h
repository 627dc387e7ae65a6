/* SPDX-License-Identifier: GPL-2.0-only */
/* What every reading verb shares: -i, --scope and the filters. */
#ifndef WPLAT_CMD_INPUT_H
#define WPLAT_CMD_INPUT_H

#include "analysis/metric.h"
#include "analysis/selection.h"
#include "cmd/cmdline.h"

struct input {
	const char *path;
	struct filter filter;
	bool ignores_code; /* the verb will not look at frames or stacks */
	void *bytes;
	size_t size;
	struct recording rec;
	struct selection selection;
};

extern const struct option_spec input_options[], filter_options[];

/* Returns whether @key was one of ours. */
bool input_take_option(struct input *input, struct cmdline *line, int key);
/* A word after the options names the recording, as -i does. */
void input_take_rest(struct input *input, struct cmdline *line);
/* Exits on failure, and warns of whatever is missing from the recording. */
void input_open(struct input *input, bool details);
/* Exits unless the recording has @metric. */
void input_require(const struct input *input, enum metric metric);
void input_close(struct input *input);

#endif
