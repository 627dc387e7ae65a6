/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The perf engine's uprobes and kprobes: an event for each place on each CPU, and a ring on each.
 *
 * None follows a task. To hand such an event to a child, the kernel reads the probe's path again,
 * from the memory of whoever forks, and checks that task's rights. Either would fail the fork.
 */
#ifndef WPLAT_CAPTURE_PERF_PROBE_EVENTS_H
#define WPLAT_CAPTURE_PERF_PROBE_EVENTS_H

#include "capture/base/engine.h"
#include "capture/base/merge.h"
#include "capture/event/perf_ring.h"
#include "capture/perf/records.h"

#if defined(__x86_64__)
#define GOROUTINE_REG 14
#else
#define GOROUTINE_REG 28
#endif

/* One instruction, and the probes on it in the order in which they fire. */
struct probe_place {
	VEC(struct wplat_probe) probes;
	bool in_kernel;
	bool is_return; /* of a kernel function */
	u64 regs_mask;
	bool with_stack;
	u64 armed; /* when all of its set was in place, or 0 if it is not yet */
};

struct probe_ring {
	struct source source; /* for whoever reads the rings to fill in */
	struct perf_ring perf;
	u32 cpu;
	u32_vec fds; /* of its events, by place */
	u64 nr_lost; /* as its records have told */
};

struct probe_events {
	VEC(struct probe_ring) rings;
	VEC(struct probe_place) places;
	struct map places_by_id;
	bool enabled;
	bool counts_losses;
};

/* Follow it with probe_events_deinit(), whether or not it succeeds. All zeros is an empty set. */
struct error *probe_events_init(struct probe_events *events, u32 ring_pages);
void probe_events_deinit(struct probe_events *events);
/* A set that is refused adds nothing. */
struct error *probe_events_add(struct probe_events *events, const struct probe_set *set);
void probe_events_enable(struct probe_events *events, bool enabled);

/* The time of any record in a probe's ring. */
u64 probe_record_time(const struct perf_event_header *header);
/* Parses a sample. Returns NULL if its set was not yet in place. */
const struct probe_place *probe_events_parse(const struct probe_events *events,
					     const struct perf_event_header *header,
					     struct perf_record *hit);
/* The number of records that the ring has ever refused, or ~0 if the kernel does not count. */
u64 probe_ring_read_lost(const struct probe_events *events, const struct probe_ring *ring);

#endif
