// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>
#include <wplat/uapi.h>

#include "capture/base/cgroup_limits.h"
#include "capture/module/defaults.h"
#include "util/file.h"
#include "util/ranges.h"

#define RING_BYTES (512 << 10)
#define RING_BYTES_WITH_STACKS (4 << 20)
#define STACK_BYTES (256 << 10) /* only the part in use is copied */
/* The module allows a quarter. This leaves room for other recordings, and for the workload. */
#define RINGS_SHARE_OF_MEMORY 8
#define TABLES_SHARE_OF_MEMORY 8
#define BYTES_FOR_A_THREAD 1056 /* a little more than the module takes with --off-cpu */

/* The module gives a ring to each of these, online or not. */
static u64 count_present_cpus(void)
{
	auto_free char *text = file_read(NULL, "/sys/devices/system/cpu/present");
	range_vec ranges = {};
	u64 count = 0;

	if (text && ranges_parse(text, &ranges))
		vec_for_each(range, &ranges)
			count += range->last - range->first + 1;
	vec_deinit(&ranges);
	return count ?: (u64)sysconf(_SC_NPROCESSORS_CONF);
}

/* Rings are charged to the recorder's cgroup. */
static u32 ring_pages_that_fit(u32 wanted_bytes)
{
	u64 memory = MIN((u64)sysconf(_SC_PHYS_PAGES), cgroup_own_memory_limit() / getpagesize());
	u64 most = memory / RINGS_SHARE_OF_MEMORY / count_present_cpus();
	u32 pages = wanted_bytes / getpagesize();

	while (pages > 1 && pages > most)
		pages /= 2;
	return pages;
}

/* A small machine cannot have many threads. Their tables are charged to the recorder's cgroup too. */
static u64 threads_that_fit(void)
{
	auto_free char *text = file_read(NULL, "/proc/sys/kernel/threads-max");

	return MIN(strtoull(text ?: "", NULL, 10),
		   cgroup_own_memory_limit() / TABLES_SHARE_OF_MEMORY / BYTES_FOR_A_THREAD);
}

void module_choose_defaults(struct capture_options *options)
{
	u64 possible = threads_that_fit();
	bool dwarf = options->stacks == STACKS_DWARF;

	if (!options->max_threads && possible >= WPLAT_MIN_THREADS &&
	    possible < WPLAT_DEFAULT_THREADS)
		options->max_threads = possible;
	if (!options->ring_pages)
		options->ring_pages =
			ring_pages_that_fit(dwarf ? RING_BYTES_WITH_STACKS : RING_BYTES);
	if (dwarf && !options->stack_bytes)
		options->stack_bytes = STACK_BYTES;
}
