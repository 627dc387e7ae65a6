/* SPDX-License-Identifier: GPL-2.0-only */
/* A query: which sources to read, and how to add them up. */
#ifndef WPLAT_ANALYSIS_QUERY_QUERY_H
#define WPLAT_ANALYSIS_QUERY_QUERY_H

#include "analysis/query/metrics.h"
#include "analysis/query/off_cpu.h"
#include "analysis/query/placement.h"

struct query {
	u32 sources;
	struct key_list keys;
	u32 metrics;
	struct grid grid; /* for the key of time */
	/*
	 * Each bucket holds exactly its length, as a stretch does. Otherwise buckets only share out
	 * the stretch, for a viewer that adds them up.
	 */
	bool balanced;
	bool gaps_by_thread; /* idle time is under the thread that ended it; otherwise under none */
	enum gap_rule gap_rule; /* or under another, by this rule */
	bool single_delays; /* each recorded wait for a CPU comes by itself, as with the key `behind` */
};

/*
 * For a query of time on a CPU and idle time: where its keys and the recording allow, the idle time
 * that a step was waited for joins that step's rows, as METRIC_IDLE. Only the rest stays idle time.
 */
void query_charge_idle_to_steps(struct query *query, const struct selection *selection);

/*
 * Whether samples must be scaled to fit a stretch is known only once all have been read. A visitor
 * that adds them up can scale its sums instead: its fitter passes each of them to scan_fit().
 */
struct scan;
typedef void query_fitter(const struct scan *scan, void *context);
void scan_fit(const struct scan *scan, const struct sample_labels *labels, struct weight *weight);

/*
 * Gives each sample that the filter takes, cut to the stretch. Where neither the keys nor the
 * filter tell an account's samples apart, it comes whole, and no sample is read. @fit may be NULL.
 */
void query_for_each(struct selection *selection, const struct query *query,
		    weighted_sample_visitor *visit, query_fitter *fit, void *context);
/* Works out the idle and busy time of the selection's stretches. Any query does that too. */
void query_settle(struct selection *selection);

#endif
