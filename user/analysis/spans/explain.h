/* SPDX-License-Identifier: GPL-2.0-only */
/* What the slow spans have that the typical ones lack, and the main cause of each listed one. */
#ifndef WPLAT_ANALYSIS_SPANS_EXPLAIN_H
#define WPLAT_ANALYSIS_SPANS_EXPLAIN_H

#include "analysis/spans/coverage.h"

/* The recording must have been opened with details, and have the waits that @coverage keeps. */
void span_report_explain(struct span_report *report, const struct span_coverage *coverage);

#endif
