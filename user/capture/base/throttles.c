// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/throttles.h"

/* Where one calls another, the caller is the cause. */
static const struct throttle throttles[] = {
	{ "try_to_free_pages", OBJECT_RECLAIM, "memory reclaim" },
	{ "node_reclaim", OBJECT_RECLAIM, "memory reclaim" },
	{ "try_to_compact_pages", OBJECT_RECLAIM, "memory compaction" },
	{ "try_to_free_mem_cgroup_pages", OBJECT_RECLAIM, "memory.max" },
	{ "mem_cgroup_handle_over_high", OBJECT_RECLAIM, "memory.high" },
	{ "reclaim_high", OBJECT_RECLAIM, "memory.high" },
	{ "balance_dirty_pages", OBJECT_IO_THROTTLE, "dirty-page throttling" },
	{ "wbt_wait", OBJECT_IO_THROTTLE, "writeback throttling" },
	{ "blkcg_iolatency_throttle", OBJECT_IO_THROTTLE, "io.latency" },
	{ "ioc_rqos_throttle", OBJECT_IO_THROTTLE, "io.cost" },
	{ "blkcg_maybe_throttle_current", OBJECT_IO_THROTTLE, "io.latency or io.cost" },
};

/* Kernels differ in leading underscores, and compilers add suffixes such as ".isra.0". */
u32 throttle_find(const char *function)
{
	const char *name = function + strspn(function, "_");
	size_t length = strcspn(name, ".+\n");

	for (size_t i = 0; i < ARRAY_SIZE(throttles); i++)
		if (!strncmp(throttles[i].function, name, length) && !throttles[i].function[length])
			return i + 1;
	return 0;
}

const struct throttle *throttle_get(u32 number)
{
	return &throttles[number - 1];
}
