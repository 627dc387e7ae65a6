/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples one by one, laid out as perf script lays out those with call chains. */
#ifndef WPLAT_RENDER_EXPORT_SCRIPT_H
#define WPLAT_RENDER_EXPORT_SCRIPT_H

#include <stdio.h>

#include "analysis/query/metrics.h"
#include "analysis/query/selection.h"

/* Each sample's period is its time by @metric, in nanoseconds. */
void script_write(FILE *out, struct selection *selection, enum metric metric);

#endif
