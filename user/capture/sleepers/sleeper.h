/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads what sleeping threads are in the middle of, without stopping them. */
#ifndef WPLAT_CAPTURE_SLEEPERS_SLEEPER_H
#define WPLAT_CAPTURE_SLEEPERS_SLEEPER_H

#include "capture/base/regions.h"
#include "capture/base/syscalls.h"
#include "capture/sleepers/members.h"

struct sleeper {
	struct member member;
	bool again; /* this sleep has been read before, so its stack is not wanted */
	/* What is read. Without the right to trace the thread, that is only the next three. */
	bool awake;
	u32 cpu;
	u32 throttle;
	u64 read; /* a time just after */
	struct wplat_call call;
	int fd;
	char *name; /* of the call's object, or NULL */
	u64 args[SYSCALL_NR_ARGS];
	u64 sp; /* 0 if the registers are not known */
	u64 pc;
	byte_vec stack;
	/* If its futex is part of a mutex or of an rwlock: the holder, in its own PID namespace. */
	u32 mutex_owner;
	u32 rwlock_writer;
};

typedef VEC(struct sleeper) sleeper_vec;

/*
 * They are all of one process, whose @regions these are. If that is stuck, they are left as
 * sleeping in no known call.
 */
void sleepers_read(sleeper_vec *sleepers, const region_vec *regions, u32 stack_bytes);
/* Leaves none. */
void sleepers_deinit(sleeper_vec *sleepers);

#endif
