/* SPDX-License-Identifier: GPL-2.0-only */
/* Man pages, from the verbs' tables. */
#ifndef WPLAT_CMD_MANUAL_H
#define WPLAT_CMD_MANUAL_H

#include <stdio.h>

#include "cmd/cmdline.h"

/* The overview gives wplat(1). */
void manual_write(FILE *out, const struct verb *verb);

#endif
