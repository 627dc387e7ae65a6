/* SPDX-License-Identifier: GPL-2.0-only */
/* The --weight option. */
#ifndef WPLAT_CMD_WEIGHT_H
#define WPLAT_CMD_WEIGHT_H

#include "analysis/metric.h"
#include "cmd/input.h"

/* The metric that the latest option names. It sets @input to select that, or exits. */
enum metric weight_parse(const struct cmdline *line, struct input *input);

#endif
