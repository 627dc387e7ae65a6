/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels in watching files. Only for those with CONFIG_FSNOTIFY. */
#ifndef WPLAT_COMPAT_FSNOTIFY_H
#define WPLAT_COMPAT_FSNOTIFY_H

#include <linux/fsnotify_backend.h>

#include "features.h"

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
