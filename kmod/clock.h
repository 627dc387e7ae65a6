/* SPDX-License-Identifier: GPL-2.0-only */
/* CLOCK_MONOTONIC, and a way to read it with no call. */
#ifndef WPLAT_KMOD_CLOCK_H
#define WPLAT_KMOD_CLOCK_H

#include <linux/cache.h>
#include <linux/timekeeping.h>

#include "compat/counter.h"

#define WPLAT_CLOCK_SHIFT 32

/*
 * The timekeeper's line from cycles to nanoseconds, copied each time that it changes, as it is for
 * the vDSO and for KVM. Unlike a seqcount_t, ->seq also stays odd while there is no copy.
 */
struct wplat_clock {
	u32 seq;
	/* Both are shifted left by WPLAT_CLOCK_SHIFT. With 128 bits, nothing can overflow. */
	u64 ns_per_cycle;
	__uint128_t ns_at_zero;
} ____cacheline_aligned;

extern struct wplat_clock wplat_clock;

/* The copy is kept while any recording holds it. Both may sleep. */
void wplat_clock_get(void);
void wplat_clock_put(void);

/* Stands still across suspend, is safe in an NMI, and is the clock of the tool's perf events. */
static inline u64 wplat_now(void)
{
	return ktime_get_mono_fast_ns();
}

/* Whether wplat_clock_try_read() is worth calling. A hypervisor may trap the counter otherwise. */
static __always_inline bool wplat_clock_has_copy(void)
{
	/* It is only a hint, so any value will do. */
	return WPLAT_ARCH_HAS_COUNTER && likely(!(data_race(wplat_clock.seq) & 1));
}

/*
 * Gives what wplat_now() would, in a third of the instructions and with no indirect call, or else
 * returns false. While timekeeping is suspended it gives nonsense, so it is not for an NMI. No
 * switch comes then, and the time of a wake-up is bounded by the switches on either side.
 */
static __always_inline bool wplat_clock_try_read(u64 *now)
{
	const struct wplat_clock *clock = &wplat_clock;
	/* Pairs with on_timekeeper_update(). */
	u32 seq = smp_load_acquire(&clock->seq) & ~1;
	__uint128_t cycles = wplat_arch_counter_read();

	/* The result is dropped if these were being written. */
	*now = data_race(cycles * clock->ns_per_cycle + clock->ns_at_zero) >> WPLAT_CLOCK_SHIFT;
	/* Pairs with withdraw_copy(). */
	smp_rmb();
	return likely(READ_ONCE(clock->seq) == seq);
}

/* For wake-ups and switches. */
static __always_inline u64 wplat_now_inline(void)
{
	u64 now;

	return wplat_clock_has_copy() && wplat_clock_try_read(&now) ? now : wplat_now();
}

#endif
