/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The CPU's own cycle counter, where one instruction reads what the clocksource would:
 *
 * WPLAT_ARCH_HAS_COUNTER
 * wplat_arch_counter_drives()	whether it is that clocksource, with all 64 bits
 * wplat_arch_counter_read()	ordered after the loads before it
 *
 * arm64's needs the workarounds that only its driver knows of.
 */
#ifndef WPLAT_COMPAT_COUNTER_H
#define WPLAT_COMPAT_COUNTER_H

#include <linux/clocksource.h>

#define WPLAT_ARCH_HAS_COUNTER IS_ENABLED(CONFIG_X86_64)

#ifdef CONFIG_X86_64

#include <asm/msr.h>
#include <asm/tsc.h>

static inline bool wplat_arch_counter_drives(const struct clocksource *clock)
{
	return clock->vdso_clock_mode == VDSO_CLOCKMODE_TSC;
}

static __always_inline u64 wplat_arch_counter_read(void)
{
	return rdtsc_ordered();
}

#else

static inline bool wplat_arch_counter_drives(const struct clocksource *clock)
{
	return false;
}

static inline u64 wplat_arch_counter_read(void)
{
	return 0;
}

#endif

#endif
