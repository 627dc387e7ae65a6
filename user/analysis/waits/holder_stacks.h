/* SPDX-License-Identifier: GPL-2.0-only */
/* What the holders of a row's waits were doing meanwhile, added up by state and stack. */
#ifndef WPLAT_ANALYSIS_WAITS_HOLDER_STACKS_H
#define WPLAT_ANALYSIS_WAITS_HOLDER_STACKS_H

#include "analysis/query/selection.h"

/* The fields are those of struct activity, and of its wait. Stacks of the same functions are one. */
struct holder_stack {
	u32 row;
	u32 comm; /* a name */
	u32 through;
	u32 state;
	u32 syscall; /* a name */
	u32 object;
	u32 stack;
	u64 ns; /* of the waiters' time, so a moment counts once for each */
};

typedef VEC(struct holder_stack) holder_stack_vec;

/* To start, set the first and zero the rest. */
struct holder_stacks {
	struct selection *selection;
	holder_stack_vec all;
	struct interner index;
	struct map first_alike; /* from a stack to the first one that had its functions */
	struct interner looks;
	u32_vec stack_of_look;
	u32 row;	/* of the wait in hand */
	bool in_kernel; /* it is for a kernel lock */
};

/* Adds those of a part of a sleep. */
void holder_stacks_add(struct holder_stacks *stacks, u32 row, const struct weighted_sample *part);
/* By row, and then the longest first. Nothing can be added afterwards. */
void holder_stacks_sort(struct holder_stacks *stacks);
void holder_stacks_deinit(struct holder_stacks *stacks);

#endif
