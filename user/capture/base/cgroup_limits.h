/* SPDX-License-Identifier: GPL-2.0-only */
/* The lowest limit on a cgroup and those above it. A process's may be of either version. */
#ifndef WPLAT_CAPTURE_BASE_CGROUP_LIMITS_H
#define WPLAT_CAPTURE_BASE_CGROUP_LIMITS_H

#include "util/base.h"

/* In bytes, or ~0. */
u64 cgroup_own_memory_limit(void);
/* These are in CPUs, or 0 if there is none. */
double cgroup_cpu_limit(const char *name);
double cgroup_process_cpu_limit(u32 pid);

#endif
