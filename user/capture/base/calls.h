/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out what a system call waits for, from its arguments and from /proc. */
#ifndef WPLAT_CAPTURE_BASE_CALLS_H
#define WPLAT_CAPTURE_BASE_CALLS_H

#include "capture/base/syscalls.h"

/*
 * Fills in all that the arguments tell. Returns the descriptor that the call waits on, which is for
 * call_resolve(); or -1.
 */
int call_decode(struct wplat_call *call, int syscall, const u64 args[SYSCALL_NR_ARGS]);
/* For a call whose descriptor has been found to be that kind of object. */
void call_set_object(struct wplat_call *call, enum wplat_object object, u64 inode);
/*
 * Sets the object from the thread's descriptor. Returns its name, for the caller to free, or NULL if
 * it has none; a socket's comes from sockets_name(). It can block, as stall.h describes.
 */
char *call_resolve(struct wplat_call *call, u32 tid, int fd);

#endif
