/* SPDX-License-Identifier: GPL-2.0-only */
/* A differential flame graph. */
#ifndef WPLAT_RENDER_EXPORT_DIFF_SVG_H
#define WPLAT_RENDER_EXPORT_DIFF_SVG_H

#include <stdio.h>

#include "analysis/diff/flame_diff.h"

void diff_svg_write(FILE *out, struct selection *const sides[NR_SIDES], enum metric metric);

#endif
