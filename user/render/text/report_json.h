/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile as JSON. */
#ifndef WPLAT_RENDER_TEXT_REPORT_JSON_H
#define WPLAT_RENDER_TEXT_REPORT_JSON_H

#include <stdio.h>

#include "analysis/build/report.h"

/* The profile is flat, not a hierarchy. */
void report_json_write(FILE *out, const struct report *report);

#endif
