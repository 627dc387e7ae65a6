/* SPDX-License-Identifier: GPL-2.0-only */
/* wplat report --sort file. */
#ifndef WPLAT_CMD_REPORT_FILES_H
#define WPLAT_CMD_REPORT_FILES_H

#include "analysis/profile/file_costs.h"
#include "cmd/input.h"

/* Exits unless the recording has every read of a file. */
void report_files(struct input *input, const struct file_cost_options *options, bool json);

#endif
