// SPDX-License-Identifier: GPL-2.0-only
#include "delay.h"
#include "recording.h"
#include "runqueue.h"

void wplat_delay_note_current(struct wplat_recording *rec, const char *comm)
{
	char padded[WPLAT_COMM_LEN];

	if (!wplat_recording_is_detailed(rec))
		return;
	strscpy_pad(padded, comm, sizeof(padded));
	wplat_runqueue_note_occupant(this_cpu_ptr(rec->runqueues), current, padded);
}

void wplat_delay_switch(void *data, bool preempt, struct task_struct *prev,
			struct task_struct *next, unsigned int prev_state)
{
	struct wplat_recording *rec = data;
	struct wplat_runqueue *queue = this_cpu_ptr(rec->runqueues);

	if (unlikely(queue->lasting))
		wplat_runqueue_end_throttles(queue, next);
	/* A dead task's group may be freed already, though its entity still points there. */
	if (!(prev->flags & PF_EXITING))
		wplat_runqueue_note_throttle(queue, prev);
	wplat_runqueue_note_occupant(queue, next, next->comm);
}

/* Unlike sched_waking, this comes with the task queued, and under that queue's lock. */
void wplat_delay_wakeup(void *data, struct task_struct *task)
{
	struct wplat_recording *rec = data;

	/* A task that is woken before it has slept is the exception, and was never off the queue. */
	if (task != current && !(task->flags & PF_EXITING) &&
	    wplat_tgid_filter_has(&rec->tgid_filter, task))
		wplat_runqueue_note_throttle(per_cpu_ptr(rec->runqueues, task_cpu(task)), task);
}

/*
 * A task that is moved while it is ready is under its old queue's lock, so it cannot run and die
 * meanwhile. One that is placed at its wake-up has waited nowhere yet.
 */
void wplat_delay_migrate(void *data, struct task_struct *task, int to)
{
	struct wplat_recording *rec = data;
	struct wplat_thread *thread;

	if (!READ_ONCE(task->on_rq) || !wplat_tgid_filter_has(&rec->tgid_filter, task))
		return;
	wplat_runqueue_end_throttles(per_cpu_ptr(rec->runqueues, task_cpu(task)), task);
	thread = wplat_thread_find(&rec->threads, task);
	if (thread) {
		thread->offcpu.migrated = wplat_now();
		thread->offcpu.migrated_from = task_cpu(task);
	}
}

void wplat_delay_end(struct wplat_cpu *cpu, const struct wplat_offcpu_state *offcpu, u64 ready,
		     u64 resumed)
{
	u64 arrived = clamp(offcpu->migrated, ready, resumed);
	struct wplat_recording *rec = cpu->rec;
	struct wplat_record_delay *record;
	struct wplat_shares shares = {};

	if (wplat_cpu_room(cpu, cpu->ring.writer.size / 4) <
	    sizeof(*record) + WPLAT_MAX_SHARES * sizeof(*shares.at)) {
		wplat_recording_count_loss(rec, WPLAT_LOSS_WAIT);
		return;
	}
	record = wplat_ring_cursor(&cpu->ring.writer);
	record->resumed = resumed;
	record->pid = cpu->curr->pid;
	record->tid = cpu->curr->tid;
	/* The reader can write here, but nothing that it changes is used as more than a number. */
	shares.at = (void *)(record + 1);
	wplat_runqueue_share_out(this_cpu_ptr(rec->runqueues), cpu->task, arrived, resumed,
				 &shares);
	wplat_runqueue_share_out(per_cpu_ptr(rec->runqueues, offcpu->migrated_from), cpu->task,
				 ready, arrived, &shares);
	wplat_cpu_publish(cpu, &record->header, WPLAT_RECORD_DELAY, 0,
			  sizeof(*record) + shares.count * sizeof(*shares.at));
}
