// SPDX-License-Identifier: GPL-2.0-only
#include <sys/sysinfo.h>
#include <unistd.h>

#include "capture/session/counter_sites.h"
#include "util/file.h"
#include "util/proc.h"

#define MAX_GENERATIONS 1024 /* ids that are reused while we read could make a loop */

struct finder {
	const struct target *target;
	bool by_thread;
	counter_site_vec *sites;
};

u32 counter_sites_nr_scopes(const struct target *target)
{
	return target->split ? 1 : MAX(target->cgroups.count, 1);
}

static void add(const struct finder *finder, struct counter_site site)
{
	const struct target *target = finder->target;
	size_t everywhere = site.kind >= SITE_THREAD ? 0 : get_nprocs_conf();
	size_t count = target->cpus.count ?: everywhere;

	for (size_t i = 0; i < count; i++) {
		site.cpu = (int)(target->cpus.count ? target->cpus.at[i] : i);
		*vec_push(finder->sites) = site;
	}
	site.cpu = -1;
	if (!count)
		*vec_push(finder->sites) = site;
}

static bool is_among(const u32_vec *ids, u32 id)
{
	vec_for_each(known, ids)
		if (*known == id)
			return true;
	return false;
}

static bool is_followed(const struct target *target, u32 pid)
{
	struct proc_status status;

	if (pid == (u32)target->command)
		return true;
	for (int i = 0; target->pids.count && pid && i < MAX_GENERATIONS; i++) {
		if (is_among(&target->pids, pid))
			return true;
		pid = proc_read_status(pid, &status) ? status.parent : 0;
	}
	return false;
}

static void add_thread(const struct finder *finder, u32 tid, bool family)
{
	const struct target *target = finder->target;
	auto_free char *cgroup = target->cgroups.count ? proc_read_cgroup(tid) : NULL;
	struct counter_site site = { .kind = SITE_FAMILY, .subject = (int)tid };
	struct proc_status status;
	bool in_cgroup = false;

	if (target->by_user && (!proc_read_status(tid, &status) || status.uid != target->uid))
		return;
	for (u32 i = 0; cgroup && i < target->cgroups.count; i++) {
		if (!cgroup_contains(&target->cgroups.at[i], cgroup))
			continue;
		site.scope = target->split ? 0 : i;
		if (finder->by_thread && !(target->split && in_cgroup))
			add(finder, site);
		in_cgroup = true;
	}
	site.kind = family ? SITE_FAMILY : SITE_THREAD;
	if (!in_cgroup && (family || is_among(&target->tids, tid)))
		add(finder, site);
}

static void add_process(const struct finder *finder, u32 pid)
{
	const struct target *target = finder->target;
	auto_free char *folder = xformat("/proc/%u/task", pid);
	bool family = target->machine || is_followed(target, pid);
	u32_vec tids = {};

	if (pid != (u32)getpid() && (family || target->tids.count || finder->by_thread))
		dir_list_numbers(folder, &tids);
	vec_for_each(tid, &tids)
		add_thread(finder, *tid, family);
	vec_deinit(&tids);
}

void counter_sites_find(const struct target *target, bool by_thread, counter_site_vec *sites)
{
	const struct finder *finder = &(struct finder){ target, by_thread, sites };
	u32_vec pids = {};

	if (target->machine && !by_thread)
		add(finder, (struct counter_site){ .kind = SITE_CPU, .subject = -1 });
	for (u32 i = 0; !by_thread && i < target->cgroups.count; i++)
		if (!target->split || !target_cgroup_is_nested(target, &target->cgroups.at[i]))
			add(finder, (struct counter_site){ .kind = SITE_CGROUP,
							   .subject = target->cgroups.at[i].fd,
							   .scope = target->split ? 0 : i });
	if (target->pids.count || target->tids.count || by_thread)
		dir_list_numbers("/proc", &pids);
	else if (target->command)
		add_thread(finder, target->command, true);
	vec_for_each(pid, &pids)
		add_process(finder, *pid);
	vec_deinit(&pids);
}
