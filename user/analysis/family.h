/* SPDX-License-Identifier: GPL-2.0-only */
/* The process tree of each selected scope, with inclusive times. */
#ifndef WPLAT_ANALYSIS_FAMILY_H
#define WPLAT_ANALYSIS_FAMILY_H

#include "analysis/measure.h"
#include "analysis/runs.h"
#include "analysis/selection.h"

/* A process, under the last program that it ran. */
struct relative {
	u32 place; /* of its scope in the selection */
	u32 level;
	u32 pid;
	u32 parent_pid;
	u32 comm; /* these three are names */
	u32 step;
	u32 command;
	struct runs run;
	struct measure self;
	struct measure total; /* with its descendants */
};

/* By scope. Each process comes before its children, and those the longest first. */
typedef VEC(struct relative) relative_vec;

void family_find(struct selection *selection, double percent_limit, relative_vec *relatives);

#endif
