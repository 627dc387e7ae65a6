/* SPDX-License-Identifier: GPL-2.0-only */
/* The system call that a task is in, read from the registers that it saved on entry. */
#ifndef WPLAT_KMOD_SYSCALL_H
#define WPLAT_KMOD_SYSCALL_H

#include <linux/sched/task_stack.h>
#include <wplat/uapi.h>

/* What a call's arguments say about the thing that it may sleep on. */
enum wplat_syscall_kind {
	WPLAT_SYS_OPAQUE,
	/* The first is a descriptor. */
	WPLAT_SYS_READ,
	WPLAT_SYS_WRITE,
	WPLAT_SYS_CONNECT,
	WPLAT_SYS_FILE,
	WPLAT_SYS_FLOCK,
	WPLAT_SYS_FCNTL,
	WPLAT_SYS_SENDFILE,
	/* The first is a path or, for an _AT, the directory that the second starts from. */
	WPLAT_SYS_OPEN,
	WPLAT_SYS_OPEN_AT,
	WPLAT_SYS_PATH,
	WPLAT_SYS_PATH_AT,
	/* Any of several descriptors can end it. */
	WPLAT_SYS_POLL,
	WPLAT_SYS_SELECT,
	/* The rest. */
	WPLAT_SYS_MAPPING,
	WPLAT_SYS_FUTEX,
	WPLAT_SYS_FUTEX_WAIT,
	WPLAT_SYS_WAIT,
	WPLAT_SYS_WAITID,
	WPLAT_SYS_CLONE,
	WPLAT_SYS_SOCKETCALL,
	WPLAT_SYS_RESTART,
};

struct wplat_syscall {
	s32 number; /* as in struct wplat_call */
	bool compat;
	enum wplat_syscall_kind kind;
};

void wplat_syscalls_init(void);
/* Safe in an NMI. @task is in the kernel, and cannot die meanwhile. */
struct wplat_syscall wplat_syscall_of(struct task_struct *task);
/* The call that restart_syscall() is carrying on. Its arguments are still in the registers. */
struct wplat_syscall wplat_syscall_restarted(struct task_struct *task);
unsigned long wplat_syscall_argument(struct task_struct *task, unsigned int index);

#endif
