/* SPDX-License-Identifier: GPL-2.0-only */
/* Each CPU's recent past: who had it, and which cgroups were throttled there. */
#ifndef WPLAT_KMOD_RUNQUEUE_H
#define WPLAT_KMOD_RUNQUEUE_H

#include <wplat/uapi.h>

struct task_struct;

#define WPLAT_RUNQUEUE_OCCUPANTS 256
#define WPLAT_RUNQUEUE_THROTTLES 16
#define WPLAT_MAX_SHARES 8

/* Tasks of one name and cgroup that follow each other count as one. */
struct wplat_occupant {
	u64 since;
	u64 cgroup_id; /* 0 for the idle task */
	char comm[WPLAT_COMM_LEN];
};

struct wplat_throttle {
	u64 since;
	u64 until;     /* U64_MAX while it lasts */
	u64 cgroup_id; /* of the cpu controller's hierarchy */
	int level;
};

/*
 * Only its CPU writes the occupants, with interrupts off, and the scheduler's lock for that CPU
 * covers the throttles. A thread that has migrated reads another CPU's with no lock. That race can
 * only give a part of one delay to the wrong name: there is no pointer here, and the reader bounds
 * every time by the delay.
 */
struct wplat_runqueue {
	unsigned int latest; /* both count up, and index their rings by the remainder */
	unsigned int nr_throttles;
	unsigned long lasting; /* a bit for each throttle that has not ended */
	struct wplat_throttle throttles[WPLAT_RUNQUEUE_THROTTLES];
	struct wplat_occupant occupants[WPLAT_RUNQUEUE_OCCUPANTS];
};

struct wplat_shares {
	unsigned int count;
	struct wplat_delay_share *at; /* with room for WPLAT_MAX_SHARES */
};

/* All need interrupts off. */
void wplat_runqueue_note_occupant(struct wplat_runqueue *queue, struct task_struct *task,
				  const char comm[WPLAT_COMM_LEN]);
/* Looks whether @task's cgroup is throttled. @task has just been queued there, or has left the CPU. */
void wplat_runqueue_note_throttle(struct wplat_runqueue *queue, struct task_struct *task);
/* @task has got the CPU or has left the queue for another, so its cgroups are not throttled. */
void wplat_runqueue_end_throttles(struct wplat_runqueue *queue, struct task_struct *task);
/* Adds who kept @task waiting there, as far back as is known and as there is room. */
void wplat_runqueue_share_out(const struct wplat_runqueue *queue, struct task_struct *task,
			      u64 from, u64 to, struct wplat_shares *shares);

#endif
