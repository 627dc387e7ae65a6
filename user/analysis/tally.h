/* SPDX-License-Identifier: GPL-2.0-only */
/* Time added up by whole stack, under each command of each selected scope. */
#ifndef WPLAT_ANALYSIS_TALLY_H
#define WPLAT_ANALYSIS_TALLY_H

#include "analysis/selection.h"

#define TALLY_NO_NAME (~0U)

/* All but the stack. The first three are ids of names. */
struct tally_group {
	u32 scope;
	u32 comm;	 /* TALLY_NO_NAME for idle time */
	u32 stand_in;	 /* such as [idle], where there is no stack; otherwise TALLY_NO_NAME */
	u32 parallelism; /* 0 unless it was asked for */
};

struct tally_entry {
	u32 group;
	u32 stack;
	u64 nr_samples;
	struct weight weight;
};

struct stack_tally {
	VEC(struct tally_group) groups;
	VEC(struct tally_entry) entries; /* by group, then by stack */
	bool several_scopes;		 /* so stacks begin with the scope's name */
	u64 elapsed_ns;			 /* of the longest scope */
};

void tally_init(struct stack_tally *tally, struct selection *selection, bool by_parallelism);
void tally_deinit(struct stack_tally *tally);

#endif
