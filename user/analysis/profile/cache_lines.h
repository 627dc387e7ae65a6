/* SPDX-License-Identifier: GPL-2.0-only */
/* The cache lines that loads had to take from other cores, and all the sampled accesses to them. */
#ifndef WPLAT_ANALYSIS_PROFILE_CACHE_LINES_H
#define WPLAT_ANALYSIS_PROFILE_CACHE_LINES_H

#include "analysis/query/table.h"

/* Some sampled accesses. A HITM is a load that took its line from another core's cache. */
struct contention {
	u64 loads; /* with the HITMs */
	u64 stores;
	u64 hitms; /* with the remote ones */
	u64 remote_hitms;
	u64 hitm_weight; /* the sum of their latencies */
	u64 hitm_serial; /* the same, as METRIC_SERIAL */
	/* Percentages of the scope's HITMs: by the last field, and by their number. */
	double latency;
	double overhead;
	u32_vec cpus; /* both are sorted */
	u32_vec tids;
};

/* One instruction's accesses to one offset. All but the offset are names. */
struct line_use {
	u32 offset;
	u32 variable;
	u32 instruction;
	u32 function;
	u32 source_line;
	struct contention contention;
};

enum sharing {
	SHARING_UNKNOWN, /* the samples show one thread, or several at an offset and no write */
	SHARING_FALSE,	 /* they show several, and none uses an offset that another writes */
	SHARING_TRUE,	 /* they show several at an offset that is written */
};

struct cache_line {
	u32 name;
	u32 object;
	enum sharing sharing;
	struct contention contention;
	VEC(struct line_use) uses; /* by offset */
};

struct scope_lines {
	struct contention all;	      /* on any line; it has no CPUs or threads */
	size_t nr_lines;	      /* before the limit */
	VEC(struct cache_line) lines; /* the worst first */
};

struct cache_lines {
	struct selection *selection;
	VEC(struct scope_lines) scopes; /* by place */
};

/* For a recording of accesses to memory. */
void cache_lines_init(struct cache_lines *lines, struct selection *selection, double percent_limit);
void cache_lines_deinit(struct cache_lines *lines);

#endif
