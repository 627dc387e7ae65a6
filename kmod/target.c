// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "target.h"

void wplat_target_deinit(struct wplat_target *target)
{
	for (unsigned int i = 0; i < target->nr_cgroups; i++)
		cgroup_put(target->cgroups[i]);
	for (unsigned int i = 0; i < target->nr_pids; i++)
		put_pid(target->pids[i]);
	kfree(target->pids);
	memset(target, 0, sizeof(*target));
}

/* The most scopes that one thread can be in. */
unsigned int wplat_target_nesting(const struct wplat_target *target)
{
	unsigned int most = 1;

	for (unsigned int i = 0; !target->split && i < target->nr_cgroups; i++) {
		unsigned int around = 0;

		for (unsigned int j = 0; j < target->nr_cgroups; j++)
			around += cgroup_is_descendant(target->cgroups[i], target->cgroups[j]);
		most = max(most, around);
	}
	return most;
}

/* Under WPLAT_SPLIT_CGROUP, the cgroup whose scope the threads of @cgroup count in. */
struct cgroup *wplat_target_split_cgroup(const struct wplat_target *target, struct cgroup *cgroup)
{
	unsigned int base = 0;

	if (!target->split_depth)
		return cgroup;
	for (unsigned int i = 0; i < target->nr_cgroups; i++)
		if (cgroup_is_descendant(cgroup, target->cgroups[i]))
			base = max_t(unsigned int, base, target->cgroups[i]->level);
	return cgroup_ancestor(cgroup, min_t(u64, cgroup->level, (u64)base + target->split_depth));
}
