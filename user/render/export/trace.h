/* SPDX-License-Identifier: GPL-2.0-only */
/* Chrome's trace JSON, which Perfetto reads. */
#ifndef WPLAT_RENDER_EXPORT_TRACE_H
#define WPLAT_RENDER_EXPORT_TRACE_H

#include <stdio.h>

#include "analysis/query/metrics.h"
#include "analysis/query/selection.h"

/* Each scope is a process, and each lane a thread. The metric makes no difference. */
void trace_write(FILE *out, struct selection *selection, enum metric metric);

#endif
