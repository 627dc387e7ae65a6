// SPDX-License-Identifier: GPL-2.0-only
/*
 * This takes grace periods, and a real-time task that starves one CPU's softirq thread holds those
 * up for as long as it runs. So a worker waits for them, and STOP and close() do not.
 */
#include <linux/tracepoint.h>

#include "files.h"
#include "reclaim.h"
#include "recording.h"
#include "sampler.h"
#include "span.h"
#include "uprobe.h"

#define WAIT_TIMEOUT (10 * HZ)

static struct workqueue_struct *queue __ro_after_init;
static atomic_t nr_pending;
static DECLARE_WAIT_QUEUE_HEAD(all_done);

/* Waits for the calls that probes and samplers left in flight. They can start no more. */
static void quiesce(struct wplat_recording *rec)
{
	unsigned int number;

	for_each_possible_cpu(number)
		while (test_bit(0, &per_cpu_ptr(rec->cpus, number)->kicked))
			schedule_timeout_uninterruptible(1);
	/* Every kick has now begun, with interrupts off, so a grace period sees it end. */
	synchronize_rcu();
	for_each_possible_cpu(number) {
		/* In this order, because writing a wait can queue a wake-up. */
		irq_work_sync(&per_cpu_ptr(rec->cpus, number)->wait.work);
		irq_work_sync(&per_cpu_ptr(rec->cpus, number)->wake.work);
	}
	wplat_wakeup_cancel(&rec->wakeup);
}

static void reclaim(struct work_struct *work)
{
	struct wplat_recording *rec = container_of(work, struct wplat_recording, reclaim);
	unsigned int number;

	for_each_possible_cpu(number)
		wplat_sampler_stop(rec, number);
	if (rec->files)
		wplat_files_destroy(rec);
	tracepoint_synchronize_unregister();
	wplat_uprobes_destroy(rec);
	quiesce(rec);
	wplat_spans_destroy(rec);
	wplat_recording_free(rec);
	if (atomic_dec_and_test(&nr_pending))
		wake_up_all(&all_done);
}

/* @rec is configured but not running, and its file is gone. */
void wplat_reclaim_queue(struct wplat_recording *rec)
{
	atomic_inc(&nr_pending);
	INIT_WORK(&rec->reclaim, reclaim);
	queue_work(queue, &rec->reclaim);
}

/* Gives the recordings that are already closed a while to return their memory. */
void wplat_reclaim_wait(void)
{
	wait_event_killable_timeout(all_done, !atomic_read(&nr_pending), WAIT_TIMEOUT);
}

int __init wplat_reclaim_register(void)
{
	queue = alloc_workqueue(WPLAT_NAME "_reclaim", WQ_UNBOUND, 0);
	return queue ? 0 : -ENOMEM;
}

/* Waits for the workers, so no probe is running in the module's text after it either. */
void wplat_reclaim_unregister(void)
{
	destroy_workqueue(queue);
}
