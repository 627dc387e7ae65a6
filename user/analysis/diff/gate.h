/* SPDX-License-Identifier: GPL-2.0-only */
/* Which changes between two sets of runs the noise does not explain, and whether they pass a limit. */
#ifndef WPLAT_ANALYSIS_DIFF_GATE_H
#define WPLAT_ANALYSIS_DIFF_GATE_H

#include "analysis/diff/contrast.h"
#include "analysis/diff/run_set.h"

/* The chance that noise alone reads as slower: any scope's elapsed time, and any row. */
#define GATE_WHOLE_TAIL 0.025
#define GATE_ROWS_TAIL 0.01
/* Where one row is most of the elapsed time, its test and the whole's are much the same test. */
#define GATE_WHOLE_TAIL_OF_ONE_ROW 0.04

struct gate_limit {
	const char *text; /* as typed, or NULL if there is none; one of the next two holds it */
	double percent;	  /* of the earlier elapsed time */
	u64 ns;
};

enum change_verdict {
	CHANGE_NOISE,
	CHANGE_DOUBTFUL,
	CHANGE_FASTER,
	CHANGE_SLOWER,
};

extern const char *const change_verdict_names[];

enum gate_outcome {
	GATE_PASS,
	GATE_DOUBTFUL,
	GATE_FAIL,
};

/* What would settle a doubt. Both are 0 if no reasonable number of runs would. */
struct more_runs {
	u32 sides[NR_SIDES];
};

struct gate_change {
	const struct series *series;
	struct contrast elapsed;
	struct contrast cpu;
	enum change_verdict verdict;
	struct more_runs more; /* if it is doubtful */
};

struct gate_scope {
	const char *name;
	struct gate_change whole;
	double low_percent; /* the ends of its interval, of the earlier elapsed time */
	double high_percent;
	observation_vec outliers;     /* runs that are left out */
	VEC(struct gate_change) rows; /* with the idle time; the largest change first */
	size_t nr_omitted;
	struct contrast omitted; /* the sums of their means, with no interval */
	bool adjusted;		 /* rows that have much of the time are */
	bool has_culprit;  /* the first row is clearly slower, and explains much of the whole */
	double crowded_ns; /* the change in idle time in which a thread was ready */
	double held_up_ns; /* as much as the change in work does not explain, if that is notable */
	enum gate_outcome outcome;
	bool is_held_up;       /* it would have failed, but for that */
	struct more_runs more; /* if it is doubtful for another reason */
};

/* To start, set the first six fields and zero the rest. */
struct gate {
	const struct run_set *set;
	struct gate_limit limit;
	double percent_limit; /* of the earlier elapsed time, or CPU time: smaller changes are omitted */
	size_t max_noise_rows; /* as are those within the noise, after so many */
	size_t max_rows;       /* and any, after so many */
	bool by_cpu;	       /* rows go by their change in CPU time */

	VEC(struct gate_scope) scopes;
	u32_vec alone[NR_SIDES];   /* the set's scopes that no run of the other side has */
	enum gate_outcome outcome; /* the worst of any scope */
};

/* The set must be settled. */
void gate_compute(struct gate *gate);
void gate_deinit(struct gate *gate);

#endif
