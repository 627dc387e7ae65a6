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
	/* The idle task runs the calls that would have been interrupts, had its CPU been busy. */
	return in_task() && !is_idle_task(current) ? WPLAT_REASON_TASK : WPLAT_REASON_INTERRUPT;
}

static bool ran_unseen(const struct wplat_absence *absence, const struct task_struct *task)
{
	return READ_ONCE(absence->switches) != wplat_task_switches(task);
}

static bool is_preempted(const struct wplat_absence *absence, const struct task_struct *task)
{
	return READ_ONCE(absence->preempted) && !ran_unseen(absence, task);
}

/*
 * @task is new, or is current, or its waker holds the pi_lock that it needs in order to die. So it
 * cannot reach its last switch, and its entry stays.
 */
void wplat_wait_note_wake(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_thread *thread = wplat_thread_find(&rec->threads, task);
	struct wplat_absence *absence;
	enum wplat_reason reason;

	if (!thread && wplat_thread_is_member(rec, task)) {
		raw_spin_lock(&rec->lock);
		thread = wplat_thread_adopt(rec, task);
		raw_spin_unlock(&rec->lock);
	}
	if (!thread || is_preempted(&thread->absence, task))
		return;
	absence = &thread->absence;
	reason = reason_for(rec, task);
	WRITE_ONCE(absence->ready, wplat_now());
	WRITE_ONCE(absence->reason, reason);
	WRITE_ONCE(absence->preemptions, READ_ONCE(task->nivcsw));
	if (reason != WPLAT_REASON_TASK)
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

/* An absence, read once: a thread that was preempted on its way to sleep can be woken meanwhile. */
struct outcome {
	u64 left;
	u64 ready;
	u64 resumed;
	enum wplat_reason reason;
};

static struct outcome outcome_of(const struct wplat_absence *absence,
				 const struct task_struct *task, u64 now)
{
	struct outcome outcome = { absence->left, READ_ONCE(absence->ready), now,
				   READ_ONCE(absence->reason) };
	bool preempted = absence->preempted;

	if (unlikely(ran_unseen(absence, task))) {
		outcome.left = 0;
		preempted = READ_ONCE(absence->preemptions) != (u32)task->nivcsw;
	}
	if (preempted || !outcome.ready) {
		outcome.ready = 0;
		outcome.reason = WPLAT_REASON_RUNNABLE;
	}
	/* The clocks of two CPUs can disagree by a few nanoseconds. */
	outcome.left = min(outcome.left, now);
	outcome.ready = clamp(outcome.ready, outcome.left, now);
	return outcome;
}

static noinline void defer_record(struct wplat_cpu *cpu, const struct wplat_absence *absence,
				  struct outcome outcome)
{
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_record_wait *record = &state->record;

	/* The probes are live a little before the start and after the stop. */
	if (!READ_ONCE(cpu->rec->scopes.began))
		return;
	if (state->task)
		wplat_cpu_lose(cpu->rec, WPLAT_LOSS_WAIT);
	*record = (struct wplat_record_wait){
		.left = outcome.left,
		.ready = outcome.ready,
		.resumed = outcome.resumed,
		.reason = outcome.reason,
		.sample = { .pid = cpu->seated->pid,
			    .tid = cpu->seated->tid,
			    .cpu = smp_processor_id() },
	};
	if (outcome.reason == WPLAT_REASON_TASK) {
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
	struct outcome outcome = outcome_of(absence, cpu->task, now);
	bool notable = cpu->rec->flags & WPLAT_F_OFF_CPU;
	u64 delay = now - outcome.ready;

	for (struct wplat_account *account = cpu->seated; account; account = account->next) {
		if (outcome.ready)
			wplat_waits_add_delay(&account->waits, delay);
		if (!account->gap)
			continue;
		wplat_waits_add_gap(&account->waits, account->gap, delay, outcome.reason);
		if (outcome.reason == WPLAT_REASON_TASK && account->gap > delay)
			memcpy(account->waits.waker_comm, absence->waker_comm, WPLAT_COMM_LEN - 1);
		notable |= account->gap >= WPLAT_LONG_GAP_NS;
	}
	if (notable)
		defer_record(cpu, absence, outcome);
	WRITE_ONCE(absence->ready, 0);
	WRITE_ONCE(absence->preempted, false);
}
