/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels in watching files. Only for those with CONFIG_FSNOTIFY. */
#ifndef WPLAT_COMPAT_FSNOTIFY_H
#define WPLAT_COMPAT_FSNOTIFY_H

#include <linux/fsnotify_backend.h>

#include "features.h"

static inline struct fsnotify_group *wplat_compat_alloc_group(const struct fsnotify_ops *ops)
{
#ifdef FSNOTIFY_GROUP_USER
	return fsnotify_alloc_group(ops, FSNOTIFY_GROUP_USER);
#else
	return fsnotify_alloc_group(ops);
#endif
}

#ifdef FS_RENAME

/* The events that give a renamed file's old name, and its new one. */
#define WPLAT_COMPAT_FS_OLD_NAME FS_RENAME
#define WPLAT_COMPAT_FS_NEW_NAME FS_RENAME

/* NULL if the event has only a directory and a name. */
static inline struct dentry *wplat_compat_event_dentry(const void *data, int type)
{
	return fsnotify_data_dentry(data, type);
}

/* Whether an FS_CREATE is for a hard link. Only those come with no dentry. */
static inline bool wplat_compat_is_link(const struct dentry *dentry, const struct inode *inode)
{
	return !dentry;
}

#else

#define WPLAT_COMPAT_FS_OLD_NAME FS_MOVED_FROM
#define WPLAT_COMPAT_FS_NEW_NAME FS_MOVED_TO

static inline struct dentry *wplat_compat_event_dentry(const void *data, int type)
{
	const struct path *path = fsnotify_data_path(data, type);

	return path ? path->dentry : NULL;
}

/* This misses only an empty O_TMPFILE that is given its first name. */
static inline bool wplat_compat_is_link(const struct dentry *dentry, const struct inode *inode)
{
	return inode->i_nlink > 1 || i_size_read(inode);
}

#endif

static inline int wplat_compat_add_sb_mark(struct fsnotify_mark *mark, struct super_block *sb)
{
#if defined(WPLAT_HAVE_MARK_TAKES_FSID)
	return fsnotify_add_mark(mark, &sb->s_fsnotify_marks, FSNOTIFY_OBJ_TYPE_SB, 0, NULL);
#elif defined(WPLAT_HAVE_MARK_TAKES_CONNECTOR)
	return fsnotify_add_mark(mark, &sb->s_fsnotify_marks, FSNOTIFY_OBJ_TYPE_SB, 0);
#else
	return fsnotify_add_mark(mark, sb, FSNOTIFY_OBJ_TYPE_SB, 0);
#endif
}

/* Whether some descriptor has @inode open for reading alone. False where nothing counts those. */
static inline bool wplat_compat_has_readers(const struct inode *inode)
{
#if defined(CONFIG_IMA) || defined(CONFIG_FILE_LOCKING)
	return atomic_read(&inode->i_readcount);
#else
	return false;
#endif
}

#endif
