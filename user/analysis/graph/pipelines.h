/* SPDX-License-Identifier: GPL-2.0-only */
/* The two ends of a pipe run together, and what one waits for the other is no demand. */
#ifndef WPLAT_ANALYSIS_GRAPH_PIPELINES_H
#define WPLAT_ANALYSIS_GRAPH_PIPELINES_H

#include "analysis/graph/phases.h"

/* Takes that time out of the phases' blocked time. */
void pipelines_discount(struct phases *phases, const struct jobs *jobs);

#endif
