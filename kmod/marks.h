/* SPDX-License-Identifier: GPL-2.0-only */
/* An fsnotify group, with a mark on each file system that it watches. */
#ifndef WPLAT_KMOD_MARKS_H
#define WPLAT_KMOD_MARKS_H

#include <linux/completion.h>
#include <linux/fsnotify_backend.h>

/*
 * A mark holds no reference to its file system, and an unmount detaches it. The owner serialises
 * the calls below, and the group's ->private points here.
 */
struct wplat_marks {
	struct fsnotify_group *group;
	u32 mask;
	struct list_head all; /* holds a reference to each mark, attached or not */
	unsigned int count;
	struct completion group_freed;
};

/* For the ->free_mark and ->free_group_priv of the group's operations. */
void wplat_marks_free_mark(struct fsnotify_mark *mark);
void wplat_marks_free_group(struct fsnotify_group *group);

int wplat_marks_init(struct wplat_marks *marks, const struct fsnotify_ops *ops, u32 mask);
int wplat_marks_add_type(struct wplat_marks *marks, const char *name);
void wplat_marks_clear(struct wplat_marks *marks);
void wplat_marks_deinit(struct wplat_marks *marks);

#endif
