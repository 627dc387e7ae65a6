/* SPDX-License-Identifier: GPL-2.0-only */
/* stat's figures as one JSON object on one line. */
#ifndef WPLAT_RENDER_TEXT_STAT_JSON_H
#define WPLAT_RENDER_TEXT_STAT_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "analysis/stat/statistics.h"

void stat_json_write(FILE *out, const struct statistics *stats);
/* The fields of one event, which a recording's header has too. */
void stat_json_add_count(json_object *object, const char *event, struct scaled_count scaled);

#endif
