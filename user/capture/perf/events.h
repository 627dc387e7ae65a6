/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes and opens the perf engine's events, and a ring for each on every CPU. */
#ifndef WPLAT_CAPTURE_PERF_EVENTS_H
#define WPLAT_CAPTURE_PERF_EVENTS_H

#include "capture/base/merge.h"
#include "capture/base/options.h"
#include "capture/event/perf_ring.h"
#include "capture/perf/records.h"
#include "capture/perf/samplers.h"

/*
 * Each CPU has a ring of each kind. Task records wake us at once, to read arguments and open
 * files. Switches share the samples' ring, unless stacks make those large enough to flood it.
 * No record says what a CPU is running now, so a probe samples it until the first answer.
 *
 * With --off-cpu, and the right to sample the kernel, each switch is sampled too. The copies of
 * its user stack have a ring that wakes nobody: being full is what limits their cost.
 * Wake-ups are sampled on the whole machine, even for a command, since anyone may cause one.
 */
enum ring_kind {
	RING_TASKS,
	RING_SAMPLES,
	RING_SWITCHES,
	RING_PROBE,
	/*
	 * The event that is opened last is sampled first. Linux 6.12 adds the size of that sample to
	 * the next one's, so the other order would make each call's record as large as a stack's.
	 */
	RING_CALL_STACKS,
	RING_CALLS,
	RING_WAKEUPS,
	RING_STACKS, /* only in stack_events.h */
	NR_RING_KINDS
};

struct perf_cpu {
	u32 number;
	int probe; /* its descriptor, or -1 */
	bool probing;
	u64 lost_until; /* during a loss, when its rings had room again; otherwise 0 */
};

struct event_ring {
	struct source source; /* for whoever reads the rings to fill in */
	struct perf_ring perf;
	enum ring_kind kind;
	const struct perf_event_attr *attr;
	const struct samplers *samplers; /* that write to it too, or NULL */
	struct perf_cpu *cpu;
	u64 nr_lost;		 /* as its records have told */
	struct perf_record next; /* set by event_ring_peek() */
};

struct event_counts {
	u64 value;
	u64 running_ns;
	u64 nr_lost; /* ~0 if the kernel does not count */
};

struct perf_events {
	const struct capture_options *options;
	bool cpu_wide; /* they belong to CPUs, and not to a command's threads */
	bool disabled;
	u64 hidden_kernel_period; /* the clock's period, if we were refused kernel samples */
	struct perf_event_attr attrs[NR_RING_KINDS];
	bool has_ring[NR_RING_KINDS];
	struct samplers samplers; /* with any, the samples' ring belongs to a dummy event */
	VEC(struct perf_cpu) cpus;
	VEC(struct event_ring) rings;
};

/* What is sampled for the sake of waits. */
struct wait_details {
	bool switches;
	u64 wakeups; /* the tracepoint's id, or 0 */
};

/* Losing a record of such a ring costs only a wait's details. */
static inline bool ring_has_details(enum ring_kind kind)
{
	return kind >= RING_CALL_STACKS;
}

/* The part of @wanted that the kernel would allow. */
struct wait_details perf_events_allowed(struct wait_details wanted);
/* Follow it with perf_events_deinit(), whether or not it succeeds. @events must not move. */
struct error *perf_events_init(struct perf_events *events, const struct capture_options *options,
			       struct wait_details details);
void perf_events_deinit(struct perf_events *events);
/* Enables the events that were left waiting while probes were placed: the tasks', or the rest. */
void perf_events_start(struct perf_events *events, bool of_tasks);
/* The rings keep what they hold. */
void perf_events_disable(struct perf_events *events);
/* A command's CPU time, since its events run exactly while its threads do. 0 for other targets. */
u64 perf_events_cpu_ns(const struct perf_events *events);

void perf_cpu_set_probe(struct perf_cpu *cpu, bool probing);

/* Parses the oldest unread record into ->next, or returns false if there is none. */
bool event_ring_peek(struct event_ring *ring);
struct event_counts event_ring_read_counts(const struct event_ring *ring);

#endif
