/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder remembers of each thread, for the sake of its waits. */
#ifndef WPLAT_CAPTURE_RECORDER_THREADS_H
#define WPLAT_CAPTURE_RECORDER_THREADS_H

#include "store/format.h"
#include "util/map.h"

/* A sleep as /proc showed it. */
struct sleep {
	u64 since; /* as in a struct record_sleeper, like the next two */
	u64 seen;
	u64 ran_after;
	u64 over; /* when it was found to have ended, or 0 */
	u32 cpu;
	char *cgroup;
	enum wait_object_kind lock; /* if it is on a futex */
	struct wait wait;	    /* what it was for, and its stack */
	/* With segments, each of which names these anew. */
	struct record_sleeper *record;
	char holder[WPLAT_COMM_LEN];
};

/* A thread's part in one scope. */
struct thread_account {
	u32 scope;
	u64 id; /* of its latest account there */
	u64 opened;
	u64 cpu_ns; /* of all of them */
};

struct known_thread {
	u32 pid;
	u32 tid;
	u32 parent_pid; /* of its process, or 0 */
	char comm[WPLAT_COMM_LEN];
	u64 named;  /* a time at which ->comm was right */
	u64 forked; /* when, or 0 if that was not seen */
	u64 exited; /* the same */
	/* The rest is kept only with --off-cpu. */
	bool present;	 /* it was there at the start, and has had no wait since */
	bool ran_unseen; /* so ->ran_ns is too little */
	u64 resumed;	 /* when it last got a CPU, or else when the recording began; or 0 */
	u64 sampled;
	u64 ran_ns; /* up to ->resumed */
	VEC(struct thread_account) accounts;
	struct sleep *sleep; /* NULL unless it has been seen asleep since ->resumed */
};

/* All zeros is an empty table. */
struct threads {
	struct map by_tid;
	bool with_accounts;
	size_t nr_checked; /* how many there were when the kernel was last asked which are gone */
};

static inline struct known_thread *threads_find(const struct threads *threads, u32 tid)
{
	return map_get_pointer(&threads->by_tid, tid);
}

/* Finds or adds it. */
struct known_thread *threads_get(struct threads *threads, u32 pid, u32 tid);
void thread_set_name(struct known_thread *thread, const char *comm, u64 time);
void thread_forget_sleep(struct known_thread *thread);
/* NULL if it has none there. */
struct thread_account *thread_account_in(const struct known_thread *thread, u32 scope);
/* Takes what any record tells of a thread, but for its waits and sleeps. */
void threads_take(struct threads *threads, const struct wplat_record *record);
/* Forgets those that exited well before @now. */
void threads_sweep(struct threads *threads, u64 now);
void threads_deinit(struct threads *threads);

#endif
