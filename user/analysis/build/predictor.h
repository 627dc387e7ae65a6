/* SPDX-License-Identifier: GPL-2.0-only */
/* Answers "how long would it take if...", with a range that is as wide as the evidence is thin. */
#ifndef WPLAT_ANALYSIS_BUILD_PREDICTOR_H
#define WPLAT_ANALYSIS_BUILD_PREDICTOR_H

#include "analysis/graph/slack.h"
#include "analysis/query/selection.h"

enum caveat {
	/* With one of these, the graph is not the whole story. */
	CAVEAT_IMPORTED,
	CAVEAT_UNFINISHED,
	CAVEAT_OUTSIDE,
	CAVEAT_HIDDEN_JOBS,
	CAVEAT_LOSSES,
	CAVEAT_REPLAY,
	/* With this, it is, but has few edges. */
	CAVEAT_NO_FILES,
	CAVEAT_INFERRED,
	CAVEAT_SLOTS_FULL,
	CAVEAT_THREADS,
	CAVEAT_CONTENDED,
	CAVEAT_NO_DRIVER,
	NR_CAVEATS
};

#define CAVEATS_OF_UNSOUND ((1U << CAVEAT_NO_FILES) - 1)

extern const char *const caveat_names[NR_CAVEATS];

struct predictor {
	struct build_graph graph;
	struct schedule schedule; /* of the replay */
	u64 *slack_ns;		  /* by process */
	u64 elapsed_ns;		  /* as recorded, as are the next two */
	u32 cpus;
	u32 jobs; /* UNLIMITED_SLOTS if there was no limit; 1 without a driver */
	double cpus_got;
	float *slowdowns; /* by phase, if it got fewer: how it differed from that average */
	double replay_ns;
	double unchanged_ns[NR_CERTAINTIES]; /* what a change of nothing gives; on first use */
	double error;			     /* of the replay, as a part of the elapsed time */
	u32 caveats;			     /* a bit for each */
};

/* All zeros asks about the build as it was. */
struct question {
	u32 cpus;
	u32 jobs;
	bool best_order;
	const struct pace *paces; /* these three are as in a scenario */
	const double *ranks;
	const bool *released;
	double gain_ns; /* of the paces, if all else kept its wall time: for where the graph fails */
};

struct prediction {
	u32 cpus;
	u32 jobs;
	u64 elapsed_ns;
	u64 low_ns;
	u64 high_ns;
	u64 worst_ns;	    /* the high end before noise and the error widen it */
	u64 peak_rss_bytes; /* 0 if it is unknown */
	double speedup;
	bool is_vague; /* only the range means anything */
};

/* One for each selected scope, or NULL if there are too many or the recording has no wall time. */
struct predictor *predictors_create(struct selection *selection);
void predictors_destroy(struct predictor *predictors, const struct selection *selection);
/* By step: the least slack of its processes, or ~0 if it is unknown. The caller frees it. */
u64 *predictors_slack_create(const struct predictor *predictors, struct selection *selection);

struct prediction predictor_predict(struct predictor *predictor, const struct question *question);
/* The same, but returns false and spares most of the work if it likely saves under @least_ns. */
bool predictor_predict_saving(struct predictor *predictor, const struct question *question,
			      u64 least_ns, struct prediction *prediction);
/* Only the likeliest elapsed time, which takes a third as long. */
u64 predictor_estimate(struct predictor *predictor, const struct question *question);
/* Each is 1. The caller frees them. */
struct pace *predictor_paces_create(const struct predictor *predictor);

static inline bool predictor_has(const struct predictor *predictor, enum caveat caveat)
{
	return predictor->caveats & 1U << caveat;
}

static inline bool predictor_has_driver(const struct predictor *predictor)
{
	return predictor->graph.jobs.all.count > 1;
}

/* Whether its graph accounts for the elapsed time. @predictor may be NULL. */
static inline bool predictor_is_sound(const struct predictor *predictor)
{
	return predictor && !(predictor->caveats & CAVEATS_OF_UNSOUND);
}

#endif
