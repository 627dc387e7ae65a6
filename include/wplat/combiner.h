/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Flat combining, which lets many CPUs share one ledger.
 *
 * Passing a contended lock from CPU to CPU costs several cache misses each time, which would cap
 * a scope at a million or two transitions a second. So each group of CPUs has a combiner. A CPU
 * that finds the ledger busy queues a request there, and one of the group applies all the waiting
 * requests to the ledger as a single change. They happen at one instant, at which each of those
 * CPUs is in the middle of its switch, so nothing is approximated.
 */
#ifndef WPLAT_COMBINER_H
#define WPLAT_COMBINER_H

#include <wplat/ledger.h>

#ifdef CONFIG_WPLAT_DEBUG
#define WPLAT_COMBINER_CPUS 3 /* so that a test's four CPUs have two combiners */
#else
#define WPLAT_COMBINER_CPUS 16
#endif

/* From when it is queued until ->done is set, only the combining CPU may touch it. */
struct wplat_request {
	struct wplat_request *next;
	struct wplat_reading reading;
	int change;
	bool done;
};

struct wplat_combiner {
	wplat_own_line struct wplat_request *waiting;
	/*
	 * Not a lock that can be waited for, since its holder may be serving our request. It orders
	 * nothing: ->waiting and each ->done do that.
	 */
	__u32 combining;
};

/* While it is, the group's CPUs keep off the ledger, where even a read would hold up the writer. */
static inline bool wplat_combiner_in_use(const struct wplat_combiner *combiner)
{
	return wplat_peek(&combiner->combining);
}

/* Whether the group's CPUs may go to the ledger themselves. */
static __always_inline bool wplat_combiner_is_clear(const struct wplat_combiner *combiner)
{
	return !wplat_combiner_in_use(combiner) && !wplat_contention_forced();
}

/*
 * Makes the transition directly, or returns false if another CPU is in the way. A @change of 0
 * is only a reading, and writes nothing.
 */
static __always_inline bool wplat_combiner_try_direct(const struct wplat_combiner *combiner,
						      struct wplat_ledger *ledger,
						      __u64 (*now)(void), int change,
						      struct wplat_reading *reading)
{
	if (!wplat_combiner_is_clear(combiner))
		return false;
	if (!change) {
		__u32 seq = wplat_ledger_read_begin(ledger);

		return wplat_ledger_read(ledger, seq, now(), reading);
	}
	if (!wplat_ledger_write_try(ledger))
		return false;
	wplat_ledger_transition(ledger, now(), change, reading);
	wplat_ledger_write_end(ledger);
	return true;
}

static inline void wplat_combiner_combine(struct wplat_combiner *combiner,
					  struct wplat_ledger *ledger, __u64 (*now)(void))
{
	struct wplat_request *requests = wplat_exchange(&combiner->waiting, NULL), *request;
	struct wplat_reading reading;
	int change = 0;

	if (!requests)
		return;
	for (request = requests; request; request = request->next)
		change += request->change;
	wplat_contention_count(WPLAT_CONTENTION_COMBINED, requests->next);
	wplat_contention_count(WPLAT_CONTENTION_BLOCKED, wplat_peek(&ledger->seq) & 1);
	wplat_ledger_write_begin(ledger);
	wplat_contention_delay();
	wplat_ledger_transition(ledger, now(), change, &reading);
	wplat_ledger_write_end(ledger);
	for (request = requests; request; request = requests) {
		requests = request->next;
		request->reading = reading;
		/* One of the threads that arrive has ended the gap. */
		if (request->change > 0)
			reading.gap = 0;
		else
			request->reading.gap = 0;
		/* Pairs with wplat_combiner_queue(). */
		wplat_release(&request->done, true);
	}
}

/* The wait is for two batches at most, since a batch takes every request that is waiting. */
static inline void wplat_combiner_queue(struct wplat_combiner *combiner,
					struct wplat_ledger *ledger, __u64 (*now)(void), int change,
					struct wplat_request *request)
{
	wplat_contention_count(WPLAT_CONTENTION_QUEUED, true);
	request->change = change;
	request->done = false;
	request->next = wplat_peek(&combiner->waiting);
	/* Both this and the exchange in wplat_combiner_combine() are fully ordered. */
	while (!wplat_try_replace(&combiner->waiting, &request->next, request))
		wplat_relax();
	/* Pairs with wplat_combiner_combine(). */
	while (!wplat_acquire(&request->done)) {
		if (wplat_combiner_in_use(combiner) || wplat_exchange(&combiner->combining, 1)) {
			wplat_relax();
			continue;
		}
		wplat_contention_delay();
		wplat_combiner_combine(combiner, ledger, now);
		wplat_release(&combiner->combining, 0);
	}
}

/* wplat_ledger_transition(), by whichever way is open. @request is the calling CPU's own. */
static __always_inline void wplat_combiner_transition(struct wplat_combiner *combiner,
						      struct wplat_ledger *ledger,
						      __u64 (*now)(void), int change,
						      struct wplat_request *request,
						      struct wplat_reading *reading)
{
	if (__builtin_expect(wplat_combiner_try_direct(combiner, ledger, now, change, reading), 1))
		return;
	wplat_combiner_queue(combiner, ledger, now, change, request);
	*reading = request->reading;
}

#endif
