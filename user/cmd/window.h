/* SPDX-License-Identifier: GPL-2.0-only */
/* The --time option. */
#ifndef WPLAT_CMD_WINDOW_H
#define WPLAT_CMD_WINDOW_H

#include "analysis/query/window.h"
#include "cmd/cmdline.h"

/* The window that the latest option names. Exits if it names none. */
struct window window_parse(const struct cmdline *line);

#endif
