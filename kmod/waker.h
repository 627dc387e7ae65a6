/* SPDX-License-Identifier: GPL-2.0-only */
/* What the context of a wake-up tells: whose packet it is for, and which object ended the wait. */
#ifndef WPLAT_KMOD_WAKER_H
#define WPLAT_KMOD_WAKER_H

#include <wplat/uapi.h>

struct sock;
struct task_struct;

/* Enough for any socket. */
#define WPLAT_CAUSE_NAME_BYTES 128

/* The object that ended a wait whose own arguments do not say. Its waker writes it. */
struct wplat_cause {
	struct wplat_call call; /* without the system call */
	char name[WPLAT_CAUSE_NAME_BYTES];
};

/* The network's latest doings on one CPU. Neither pointer holds a reference. */
struct wplat_traffic {
	const struct task_struct *sender; /* that raised the receive softirq, if a task did */
	const struct sock *ready;	  /* the latest socket to be given data */
};

/* These need preemption off. The first is for each time that NET_RX_SOFTIRQ is raised. */
void wplat_waker_note_raise(struct wplat_traffic *traffic);
/* Whether this softirq is delivering a packet that the current task has just sent. */
bool wplat_waker_is_sender(const struct wplat_traffic *traffic);
/* @sleeper is being woken for @reason. */
void wplat_waker_find_cause(struct wplat_cause *cause, const struct wplat_traffic *traffic,
			    struct task_struct *sleeper, enum wplat_reason reason);

#endif
