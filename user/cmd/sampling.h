/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say how to record. */
#ifndef WPLAT_CMD_SAMPLING_H
#define WPLAT_CMD_SAMPLING_H

#include "capture/base/options.h"
#include "cmd/cmdline.h"

extern const struct option_spec sampling_options[], detail_options[], engine_options[];

/* Returns whether @key was one of ours. */
bool sampling_take_option(struct capture_options *options, struct cmdline *line, int key);
void sampling_settle(struct capture_options *options, struct cmdline *line);
/* In its place, for a session that takes no samples. */
void sampling_decline(struct capture_options *options);

#endif
