/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out the frames of one process's samples, from their clues and from its heap. */
#ifndef WPLAT_CAPTURE_PYTHON_PROCESS_H
#define WPLAT_CAPTURE_PYTHON_PROCESS_H

#include "capture/python/callers.h"
#include "capture/python/clues.h"

/* One sample, wait or sleeper. */
struct python_query {
	u32 tid;
	u64 sp;
	u64 from; /* for a wait, the times between which the thread stood still */
	u64 until;
	bool asleep; /* it was, after so many switches; its one "loop" is then all of its stack */
	u64 switches;
	u32 first_loop;
	u32 nr_loops;
	bool whole; /* those are all its loops */
	/* The answer. */
	u32 first_frame;
	u32 nr_frames;
	bool cut;
};

struct python_process {
	u32 pid;
	bool with_callers;
	struct heap heap;
	struct codes codes;
	struct callers callers;
	struct map threads; /* by tid */
	/* For one round. */
	thread_state_vec states; /* empty until it is needed */
	VEC(struct python_query) queries;
	struct clues clues;
	python_frame_vec frames;
};

struct python_process *python_process_create(u32 pid, const struct wplat_python *layout, u64 text,
					     bool with_callers);
/* These two take a struct python_process, as stall_call_in_thread() needs. The second may block. */
void python_process_destroy(void *data);
void python_process_answer(void *data);
/* Drops the queries and their answers. */
void python_process_end_round(struct python_process *process);

#endif
