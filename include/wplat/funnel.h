/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How many CPUs share one ledger.
 *
 * Passing a contended lock from CPU to CPU costs several cache misses each time, which would cap
 * a scope at a million or two steps a second. So each group of CPUs has a funnel. A CPU that finds
 * the ledger busy leaves its step there, and one of the group takes all that are waiting to the
 * ledger as a single change. They happen at one instant, at which each of those CPUs is in the
 * middle of its switch, so nothing is approximated.
 */
#ifndef WPLAT_FUNNEL_H
#define WPLAT_FUNNEL_H

#include <wplat/ledger.h>

#define WPLAT_FUNNEL_CPUS 16

/* From when it is left until ->done is set, only the CPU that carries it may touch it. */
struct wplat_errand {
	struct wplat_errand *next;
	struct wplat_reading reading;
	int change;
	bool done;
};

struct wplat_funnel {
	wplat_own_line struct wplat_errand *waiting;
	/*
	 * Not a lock that can be waited for, since its holder may be doing our errand. It orders
	 * nothing: ->waiting and each ->done do that.
	 */
	__u32 carrying;
};

/* While it is, the group's CPUs keep off the ledger, where even a read would hold up the writer. */
static inline bool wplat_funnel_in_use(const struct wplat_funnel *funnel)
{
	return wplat_peek(&funnel->carrying);
}

/*
 * Takes the step directly, or returns false if another CPU is in the way. A @change of 0 is only a
 * reading, and writes nothing.
 */
static __always_inline bool wplat_funnel_bypass(const struct wplat_funnel *funnel,
						struct wplat_ledger *ledger, __u64 (*now)(void),
						int change, struct wplat_reading *reading)
{
	if (wplat_funnel_in_use(funnel))
		return false;
	if (!change) {
		__u32 seq = wplat_ledger_read_begin(ledger);

		return wplat_ledger_read(ledger, seq, now(), reading);
	}
	if (!wplat_ledger_write_try(ledger))
		return false;
	wplat_ledger_step(ledger, now(), change, reading);
	wplat_ledger_write_end(ledger);
	return true;
}

static inline void wplat_funnel_carry(struct wplat_funnel *funnel, struct wplat_ledger *ledger,
				      __u64 (*now)(void))
{
	struct wplat_errand *errands = wplat_exchange(&funnel->waiting, NULL), *errand;
	struct wplat_reading reading;
	int change = 0;

	if (!errands)
		return;
	for (errand = errands; errand; errand = errand->next)
		change += errand->change;
	wplat_ledger_write_begin(ledger);
	wplat_ledger_step(ledger, now(), change, &reading);
	wplat_ledger_write_end(ledger);
	for (errand = errands; errand; errand = errands) {
		errands = errand->next;
		errand->reading = reading;
		/* One of the threads that arrive has ended the gap. */
		if (errand->change > 0)
			reading.gap = 0;
		else
			errand->reading.gap = 0;
		/* Pairs with wplat_funnel_queue(). */
		wplat_release(&errand->done, true);
	}
}

/* The wait is for two trips at most, since a carrier takes all that is waiting. */
static inline void wplat_funnel_queue(struct wplat_funnel *funnel, struct wplat_ledger *ledger,
				      __u64 (*now)(void), int change, struct wplat_errand *errand)
{
	errand->change = change;
	errand->done = false;
	errand->next = wplat_peek(&funnel->waiting);
	/* Both this and the exchange in wplat_funnel_carry() are fully ordered. */
	while (!wplat_try_replace(&funnel->waiting, &errand->next, errand))
		wplat_relax();
	/* Pairs with wplat_funnel_carry(). */
	while (!wplat_acquire(&errand->done)) {
		if (wplat_funnel_in_use(funnel) || wplat_exchange(&funnel->carrying, 1)) {
			wplat_relax();
			continue;
		}
		wplat_funnel_carry(funnel, ledger, now);
		wplat_release(&funnel->carrying, 0);
	}
}

/* wplat_ledger_step(), by whichever way is open. @errand is the calling CPU's own. */
static __always_inline void wplat_funnel_step(struct wplat_funnel *funnel,
					      struct wplat_ledger *ledger, __u64 (*now)(void),
					      int change, struct wplat_errand *errand,
					      struct wplat_reading *reading)
{
	if (__builtin_expect(wplat_funnel_bypass(funnel, ledger, now, change, reading), 1))
		return;
	wplat_funnel_queue(funnel, ledger, now, change, errand);
	*reading = errand->reading;
}

#endif
