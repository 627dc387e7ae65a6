/* SPDX-License-Identifier: GPL-2.0-only */
/* What a thread slept on, worked out from its system call as it gets a CPU again. */
#ifndef WPLAT_KMOD_OBJECT_H
#define WPLAT_KMOD_OBJECT_H

#include "sleep.h"
#include "syscall.h"
#include "waker.h"

#define WPLAT_OBJECT_NAME_BYTES 1024

/* What is left to do once the thread's memory is in reach, and the scheduler's lock is dropped. */
enum wplat_object_step {
	WPLAT_STEP_NONE,
	WPLAT_STEP_MAPPING,
	WPLAT_STEP_PATH,
	WPLAT_STEP_FIFO_PATH,
	WPLAT_STEP_POLLFD,
	WPLAT_STEP_SOCKETCALL,
	WPLAT_STEP_SYMBOL,
};

/* Each CPU has one, for the thread that it has just switched to. */
struct wplat_object_search {
	struct wplat_description found;
	enum wplat_object_step step;
	unsigned long address; /* that the step starts from */
	int directory;	       /* of a path */
	char buffer[WPLAT_OBJECT_NAME_BYTES];
};

/* A thread that is being switched to, and so stands still in the call that slept. */
struct wplat_sleeper {
	struct task_struct *task;
	const struct wplat_sleep *sleep; /* NULL if it was not seen to leave */
	const struct wplat_cause *cause; /* NULL if its waker was not asked */
	struct pid_namespace *pid_ns;	 /* the recording's */
};

void wplat_object_search_init(struct wplat_object_search *search);
/* Returns false if the thread was in no system call or fault. Both need interrupts off. */
bool wplat_object_search_begin(struct wplat_object_search *search,
			       const struct wplat_sleeper *sleeper);
/* Takes the step that is left. The thread is current. */
void wplat_object_search_finish(struct wplat_object_search *search);

#endif
