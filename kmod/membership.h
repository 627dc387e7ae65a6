/* SPDX-License-Identifier: GPL-2.0-only */
/* Which threads belong to a recording, as they are made, moved and renamed. */
#ifndef WPLAT_KMOD_MEMBERSHIP_H
#define WPLAT_KMOD_MEMBERSHIP_H

#include <linux/types.h>

struct task_struct;
struct wplat_recording;

/* For START. The probes for new tasks and for moves must be live. */
int wplat_membership_follow_named(struct wplat_recording *rec);
void wplat_membership_fill_filter(struct wplat_recording *rec);

/* @task has just been followed or moved. */
void wplat_membership_update_filter(struct wplat_recording *rec, struct task_struct *task);
/* @task has just been made. */
void wplat_membership_new_task(struct wplat_recording *rec, struct task_struct *task);
bool wplat_membership_inherit(struct wplat_recording *rec, struct task_struct *child);
bool wplat_membership_has(struct wplat_recording *rec, struct task_struct *task);
bool wplat_membership_may_have_process(struct wplat_recording *rec, struct task_struct *task);
bool wplat_membership_move(struct wplat_recording *rec, struct task_struct *task);
bool wplat_membership_rename(struct wplat_recording *rec, struct task_struct *task,
			     const char *comm);

#endif
