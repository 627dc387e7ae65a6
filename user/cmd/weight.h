/* SPDX-License-Identifier: GPL-2.0-only */
/* The --weight option. */
#ifndef WPLAT_CMD_WEIGHT_H
#define WPLAT_CMD_WEIGHT_H

#include "analysis/metric.h"
#include "cmd/input.h"

/* The metric that the latest option names. Exits if there is none. */
enum metric weight_parse(const struct cmdline *line);
/* Exits unless the recording has @metric. */
void weight_check(enum metric metric, const struct input *input);

#endif
