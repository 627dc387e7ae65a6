/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps each thread's clock, and turns the hits of probes into SPAN records. */
#ifndef WPLAT_KMOD_SPAN_H
#define WPLAT_KMOD_SPAN_H

#include <linux/types.h>

struct pt_regs;
struct task_struct;
struct wplat_probe;
struct wplat_recording;

size_t wplat_spans_bytes(void);
size_t wplat_spans_bytes_per_thread(void);
int wplat_spans_create(struct wplat_recording *rec);
void wplat_spans_destroy(struct wplat_recording *rec);

/* The rest need rec->spans. */
void wplat_spans_start(struct wplat_recording *rec);
void wplat_spans_stop(struct wplat_recording *rec);
bool wplat_spans_hit(struct wplat_recording *rec, const struct wplat_probe *probes,
		     unsigned int count, struct pt_regs *regs);
void wplat_spans_switch(void *data, bool preempt, struct task_struct *prev,
			struct task_struct *next, unsigned int prev_state);
/* For the current task, with interrupts off. */
void wplat_spans_exec(struct wplat_recording *rec);
void wplat_spans_exit(struct wplat_recording *rec);

#endif
