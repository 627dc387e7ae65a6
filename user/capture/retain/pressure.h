/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's pressure stall information (PSI) for each scope. */
#ifndef WPLAT_CAPTURE_RETAIN_PRESSURE_H
#define WPLAT_CAPTURE_RETAIN_PRESSURE_H

#include "capture/base/options.h"
#include "capture/retain/retention.h"
#include "util/map.h"

struct pressure {
	const double *limits; /* by resource */
	char *mount;
	char *cgroup; /* the one that stands for every scope, or NULL if each is its own */
	struct map by_scope;
};

/* A resource for which some of a scope's threads were stalled, and for how much of the time. */
struct stall {
	enum pressure_resource resource;
	double percent;
	u64 since;
};

/* Fails if the kernel does not give what @limits need. Follow it with pressure_deinit(). */
struct error *pressure_init(struct pressure *pressure, const double *limits,
			    const struct target *target);
void pressure_deinit(struct pressure *pressure);
/* Returns whether the scope has been over a limit since its last reading, a second or more ago. */
bool pressure_read(struct pressure *pressure, u32 scope, const char *name, struct stall *stall);
/* Forgets the scopes that have not been asked about for a while. */
void pressure_sweep(struct pressure *pressure);

#endif
