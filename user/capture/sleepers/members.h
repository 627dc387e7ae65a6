/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists the threads that are in a target, from /proc and the cgroups' own lists. */
#ifndef WPLAT_CAPTURE_SLEEPERS_MEMBERS_H
#define WPLAT_CAPTURE_SLEEPERS_MEMBERS_H

#include "capture/base/batch.h"
#include "capture/base/options.h"

struct member {
	u32 pid;
	u32 tid;
	u32 own_tid; /* in its own PID namespace */
	char comm[WPLAT_COMM_LEN];
	char state;
	u64 switches; /* how often it has left a CPU */
	u64 seen;     /* a time just before the rest was read */
};

typedef VEC(struct member) member_vec;

/* Adds the processes that the target names, and their present descendants, to a set of pids. */
void members_follow(struct map *followed, const struct target *target);
/* Adds those that are forked later. */
void members_take(struct map *followed, const struct target *target, const byte_vec *batch);
/* Drops those that have gone, and lists the rest. */
void members_prune(struct map *followed, u32_vec *left);
/* Sorted by process. It leaves the target's CPUs out of account. */
void members_list(member_vec *members, const struct target *target, const u32_vec *followed);
/* Whether a thread that was asleep after so many switches has not run since. */
bool members_still_asleep(u32 pid, u32 tid, u64 switches);

#endif
