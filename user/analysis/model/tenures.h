/* SPDX-License-Identifier: GPL-2.0-only */
/* Who held each lock while others waited for it. holders.h has the view from one wait. */
#ifndef WPLAT_ANALYSIS_MODEL_TENURES_H
#define WPLAT_ANALYSIS_MODEL_TENURES_H

#include "analysis/model/holders.h"

struct tenure {
	u32 object;
	struct hold hold;
};

/* By object and time. Those of one object do not overlap. */
typedef VEC(struct tenure) tenure_vec;

void tenures_find(const struct wakeups *wakeups, tenure_vec *tenures);
/* The hold at @time, or else the time between two, with no holder. */
struct hold tenures_at(const tenure_vec *tenures, u32 object, u64 time);

/* These have no times: the thread that ended a wait, and the one that was seen to have its object. */
struct hold hold_of_waker(const struct wakeups *wakeups, const struct wait *wait);
struct hold hold_as_seen(const struct wakeups *wakeups, const struct wait *wait);

#endif
