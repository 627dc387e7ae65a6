/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ledger's arithmetic, shared by the module, the perf engine and the tests.
 *
 * A scope's ledger holds n, the number of its threads on a CPU, and two running integrals: of dt
 * and of dt / n. A change of n is a transition. A thread's accumulator notes both integrals when
 * the thread gets a CPU, and is charged the differences when it leaves. Callers read the clock, and
 * do so inside the write or read section, which puts the times in the same order as the changes.
 *
 * Each checkpoint ends an epoch. An accumulator keeps the two latest epochs apart, so once those of
 * all running threads have been settled, which is to say charged up to now, the closed epoch can be
 * collected without stopping anything.
 */
#ifndef WPLAT_LEDGER_H
#define WPLAT_LEDGER_H

#include <wplat/port.h>

/* Wall shares are in units of 2^-10 ns, so dividing by n loses next to nothing. */
#define WPLAT_WALL_SHIFT 10

/* As ledger->last, this makes every reading of the clock a past one, so no time passes. */
#define WPLAT_LEDGER_PAUSED (~0ULL)

/* Both wrap: only differences mean anything. */
struct wplat_times {
	__u64 cpu;
	__u64 wall;
};

struct wplat_ledger {
	wplat_lock_t lock;
	/*
	 * Odd while a writer is at work. Writers release it and the four fields below, and
	 * wplat_ledger_read() acquires them, so a reader that sees a new field sees a new seq.
	 */
	__u32 seq;
	__u32 running;
	__u32 epoch;
	__u64 last;
	struct wplat_times total;
	/* levels[k] is the time in this epoch with k running. None above peak is in use. */
	__u64 *levels;
	__u32 peak;
	__u32 max_running;
	/* total when this epoch began. It is written before epoch, and stands until that ends. */
	struct wplat_times epoch_start;
	__u64 emptied; /* total.cpu when the latest thread left */
	__u64 began;
	__u64 ended;
};

/* A ledger at one instant. */
struct wplat_reading {
	struct wplat_times at;
	__u32 epoch;
	__u32 running;
	__u64 now; /* as it was given */
	__u64 gap; /* the idle time that a transition has just ended */
};

/* One thread's side of a ledger. It belongs to the CPU that the thread is on. */
struct wplat_accumulator {
	struct wplat_times mark;       /* the integrals when it was last opened or charged */
	struct wplat_times pending[2]; /* not yet collected, by the epoch's parity */
	struct wplat_times carry;      /* since the last sample */
	__u32 epoch;
};

/* The ledger starts paused. @levels has @max_running + 1 entries, all zero. */
static inline void wplat_ledger_init(struct wplat_ledger *ledger, __u64 *levels, __u32 max_running)
{
	*ledger = (struct wplat_ledger){
		.last = WPLAT_LEDGER_PAUSED,
		.levels = levels,
		.max_running = max_running,
	};
	wplat_lock_init(&ledger->lock);
}

static inline void wplat_ledger_write_begin(struct wplat_ledger *ledger)
{
	wplat_lock(&ledger->lock);
	wplat_release(&ledger->seq, ledger->seq + 1);
}

static inline bool wplat_ledger_write_try(struct wplat_ledger *ledger)
{
	if (!wplat_try_lock(&ledger->lock))
		return false;
	wplat_release(&ledger->seq, ledger->seq + 1);
	return true;
}

static inline void wplat_ledger_write_end(struct wplat_ledger *ledger)
{
	wplat_release(&ledger->seq, ledger->seq + 1);
	wplat_unlock(&ledger->lock);
}

static inline void wplat_times_extend(struct wplat_times *times, __u64 dt, __u32 running)
{
	times->cpu += dt;
	if (running)
		times->wall += (dt << WPLAT_WALL_SHIFT) / running;
}

/* This and the five functions after it belong in a write section. */
static inline void wplat_ledger_advance(struct wplat_ledger *ledger, __u64 now)
{
	struct wplat_times total = ledger->total;

	if (now <= ledger->last)
		return;
	ledger->levels[ledger->running] += now - ledger->last;
	wplat_times_extend(&total, now - ledger->last, ledger->running);
	wplat_release(&ledger->total.cpu, total.cpu);
	wplat_release(&ledger->total.wall, total.wall);
	wplat_release(&ledger->last, now);
}

/* How long nothing has been running, as of the latest advance. */
static inline __u64 wplat_ledger_gap(const struct wplat_ledger *ledger)
{
	return ledger->running ? 0 : ledger->total.cpu - ledger->emptied;
}

/* @change more threads are on a CPU from now on, or fewer. */
static inline void wplat_ledger_transition(struct wplat_ledger *ledger, __u64 now, int change,
					   struct wplat_reading *reading)
{
	__u32 running = ledger->running + change;

	wplat_ledger_advance(ledger, now);
	reading->gap = change > 0 ? wplat_ledger_gap(ledger) : 0;
	if (change && !running)
		ledger->emptied = ledger->total.cpu;
	wplat_release(&ledger->running, running);
	if (running > ledger->peak) {
		wplat_check(running <= ledger->max_running);
		ledger->peak = running;
	}
	reading->at = ledger->total;
	reading->epoch = ledger->epoch;
	reading->running = running;
	reading->now = now;
}

/* Threads counted in before this are charged from here, so the first instant is exact. */
static inline void wplat_ledger_start(struct wplat_ledger *ledger, __u64 now)
{
	ledger->began = now;
	wplat_release(&ledger->last, now);
}

static inline void wplat_ledger_stop(struct wplat_ledger *ledger, __u64 now)
{
	wplat_ledger_advance(ledger, now);
	ledger->ended = ledger->last;
	wplat_release(&ledger->last, WPLAT_LEDGER_PAUSED);
}

/*
 * Ends the epoch where the ledger stands, moves its levels to @levels and returns their number.
 * The accumulator of every running thread must be settled before the next call.
 */
static inline __u32 wplat_ledger_end_epoch(struct wplat_ledger *ledger, __u64 *levels)
{
	__u32 count = ledger->peak + 1;

	for (__u32 k = 0; k < count; k++) {
		levels[k] = ledger->levels[k];
		ledger->levels[k] = 0;
	}
	ledger->peak = ledger->running;
	ledger->epoch_start = ledger->total;
	wplat_release(&ledger->epoch, ledger->epoch + 1);
	return count;
}

/* The time up to which the ledger has been kept. */
static inline __u64 wplat_ledger_until(const struct wplat_ledger *ledger)
{
	return ledger->last == WPLAT_LEDGER_PAUSED ? ledger->ended : ledger->last;
}

static inline __u32 wplat_ledger_read_begin(const struct wplat_ledger *ledger)
{
	return wplat_acquire(&ledger->seq);
}

/* Writes nothing shared and never waits. Returns false if a writer got in the way. */
static inline bool wplat_ledger_read(const struct wplat_ledger *ledger, __u32 seq, __u64 now,
				     struct wplat_reading *reading)
{
	__u64 last = wplat_acquire(&ledger->last);

	reading->at.cpu = wplat_acquire(&ledger->total.cpu);
	reading->at.wall = wplat_acquire(&ledger->total.wall);
	reading->running = wplat_acquire(&ledger->running);
	reading->epoch = wplat_acquire(&ledger->epoch);
	reading->now = now;
	reading->gap = 0;
	if (now > last)
		wplat_times_extend(&reading->at, now - last, reading->running);
	return wplat_acquire(&ledger->seq) == (seq & ~1U);
}

static inline void wplat_accumulator_open(struct wplat_accumulator *acc,
					  const struct wplat_reading *reading)
{
	acc->mark = reading->at;
	acc->epoch = reading->epoch;
}

/* Leaves the mark where it was, so it must be moved before the next charge. */
static inline void wplat_accumulator_add(struct wplat_accumulator *acc, struct wplat_times to)
{
	struct wplat_times *pending = &acc->pending[acc->epoch & 1];
	__u64 cpu = to.cpu - acc->mark.cpu, wall = to.wall - acc->mark.wall;

	pending->cpu += cpu;
	pending->wall += wall;
	acc->carry.cpu += cpu;
	acc->carry.wall += wall;
}

static inline void wplat_accumulator_charge(struct wplat_accumulator *acc, struct wplat_times to)
{
	wplat_accumulator_add(acc, to);
	acc->mark = to;
}

/* Charges the accumulator up to @reading, and leaves it open from there. */
static inline void wplat_accumulator_settle(struct wplat_accumulator *acc,
					    const struct wplat_ledger *ledger,
					    const struct wplat_reading *reading)
{
	if (acc->epoch != reading->epoch) {
		wplat_accumulator_charge(acc, ledger->epoch_start);
		acc->epoch = reading->epoch;
	}
	wplat_accumulator_charge(acc, reading->at);
}

/*
 * A switch between two of the scope's threads, in a read section: closes @from, and opens @to at
 * the same instant. Returns false, with nothing changed, if a writer got in the way, or an epoch
 * has ended since @from was settled, or no time has passed, as when the ledger is paused.
 */
static __always_inline bool wplat_ledger_hand_over(const struct wplat_ledger *ledger, __u32 seq,
						   __u64 now, struct wplat_accumulator *from,
						   struct wplat_accumulator *to)
{
	__u64 last = wplat_acquire(&ledger->last);
	struct wplat_reading reading;

	if (now <= last)
		return false;
	reading.at.cpu = wplat_acquire(&ledger->total.cpu);
	reading.at.wall = wplat_acquire(&ledger->total.wall);
	wplat_times_extend(&reading.at, now - last, wplat_acquire(&ledger->running));
	reading.epoch = wplat_acquire(&ledger->epoch);
	if (wplat_acquire(&ledger->seq) != (seq & ~1U) || reading.epoch != from->epoch)
		return false;
	wplat_accumulator_add(from, reading.at);
	wplat_accumulator_open(to, &reading);
	return true;
}

/*
 * Takes the whole nanoseconds out of @times. Clocks on two CPUs can disagree by a few, which can
 * leave a sum below zero; it then stays there, to be set against the next charge.
 */
static inline void wplat_times_take(struct wplat_times *times, __u64 *wall_ns, __u64 *cpu_ns)
{
	*wall_ns = (__s64)times->wall > 0 ? times->wall >> WPLAT_WALL_SHIFT : 0;
	*cpu_ns = (__s64)times->cpu > 0 ? times->cpu : 0;
	times->wall -= *wall_ns << WPLAT_WALL_SHIFT;
	times->cpu -= *cpu_ns;
}

/* The index in pending[] of the epoch that ended last. Only the caller who ended it may ask. */
static inline unsigned int wplat_ledger_closed(const struct wplat_ledger *ledger)
{
	return ~ledger->epoch & 1;
}

#endif
