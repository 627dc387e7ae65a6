/* SPDX-License-Identifier: GPL-2.0-only */
/* Ring records for what happens to tasks, files, cgroups and CPUs. */
#ifndef WPLAT_KMOD_EVENTS_H
#define WPLAT_KMOD_EVENTS_H

#include <linux/types.h>

struct cgroup;
struct task_struct;
struct wplat_recording;

/* All need interrupts off. */
void wplat_event_fork(struct wplat_recording *rec, struct task_struct *child);
void wplat_event_rename(struct wplat_recording *rec, struct task_struct *task, const char *comm);
void wplat_event_exec(struct wplat_recording *rec, const char *path);
void wplat_event_exit(struct wplat_recording *rec);
void wplat_event_file(struct wplat_recording *rec, dev_t device, const char *path, u16 flags);
void wplat_event_cgroup(struct wplat_recording *rec, struct cgroup *cgroup, const char *name);
void wplat_event_cpu_online(struct wplat_recording *rec);

#endif
