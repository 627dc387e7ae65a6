/* SPDX-License-Identifier: GPL-2.0-only */
/* Folded stacks: a line for each, with semicolons between its frames, and then microseconds. */
#ifndef WPLAT_RENDER_EXPORT_FOLDED_H
#define WPLAT_RENDER_EXPORT_FOLDED_H

#include <stdio.h>

#include "analysis/query/metrics.h"
#include "analysis/query/selection.h"

void folded_write(FILE *out, struct selection *selection, enum metric metric);

#endif
