/* SPDX-License-Identifier: GPL-2.0-only */
/* The cgroups that a user names: finding, making and removing them. */
#ifndef WPLAT_CAPTURE_BASE_CGROUPS_H
#define WPLAT_CAPTURE_BASE_CGROUPS_H

#include <sys/types.h>

#include "util/error.h"

struct cgroup {
	char *name; /* its path under the mount, with no leading slash; "/" for the root */
	char *path;
	int fd;
	u64 id;
	char *created; /* the topmost folder that we made, or NULL */
};

/* Where cgroup2 is mounted, or NULL. The caller frees it. */
char *cgroup_find_mount(void);
/* The same for the hierarchy of v1 that has @controller, or with NULL for any. */
char *cgroup_find_v1_mount(const char *controller);
/* Calls @visit for @root and each cgroup below it, with its name and id, parents first. */
typedef void cgroup_visitor(const char *name, u64 id, void *context);
void cgroup_walk(const char *mount, const char *root, cgroup_visitor *visit, void *context);
char *cgroup_child_name(const char *parent, const char *child);

/* A warning, where --per cgroup can only give one scope, for the root. */
struct error *cgroup_check_split(void);
bool cgroup_exists(const char *typed);
struct error *cgroup_init(struct cgroup *cgroup, const char *typed, bool create);
struct error *cgroup_add_process(const struct cgroup *cgroup, pid_t pid);
bool cgroup_contains(const struct cgroup *outer, const char *name);
bool cgroup_was_removed(const struct cgroup *cgroup);
/* Removes what cgroup_init() made. */
struct error *cgroup_deinit(struct cgroup *cgroup);

#endif
