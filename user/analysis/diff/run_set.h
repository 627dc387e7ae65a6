/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of many recordings. Each is read by itself, and only its figures are kept. */
#ifndef WPLAT_ANALYSIS_DIFF_RUN_SET_H
#define WPLAT_ANALYSIS_DIFF_RUN_SET_H

#include "analysis/diff/step_groups.h"
#include "analysis/model/facts.h"
#include "analysis/query/selection.h"

enum series_kind {
	SERIES_WHOLE,	/* a scope's first: it has a figure for each run with that scope */
	SERIES_CROWDED, /* idle time in which a thread was ready */
	SERIES_IDLE,	/* that no row has */
	SERIES_ROW,
};

struct run_figure {
	u32 series;
	u32 run;
	u64 elapsed_ns; /* of a row: its wall time, and the idle time in which it was waited for */
	u64 cpu_ns;
};

/* One row through all the runs. A run may have no figure in it, or several. */
struct series {
	u32 scope; /* an index into the set's */
	enum series_kind kind;
	u32 label;  /* of its values */
	u32 former; /* the id + 1 of its step's name before, if that was another */
	const struct run_figure *figures;
	size_t nr_figures;
};

/* The first run that differs from the first of all, in a fact that skews a comparison. */
struct run_difference {
	const struct fact *fact;
	u32 run;
	u32 values[2]; /* ids of texts: the first run's, and this one's */
};

/* To start, set the keys and zero the rest. */
struct run_set {
	struct key_list keys;

	struct interner texts;
	VEC(struct recorded_run {
		const char *path;
		enum side side;
	})
	runs;
	u32 counts[NR_SIDES];
	u32_vec scope_names; /* ids of texts */
	VEC(struct run_difference) differences;
	VEC(struct series) series; /* once settled: by scope, and then by kind */

	VEC(struct run_figure) figures;
	struct interner labels; /* a scope, a kind, and a value for each key */
	struct interner scopes;
	struct step_groups steps;
	u32_vec first_facts;
	bool has_several_scopes; /* any one run */
};

/* Add those before first. @path must outlive the set, and the recording need not. */
void run_set_add(struct run_set *set, struct selection *selection, enum side side,
		 const char *path);
/* Nothing can be added afterwards. */
void run_set_settle(struct run_set *set);
void run_set_deinit(struct run_set *set);
/* For a settled row: a number, or the id of a text. */
u32 run_set_value(const struct run_set *set, const struct series *series, size_t column);

#endif
