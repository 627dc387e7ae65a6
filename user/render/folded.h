/* SPDX-License-Identifier: GPL-2.0-only */
/* Folded stacks: a line for each, with semicolons between its frames, and then microseconds. */
#ifndef WPLAT_RENDER_FOLDED_H
#define WPLAT_RENDER_FOLDED_H

#include <stdio.h>

#include "analysis/metric.h"
#include "analysis/selection.h"

void folded_write(FILE *out, struct selection *selection, enum metric metric);

#endif
