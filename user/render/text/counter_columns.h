/* SPDX-License-Identifier: GPL-2.0-only */
/* A group's counters and their ratios, as columns of a report and as fields of its JSON. */
#ifndef WPLAT_RENDER_TEXT_COUNTER_COLUMNS_H
#define WPLAT_RENDER_TEXT_COUNTER_COLUMNS_H

#include "analysis/profile/profile.h"
#include "render/format/json.h"

/* Without a group, these write nothing. */
void counter_columns_put_titles(FILE *out, const struct profile *profile);
/* Blanks, if @costs is NULL. */
void counter_columns_put_row(FILE *out, const struct profile *profile, const struct costs *costs);
/* Adds the objects "counters" and "ratios", with @prefix before those names. */
void counter_columns_add_json(json_object *object, const struct profile *profile,
			      const char *prefix, const struct costs *costs);

#endif
