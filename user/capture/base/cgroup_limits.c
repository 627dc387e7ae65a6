// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/base/cgroup_limits.h"
#include "capture/base/cgroups.h"
#include "util/file.h"
#include "util/proc.h"

#define NO_LIMIT (~0ULL)

typedef u64 limit_reader(const char *folder);

/* For none, v2 says "max" and v1 says -1. */
static u64 parse_limit(const char *text)
{
	return text && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : NO_LIMIT;
}

static u64 read_bytes(const char *folder)
{
	auto_free char *text = file_read(NULL, "%s/memory.max", folder) ?:
				       file_read(NULL, "%s/memory.limit_in_bytes", folder);

	return parse_limit(text);
}

/* CPU time per second. v2 has "QUOTA PERIOD" in one file. */
static u64 read_quota(const char *folder)
{
	auto_free char *text = file_read(NULL, "%s/cpu.max", folder) ?:
				       file_read(NULL, "%s/cpu.cfs_quota_us", folder);
	auto_free char *v1_period = file_read(NULL, "%s/cpu.cfs_period_us", folder);
	const char *period = v1_period ?: text ? strchr(text, ' ') : NULL;
	u64 quota = parse_limit(text);

	return quota == NO_LIMIT || !period ? NO_LIMIT :
					      scale(NS_PER_S, quota, strtoull(period, NULL, 10));
}

static u64 least_limit(const char *mount, const char *name, limit_reader *read_limit)
{
	u64 least = NO_LIMIT;

	/* In a container, the mount's root can have a limit too. */
	for (size_t length = mount && name ? strlen(name) + 1 : 0; length--;) {
		if (!length || !name[length] || name[length] == '/') {
			auto_free char *folder = xformat("%s/%.*s", mount, (int)length, name);
			u64 limit = read_limit(folder);

			least = MIN(least, limit);
		}
	}
	return least;
}

/* Each line is "NUMBER:CONTROLLER,...:PATH". */
static char *read_v1_name(u32 pid, const char *controller)
{
	auto_free char *text = file_read(NULL, "/proc/%u/cgroup", pid);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		char *controllers;

		strsep(&line, ":");
		controllers = strsep(&line, ":");
		for (char *each; line && (each = strsep(&controllers, ","));)
			if (!strcmp(each, controller))
				return xformat("%s", line);
	}
	return NULL;
}

static u64 process_limit(u32 pid, const char *controller, limit_reader *read_limit)
{
	auto_free char *v1_name = read_v1_name(pid, controller);
	auto_free char *v2_name = v1_name ? NULL : proc_read_cgroup(pid);
	auto_free char *mount = v1_name ? cgroup_find_v1_mount(controller) : cgroup_find_mount();

	return least_limit(mount, v1_name ?: v2_name, read_limit);
}

static double in_cpus(u64 quota)
{
	return quota == NO_LIMIT ? 0 : ratio(quota, NS_PER_S);
}

u64 cgroup_own_memory_limit(void)
{
	return process_limit(getpid(), "memory", read_bytes);
}

double cgroup_cpu_limit(const char *name)
{
	auto_free char *mount = cgroup_find_mount();

	return in_cpus(least_limit(mount, name, read_quota));
}

double cgroup_process_cpu_limit(u32 pid)
{
	return in_cpus(process_limit(pid, "cpu", read_quota));
}
