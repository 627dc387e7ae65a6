/* SPDX-License-Identifier: GPL-2.0-only */
/* All of a process's memory, data included, as /proc lists it. */
#ifndef WPLAT_CAPTURE_BASE_REGIONS_H
#define WPLAT_CAPTURE_BASE_REGIONS_H

#include "util/base.h"

struct region {
	u64 start;
	u64 end;
	/* Of a shared one; otherwise 0. */
	u64 device;
	u64 inode;
	u64 offset;
};

typedef VEC(struct region) region_vec;

/* Leaves them as they were, and returns false, if the process is gone, stuck or not ours to read. */
bool regions_read(region_vec *regions, u32 pid);
const struct region *regions_find(const region_vec *regions, u64 address);

#endif
