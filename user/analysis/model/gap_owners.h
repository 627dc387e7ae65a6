/* SPDX-License-Identifier: GPL-2.0-only */
/* Whom each idle gap was spent waiting for, which is not always the thread that ended it. */
#ifndef WPLAT_ANALYSIS_MODEL_GAP_OWNERS_H
#define WPLAT_ANALYSIS_MODEL_GAP_OWNERS_H

#include "analysis/model/programs.h"

#define NO_GAP_OWNER (~0U)

struct gap_owners {
	/*
	 * For each of the recording's waits: the index of the wait that its gap was spent on. That is
	 * itself; or a descendant's, if its thread only polled while the descendant slept on; or
	 * NO_GAP_OWNER, if the gap lies between a child's exit and its parent's return to a CPU, or
	 * began before the process did.
	 */
	u32 *of_wait;
	bool *has_children; /* by the first program of a process */
};

void gap_owners_init(struct gap_owners *owners, const struct recording *rec,
		     const struct programs *programs);
void gap_owners_deinit(struct gap_owners *owners);

#endif
