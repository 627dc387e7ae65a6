// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>
#include <linux/pvclock_gtod.h>
#include <linux/timekeeper_internal.h>

#include "clock.h"

/* How far two readings may be out of order, as when the clock's rate changes between them. */
#define SLACK_NS NSEC_PER_USEC

struct wplat_clock wplat_clock = { .seq = 1 };

static DEFINE_MUTEX(users_mutex);
static unsigned int nr_users;

static void withdraw_copy(void)
{
	WRITE_ONCE(wplat_clock.seq, wplat_clock.seq | 1);
	/* Pairs with wplat_clock_try_read(): one that sees a new field sees that ->seq has moved. */
	smp_wmb();
}

/* The timekeeper's lock is held, so there is one writer at a time. */
static int on_timekeeper_update(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct tk_read_base *mono = &((const struct timekeeper *)data)->tkr_mono;
	unsigned int scale = WPLAT_CLOCK_SHIFT - mono->shift;
	struct wplat_clock *clock = &wplat_clock;

	withdraw_copy();
	if (!wplat_arch_counter_drives(mono->clock) || mono->shift > WPLAT_CLOCK_SHIFT)
		return NOTIFY_DONE;
	clock->ns_per_cycle = (u64)mono->mult << scale;
	clock->ns_at_zero = ((__uint128_t)ktime_to_ns(mono->base) << WPLAT_CLOCK_SHIFT) +
			    (mono->xtime_nsec << scale) -
			    (__uint128_t)mono->cycle_last * clock->ns_per_cycle;
	/* Pairs with wplat_clock_try_read(). */
	smp_store_release(&clock->seq, clock->seq + 1);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = on_timekeeper_update };

static void stop_copying(void)
{
	pvclock_gtod_unregister_notifier(&notifier);
	withdraw_copy();
}

/* The timekeeper's fields are no stable interface, so their meaning is checked. */
static bool copy_is_wrong(void)
{
	u64 before = wplat_now(), now;

	return wplat_clock_has_copy() && wplat_clock_try_read(&now) &&
	       (now + SLACK_NS < before || now > wplat_now() + SLACK_NS);
}

/* Registering makes the first call. Without a copy, the probes only cost more. */
static void start_copying(void)
{
	pvclock_gtod_register_notifier(&notifier);
	if (WARN_ONCE(copy_is_wrong(), pr_fmt("the timekeeper's clock cannot be copied\n")))
		stop_copying();
}

void wplat_clock_get(void)
{
	mutex_lock(&users_mutex);
	if (!nr_users++ && WPLAT_ARCH_HAS_COUNTER)
		start_copying();
	mutex_unlock(&users_mutex);
}

void wplat_clock_put(void)
{
	mutex_lock(&users_mutex);
	if (!--nr_users && WPLAT_ARCH_HAS_COUNTER)
		stop_copying();
	mutex_unlock(&users_mutex);
}
