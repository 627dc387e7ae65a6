/* SPDX-License-Identifier: GPL-2.0-only */
/* One thing that a scope's threads are held up by. Each name is NAME_UNKNOWN unless it is known. */
#ifndef WPLAT_ANALYSIS_SERVICE_BOTTLENECK_H
#define WPLAT_ANALYSIS_SERVICE_BOTTLENECK_H

#include "analysis/model/holders.h"
#include "analysis/service/call_sites.h"

#define MAX_BOTTLENECK_STEPS 3
#define MAX_DEADLOCK_LINKS 8
#define MAX_WAITING_STAGES 3

enum bottleneck_kind {
	BOTTLENECK_NONE,
	BOTTLENECK_DEADLOCK,
	BOTTLENECK_LOCK,
	BOTTLENECK_GIL,
	BOTTLENECK_SLOW_DISK,
	BOTTLENECK_FREQUENT_IO, /* the disk is quick, and is waited for often */
	BOTTLENECK_THROTTLED_IO,
	BOTTLENECK_RECLAIM,
	BOTTLENECK_NEIGHBOUR,
	BOTTLENECK_CPU_MAX,
	BOTTLENECK_STAGE,
	NR_BOTTLENECK_KINDS
};

/* What a thread spent most of some time on. */
struct occupation {
	enum activity_state state;
	u32 syscall; /* these two if it was blocked */
	u32 object;
	struct call_site site;
};

/* A thread of a deadlock. The next one has the object that it waits for. */
struct deadlock_link {
	u32 tid;
	u32 comm;
	u32 object;
	enum wait_object_kind object_kind;
	struct call_site site;
};

struct deadlock {
	struct deadlock_link links[MAX_DEADLOCK_LINKS + 1]; /* the last is only a holder */
	u32 length;					    /* of the whole cycle */
	u64 since;
};

/* A pool of threads that other pools wait for. */
struct stage {
	u32 threads;
	u32 threads_needed;   /* to keep up with the busiest of the others, or 0 */
	double busy;	      /* the part of its time in which it waited for no work */
	double others_demand; /* the most of that among the others, less their waits for a CPU */
	u32 waiters[MAX_WAITING_STAGES];
	u32 nr_waiters;
};

struct bottleneck {
	enum bottleneck_kind kind;
	u32 place;
	/* Its share of the elapsed time: each moment is divided among the threads that had work. */
	u64 wall_ns;
	u64 waited_ns; /* added up over the threads */
	u64 count;     /* of the waits for it */
	u64 mean_ns;
	u32 steps[MAX_BOTTLENECK_STEPS];
	u32 nr_steps;
	/* Each of these is the one with the most time. */
	u32 waiter;
	u32 syscall;
	u32 object; /* a lock, a file, a limit, or the cgroup under cpu.max */
	enum wait_object_kind object_kind;
	u32 culprit; /* a holder, a neighbour or a stage */
	double waiter_part;
	double object_part;
	double culprit_part;
	struct occupation occupation; /* of a holder or a stage */
	/* Those who waited for a lock, while its holder was held up by this. It is in the totals. */
	u32 lock;
	u64 behind_lock_ns;
	union {
		struct deadlock deadlock;
		struct stage stage;
	};
};

typedef VEC(struct bottleneck) bottleneck_vec;

#endif
