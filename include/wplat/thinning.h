/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which samples are kept when many threads run, shared by the module and the perf engine.
 *
 * With n running and a threshold of T, one sample in n / T is kept, and its weights are multiplied
 * by that. Carrying the dropped time over instead would charge it to whatever ran next.
 */
#ifndef WPLAT_THINNING_H
#define WPLAT_THINNING_H

#include <wplat/port.h>
#include <wplat/uapi.h>

#define WPLAT_THINNING_SHIFT 16
#define WPLAT_THINNING_ONE (1U << WPLAT_THINNING_SHIFT)

/*
 * An account's samples share out its own time and no other's, so a short one that lost them all
 * would take its functions out of the profile. The stride is therefore at most its age over this,
 * which makes what follows its last kept sample a small part of the whole.
 */
#define WPLAT_THINNING_RAMP 8

/* One for each account. All zeros is a new one. */
struct wplat_thinning {
	__u32 age;    /* in samples, kept or not */
	__u32 credit; /* the sum of their odds; it wraps */
};

/* Returns whether to keep a sample, and if so reweighs its stamps. A @threshold of 0 keeps all. */
static inline bool wplat_thinning_keep(struct wplat_thinning *thinning, __u32 threshold,
				       struct wplat_stamp *stamps, unsigned int count)
{
	__u32 running = stamps[0].parallelism, age = thinning->age, odds, ramp, phase;

	if (age < WPLAT_THINNING_ONE)
		thinning->age++;
	for (unsigned int i = 1; i < count; i++)
		if (stamps[i].parallelism < running)
			running = stamps[i].parallelism;
	if (!threshold || running <= threshold || age <= WPLAT_THINNING_RAMP)
		return true;
	odds = ((__u64)threshold << WPLAT_THINNING_SHIFT) / running;
	ramp = WPLAT_THINNING_ONE * WPLAT_THINNING_RAMP / age;
	if (odds < ramp)
		odds = ramp;
	/* Multiples of the golden ratio spread the accounts' phases evenly. */
	phase = (thinning->credit + (__u32)stamps[0].account * 40503) % WPLAT_THINNING_ONE;
	thinning->credit += odds;
	if (phase + odds < WPLAT_THINNING_ONE)
		return false;
	for (unsigned int i = 0; i < count; i++) {
		stamps[i].wall_ns = (stamps[i].wall_ns << WPLAT_THINNING_SHIFT) / odds;
		stamps[i].cpu_ns = (stamps[i].cpu_ns << WPLAT_THINNING_SHIFT) / odds;
	}
	return true;
}

#endif
