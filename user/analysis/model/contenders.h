/* SPDX-License-Identifier: GPL-2.0-only */
/* The sleeps on locks, and who let go of each lock where no wake-up says so. */
#ifndef WPLAT_ANALYSIS_MODEL_CONTENDERS_H
#define WPLAT_ANALYSIS_MODEL_CONTENDERS_H

#include "analysis/model/sleeps.h"

/* A sleep on a lock, and who had the lock when it ended. */
struct contender {
	const struct wait *wait;
	u32 tid;
	u32 comm;
};

typedef VEC(struct contender) contender_vec;

/* Names the holders that follow from when threads ran. @all are by lock, and then by their ends. */
void contenders_infer_holders(const struct recording *rec, contender_vec *all);

#endif
