/* SPDX-License-Identifier: GPL-2.0-only */
/* What a task's descriptors and mappings refer to. All need interrupts off. */
#ifndef WPLAT_KMOD_DESCRIPTOR_H
#define WPLAT_KMOD_DESCRIPTOR_H

#include <linux/fdtable.h>
#include <linux/sched.h>
#include <wplat/uapi.h>

#include "compat/backports.h"
#include "name.h"

struct sock;

/* A wait's object, as it is being worked out. */
struct wplat_description {
	struct wplat_call call;
	struct wplat_name name;
};

/* Forgets the object, and keeps the system call. */
static inline void wplat_description_clear(struct wplat_description *description)
{
	description->call.object = WPLAT_OBJECT_NONE;
	description->call.id = 0;
	wplat_name_clear(&description->name);
}

/* Each @task is current, or is not running, so it cannot drop its table meanwhile. */
static __always_inline struct file *wplat_descriptor_file(struct task_struct *task, unsigned int fd)
{
	return task->files ? files_lookup_fd_raw(task->files, fd) : NULL;
}

/* The same, but NULL for a file that @task's system call cannot be holding. */
struct file *wplat_descriptor_file_in_use(struct task_struct *task, unsigned int fd);
/* NULL if @file is not a socket. */
const struct sock *wplat_descriptor_socket(struct file *file);
/* @file was found at @fd. Each takes a description with no object, and leaves it so on failure. */
void wplat_descriptor_describe(struct wplat_description *description, struct task_struct *task,
			       unsigned int fd, struct file *file);
/* These two are of the current task. */
void wplat_descriptor_describe_mapping(struct wplat_description *description,
				       unsigned long address);
void wplat_descriptor_describe_path(struct wplat_description *description, int directory,
				    unsigned long address);

#endif
