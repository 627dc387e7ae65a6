/* SPDX-License-Identifier: GPL-2.0-only */
/* Who had the CPU while a thread was ready for it. Only in a detailed recording. */
#ifndef WPLAT_KMOD_DELAY_H
#define WPLAT_KMOD_DELAY_H

#include <linux/types.h>

struct task_struct;
struct wplat_cpu;
struct wplat_offcpu_state;
struct wplat_recording;

/* The probes of sched_switch, sched_wakeup and sched_migrate_task. */
void wplat_delay_switch(void *data, bool preempt, struct task_struct *prev,
			struct task_struct *next, unsigned int prev_state);
void wplat_delay_wakeup(void *data, struct task_struct *task);
void wplat_delay_migrate(void *data, struct task_struct *task, int to);

/* At the start, and when the current task changes its name or cgroup. Needs interrupts off. */
void wplat_delay_note_current(struct wplat_recording *rec, const char *comm);
/* Writes the DELAY record of the thread that has just got @cpu, which has been entered. */
void wplat_delay_end(struct wplat_cpu *cpu, const struct wplat_offcpu_state *offcpu, u64 ready,
		     u64 resumed);

#endif
