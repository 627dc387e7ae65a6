/* SPDX-License-Identifier: GPL-2.0-only */
/* The report as one page, which needs nothing else. */
#ifndef WPLAT_RENDER_HTML_HTML_H
#define WPLAT_RENDER_HTML_HTML_H

#include <stdio.h>

#include "analysis/query/metrics.h"
#include "analysis/query/selection.h"

/* The page has every weight, so the metric makes no difference. */
void html_write(FILE *out, struct selection *selection, enum metric metric);

#endif
