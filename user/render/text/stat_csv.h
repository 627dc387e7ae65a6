/* SPDX-License-Identifier: GPL-2.0-only */
/* stat's figures, one to a line, with the first fields of perf stat -x. */
#ifndef WPLAT_RENDER_TEXT_STAT_CSV_H
#define WPLAT_RENDER_TEXT_STAT_CSV_H

#include <stdio.h>

#include "analysis/stat/statistics.h"

void stat_csv_write(FILE *out, const struct statistics *stats, const char *separator);

#endif
