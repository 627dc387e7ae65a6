/* SPDX-License-Identifier: GPL-2.0-only */
/* The --weight option. */
#ifndef WPLAT_CMD_WEIGHT_H
#define WPLAT_CMD_WEIGHT_H

#include "analysis/query/metrics.h"
#include "cmd/input.h"

/* The metric that the latest option names. It exits if there is none. */
enum metric weight_parse(const struct cmdline *line);

#endif
