/* SPDX-License-Identifier: GPL-2.0-only */
/* Closes descriptors that each take the kernel a long time, without holding wplat up. */
#ifndef WPLAT_CAPTURE_PERF_SLOW_CLOSE_H
#define WPLAT_CAPTURE_PERF_SLOW_CLOSE_H

#include "util/base.h"

/* It waits a moment for them. Any that are left then are closed by a process that outlives us. */
void slow_close(const u32_vec *fds);

#endif
