/* SPDX-License-Identifier: GPL-2.0-only */
/* Wakes the reader that sleeps in poll(), from any context. */
#ifndef WPLAT_KMOD_WAKEUP_H
#define WPLAT_KMOD_WAKEUP_H

#include <linux/irq_work.h>
#include <linux/poll.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

struct wplat_wakeup {
	wait_queue_head_t readers;
	int wanted;		 /* set by poll(), and cleared by the CPU that answers it */
	struct work_struct work; /* only on PREEMPT_RT */
};

/* One CPU's way to the reader. */
struct wplat_wakeup_cpu {
	struct irq_work work;
	struct wplat_wakeup *wakeup;
};

int wplat_wakeup_register(void);
void wplat_wakeup_unregister(void);
void wplat_wakeup_init(struct wplat_wakeup *wakeup);
void wplat_wakeup_init_cpu(struct wplat_wakeup_cpu *cpu, struct wplat_wakeup *wakeup);
void wplat_wakeup_arm(struct wplat_wakeup *wakeup, struct file *file, poll_table *table);
void wplat_wakeup_send(struct wplat_wakeup_cpu *this_cpu);
void wplat_wakeup_cancel(struct wplat_wakeup *wakeup);

#endif
