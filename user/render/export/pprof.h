/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile as pprof's profile.proto defines it, compressed with gzip. */
#ifndef WPLAT_RENDER_EXPORT_PPROF_H
#define WPLAT_RENDER_EXPORT_PPROF_H

#include <stdio.h>

#include "analysis/query/metrics.h"
#include "analysis/query/selection.h"
#include "render/export/labels.h"

/* It holds every metric that was recorded. @metric is the one that a viewer opens with. */
void pprof_write(FILE *out, struct selection *selection, enum metric metric);
/* The same, with these labels on every sample. */
void pprof_write_labelled(FILE *out, struct selection *selection, enum metric metric,
			  const export_label_vec *labels);
/* Whether samples have a label with that key anyway. */
bool pprof_has_label(const char *key);

#endif
