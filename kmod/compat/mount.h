/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every exported way up from a mount can take mount_lock, which no probe may wait for. So this
 * repeats the start of the private struct mount, and path.c checks it against follow_up().
 */
#ifndef WPLAT_COMPAT_MOUNT_H
#define WPLAT_COMPAT_MOUNT_H

#include <linux/mount.h>
#include <linux/path.h>
#include <linux/uaccess.h>

struct wplat_compat_mount {
	struct hlist_node hash;
	struct wplat_compat_mount *parent;
	struct dentry *mountpoint;
	struct vfsmount mnt;
};

/* Where @mnt is mounted. A namespace's first mount is mounted on its own root. */
static inline bool wplat_compat_mountpoint(struct vfsmount *mnt, struct path *above)
{
	struct wplat_compat_mount *mount = container_of(mnt, struct wplat_compat_mount, mnt);
	struct wplat_compat_mount *parent;

	if (get_kernel_nofault(parent, &mount->parent) ||
	    get_kernel_nofault(above->dentry, &mount->mountpoint))
		return false;
	above->mnt = &parent->mnt;
	return true;
}

#endif
