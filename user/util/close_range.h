/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WPLAT_UTIL_CLOSE_RANGE_H
#define WPLAT_UTIL_CLOSE_RANGE_H

#include <sys/syscall.h>
#include <unistd.h>

#include "util/file.h"

/* From @first to @last inclusive. glibc has no wrapper before 2.34, and a sandbox may refuse. */
static inline void close_descriptors(u32 first, u32 last)
{
	u32_vec all = {};

	if (!syscall(__NR_close_range, first, last, 0))
		return;
	dir_list_numbers("/proc/self/fd", &all);
	vec_for_each(fd, &all)
		if (*fd >= first && *fd <= last)
			close((int)*fd);
	vec_deinit(&all);
}

#endif
