/* SPDX-License-Identifier: GPL-2.0-only */
/* The few changes to a scope that are most worth making. */
#ifndef WPLAT_ANALYSIS_BUILD_FINDINGS_H
#define WPLAT_ANALYSIS_BUILD_FINDINGS_H

#include "analysis/build/predictor.h"
#include "analysis/query/measure.h"
#include "analysis/service/bottleneck.h"

#define MAX_FINDINGS 4
#define MAX_FINDING_STEPS 3
/* A finding saves at least this part of the elapsed time. */
#define LEAST_SAVING 0.05

enum finding_kind {
	/* A simulation gives the saving of these. */
	FINDING_MORE_JOBS,
	FINDING_MORE_CPUS,
	FINDING_START_EARLIER,
	FINDING_UNREAD, /* its second step waited for its first, and read nothing of it */
	FINDING_PROBES,
	FINDING_SPLIT,
	FINDING_SPEED_UP,
	FINDING_WAIT, /* the scope stood still; without a graph, this is one of those below */
	/* For these it is only a bound. */
	FINDING_ALONE,	    /* a step ran with nothing beside it */
	FINDING_SERIAL,	    /* it hardly ever used more than one CPU */
	FINDING_CROWDED,    /* threads queued for CPUs */
	FINDING_BOTTLENECK, /* of a service; it has a kind of its own, and saves what it costs */
};

struct finding {
	enum finding_kind kind;
	struct measure measure; /* the time that it is about */
	u64 saving_ns;
	u64 least_saving_ns;
	bool is_assured; /* half of it remains with every dependency that may be hidden */
	u32 steps[MAX_FINDING_STEPS]; /* names */
	u32 nr_steps;
	u64 count; /* of the probes, or of the other jobs that were held back */
	/* Of a change of resources. */
	u32 cpus;
	u32 jobs;
	double cpus_had;
	enum cpu_limit {
		LIMIT_OF_MACHINE,
		LIMIT_OF_SETTING, /* an affinity mask, a cpuset or cpu.max */
		LIMIT_OF_NEIGHBOURS,
	} limit;
	u32 jobs_had;
	/* Of a wait. */
	u32 waker; /* a name, or NO_WAKER */
	enum cause cause;
	bool wholly;   /* one step did all the waiting; no second CPU was ever used */
	double queued; /* the average number of threads waiting for a CPU */
	struct bottleneck bottleneck;
};

struct findings {
	struct finding at[MAX_FINDINGS]; /* any deadlock, and then the largest saving first */
	size_t count;
};

/*
 * One for each selected scope, for the caller to free. It needs a recording with details, and no
 * filter but the scope. @predictors may be NULL.
 */
struct findings *findings_create(struct selection *selection, struct predictor *predictors);
/* Whether that looks at single waits. The predictors never do. */
bool findings_need_waits(const struct selection *selection, const struct predictor *predictors);
/* The same, with only the bottlenecks of services. */
struct findings *findings_of_waits_create(struct selection *selection);
/* As in JSON. */
const char *finding_kind_name(const struct finding *finding);

#endif
