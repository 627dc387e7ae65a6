/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder remembers of each thread, for the sake of its waits. */
#ifndef WPLAT_CAPTURE_RECORDER_THREADS_H
#define WPLAT_CAPTURE_RECORDER_THREADS_H

#include "store/format.h"
#include "util/map.h"

struct known_thread {
	u32 pid;
	u32 tid;
	u32 parent_pid; /* of its process, or 0 */
	char comm[WPLAT_COMM_LEN];
	u64 named;  /* a time at which ->comm was right */
	u64 forked; /* when, or 0 if that was not seen */
	u64 exited; /* the same */
};

/* All zeros is an empty table. */
struct threads {
	struct map by_tid;
	size_t nr_checked; /* how many there were when the kernel was last asked which are gone */
};

static inline struct known_thread *threads_find(const struct threads *threads, u32 tid)
{
	return map_get_pointer(&threads->by_tid, tid);
}

/* Finds or adds it. */
struct known_thread *threads_get(struct threads *threads, u32 pid, u32 tid);
void thread_set_name(struct known_thread *thread, const char *comm, u64 time);
/* Takes forks, renames, exits and accounts, and ignores records of other kinds. */
void threads_take(struct threads *threads, const struct wplat_record *record);
/* Forgets those that exited well before @now. */
void threads_sweep(struct threads *threads, u64 now);
void threads_deinit(struct threads *threads);

#endif
