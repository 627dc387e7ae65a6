/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts threads in and out of their scopes at each context switch. */
#ifndef WPLAT_KMOD_SWITCH_H
#define WPLAT_KMOD_SWITCH_H

#include <linux/types.h>

struct task_struct;
struct wplat_recording;

void wplat_switch_init(struct wplat_recording *rec);
void wplat_switch_probe(void *data, bool preempt, struct task_struct *prev,
			struct task_struct *next, unsigned int prev_state);
void wplat_switch_prepare(struct wplat_recording *rec, struct task_struct *task);
void wplat_switch_set_counting(struct wplat_recording *rec, bool counting);
void wplat_switch_recheck(struct wplat_recording *rec, struct task_struct *task);
void wplat_switch_settle_cpus(struct wplat_recording *rec);

#endif
