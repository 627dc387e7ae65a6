// SPDX-License-Identifier: GPL-2.0-only
/*
 * No reference is taken, since the last one cannot be dropped under the scheduler's lock, and
 * dropping it later would put off a close() that some other thread is waiting to see.
 *
 * A struct file stays one until a grace period has passed, though it can be reused. What it points
 * to can be freed at once, as a pipe's inode is. So all that is read without faults, into a buffer
 * of our own, and is believed only if the file is afterwards still where it was found.
 */
#include <linux/fs_struct.h>
#include <linux/magic.h>
#include <net/sock.h>

#include "compat/compat.h"
#include "descriptor.h"
#include "path.h"
#include "socket.h"

struct file *wplat_descriptor_file_in_use(struct task_struct *task, unsigned int fd)
{
	struct file *file = wplat_descriptor_file(task, fd);

	/* A call takes a reference of its own if another thread could close the descriptor. */
	if (file && atomic_read(&task->files->count) > 1 && file_count(file) < 2)
		return NULL;
	return file;
}

/* 0 if it cannot be read. */
static unsigned long magic_of(const struct inode *inode)
{
	struct super_block *sb;
	unsigned long magic;

	if (get_kernel_nofault(sb, &inode->i_sb) || get_kernel_nofault(magic, &sb->s_magic))
		return 0;
	return magic;
}

static const struct sock *sock_of(struct inode *inode)
{
	struct sock *sk;

	return get_kernel_nofault(sk, &SOCKET_I(inode)->sk) ? NULL : sk;
}

const struct sock *wplat_descriptor_socket(struct file *file)
{
	struct inode *inode = READ_ONCE(file->f_inode);

	return magic_of(inode) == SOCKFS_MAGIC ? sock_of(inode) : NULL;
}

static enum wplat_object name_by_path(struct wplat_name *name, struct task_struct *task,
				      const struct inode *inode, const struct path *path)
{
	umode_t mode;

	if (get_kernel_nofault(mode, &inode->i_mode) || !wplat_path_prepend(name, path, task))
		return WPLAT_OBJECT_NONE;
	if (S_ISFIFO(mode))
		return WPLAT_OBJECT_PIPE;
	return S_ISCHR(mode) ? WPLAT_OBJECT_OTHER : WPLAT_OBJECT_FILE;
}

static enum wplat_object name_file(struct wplat_name *name, struct task_struct *task,
				   struct file *file, struct inode *inode)
{
	/* It changes only if the file is reused, which the caller looks for afterwards. */
	struct path path = data_race(file->f_path);

	switch (magic_of(inode)) {
	case PIPEFS_MAGIC:
		return WPLAT_OBJECT_PIPE;
	case SOCKFS_MAGIC:
		/* One of another protocol goes without a name. */
		wplat_socket_name(name, sock_of(inode), WPLAT_SOCKET_OWN);
		return WPLAT_OBJECT_SOCKET;
	case ANON_INODE_FS_MAGIC:
		if (!wplat_path_prepend_dentry(name, path.dentry))
			return WPLAT_OBJECT_NONE;
		wplat_name_prepend(name, "anon_inode:");
		return WPLAT_OBJECT_OTHER;
	default:
		return name_by_path(name, task, inode, &path);
	}
}

/* The caller goes on to check that @file is still where it was found. */
static bool describe_file(struct wplat_description *description, struct task_struct *task,
			  struct file *file)
{
	struct inode *inode = READ_ONCE(file->f_inode);
	typeof(inode->i_ino) number;

	if (get_kernel_nofault(number, &inode->i_ino))
		return false;
	description->call.id = number;
	description->call.object = name_file(&description->name, task, file, inode);
	/* Pairs with the barrier in the last fput(), which comes after the file was taken out. */
	smp_rmb();
	return description->call.object && READ_ONCE(file->f_inode) == inode;
}

void wplat_descriptor_describe(struct wplat_description *description, struct task_struct *task,
			       unsigned int fd, struct file *file)
{
	if (!describe_file(description, task, file) || wplat_descriptor_file(task, fd) != file)
		wplat_description_clear(description);
}

void wplat_descriptor_describe_mapping(struct wplat_description *description, unsigned long address)
{
	struct file *file = current->mm ? wplat_compat_mapped_file(current->mm, address) : NULL;

	if (file && (!describe_file(description, current, file) ||
		     wplat_compat_mapped_file(current->mm, address) != file))
		wplat_description_clear(description);
}

static bool prepend_directory(struct wplat_name *name, int fd)
{
	struct file *file = wplat_descriptor_file(current, fd);
	struct path path;

	if (!file && (fd != AT_FDCWD || !current->fs))
		return false;
	/* Another thread's chdir() can tear it, which at worst gives a path with a wrong start. */
	path = data_race(file ? file->f_path : current->fs->pwd);
	if (*name->text)
		wplat_name_prepend(name, "/");
	return wplat_path_prepend(name, &path, current) &&
	       wplat_descriptor_file(current, fd) == file;
}

/* The look-up is the kernel's own business, so links stay as they are and the inode is unknown. */
void wplat_descriptor_describe_path(struct wplat_description *description, int directory,
				    unsigned long address)
{
	struct wplat_name *name = &description->name;

	if (wplat_path_copy_from_user(name, address) &&
	    (*name->text == '/' || prepend_directory(name, directory)))
		description->call.object = WPLAT_OBJECT_FILE;
	else
		wplat_description_clear(description);
}
