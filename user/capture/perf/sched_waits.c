// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/sched_waits.h"
#include "capture/perf/span_tracker.h"

/* A wake-up can come just before the switch that it undoes. An earlier one was for no sleep. */
#define EARLIEST_WAKEUP_NS NS_PER_MS

/* Returns whether one was seen. */
static bool take_wakeup(const struct sched_tracker *tracker, const struct thread *thread,
			struct wplat_record_wait *wait)
{
	const struct wakeup *wakeup = &thread->wakeup;

	if (!wakeup->time || wakeup->time + EARLIEST_WAKEUP_NS < wait->left)
		return false;
	wait->ready = MIN(MAX(wakeup->time, wait->left), wait->resumed);
	if (switch_samples_in_iowait(&tracker->switch_samples, thread->tid)) {
		wait->reason = WPLAT_REASON_DISK;
		return true;
	}
	wait->reason = wakeup->reason;
	wait->waker_tid = wakeup->tid;
	memcpy(wait->waker_comm, wakeup->comm, sizeof(wait->waker_comm));
	return true;
}

void sched_waits_end(struct sched_tracker *tracker, struct thread *thread, u64 time)
{
	/* While records were being lost, it may have run. */
	u64 left = MIN(MAX(thread->left, tracker->loss_ended), time);
	u32 forked_by = thread->left < tracker->loss_ended ? 0 : thread->forked_by;
	bool was_ready = forked_by || (thread->preempted && thread->left >= tracker->loss_ended);
	bool every = tracker->off_cpu;
	struct wplat_record_wait wait = {
		.header = { .type = WPLAT_RECORD_WAIT, .time = time },
		.left = forked_by ? 0 : left,
		.ready = was_ready ? left : time,
		.resumed = time,
		.reason = forked_by ? WPLAT_REASON_TASK :
			  was_ready ? WPLAT_REASON_RUNNABLE :
				      WPLAT_REASON_UNKNOWN,
		.waker_tid = forked_by,
		.sample = { .pid = thread->process->pid, .tid = thread->tid },
	};
	struct wplat_stamp stamps[WPLAT_MAX_NESTING];
	size_t start = tracker->batch->count;
	bool woken = !was_ready && take_wakeup(tracker, thread, &wait);
	u16 count = 0;

	span_tracker_resume(tracker->spans, thread, wait.ready, time);
	thread->forked_by = 0;
	thread->wakeup.time = 0;
	if (tracker->ledgers.nr_lossy_cpus)
		return;
	for (struct user_account *account = thread->accounts; account; account = account->next) {
		wplat_waits_add_gap(&account->record.waits, account->gap, time - wait.ready,
				    wait.reason);
		if (woken && wait.waker_tid && account->gap > time - wait.ready)
			memcpy(account->record.waits.waker_comm, wait.waker_comm, WPLAT_COMM_LEN);
		if (was_ready || woken || tracker->counts_switches)
			wplat_waits_add_delay(&account->record.waits, time - wait.ready);
		every |= account->gap >= WPLAT_LONG_GAP_NS;
		if (count < WPLAT_MAX_NESTING)
			stamps[count++] = (struct wplat_stamp){ .account = account->record.account,
								.wall_ns = account->gap };
	}
	if (!every || !count)
		return;
	wait.sample.nr_stamps = count;
	wait.header.size = sizeof(wait) + count * sizeof(*stamps);
	bytes_append(tracker->batch, &wait, sizeof(wait));
	bytes_append(tracker->batch, stamps, count * sizeof(*stamps));
	if (!was_ready && left == thread->left)
		switch_samples_append(&tracker->switch_samples, tracker->batch, start);
}

void sched_waits_leave_open(struct sched_tracker *tracker, const struct thread *thread, u64 time)
{
	struct wplat_record_wait wait = {
		.header = { sizeof(wait) + sizeof(struct wplat_stamp), WPLAT_RECORD_WAIT,
			    RECORD_WAIT_UNFINISHED, time },
		.left = thread->left,
		.ready = thread->wakeup.time > thread->left ? thread->wakeup.time : time,
		.resumed = time,
		.reason = WPLAT_REASON_UNKNOWN,
		.sample = { .pid = thread->process->pid, .tid = thread->tid, .nr_stamps = 1 },
	};
	size_t start = tracker->batch->count;

	if (!thread->accounts || thread->running || thread->preempted || thread->exited ||
	    thread->left >= time)
		return;
	bytes_append(tracker->batch, &wait, sizeof(wait));
	bytes_append(tracker->batch,
		     &(struct wplat_stamp){ .account = thread->accounts->record.account },
		     sizeof(struct wplat_stamp));
	switch_samples_append(&tracker->switch_samples, tracker->batch, start);
}
