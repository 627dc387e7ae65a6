/* SPDX-License-Identifier: GPL-2.0-only */
/* What record --retain is asked to keep, and when to set a copy aside. */
#ifndef WPLAT_CAPTURE_RETAIN_RETENTION_H
#define WPLAT_CAPTURE_RETAIN_RETENTION_H

#include "util/base.h"

enum wait_limit {
	WAIT_LIMIT_ANY,
	WAIT_LIMIT_RUNNABLE,
	WAIT_LIMIT_IO,
	WAIT_LIMIT_IDLE, /* of a whole scope */
	NR_WAIT_LIMITS
};

enum pressure_resource {
	PRESSURE_CPU,
	PRESSURE_IO,
	PRESSURE_MEMORY,
	NR_PRESSURE_RESOURCES
};

/* Each is 0 if it is not set. */
struct trigger_limits {
	u64 span_ns;
	u64 wait_ns[NR_WAIT_LIMITS];
	double pressure_percent[NR_PRESSURE_RESOURCES];
};

struct retention {
	u64 time_ns; /* the bounds; one may be 0 */
	u64 bytes;
	bool sync; /* each checkpoint is flushed to the disk */
	struct trigger_limits limits;
	u64 save_after_ns; /* how much of what follows a trigger its copy has */
	u64 save_every_ns; /* the least time from one trigger to the next that counts */
	u32 save_max;	   /* copies that are kept: so many of signals, and so many of triggers */
};

static inline const char *pressure_resource_name(enum pressure_resource resource)
{
	static const char *const names[] = { "cpu", "io", "memory" };

	return names[resource];
}

#endif
