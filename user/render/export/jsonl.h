/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile's rows as JSON Lines, for a database. docs/fleet.md has the schema. */
#ifndef WPLAT_RENDER_EXPORT_JSONL_H
#define WPLAT_RENDER_EXPORT_JSONL_H

#include <stdio.h>

#include "analysis/profile/profile.h"
#include "render/export/labels.h"

/* The profile is flat, not a hierarchy. */
void jsonl_write(FILE *out, const struct profile *profile, const export_label_vec *labels);

#endif
