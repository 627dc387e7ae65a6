/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile as a table. */
#ifndef WPLAT_RENDER_TEXT_REPORT_TEXT_H
#define WPLAT_RENDER_TEXT_REPORT_TEXT_H

#include <stdio.h>

#include "analysis/build/report.h"

void report_text_write(FILE *out, const struct report *report);
/* Only the first @count rows of each scope, to follow a report. */
void report_text_write_top(FILE *out, const struct profile *profile, size_t count);

#endif
