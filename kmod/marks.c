// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/slab.h>
#include <wplat/uapi.h>

#include "compat/fsnotify.h"
#include "marks.h"

struct sb_mark {
	struct fsnotify_mark base;
	struct list_head node;
};

void wplat_marks_free_mark(struct fsnotify_mark *mark)
{
	kfree(container_of(mark, struct sb_mark, base));
}

void wplat_marks_free_group(struct fsnotify_group *group)
{
	struct wplat_marks *marks = group->private;

	complete(&marks->group_freed);
}

int wplat_marks_init(struct wplat_marks *marks, const struct fsnotify_ops *ops, u32 mask)
{
	marks->mask = mask;
	marks->count = 0;
	INIT_LIST_HEAD(&marks->all);
	init_completion(&marks->group_freed);
	marks->group = wplat_compat_alloc_group(ops);
	if (IS_ERR(marks->group))
		return PTR_ERR(marks->group);
	marks->group->private = marks;
	return 0;
}

static void remove_mark(struct wplat_marks *marks, struct sb_mark *mark)
{
	list_del(&mark->node);
	marks->count--;
	fsnotify_destroy_mark(&mark->base, marks->group);
	fsnotify_put_mark(&mark->base);
}

static int add_mark(struct wplat_marks *marks, struct super_block *sb)
{
	struct sb_mark *mark;
	int err;

	if (marks->count == WPLAT_MAX_FILE_SYSTEMS)
		return -ENOSPC;
	mark = kmalloc(sizeof(*mark), GFP_KERNEL_ACCOUNT);
	if (!mark)
		return -ENOMEM;
	fsnotify_init_mark(&mark->base, marks->group);
	mark->base.mask = marks->mask;
	err = wplat_compat_add_sb_mark(&mark->base, sb);
	if (err) {
		fsnotify_put_mark(&mark->base);
		return err == -EEXIST ? 0 : err;
	}
	list_add(&mark->node, &marks->all);
	marks->count++;
	return 0;
}

struct walk {
	struct wplat_marks *marks;
	int err;
};

/* The walk holds ->s_umount, so the mark is there before an unmount clears the marks. */
static void visit_sb(struct super_block *sb, void *context)
{
	struct walk *walk = context;

	/* The kernel's own mounts, such as the one behind memfd_create(), have no paths. */
	if (!(sb->s_flags & (SB_KERNMOUNT | SB_NOUSER)))
		walk->err = add_mark(walk->marks, sb) ?: walk->err;
}

/*
 * Marks every file system of a type. Unlike a look-up by path, this holds no mount, so it cannot
 * make an unmount fail, and it asks nothing of a file server.
 */
int wplat_marks_add_type(struct wplat_marks *marks, const char *name)
{
	struct file_system_type *type = get_fs_type(name);
	struct walk walk = { .marks = marks };
	struct sb_mark *mark, *next;

	if (!type)
		return -ENODEV;
	list_for_each_entry_safe(mark, next, &marks->all, node) {
		/* The flag never comes back. A mark that is losing it goes at the next call. */
		if (!(data_race(mark->base.flags) & FSNOTIFY_MARK_FLAG_ATTACHED))
			remove_mark(marks, mark);
	}
	iterate_supers_type(type, visit_sb, &walk);
	module_put(type->owner);
	return walk.err;
}

/* Waits for no grace period, so events that have begun may still reach the handler. */
void wplat_marks_clear(struct wplat_marks *marks)
{
	struct sb_mark *mark, *next;

	list_for_each_entry_safe(mark, next, &marks->all, node)
		remove_mark(marks, mark);
}

/*
 * Each mark holds the group until fsnotify's worker frees it, a grace period after its last event.
 * An unmount can hold a mark for longer than we do, so only the group's end shows that all are
 * gone. The flush then sees the worker out of this module's text.
 */
void wplat_marks_deinit(struct wplat_marks *marks)
{
	wplat_marks_clear(marks);
	fsnotify_put_group(marks->group);
	wait_for_completion(&marks->group_freed);
	fsnotify_wait_marks_destroyed();
}
