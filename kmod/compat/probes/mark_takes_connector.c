// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fsnotify_backend.h>

static inline int probe(struct fsnotify_mark *mark, struct super_block *sb)
{
	return fsnotify_add_mark(mark, &sb->s_fsnotify_marks, FSNOTIFY_OBJ_TYPE_SB, 0);
}
