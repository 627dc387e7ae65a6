/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a thread was off its CPU, and what that cost its scopes. */
#ifndef WPLAT_KMOD_WAIT_H
#define WPLAT_KMOD_WAIT_H

#include <linux/types.h>

struct task_struct;
struct wplat_cpu;
struct wplat_offcpu_state;
struct wplat_recording;

void wplat_wait_init(struct wplat_recording *rec);
void wplat_wait_waking(void *data, struct task_struct *task);
/* Needs preemption off, as it is in any wake-up. */
void wplat_wait_note_wake(struct wplat_recording *rec, struct task_struct *task);
/* The current task begins or ceases to contend for @lock. Safe in any context. */
void wplat_wait_note_contention(struct wplat_recording *rec, const void *lock, bool inside);
/* A thread has just got @cpu, and each of its accounts knows the gap that it ended. */
void wplat_wait_end(struct wplat_cpu *cpu, struct wplat_offcpu_state *offcpu, u64 now);

#endif
