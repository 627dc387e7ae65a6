/* SPDX-License-Identifier: GPL-2.0-only */
/* What a thread waited for, in the words that reports use. */
#ifndef WPLAT_ANALYSIS_MODEL_CAUSES_H
#define WPLAT_ANALYSIS_MODEL_CAUSES_H

#include "store/recording.h"

enum cause {
	CAUSE_RUNNABLE,
	CAUSE_DISK,
	CAUSE_TIMER,
	CAUSE_OUTSIDE, /* a task that is not in the scope */
	CAUSE_INTERRUPT,
	CAUSE_UNKNOWN,
	CAUSE_INSIDE, /* one that is: never the cause of idle time */
	NR_CAUSES
};

extern const char *const cause_names[NR_CAUSES];
extern const char *const object_kind_names[NR_OBJECT_KINDS];

/* @waker is a string of the recording. It is taken to be outside the scope. */
enum cause cause_of(const struct recording *rec, enum wplat_reason reason, u32 waker);

#endif
