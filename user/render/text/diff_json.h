/* SPDX-License-Identifier: GPL-2.0-only */
/* A diff as one JSON object. */
#ifndef WPLAT_RENDER_TEXT_DIFF_JSON_H
#define WPLAT_RENDER_TEXT_DIFF_JSON_H

#include <stdio.h>

#include "analysis/diff/diff.h"

void diff_json_write(FILE *out, const struct diff *diff);

#endif
