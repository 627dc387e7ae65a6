/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that hold Python interpreters, and which of them a process has mapped. */
#ifndef WPLAT_KMOD_INTERPRETER_H
#define WPLAT_KMOD_INTERPRETER_H

#include <linux/cred.h>
#include <linux/fs.h>
#include <wplat/python.h>

/*
 * A file by its numbers, since a reference would keep its file system from being unmounted. If
 * another file comes to have them, its process has no code object of the expected type.
 */
struct wplat_file_id {
	u64 inode;
	loff_t size;
	dev_t device;
};

struct wplat_interpreter {
	struct wplat_python layout;
	struct wplat_file_id opened;
	struct wplat_file_id mapped; /* in an overlay, the file in its layer */
	/* Whose processes may be read: everyone's, or those of this user and group. */
	bool any_user;
	kuid_t uid;
	kgid_t gid;
};

/* It only grows, under the recording's mutex, and an entry never changes. */
struct wplat_interpreters {
	unsigned int count;
	struct wplat_interpreter at[WPLAT_PYTHON_MAX_FILES];
};

/* What a thread has found out about its process. Only the thread's own CPU uses it. */
struct wplat_interpreter_match {
	const struct wplat_interpreter *interpreter; /* or NULL */
	unsigned long text;			     /* where its layout.text_offset is mapped */
	unsigned long thread_state;		     /* the latest that the thread had, or 0 */
	u32 stamp;				     /* of what ->interpreter was worked out from */
	u16 exec_id;
	/* After a long search, this many chances to repeat it are let go. */
	u8 skip_mappings;
	u8 skip_threads;
};

/* -ENOSPC if the table is full. */
int wplat_interpreter_add(struct wplat_interpreters *table, struct file *file,
			  const struct wplat_python *layout, bool any_user);
/* These two are about the current task, which has an mm. They need interrupts off. */
void wplat_interpreter_update_match(struct wplat_interpreter_match *match,
				    const struct wplat_interpreters *table, bool from_user);
bool wplat_interpreter_may_read(const struct wplat_interpreter *interpreter);

#endif
