/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a target in the terms that perf_event_open() has: tasks, cgroups and CPUs. */
#ifndef WPLAT_CAPTURE_SESSION_COUNTER_SITES_H
#define WPLAT_CAPTURE_SESSION_COUNTER_SITES_H

#include "capture/base/options.h"

struct counter_site {
	enum {
		SITE_CPU,
		SITE_CGROUP,
		SITE_THREAD,
		SITE_FAMILY, /* a thread and all that it starts */
	} kind;
	int subject; /* a thread, a cgroup's descriptor, or -1 */
	int cpu;     /* or -1 for any */
	u32 scope;
};

typedef VEC(struct counter_site) counter_site_vec;

/*
 * A split target is counted as one, in scope 0. With @by_thread, a cgroup or the machine is stood
 * in for by the threads that it has now.
 */
void counter_sites_find(const struct target *target, bool by_thread, counter_site_vec *sites);
u32 counter_sites_nr_scopes(const struct target *target);

#endif
