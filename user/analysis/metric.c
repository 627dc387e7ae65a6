// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/metric.h"

const struct metric_info metric_infos[NR_METRICS] = {
	[METRIC_WALL] = { "wall", "wall time", "wall-clock" },
	[METRIC_CPU] = { "cpu", "CPU time", "cpu-clock" },
	[METRIC_OFF_CPU] = { "off-cpu", "blocked time", "offcpu-time" },
};

enum metric metric_find(const char *name)
{
	enum metric metric = 0;

	while (metric < NR_METRICS && strcmp(name, metric_infos[metric].name) != 0)
		metric++;
	return metric;
}

bool metric_is_recorded(enum metric metric, const struct recording *rec)
{
	if (metric == METRIC_OFF_CPU)
		return recording_says(rec, "off-cpu", "yes");
	return metric == METRIC_CPU || rec->weights != WEIGHTS_CPU;
}

bool metric_counts_events(const struct recording *rec)
{
	return *recording_info(rec, "unit");
}
