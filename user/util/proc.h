/* SPDX-License-Identifier: GPL-2.0-only */
/* What /proc says of a task. */
#ifndef WPLAT_UTIL_PROC_H
#define WPLAT_UTIL_PROC_H

#include "util/base.h"

struct proc_status {
	char comm[16];
	char state;
	bool ended; /* a zombie with no other thread left */
	u32 tgid;
	u32 own_tgid; /* in its own PID namespace */
	u32 parent;
	u32 uid;
};

/* @tid may be any thread's. Returns false if there is no such task. */
bool proc_read_status(u32 tid, struct proc_status *status);
bool proc_is_alive(u32 tid);
/*
 * When the first thread exits, its folder loses the process's memory, files and root. Returns
 * another thread whose folder has them, or 0 if there is none or the first is running.
 */
u32 proc_surviving_thread(u32 pid);
/* Its cgroup v2 path with no leading slash, or "/". NULL if it has none. The caller frees it. */
char *proc_read_cgroup(u32 tid);

#endif
