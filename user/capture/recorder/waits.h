/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes each wait, with its system call and the object that it was for. */
#ifndef WPLAT_CAPTURE_RECORDER_WAITS_H
#define WPLAT_CAPTURE_RECORDER_WAITS_H

#include "capture/base/batch.h"
#include "capture/recorder/carried_accounts.h"
#include "capture/recorder/details.h"
#include "capture/recorder/futexes.h"
#include "capture/recorder/stacks.h"
#include "capture/recorder/threads.h"

/* A wait that is ready to be written, but for the object of its futex, if it has one. */
struct held_wait {
	struct wait wait;
	u32 tid;
	struct futex futex; /* its address is 0 if there is none */
};

/* Set the first four and ->objects.writer, and leave the rest zero. */
struct waits {
	struct stacks *stacks;
	const struct spaces *spaces;
	struct details *details;
	bool on_some_cpus;		  /* so a thread can run unseen */
	struct carried_accounts *carried; /* NULL unless there are segments */
	struct wait_objects objects;
	struct threads threads;
	struct futex_callers callers;
	struct futexes futexes;
	struct recent sites; /* as in uapi.h */
	/*
	 * A futex's first waits may have no stack to tell its kind. They are held back, with all
	 * that follow them, in case a later one has.
	 */
	VEC(struct held_wait) held;
	struct map holding; /* the processes of those futexes */
};

void waits_take(struct waits *waits, const struct wplat_record_wait *record);
void waits_take_sleeper(struct waits *waits, const struct record_sleeper *record);
/* The string for the system call that a sample was in, or 0. */
u32 waits_syscall_of(struct waits *waits, const struct wplat_record_sample *sample);
/* Call it before the process's space changes hands. */
void waits_end_program(struct waits *waits, u32 pid);
/* Both pass on all that was held back. */
void waits_flush(struct waits *waits);
void waits_checkpoint(struct waits *waits, u64 time);
/* Right after a checkpoint. */
void waits_rotate(struct waits *waits, struct writer *writer);
/* After that and stacks_rotate(): gives the sleeps that go on their ids in the new file. */
void waits_carry_sleeps(struct waits *waits);
void waits_deinit(struct waits *waits);

#endif
