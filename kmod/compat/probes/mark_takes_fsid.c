// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fsnotify_backend.h>

static inline int probe(struct fsnotify_mark *mark)
{
	return fsnotify_add_mark(mark, NULL, FSNOTIFY_OBJ_TYPE_SB, 0, NULL);
}
