// SPDX-License-Identifier: GPL-2.0-only
/*
 * The handler runs in the system call of whoever uses a watched file system. It asks for no
 * permission event, allocates nothing and keeps no reference, so it cannot change that call.
 *
 * A file is named by its device and its path within the file system. d_path() will not do: a
 * rename's event has no mount, and the closes of an exiting task come after it has lost its root.
 */
#include <linux/hash.h>
#include <linux/slab.h>
/* On PREEMPT_RT it needs spinlock.h first, and does not include it. */
#include <linux/local_lock.h>

#include "compat/fsnotify.h"
#include "events.h"
#include "files.h"
#include "marks.h"
#include "membership.h"
#include "recording.h"

#define WRITES (FS_CLOSE_WRITE | FS_CREATE | WPLAT_COMPAT_FS_NEW_NAME)
#define EVENTS (FS_OPEN | WPLAT_COMPAT_FS_OLD_NAME | WRITES)

/* A path is not built in the ring: that takes locks which sleep on PREEMPT_RT. */
struct path_buffer {
	local_lock_t lock;
	char text[PATH_MAX];
};

struct wplat_files {
	struct wplat_recording *rec;
	struct path_buffer __percpu *buffers;
	/* A bit for each hash of an inode that was written. A collision reports a needless read. */
	unsigned long *written;
	struct wplat_marks marks; /* the recording's mutex covers it */
};

/* By number, since the inode may be evicted between the write and the read. */
static unsigned int written_bit(const struct inode *inode)
{
	return hash_64(inode->i_ino ^ ((u64)inode->i_sb->s_dev << 32), WPLAT_WRITTEN_ORDER);
}

static bool wants_reads(const struct wplat_files *files, const struct inode *inode)
{
	return test_bit(written_bit(inode), files->written) ||
	       (files->rec->flags & WPLAT_F_ALL_READS);
}

/* The event does not say how the file was opened, but the inode's counts already include it. */
static bool opened_to_read(const struct inode *inode)
{
	return !inode_is_open_for_write(inode) || wplat_compat_has_readers(inode);
}

static bool current_is_observed(struct wplat_recording *rec)
{
	unsigned long irq;
	bool member;

	if (!wplat_tgid_filter_has(&rec->tgid_filter, current) ||
	    wplat_recording_state(rec) != WPLAT_STATE_RUNNING)
		return false;
	/* Borrowed credentials mean the kernel's own work, such as overlayfs's on its layers. */
	if ((current->flags & PF_KTHREAD) || current_cred() != current_real_cred())
		return false;
	local_irq_save(irq);
	member = wplat_membership_has(rec, current);
	local_irq_restore(irq);
	return member;
}

/* The path of @dentry, or of @child within it. It ends where the PATH_MAX bytes of @text do. */
static char *build_path(char *text, struct dentry *dentry, const struct qstr *child)
{
	char *path, *slash;

	if (!child)
		return dentry_path_raw(dentry, text, PATH_MAX);
	if (child->len > PATH_MAX - sizeof("//"))
		return ERR_PTR(-ENAMETOOLONG);
	slash = text + PATH_MAX - child->len - sizeof("/");
	path = dentry_path_raw(dentry, text, slash + 1 - text);
	if (IS_ERR(path))
		return path;
	*slash = '/';
	memcpy(slash + 1, child->name, child->len);
	text[PATH_MAX - 1] = '\0';
	return IS_ROOT(dentry) ? slash : path;
}

static void report(struct wplat_files *files, struct dentry *dentry, const struct qstr *child,
		   u16 flags)
{
	unsigned long irq;
	const char *path;

	local_lock(&files->buffers->lock);
	path = build_path(this_cpu_ptr(files->buffers)->text, dentry, child);
	local_irq_save(irq);
	if (IS_ERR(path))
		wplat_recording_count_loss(files->rec, WPLAT_LOSS_FILE);
	else
		wplat_event_file(files->rec, dentry->d_sb->s_dev, path, flags);
	local_irq_restore(irq);
	local_unlock(&files->buffers->lock);
}

/* A directory has one dentry, and the system call holds it, so ours is not the last reference. */
static void report_entry(struct wplat_files *files, struct inode *dir, const struct qstr *name,
			 u16 flags)
{
	struct dentry *parent = d_find_any_alias(dir);

	if (parent)
		report(files, parent, name, flags);
	else
		wplat_recording_count_loss(files->rec, WPLAT_LOSS_FILE);
	dput(parent);
}

static int handle_event(struct fsnotify_group *group, u32 mask, const void *data, int data_type,
			struct inode *dir, const struct qstr *name, u32 cookie,
			struct fsnotify_iter_info *iter_info)
{
	struct wplat_files *files = container_of(group->private, struct wplat_files, marks);
	struct dentry *dentry = wplat_compat_event_dentry(data, data_type);
	struct inode *inode = fsnotify_data_inode(data, data_type);

	if (!inode || !S_ISREG(inode->i_mode))
		return 0;
	if (mask & FS_OPEN) {
		if (wants_reads(files, inode) && opened_to_read(inode) &&
		    current_is_observed(files->rec))
			report(files, dentry, NULL, mask & FS_OPEN_EXEC ? WPLAT_FILE_RUN : 0);
		return 0;
	}
	/* A file that was just created has yet to be written. */
	if (((mask & FS_CREATE) && !wplat_compat_is_link(dentry, inode)) || !inode->i_nlink ||
	    !current_is_observed(files->rec))
		return 0;
	if ((mask & WPLAT_COMPAT_FS_OLD_NAME) && wants_reads(files, inode))
		report_entry(files, dir, name, 0);
	if (!(mask & WRITES))
		return 0;
	set_bit(written_bit(inode), files->written);
	if (dentry)
		report(files, dentry, NULL, WPLAT_FILE_WRITTEN);
	else
		report_entry(files, dir, name, WPLAT_FILE_WRITTEN);
	return 0;
}

static const struct fsnotify_ops operations = {
	.handle_event = handle_event,
	.free_mark = wplat_marks_free_mark,
	.free_group_priv = wplat_marks_free_group,
};

static void free_files(struct wplat_files *files)
{
	free_percpu(files->buffers);
	kvfree(files->written);
	kfree(files);
}

int wplat_files_create(struct wplat_recording *rec)
{
	struct wplat_files *files = kzalloc(sizeof(*files), GFP_KERNEL_ACCOUNT);
	unsigned int number;

	if (!files)
		return -ENOMEM;
	files->rec = rec;
	files->written = kvzalloc(WPLAT_WRITTEN_BYTES, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	files->buffers = alloc_percpu_gfp(struct path_buffer, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!files->written || !files->buffers ||
	    wplat_marks_init(&files->marks, &operations, EVENTS)) {
		free_files(files);
		return -ENOMEM;
	}
	for_each_possible_cpu(number)
		local_lock_init(&per_cpu_ptr(files->buffers, number)->lock);
	rec->files = files;
	return 0;
}

int wplat_files_watch(struct wplat_recording *rec, const char *fs_type)
{
	lockdep_assert_held(&rec->mutex);
	return wplat_marks_add_type(&rec->files->marks, fs_type);
}

void wplat_files_stop(struct wplat_recording *rec)
{
	lockdep_assert_held(&rec->mutex);
	wplat_marks_clear(&rec->files->marks);
}

/* Waits for a grace period, after which no handler is running for @rec. */
void wplat_files_destroy(struct wplat_recording *rec)
{
	wplat_marks_deinit(&rec->files->marks);
	free_files(rec->files);
	rec->files = NULL;
}
