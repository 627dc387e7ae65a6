/* SPDX-License-Identifier: GPL-2.0-only */
/* A thread's chain of frames as it is in memory now, which is later than any sample. */
#ifndef WPLAT_CAPTURE_PYTHON_SNAPSHOT_H
#define WPLAT_CAPTURE_PYTHON_SNAPSHOT_H

#include "capture/python/codes.h"

struct seen_frame {
	u64 address;
	u64 code_address;
	u64 code; /* its id */
	int instruction;
	bool entry;
	u32 age; /* snapshots in a row that have had it, under the same calls */
};

/* All zeros is an empty one. */
struct snapshot {
	VEC(struct seen_frame) frames; /* outermost first */
	bool cut;
};

struct thread_state {
	u64 address; /* of a PyThreadState */
	u64 pthread;
};

typedef VEC(struct thread_state) thread_state_vec;

void thread_states_read(thread_state_vec *states, struct heap *heap);
/* The state of the thread whose stack is at @sp and holds these words, or 0. */
u64 thread_states_find(const thread_state_vec *states, const u64 *words, size_t count, u64 sp);
/* Ages count on from @earlier. If the thread may be running, frames that look torn are left out. */
void snapshot_take(struct snapshot *snapshot, const struct snapshot *earlier, struct codes *codes,
		   u64 thread, bool running);

static inline bool words_contain(const u64 *words, size_t count, u64 word)
{
	while (count--)
		if (words[count] == word)
			return true;
	return false;
}

#endif
