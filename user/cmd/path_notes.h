/* SPDX-License-Identifier: GPL-2.0-only */
/* What a critical path cannot show, for want of something in the recording. */
#ifndef WPLAT_CMD_PATH_NOTES_H
#define WPLAT_CMD_PATH_NOTES_H

#include "analysis/waits/path.h"

void path_notes_print(const struct paths *paths);

#endif
