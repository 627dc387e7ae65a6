/* SPDX-License-Identifier: GPL-2.0-only */
/* The ratios that are worth showing among a group's counters, such as instructions per cycle. */
#ifndef WPLAT_ANALYSIS_QUERY_RATIOS_H
#define WPLAT_ANALYSIS_QUERY_RATIOS_H

#include "analysis/query/metrics.h"

struct counter_ratio {
	char *name;
	u32 over; /* this and the next are indices of counters */
	u32 under;
	double factor;
};

/* At most one for each counter. */
struct counter_ratios {
	struct counter_ratio at[MAX_COUNTERS];
	size_t count;
};

void counter_ratios_init(struct counter_ratios *ratios, const struct recording *rec);
void counter_ratios_deinit(struct counter_ratios *ratios);
/* NAN if there is nothing to divide by. */
double counter_ratio_of(const struct counter_ratio *which, const struct costs *costs);

#endif
