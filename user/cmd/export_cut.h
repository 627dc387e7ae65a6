/* SPDX-License-Identifier: GPL-2.0-only */
/* export --format wplat: a stretch of a recording, as a recording. */
#ifndef WPLAT_CMD_EXPORT_CUT_H
#define WPLAT_CMD_EXPORT_CUT_H

#include "cmd/destination.h"
#include "cmd/input.h"

/* Whether the format can honour the option. */
bool export_cut_takes(const struct option_spec *option);
/* These two exit on failure. */
void export_cut_open(struct input *input);
void export_cut_write(struct input *input, struct destination *destination);

#endif
