// SPDX-License-Identifier: GPL-2.0-only
#include "recording.h"
#include "stack.h"

void wplat_wait_note_timer(struct wplat_recording *rec, bool inside)
{
	this_cpu_ptr(rec->cpus)->wait.in_timer[interrupt_context_level()] = inside ? current : NULL;
}

static enum wplat_reason reason_for(struct wplat_recording *rec, struct task_struct *task)
{
	if (task->in_iowait)
		return WPLAT_REASON_DISK;
	if (this_cpu_ptr(rec->cpus)->wait.in_timer[interrupt_context_level()] == current)
		return WPLAT_REASON_TIMER;
	return in_task() ? WPLAT_REASON_TASK : WPLAT_REASON_INTERRUPT;
}

/* @task is being woken or made, so it cannot be at its last switch, and its entry stays. */
void wplat_wait_note_wake(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_thread *thread = wplat_thread_find(&rec->threads, task);
	struct wplat_absence *absence;

	if (!thread && wplat_thread_is_member(rec, task)) {
		raw_spin_lock(&rec->lock);
		thread = wplat_thread_adopt(rec, task);
		raw_spin_unlock(&rec->lock);
	}
	if (!thread || READ_ONCE(thread->absence.preempted))
		return;
	absence = &thread->absence;
	absence->ready = wplat_now();
	absence->reason = reason_for(rec, task);
	if (absence->reason != WPLAT_REASON_TASK)
		return;
	memcpy(absence->waker_comm, current->comm, WPLAT_COMM_LEN);
	if (rec->flags & WPLAT_F_OFF_CPU)
		absence->waker_tid = task_pid_nr_ns(current, rec->pid_ns);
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
		most += wplat_stack_plan(&plan, NULL, rec->flags, rec->sampler.stack_bytes);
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
		wplat_cpu_lose(rec, WPLAT_LOSS_WAIT);
	}
	wplat_cpu_leave(cpu);
}

void wplat_wait_init(struct wplat_wait_state *state)
{
	state->work = IRQ_WORK_INIT_HARD(write_wait);
}

static noinline void defer_record(struct wplat_cpu *cpu, const struct wplat_absence *absence,
				  u64 now)
{
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_record_wait *record = &state->record;

	if (state->task)
		wplat_cpu_lose(cpu->rec, WPLAT_LOSS_WAIT);
	*record = (struct wplat_record_wait){
		.left = absence->left,
		.ready = absence->ready,
		.resumed = now,
		.reason = absence->reason,
		.sample = { .pid = cpu->seated->pid,
			    .tid = cpu->seated->tid,
			    .cpu = smp_processor_id() },
	};
	if (absence->reason == WPLAT_REASON_TASK) {
		record->waker_tid = absence->waker_tid;
		memcpy(record->waker_comm, absence->waker_comm, WPLAT_COMM_LEN - 1);
	}
	for (struct wplat_account *account = cpu->seated; account; account = account->next)
		state->stamps[record->sample.nr_stamps++] =
			(struct wplat_stamp){ .account = account->id, .wall_ns = account->gap };
	state->task = cpu->task;
	irq_work_queue(&state->work);
}

void wplat_wait_end(struct wplat_cpu *cpu, struct wplat_absence *absence, u64 now)
{
	bool notable = cpu->rec->flags & WPLAT_F_OFF_CPU;
	u64 delay;

	if (absence->preempted || !absence->ready) {
		absence->ready = 0;
		absence->reason = WPLAT_REASON_RUNNABLE;
	}
	absence->ready = min(max(absence->ready, absence->left), now);
	delay = now - absence->ready;
	for (struct wplat_account *account = cpu->seated; account; account = account->next) {
		if (absence->ready)
			wplat_waits_add_delay(&account->waits, delay);
		if (!account->gap)
			continue;
		wplat_waits_add_gap(&account->waits, account->gap, delay, absence->reason);
		if (absence->reason == WPLAT_REASON_TASK && account->gap > delay)
			memcpy(account->waits.waker_comm, absence->waker_comm, WPLAT_COMM_LEN - 1);
		notable |= account->gap >= WPLAT_LONG_GAP_NS;
	}
	if (notable)
		defer_record(cpu, absence, now);
	absence->ready = 0;
	WRITE_ONCE(absence->preempted, false);
}
