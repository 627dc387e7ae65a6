/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes each wait object, and each system call's name, once in a file. */
#ifndef WPLAT_CAPTURE_RECORDER_WAIT_OBJECTS_H
#define WPLAT_CAPTURE_RECORDER_WAIT_OBJECTS_H

#include "capture/recorder/recent.h"
#include "store/writer.h"

/* Set ->writer, and leave the rest zero. */
struct wait_objects {
	struct writer *writer;
	bool with_keys; /* by which a reader joins segments */
	struct recent ids;
	u32 count;
	u32 overflow
		[NR_OBJECT_KINDS]; /* what stands for a kind's new objects, once the file is full */
	struct map syscalls;	   /* by number and table: a string */
};

void wait_objects_deinit(struct wait_objects *objects);
/* @key tells things of one kind apart. Returns 0 if this one is still to be added. */
u32 wait_objects_find(struct wait_objects *objects, enum wait_object_kind kind, u64 key);
u32 wait_objects_add(struct wait_objects *objects, enum wait_object_kind kind, u64 key,
		     const char *name);
/* For a thing that is known by its name and by a @number, such as its inode's. */
u32 wait_objects_named(struct wait_objects *objects, enum wait_object_kind kind, u64 number,
		       const char *name);
/* For any object but a futex or a child. 0 if the call has none. */
u32 wait_objects_of_call(struct wait_objects *objects, const struct wplat_call *call,
			 const char *name);
/* A string, or 0. */
u32 wait_objects_syscall(struct wait_objects *objects, const struct wplat_call *call);

#endif
