// SPDX-License-Identifier: GPL-2.0-only
/*
 * d_path() falls back on rename_lock and mount_lock, whose holders wake tasks and take interrupts.
 * This walk takes no lock and no reference, and every read of it may fail. During a rename it can
 * give a mixture of the old path and the new.
 */
#include <linux/fs_struct.h>
#include <linux/namei.h>

#include "compat/arch.h"
#include "compat/mount.h"
#include "path.h"

/* Of directories and mounts. It bounds the time for which the scheduler's lock is held. */
#define MAX_STEPS 64
#define ELLIPSIS "..."

static bool crosses_mounts __ro_after_init;

void __init wplat_paths_init(void)
{
	struct path truth, guess;
	bool readable;

	get_fs_root(current->fs, &truth);
	readable = wplat_compat_mountpoint(truth.mnt, &guess);
	if (follow_up(&truth))
		crosses_mounts = readable && path_equal(&guess, &truth);
	else
		crosses_mounts =
			readable && guess.mnt == truth.mnt && guess.dentry == truth.mnt->mnt_root;
	path_put(&truth);
	if (!crosses_mounts)
		pr_notice("the paths of waits will start at their mount points\n");
}

/* Leaves room for a slash and an ellipsis. */
static int prepend_component(struct wplat_name *name, const struct dentry *dentry)
{
	struct qstr component;

	if (get_kernel_nofault(component, &dentry->d_name))
		return -EFAULT;
	if (component.len + sizeof(ELLIPSIS) > wplat_name_room(name))
		return -ENAMETOOLONG;
	name->text -= component.len;
	/* A rename sets the pointer and the length one after the other. */
	if (copy_from_kernel_nofault(name->text, component.name, component.len) ||
	    memchr(name->text, '\0', component.len))
		return -EFAULT;
	return 0;
}

bool wplat_path_prepend_dentry(struct wplat_name *name, const struct dentry *dentry)
{
	return !prepend_component(name, dentry);
}

/* Moves @at up by one directory or mount. Returns 1 if there is none above it. */
static int step_up(struct wplat_name *name, struct path *at)
{
	struct vfsmount *mnt = at->mnt;
	struct dentry *root, *parent;
	int err;

	if (get_kernel_nofault(root, &mnt->mnt_root))
		return -EFAULT;
	if (at->dentry == root) {
		if (!crosses_mounts)
			return -ENAMETOOLONG;
		return wplat_compat_mountpoint(mnt, at) ? at->mnt == mnt : -EFAULT;
	}
	if (get_kernel_nofault(parent, &at->dentry->d_parent))
		return -EFAULT;
	err = prepend_component(name, at->dentry);
	if (err)
		return err;
	wplat_name_prepend(name, "/");
	/* A file that is in no directory, such as a memfd, is its own parent. */
	if (parent == at->dentry)
		return 1;
	at->dentry = parent;
	return 0;
}

/* Only @task can drop its ->fs, and it is not doing so: it is current, or is not running. */
bool wplat_path_prepend(struct wplat_name *name, const struct path *path, struct task_struct *task)
{
	struct path at = *path, root = {};
	int status = 0;

	if (task->fs)
		root = data_race(task->fs->root); /* only compared */
	for (int steps = 0; !status && !path_equal(&at, &root); steps++)
		status = steps < MAX_STEPS ? step_up(name, &at) : -ENAMETOOLONG;
	if (status == -ENAMETOOLONG)
		wplat_name_prepend(name, ELLIPSIS);
	else if (!*name->text)
		wplat_name_prepend(name, "/");
	return status != -EFAULT;
}

bool wplat_path_copy_from_user(struct wplat_name *name, unsigned long address)
{
	size_t room = name->size - sizeof(ELLIPSIS), done = 0;
	const char *start = name->buffer, *end = NULL;

	while (!end) {
		size_t part = min(room - done, PAGE_SIZE - offset_in_page(address + done));

		if (!part || !wplat_arch_read_user(name->buffer + done, address + done, part))
			return false;
		end = memchr(name->buffer + done, '\0', part);
		done += part;
	}
	while (str_has_prefix(start, "./") && start[2] != '/')
		start += 2;
	name->text = memmove(name->text - (end - start), start, end - start);
	return true;
}
