/* SPDX-License-Identifier: GPL-2.0-only */
/* How many CPUs the recorded work is allowed: by its affinity, its cpuset, cpu.max and -C. */
#ifndef WPLAT_CAPTURE_SESSION_USABLE_CPUS_H
#define WPLAT_CAPTURE_SESSION_USABLE_CPUS_H

#include "capture/base/batch.h"
#include "capture/base/options.h"

struct usable_cpus {
	const struct capture_options *options;
	struct interner masks; /* each affinity mask that was seen */
	u64_vec cpu_ns;	       /* by mask: how long threads ran under it */
	struct map mask_of;    /* by process: 1 + its latest mask */
	u32_vec exited;	       /* since the last checkpoint, which has their accounts */
	double quota;	       /* by cpu.max, or 0 */
	double written;
};

void usable_cpus_init(struct usable_cpus *usable, const struct capture_options *options);
/* If the batch ends in a checkpoint, it gains an info record with the count. */
void usable_cpus_take(struct usable_cpus *usable, byte_vec *batch);
void usable_cpus_deinit(struct usable_cpus *usable);

#endif
