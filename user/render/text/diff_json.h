/* SPDX-License-Identifier: GPL-2.0-only */
/* A diff as one JSON object. */
#ifndef WPLAT_RENDER_TEXT_DIFF_JSON_H
#define WPLAT_RENDER_TEXT_DIFF_JSON_H

#include <stdio.h>

#include "analysis/diff/diff.h"
#include "render/format/json.h"

extern const char *const diff_side_names[NR_SIDES];

json_object *diff_json_create(const struct diff *diff);
void diff_json_write(FILE *out, const struct diff *diff);

#endif
