/* SPDX-License-Identifier: GPL-2.0-only */
/* What wplat stat shows, from the totals of one run or of several. */
#ifndef WPLAT_ANALYSIS_STAT_STATISTICS_H
#define WPLAT_ANALYSIS_STAT_STATISTICS_H

#include "analysis/model/scaling.h"
#include "analysis/stat/spread.h"
#include "store/totals.h"

enum statistic {
	STAT_ELAPSED,
	STAT_CPU,
	STAT_IDLE,
	STAT_PARALLELISM,
	STAT_SERIAL, /* the fraction of the elapsed time with one thread running */
	STAT_SWITCHES,
	NR_STATISTICS
};

/*
 * What Amdahl's law gives, if all that ran alone had to. Totals cannot show that, so it is no true
 * bound, and is only in the outputs for scripts.
 */
struct bound {
	u32 cpus; /* 0 for any number */
	u64 elapsed_ns;
	double speedup; /* infinite if nothing is left */
};

#define NR_BOUNDS 3

struct stat_event {
	const char *name;
	enum count_state state;
	bool is_time;
	struct spread value;
	struct spread running; /* percent */
	struct spread running_ns;
};

typedef VEC(struct stat_event) stat_event_vec;

struct stat_level {
	u64 ns; /* the mean, once it is settled */
	double percent;
};

struct stat_scope {
	const char *name;
	struct spread figures[NR_STATISTICS];
	VEC(struct stat_level) levels;
	struct bound bounds[NR_BOUNDS];
	stat_event_vec events;
};

/* Set the first four, and zero the rest. */
struct statistics {
	const char *engine;
	u32 nr_cpus;
	bool split;
	u64 time_ns; /* for an interval, when it ended; otherwise 0 */
	u32 nr_runs;
	u64 losses[NR_LOSS_CAUSES];
	VEC(struct stat_scope) scopes;
	stat_event_vec events; /* of all scopes together, if the target is split */
};

/* The names in @runs must outlive it. Scopes are matched by name from run to run. */
void statistics_compute(struct statistics *stats, const struct totals *runs, size_t nr_runs);
void statistics_deinit(struct statistics *stats);
/* For how much of its CPU time a scope's events were enabled, as a percentage. */
double statistics_coverage(const struct totals *run, const struct count *count);

#endif
