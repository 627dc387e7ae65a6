/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile as a table. */
#ifndef WPLAT_RENDER_TEXT_REPORT_TEXT_H
#define WPLAT_RENDER_TEXT_REPORT_TEXT_H

#include <stdio.h>

#include "analysis/build/report.h"

void report_text_write(FILE *out, const struct report *report);

#endif
