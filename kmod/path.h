/* SPDX-License-Identifier: GPL-2.0-only */
/* Paths, for contexts in which d_path() cannot be called. All need interrupts off. */
#ifndef WPLAT_KMOD_PATH_H
#define WPLAT_KMOD_PATH_H

#include "name.h"

struct dentry;
struct path;
struct task_struct;

void wplat_paths_init(void);
/*
 * Each puts more in front of @name, and returns false if what it followed had changed under it.
 * A path is as @task sees it. One whose start cannot be given begins with "...".
 */
bool wplat_path_prepend(struct wplat_name *name, const struct path *path, struct task_struct *task);
bool wplat_path_prepend_dentry(struct wplat_name *name, const struct dentry *dentry);
/* The current task's own string, without any leading "./". @name must be empty. */
bool wplat_path_copy_from_user(struct wplat_name *name, unsigned long address);

#endif
