/* SPDX-License-Identifier: GPL-2.0-only */
/* A flame graph in one SVG file. It reads without its script, which adds zoom and search. */
#ifndef WPLAT_RENDER_SVG_H
#define WPLAT_RENDER_SVG_H

#include <stdio.h>

#include "analysis/metric.h"
#include "analysis/selection.h"

void svg_write(FILE *out, struct selection *selection, enum metric metric);

#endif
