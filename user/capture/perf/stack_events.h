/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samples some threads again, with their registers and a copy of their stack, in a recording whose
 * other samples have none. Their new threads and children inherit that, until they exec.
 */
#ifndef WPLAT_CAPTURE_PERF_STACK_EVENTS_H
#define WPLAT_CAPTURE_PERF_STACK_EVENTS_H

#include <poll.h>

#include "capture/perf/events.h"
#include "util/map.h"

/* All zeros is a set that has sampled nothing. Once it has, it must not move. */
struct stack_events {
	struct perf_event_attr attr;
	VEC(struct event_ring) rings; /* one for each CPU, made when they are first needed */
	bool failed;
	VEC(struct pollfd) events;
	struct map threads; /* by tid */
};

/* Returns false if the thread will not be sampled so. It may make the rings, all at once. */
bool stack_events_add(struct stack_events *stacks, const struct perf_events *plain, u32 pid,
		      u32 tid);
/* For each record of every ring. Returns whether it is a sample that one with a stack replaces. */
bool stack_events_replace(struct stack_events *stacks, const struct event_ring *ring);
/* Closes the events that no thread has any more. */
void stack_events_sweep(struct stack_events *stacks);
void stack_events_disable(struct stack_events *stacks);
void stack_events_deinit(struct stack_events *stacks);

#endif
