/* SPDX-License-Identifier: GPL-2.0-only */
/* The process tree of each selected scope, with inclusive times. */
#ifndef WPLAT_ANALYSIS_PROFILE_PROCESS_TREE_H
#define WPLAT_ANALYSIS_PROFILE_PROCESS_TREE_H

#include "analysis/query/order.h"

/* A process, under the last program that it ran. */
struct process_row {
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

/* By scope. Each process comes before its children, and those in @order, or else the longest first. */
typedef VEC(struct process_row) process_row_vec;

void process_tree_find(struct selection *selection, double percent_limit, struct order order,
		       process_row_vec *processes);

#endif
