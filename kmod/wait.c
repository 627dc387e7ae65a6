// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/waits.h>

#include "membership.h"
#include "recording.h"
#include "stack.h"
#include "wait.h"

void wplat_wait_note_timer(struct wplat_recording *rec, bool inside)
{
	this_cpu_ptr(rec->cpus)->wait.in_timer[interrupt_context_level()] = inside ? current : NULL;
}

static bool in_timer(struct wplat_recording *rec, unsigned int level)
{
	return __this_cpu_read(rec->cpus->wait.in_timer[level]) == current;
}

static __always_inline enum wplat_reason reason_for(struct wplat_recording *rec,
						    struct task_struct *task)
{
	if (task->in_iowait)
		return WPLAT_REASON_DISK;
	if (!in_task())
		return in_timer(rec, interrupt_context_level()) ? WPLAT_REASON_TIMER :
								  WPLAT_REASON_INTERRUPT;
	if (in_timer(rec, 0))
		return WPLAT_REASON_TIMER;
	/* The idle task runs the calls that would have been interrupts, had its CPU been busy. */
	return is_idle_task(current) ? WPLAT_REASON_INTERRUPT : WPLAT_REASON_TASK;
}

static noinline struct wplat_thread *add_if_member(struct wplat_recording *rec,
						   struct task_struct *task)
{
	struct wplat_thread *thread = NULL;
	unsigned long irq;

	local_irq_save(irq);
	if (wplat_membership_has(rec, task)) {
		raw_spin_lock(&rec->lock);
		thread = wplat_thread_find_or_add(&rec->threads, task);
		raw_spin_unlock(&rec->lock);
	}
	local_irq_restore(irq);
	return thread;
}

/*
 * @task is new, or is current, or its waker holds the pi_lock that it needs in order to die. So it
 * cannot reach its last switch, and its entry stays.
 */
noinline void wplat_wait_note_wake(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_thread *thread =
		wplat_thread_find(&rec->threads, task) ?: add_if_member(rec, task);
	struct wplat_offcpu_state *offcpu;
	enum wplat_reason reason;

	lockdep_assert_preemption_disabled();
	if (unlikely(!thread))
		return;
	offcpu = &thread->offcpu;
	if (unlikely(READ_ONCE(offcpu->preempted)) && !wplat_offcpu_is_stale(offcpu, task))
		return;
	reason = reason_for(rec, task);
	WRITE_ONCE(offcpu->reason, reason);
	WRITE_ONCE(offcpu->preemptions, READ_ONCE(task->nivcsw));
	if (reason == WPLAT_REASON_TASK) {
		memcpy(offcpu->waker_comm, current->comm, WPLAT_COMM_LEN);
		if (unlikely(rec->flags & WPLAT_F_OFF_CPU))
			offcpu->waker_tid = task_pid_nr_ns(current, rec->pid_ns);
	}
	WRITE_ONCE(offcpu->ready, wplat_now());
}

/* The sched_waking probe. Unlike sched_wakeup, it is always in the waker's context. */
notrace void wplat_wait_waking(void *data, struct task_struct *task)
{
	struct wplat_recording *rec = data;

	if (wplat_tgid_filter_has(&rec->tgid_filter, task))
		wplat_wait_note_wake(rec, task);
}

/* Interrupts are first enabled inside the scheduler, so the stack is still the one that waited. */
static void write_wait(struct irq_work *work)
{
	struct wplat_cpu *cpu = container_of(work, struct wplat_cpu, wait.work);
	struct wplat_wait_state *state = &cpu->wait;
	size_t stamps = state->record.sample.nr_stamps * sizeof(*state->stamps);
	size_t size = sizeof(state->record) + stamps, most = size;
	struct wplat_recording *rec = cpu->rec;
	struct wplat_stack_plan plan = {};
	struct wplat_record_wait *record;
	u16 flags;

	if (state->task == current && state->record.reason != WPLAT_REASON_RUNNABLE &&
	    (rec->flags & WPLAT_F_KERNEL_STACK))
		most += wplat_stack_plan(&plan, NULL, cpu);
	state->task = NULL;
	wplat_cpu_enter(cpu);
	if (wplat_cpu_room(cpu, cpu->ring.writer.size / 4) >= most) {
		record = wplat_ring_cursor(&cpu->ring.writer);
		*record = state->record;
		memcpy(record + 1, state->stamps, stamps);
		size += wplat_stack_write(&plan, &record->sample, (void *)record + size, &flags);
		record->sample.header.flags = flags;
		wplat_cpu_publish(cpu, &record->header, WPLAT_RECORD_WAIT, 0, size);
	} else {
		wplat_recording_count_loss(rec, WPLAT_LOSS_WAIT);
	}
	wplat_cpu_leave(cpu);
}

void wplat_wait_init(struct wplat_recording *rec)
{
	unsigned int number;

	for_each_possible_cpu(number)
		per_cpu_ptr(rec->cpus, number)->wait.work = IRQ_WORK_INIT_HARD(write_wait);
}

static noinline void defer_record(struct wplat_cpu *cpu, const struct wplat_offcpu_state *offcpu,
				  struct wplat_offcpu_interval interval)
{
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_record_wait *record = &state->record;

	/* The probes are live a little before the start and after the stop. */
	if (!READ_ONCE(cpu->rec->scopes.began))
		return;
	if (state->task)
		wplat_recording_count_loss(cpu->rec, WPLAT_LOSS_WAIT);
	*record = (struct wplat_record_wait){
		.left = interval.left,
		.ready = interval.ready,
		.resumed = interval.resumed,
		.reason = interval.reason,
		.sample = { .pid = cpu->curr->pid,
			    .tid = cpu->curr->tid,
			    .cpu = smp_processor_id() },
	};
	if (interval.reason == WPLAT_REASON_TASK) {
		record->waker_tid = offcpu->waker_tid;
		memcpy(record->waker_comm, offcpu->waker_comm, WPLAT_COMM_LEN - 1);
	}
	for (struct wplat_account *account = cpu->curr; account; account = account->next)
		state->stamps[record->sample.nr_stamps++] =
			(struct wplat_stamp){ .account = account->id, .wall_ns = account->gap };
	state->task = cpu->task;
	irq_work_queue(&state->work);
}

void wplat_wait_end(struct wplat_cpu *cpu, struct wplat_offcpu_state *offcpu, u64 now)
{
	struct wplat_offcpu_interval interval = wplat_offcpu_end(offcpu, cpu->task, now);
	bool notable = cpu->rec->flags & WPLAT_F_OFF_CPU;
	u64 delay = now - interval.ready;

	for (struct wplat_account *account = cpu->curr; account; account = account->next) {
		if (interval.ready && !wplat_scope_is_paused(account->scope))
			wplat_waits_add_delay(&account->waits, delay);
		if (!account->gap)
			continue;
		wplat_waits_add_gap(&account->waits, account->gap, delay, interval.reason);
		if (interval.reason == WPLAT_REASON_TASK && account->gap > delay)
			memcpy(account->waits.waker_comm, offcpu->waker_comm, WPLAT_COMM_LEN - 1);
		notable |= account->gap >= WPLAT_LONG_GAP_NS;
	}
	if (notable)
		defer_record(cpu, offcpu, interval);
}
