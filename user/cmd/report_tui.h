/* SPDX-License-Identifier: GPL-2.0-only */
/* report --tui. */
#ifndef WPLAT_CMD_REPORT_TUI_H
#define WPLAT_CMD_REPORT_TUI_H

#include "analysis/profile/profile.h"
#include "cmd/input.h"

/* Opens @input, and browses it until the reader quits. Returns the exit status. */
int report_tui_run(struct input *input, const struct profile_options *profile);

#endif
