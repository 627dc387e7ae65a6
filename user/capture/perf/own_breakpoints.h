/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's uprobe traps in every process that maps its file, and that would include wplat. */
#ifndef WPLAT_CAPTURE_PERF_OWN_BREAKPOINTS_H
#define WPLAT_CAPTURE_PERF_OWN_BREAKPOINTS_H

#include "capture/base/engine.h"

/* Without it, a probe in the C library could be hit by the handling of each of its own hits. */
void own_breakpoints_remove(const struct probe_set *set);

#endif
