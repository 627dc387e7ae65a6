/* SPDX-License-Identifier: GPL-2.0-only */
/* The kinds of time that stacks can be weighted by. */
#ifndef WPLAT_ANALYSIS_METRIC_H
#define WPLAT_ANALYSIS_METRIC_H

#include "store/recording.h"

enum metric {
	METRIC_WALL,
	METRIC_CPU,
	METRIC_OFF_CPU, /* of a selection of blocked time */
	NR_METRICS
};

struct metric_info {
	const char *name;
	const char *title;
	const char *event; /* what stands in the place of a perf event's name */
};

extern const struct metric_info metric_infos[NR_METRICS];

/* NR_METRICS if there is none of that name. */
enum metric metric_find(const char *name);
bool metric_is_recorded(enum metric metric, const struct recording *rec);
/* A perf.data whose event is no clock has counts in the place of nanoseconds. */
bool metric_counts_events(const struct recording *rec);

static inline u64 metric_of(enum metric metric, struct weight weight)
{
	return metric == METRIC_CPU ? weight.cpu_ns : weight.wall_ns;
}

#endif
