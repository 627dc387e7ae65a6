/* SPDX-License-Identifier: GPL-2.0-only */
/* The source of time on a CPU. It shares out each account's exact total among its samples. */
#ifndef WPLAT_ANALYSIS_QUERY_ON_CPU_H
#define WPLAT_ANALYSIS_QUERY_ON_CPU_H

#include "analysis/query/selection.h"

/* These give the time of the selected scopes, and apply no other filter. */
/* An account's samples, and then what is left of it, add up to its total. */
void on_cpu_for_each_sample(const struct selection *selection, weighted_sample_visitor *visit,
			    void *context);
/* One for each account. It reads no samples. */
void on_cpu_for_each_account(const struct selection *selection, weighted_sample_visitor *visit,
			     void *context);
/* The average number running, rounded, and at least 1. */
u32 on_cpu_average_parallelism(struct weight weight);
/* The part of its wall time in which nothing else was running. */
u64 on_cpu_alone_ns(const struct weighted_sample *sample);

#endif
