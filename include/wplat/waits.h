/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic of waiting, shared by the module and the perf engine. */
#ifndef WPLAT_WAITS_H
#define WPLAT_WAITS_H

#include <wplat/uapi.h>

/* A thread that has been ready for @delay ends an idle gap. Before that, it waited for @reason. */
static inline void wplat_waits_add_gap(struct wplat_waits *waits, __u64 gap, __u64 delay,
				       enum wplat_reason reason)
{
	__u64 runnable = delay < gap ? delay : gap;

	waits->gap_ns[WPLAT_REASON_RUNNABLE] += runnable;
	waits->gap_ns[reason] += gap - runnable;
}

static inline __u64 wplat_delay_bucket(__u64 delay)
{
	__u64 bucket = 63 ^ __builtin_clzll(delay >> (WPLAT_DELAY_SHIFT - 1) | 1);

	return __builtin_expect(bucket < WPLAT_NR_DELAYS - 1, 1) ? bucket : WPLAT_NR_DELAYS - 1;
}

static inline void wplat_waits_add_delay(struct wplat_waits *waits, __u64 delay)
{
	waits->delays[wplat_delay_bucket(delay)]++;
	waits->delay_ns += delay;
	if (delay > waits->longest_delay_ns)
		waits->longest_delay_ns = delay;
}

#endif
