/* SPDX-License-Identifier: GPL-2.0-only */
/* The spans that all of a filter takes, --slowest included. */
#ifndef WPLAT_ANALYSIS_QUERY_SPAN_CHOICE_H
#define WPLAT_ANALYSIS_QUERY_SPAN_CHOICE_H

#include "analysis/query/span_source.h"

/* --slowest ranks the whole spans that began in the stretch, within each scope and name. */
void span_choice_for_each(struct selection *selection, placed_span_visitor *visit, void *context);

#endif
