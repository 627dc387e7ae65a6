/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * <linux/perf_event.h>, with what it has gained since 5.10. A tool built on old headers must still
 * use a new kernel, and read a perf.data from one.
 */
#ifndef WPLAT_UTIL_PERF_ABI_H
#define WPLAT_UTIL_PERF_ABI_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

/* The preprocessor cannot see enumerators, so these hide the header's own. */
#define PERF_COUNT_SW_CGROUP_SWITCHES 11
#define PERF_SAMPLE_DATA_PAGE_SIZE (1U << 22)
#define PERF_SAMPLE_CODE_PAGE_SIZE (1U << 23)
#define PERF_SAMPLE_WEIGHT_STRUCT (1U << 24)

#ifndef PERF_SAMPLE_WEIGHT_TYPE
#define PERF_SAMPLE_WEIGHT_TYPE (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
#endif
#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#endif
#ifndef PERF_MEM_SNOOPX_PEER
#define PERF_MEM_SNOOPX_PEER 2
#endif
#ifndef PERF_MEM_BLK_SHIFT
#define PERF_MEM_BLK_SHIFT 40
#endif
#ifndef PERF_MEM_HOPS_SHIFT
#define PERF_MEM_HOPS_SHIFT 43
#define PERF_MEM_HOPS_0 1
#endif

/* The newer bit-fields of struct perf_event_attr, by their places in its word of flags. */
enum perf_attr_flag {
	PERF_ATTR_BUILD_ID = 34,
	PERF_ATTR_REMOVE_ON_EXEC = 36,
};

/* Returns whether the flag was set before. */
static inline bool perf_attr_set_flag(struct perf_event_attr *attr, enum perf_attr_flag flag,
				      bool value)
{
	size_t flags = offsetof(struct perf_event_attr, read_format) + sizeof(attr->read_format);
	unsigned char *byte = (unsigned char *)attr + flags + flag / 8, bit = 1 << flag % 8;
	bool before = *byte & bit;

	*byte = value ? *byte | bit : *byte & ~bit;
	return before;
}

#endif
