/* SPDX-License-Identifier: GPL-2.0-only */
/* A thread's running, runnable and blocked time, as spans need it. Both engines compile this. */
#ifndef WPLAT_SPAN_CLOCK_H
#define WPLAT_SPAN_CLOCK_H

#include <wplat/port.h>

#define WPLAT_SPAN_HISTORY 32 /* changes of state that a clock remembers */
#define WPLAT_SPAN_STATE_BITS 2

enum wplat_span_state {
	WPLAT_SPAN_RUNNING,
	WPLAT_SPAN_RUNNABLE,
	WPLAT_SPAN_BLOCKED,
	WPLAT_NR_SPAN_STATES
};

struct wplat_span_times {
	__u64 ns[WPLAT_NR_SPAN_STATES];
};

struct wplat_span_clock {
	__u64 started;
	__u64 changed;
	struct wplat_span_times total; /* from started to changed */
	__u32 state;
	__u32 nr_changes;
	__u64 history[WPLAT_SPAN_HISTORY]; /* each earlier state, below the time when it began */
};

static inline void wplat_span_clock_init(struct wplat_span_clock *clock,
					 enum wplat_span_state state, __u64 now)
{
	*clock = (struct wplat_span_clock){ .started = now, .changed = now, .state = state };
}

/* The clocks of two CPUs can disagree by a few nanoseconds, and this one never goes back. */
static inline __u64 wplat_span_clock_bound(const struct wplat_span_clock *clock, __u64 now)
{
	return now > clock->changed ? now : clock->changed;
}

static inline void wplat_span_clock_set(struct wplat_span_clock *clock, enum wplat_span_state state,
					__u64 now)
{
	if (state == clock->state)
		return;
	now = wplat_span_clock_bound(clock, now);
	clock->history[clock->nr_changes++ % WPLAT_SPAN_HISTORY] =
		clock->changed << WPLAT_SPAN_STATE_BITS | clock->state;
	clock->total.ns[clock->state] += now - clock->changed;
	clock->changed = now;
	clock->state = state;
}

/* The times since it started. @now is not before its latest change. */
static inline struct wplat_span_times wplat_span_clock_read(const struct wplat_span_clock *clock,
							    __u64 now)
{
	struct wplat_span_times times = clock->total;

	times.ns[clock->state] += now - clock->changed;
	return times;
}

/* The times since @from, when nobody read it. What it no longer remembers counts as blocked. */
static inline struct wplat_span_times wplat_span_clock_recall(const struct wplat_span_clock *clock,
							      __u64 from, __u64 now)
{
	struct wplat_span_times times = { { 0 } };
	__u64 began = clock->changed;
	__u32 state = clock->state;

	for (__u32 back = 1; began > from; back++) {
		__u64 change = clock->history[(clock->nr_changes - back) % WPLAT_SPAN_HISTORY];

		times.ns[state] += now - began;
		now = began;
		state = WPLAT_SPAN_BLOCKED;
		if (back > WPLAT_SPAN_HISTORY || began == clock->started)
			break;
		began = change >> WPLAT_SPAN_STATE_BITS;
		state = change & ((1U << WPLAT_SPAN_STATE_BITS) - 1);
	}
	times.ns[state] += now - from;
	return times;
}

#endif
