/* SPDX-License-Identifier: GPL-2.0-only */
/* Which spans are slow and which are typical, and a bounded number of each to look into. */
#ifndef WPLAT_ANALYSIS_SPANS_MEMBERS_H
#define WPLAT_ANALYSIS_SPANS_MEMBERS_H

#include "analysis/spans/report.h"

#define MAX_LISTED_SPANS 1000

/* Also lists the @nr_longest of each summary. It frees the groups' lengths. */
void span_members_choose(struct span_report *report, size_t nr_longest);

#endif
