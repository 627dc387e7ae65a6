/* SPDX-License-Identifier: GPL-2.0-only */
/* From cgroup ids to names, for cgroups that may be gone by the time we ask. */
#ifndef WPLAT_CAPTURE_BASE_CGROUP_NAMES_H
#define WPLAT_CAPTURE_BASE_CGROUP_NAMES_H

#include "util/map.h"

/* In an id that an engine has made up. It tells its name only once, so that is never forgotten. */
#define CGROUP_ID_MADE_UP (1ULL << 62)

struct cgroup_names {
	char *mount;
	struct map by_id;
	u64 scanned;	 /* when */
	u64_vec removed; /* the ids that a sweep did not find, and when that was */
	u64 swept;
	size_t nr_found;
};

/* Unless @live, it knows only what it is told. */
void cgroup_names_init(struct cgroup_names *names, bool live);
void cgroup_names_deinit(struct cgroup_names *names);
void cgroup_names_add(struct cgroup_names *names, u64 id, u64 parent_id, const char *leaf);
/* After the checkpoint at @time: from time to time, forgets cgroups that are long gone. */
void cgroup_names_sweep(struct cgroup_names *names, u64 time);
const char *cgroup_names_get(struct cgroup_names *names, u64 id);

#endif
