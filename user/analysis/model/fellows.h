/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where no wake-up is seen: a thread that slept while another of its process worked throughout was
 * most likely waiting for that one, as a runtime's helpers do.
 */
#ifndef WPLAT_ANALYSIS_MODEL_FELLOWS_H
#define WPLAT_ANALYSIS_MODEL_FELLOWS_H

#include "analysis/model/wakeups.h"

struct fellows {
	const struct wakeups *wakeups;
	VEC(const struct account *) accounts; /* by scope and process, the busiest first */
	struct map exits;		      /* by thread: the time of its last */
};

void fellows_init(struct fellows *fellows, const struct wakeups *wakeups);
void fellows_deinit(struct fellows *fellows);
/* That thread, and when it last ran before the end of @wait; or 0. */
u32 fellows_at_work(const struct fellows *fellows, const struct wait *wait, u64 *time);

#endif
