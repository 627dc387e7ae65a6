// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/smp.h>
#include <wplat/uapi.h>

#include "compat/backports.h"
#include "wakeup.h"

/*
 * On PREEMPT_RT a wait queue's lock sleeps, so a thread must do the waking. An irq_work's own thread
 * is bound to the sending CPU, where a real-time task can starve it.
 */
static struct workqueue_struct *unbound_queue __ro_after_init;

static void wake_from_thread(struct work_struct *work)
{
	wake_up_interruptible(&container_of(work, struct wplat_wakeup, work)->readers);
}

static void wake_from_interrupt(struct irq_work *work)
{
	struct wplat_wakeup *wakeup = container_of(work, struct wplat_wakeup_cpu, work)->wakeup;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		queue_work(unbound_queue, &wakeup->work);
	else
		wake_up_interruptible(&wakeup->readers);
}

void wplat_wakeup_init(struct wplat_wakeup *wakeup)
{
	init_waitqueue_head(&wakeup->readers);
	INIT_WORK(&wakeup->work, wake_from_thread);
}

/* Lockdep allows a hard irq_work no lock that would sleep on PREEMPT_RT, even on other kernels. */
void wplat_wakeup_init_cpu(struct wplat_wakeup_cpu *cpu, struct wplat_wakeup *wakeup)
{
	cpu->wakeup = wakeup;
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		cpu->work = IRQ_WORK_INIT_HARD(wake_from_interrupt);
	else
		init_irq_work(&cpu->work, wake_from_interrupt);
}

/* The caller then looks for something to read. */
void wplat_wakeup_arm(struct wplat_wakeup *wakeup, struct file *file, poll_table *table)
{
	poll_wait(file, &wakeup->readers, table);
	/* Pairs with wplat_wakeup_send(). */
	smp_store_mb(wakeup->wanted, 1);
}

/*
 * Deferred, because the caller may be an NMI or hold the scheduler's lock. The switches that a
 * wake-up causes can lead back here, so each poll() gets one at most. Needs interrupts off.
 */
void wplat_wakeup_send(struct wplat_wakeup_cpu *this_cpu)
{
	struct wplat_wakeup *wakeup = this_cpu->wakeup;

	/* Pairs with wplat_wakeup_arm(): poll() sees what we wrote, or we see that it has asked. */
	smp_mb();
	/* A CPU that is going down may never run the irq_work, so it leaves this to the others. */
	if (READ_ONCE(wakeup->wanted) && cpu_active(smp_processor_id()) && xchg(&wakeup->wanted, 0))
		irq_work_queue(&this_cpu->work);
}

/* Every CPU's irq_work has finished, and none can be queued again. */
void wplat_wakeup_cancel(struct wplat_wakeup *wakeup)
{
	cancel_work_sync(&wakeup->work);
}

int __init wplat_wakeup_register(void)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		return 0;
	unbound_queue = alloc_workqueue(WPLAT_NAME, WQ_UNBOUND | WQ_HIGHPRI, 0);
	return unbound_queue ? 0 : -ENOMEM;
}

void wplat_wakeup_unregister(void)
{
	if (unbound_queue)
		destroy_workqueue(unbound_queue);
}
