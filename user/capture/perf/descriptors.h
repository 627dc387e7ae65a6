/* SPDX-License-Identifier: GPL-2.0-only */
/* What processes' descriptors stand for, as /proc tells a moment after they were used. */
#ifndef WPLAT_CAPTURE_PERF_DESCRIPTORS_H
#define WPLAT_CAPTURE_PERF_DESCRIPTORS_H

#include <wplat/uapi.h>

#include "capture/base/sockets.h"

struct descriptor {
	char *link;
	char *name; /* of its object, or NULL */
	u16 object;
	u64 id;
	u64 first_seen; /* when the first look at it had ended */
	/* The latest look lay between these. We may be preempted, so they can be far apart. */
	u64 last_seen;
	u64 last_look_ended;
	u32 times_seen;
	u64 unlisted; /* a socket's name is to come from tables that are newer than this; or 0 */
};

/* All zeros knows of none. */
struct descriptors {
	struct map known; /* by pid and number */
	struct sockets sockets;
	u64 sockets_read; /* when their tables were last dropped */
	u64 repaid;	  /* when the CPU time that has gone on /proc will no longer count */
};

/* What it was at some time after @time. NULL if it has been closed, or there is no time to ask. */
const struct descriptor *descriptors_get(struct descriptors *descriptors, u32 pid, u32 tid, int fd,
					 u64 time);
/* A wait that began before it was last seen was for this thing, if it lasted until this time. */
u64 descriptor_sure_from(const struct descriptor *descriptor);
/* Forgets those that have not been asked for since then. */
void descriptors_sweep(struct descriptors *descriptors, u64 since);
void descriptors_deinit(struct descriptors *descriptors);

#endif
