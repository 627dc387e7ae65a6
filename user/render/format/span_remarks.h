/* SPDX-License-Identifier: GPL-2.0-only */
/* What must be known to read the figures of spans rightly. */
#ifndef WPLAT_RENDER_FORMAT_SPAN_REMARKS_H
#define WPLAT_RENDER_FORMAT_SPAN_REMARKS_H

#include "analysis/spans/report.h"
#include "render/format/sentences.h"

/* What its count and lengths include, and what they leave out. */
sentence_vec span_remarks_on_group(const struct recording *rec, const struct span_group *group);
/* Why no causes are given, or "". */
const char *span_remark_on_verdict(enum span_verdict verdict);
/* What the recording lacks for a report that has been explained. */
sentence_vec span_remarks_on_report(const struct span_report *report);

#endif
