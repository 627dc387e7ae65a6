/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf event's ring buffer, from the reader's side. */
#ifndef WPLAT_CAPTURE_EVENT_PERF_RING_H
#define WPLAT_CAPTURE_EVENT_PERF_RING_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "capture/event/event.h"
#include "util/base.h"

struct perf_ring {
	int fd; /* -1 when there is none */
	struct perf_event_mmap_page *control;
	size_t size; /* of the data */
	byte_vec unwrapped;
	u64 full_at; /* the head when the ring was last seen with little room */
};

/* Puts the event on our clock, and gives every record a process, a thread and a time. */
void perf_attr_init(struct perf_event_attr *attr, u32 type, u64 config);
/* Asks for executable mappings, names, forks and exits. */
void perf_attr_add_sideband(struct perf_event_attr *attr);
void perf_attr_set_event(struct perf_event_attr *attr, const struct event *event);
/* The same, at the event's rate. */
void perf_attr_set_sampling(struct perf_event_attr *attr, const struct event *event);
/* What came with Linux 5.12 and 6.0. Each is true unless the kernel calls it invalid. */
bool perf_gives_build_ids(void);
bool perf_counts_losses(void);
/* These two return -1 and set errno on failure. @leader is that of a group's first event, or -1. */
int perf_event_open_in(struct perf_event_attr *attr, pid_t pid, int cpu, int leader,
		       unsigned long flags);
int perf_event_open_on(struct perf_event_attr *attr, pid_t pid, int cpu, unsigned long flags);
/* Takes over @fd if it succeeds. */
int perf_ring_init(struct perf_ring *ring, int fd, u32 pages);
void perf_ring_deinit(struct perf_ring *ring);
/* The oldest unread record, in one piece, or NULL. */
const struct perf_event_header *perf_ring_peek(struct perf_ring *ring);
void perf_ring_consume(struct perf_ring *ring, const struct perf_event_header *record);
/* Of an empty ring: whether it was so full that records after its last one may have been lost. */
bool perf_ring_was_full(const struct perf_ring *ring);

#endif
