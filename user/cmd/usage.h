/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of --help. */
#ifndef WPLAT_CMD_USAGE_H
#define WPLAT_CMD_USAGE_H

#include <stdio.h>

#include "cmd/cmdline.h"

void usage_write_overview(FILE *out);
void usage_write(FILE *out, const struct verb *verb);

#endif
