/* SPDX-License-Identifier: GPL-2.0-only */
/* Charging an allocation to another task's memory cgroup. */
#ifndef WPLAT_COMPAT_MEMCG_H
#define WPLAT_COMPAT_MEMCG_H

#include <linux/memcontrol.h>
#include <linux/sched.h>

/* set_active_memcg(), for task context. What that needs in an interrupt is not always exported. */
static inline struct mem_cgroup *wplat_compat_set_active_memcg(struct mem_cgroup *memcg)
{
#ifdef CONFIG_MEMCG
	swap(current->active_memcg, memcg);
#endif
	return memcg;
}

#endif
