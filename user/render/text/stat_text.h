/* SPDX-License-Identifier: GPL-2.0-only */
/* stat's figures, for people. */
#ifndef WPLAT_RENDER_TEXT_STAT_TEXT_H
#define WPLAT_RENDER_TEXT_STAT_TEXT_H

#include <stdio.h>

#include "analysis/stat/statistics.h"

/* Intervals make one table, so only the first has @titles. */
void stat_text_write(FILE *out, const struct statistics *stats, bool titles);

#endif
