// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/waits.h>

#include "delay.h"
#include "membership.h"
#include "python.h"
#include "stack.h"
#include "wait.h"

/* Each CPU's ration of stacks for short sleeps, and how many of them it may take at once. */
#define STACK_INTERVAL_NS (2 * NSEC_PER_MSEC)
#define KNOWN_SITE_BURST 32
#define NEW_SITE_BURST 256

static bool in_timer(struct wplat_recording *rec, unsigned int level)
{
	return __this_cpu_read(rec->cpus->wait.in_timer[level]) == current;
}

static enum wplat_reason reason_in_interrupt(struct wplat_recording *rec,
					     const struct task_struct *task)
{
	if (task->in_iowait)
		return WPLAT_REASON_DISK;
	if (in_timer(rec, interrupt_context_level()))
		return WPLAT_REASON_TIMER;
	return wplat_waker_is_sender(&this_cpu_ptr(rec->cpus)->wait.traffic) ?
		       WPLAT_REASON_TASK :
		       WPLAT_REASON_INTERRUPT;
}

static __always_inline enum wplat_reason reason_in_task(struct wplat_recording *rec,
							const struct task_struct *task)
{
	if (task->in_iowait)
		return WPLAT_REASON_DISK;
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

static noinline void note_waker(struct wplat_recording *rec, struct wplat_thread *thread,
				enum wplat_reason reason)
{
	if (reason == WPLAT_REASON_TASK)
		thread->offcpu.waker_tid = task_pid_nr_ns(current, rec->pid_ns);
	if (wplat_recording_is_detailed(rec))
		wplat_waker_find_cause(thread->cause, &this_cpu_ptr(rec->cpus)->wait.traffic,
				       thread->task, reason);
}

static __always_inline void note_reason(struct wplat_offcpu_state *offcpu,
					const struct task_struct *task, enum wplat_reason reason)
{
	WRITE_ONCE(offcpu->reason, reason);
	WRITE_ONCE(offcpu->preemptions, READ_ONCE(task->nivcsw));
	if (reason == WPLAT_REASON_TASK)
		memcpy(offcpu->waker_comm, current->comm, WPLAT_COMM_LEN);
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
	if (unlikely(wplat_offcpu_is_preempted(offcpu)))
		return;
	reason = in_task() ? reason_in_task(rec, task) : reason_in_interrupt(rec, task);
	note_reason(offcpu, task, reason);
	if (rec->flags & WPLAT_F_OFF_CPU)
		note_waker(rec, thread, reason);
	WRITE_ONCE(offcpu->ready, wplat_now_inline());
}

/* What that comes to when one task wakes another. Returns false if there is any more to it. */
static __always_inline bool note_wake_fast(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_thread *thread;
	u64 now;

	if (unlikely(!wplat_clock_has_copy() || (rec->flags & WPLAT_F_OFF_CPU) || !in_task() ||
		     reason_in_task(rec, task) != WPLAT_REASON_TASK ||
		     !wplat_thread_try_find(&rec->threads, task, &thread) ||
		     READ_ONCE(thread->offcpu.sleep.state) == TASK_RUNNING ||
		     !wplat_clock_try_read(&now)))
		return false;
	note_reason(&thread->offcpu, task, WPLAT_REASON_TASK);
	WRITE_ONCE(thread->offcpu.ready, now);
	return true;
}

/* The sched_waking probe. Unlike sched_wakeup, it is always in the waker's context. */
notrace void wplat_wait_waking(void *data, struct task_struct *task)
{
	struct wplat_recording *rec = data;

	if (wplat_tgid_filter_has(&rec->tgid_filter, task) && !note_wake_fast(rec, task))
		wplat_wait_note_wake(rec, task);
}

/* Only the task itself gets past the test of context, so its entry stays and needs no lock. */
void wplat_wait_note_contention(struct wplat_recording *rec, const void *lock, bool inside)
{
	struct wplat_thread *thread;

	if (!in_task() || !wplat_tgid_filter_has(&rec->tgid_filter, current))
		return;
	thread = wplat_thread_find(&rec->threads, current);
	/* The end is also reported for a spinlock that is taken on the way. */
	if (thread && (inside || thread->offcpu.sleep.lock == lock))
		thread->offcpu.sleep.lock = inside ? lock : NULL;
}

/* The CPU has been entered. @plan is NULL for no stack, and takes at most @stack_bytes. */
static void write_record(struct wplat_cpu *cpu, const struct wplat_stack_plan *plan,
			 size_t stack_bytes, size_t python_bytes)
{
	struct wplat_wait_state *state = &cpu->wait;
	const struct wplat_description *found = &state->search.found;
	size_t stamps = state->record.sample.nr_stamps * sizeof(*state->stamps);
	u16 flags = state->record.sample.header.flags, stack_flags = 0;
	size_t size = sizeof(state->record) + stamps, name_bytes = 0;
	struct wplat_record_wait *record;

	if (flags & WPLAT_SAMPLE_CALL)
		name_bytes = strlen(found->name.text) + 1;
	if (wplat_cpu_room(cpu, cpu->ring.writer.size / 4) <
	    size + stack_bytes + sizeof(found->call) + ALIGN(name_bytes, 8) + python_bytes) {
		wplat_recording_count_loss(cpu->rec, WPLAT_LOSS_WAIT);
		return;
	}
	record = wplat_ring_cursor(&cpu->ring.writer);
	*record = state->record;
	memcpy(record + 1, state->stamps, stamps);
	if (plan)
		size += wplat_stack_write(plan, &record->sample, (void *)record + size,
					  &stack_flags);
	if (flags & WPLAT_SAMPLE_CALL) {
		struct wplat_call *call = (void *)record + size;

		*call = found->call;
		memcpy(call + 1, found->name.text, name_bytes);
		size += sizeof(*call) + name_bytes;
	}
	if (python_bytes) {
		size = ALIGN(size, 8);
		wplat_python_write(cpu, (void *)record + size);
		size += python_bytes;
		flags |= WPLAT_SAMPLE_PYTHON;
	}
	record->sample.header.flags = flags | stack_flags;
	wplat_cpu_publish(cpu, &record->header, WPLAT_RECORD_WAIT, 0, size);
}

/* A stack costs several times as much as the switch itself, so short sleeps share a ration. */
static bool deserves_stack(struct wplat_cpu *cpu)
{
	struct wplat_wait_state *state = &cpu->wait;
	const struct wplat_record_wait *record = &state->record;
	u32 site = record->sample.header.time, *known = &state->sites[site % WPLAT_SITES];
	u64 burst = *known == site ? KNOWN_SITE_BURST : NEW_SITE_BURST;

	if (wplat_recording_is_detailed(cpu->rec) && record->left &&
	    record->ready - record->left < WPLAT_LONG_GAP_NS) {
		if (state->stacks_paid_until > record->resumed + burst * STACK_INTERVAL_NS)
			return false;
		state->stacks_paid_until =
			max(state->stacks_paid_until, record->resumed) + STACK_INTERVAL_NS;
	}
	*known = site;
	return true;
}

/*
 * Returns the bytes that Python's frames will take. Its calls use no native stack, so the frames
 * are part of the site, and only now can it be told whether that deserves a stack.
 */
static size_t find_python(struct wplat_cpu *cpu)
{
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_record *header = &state->record.sample.header;
	bool found = cpu->curr && cpu->curr->id && cpu->task == current &&
		     wplat_python_collect(cpu, false);

	if (found && header->time)
		header->time = hash_64(header->time ^ wplat_python_hash(cpu), 32) ?: 1;
	if (state->ration_later)
		state->wants_stack = deserves_stack(cpu);
	return found && state->wants_stack ? wplat_python_name(cpu) : 0;
}

/* Interrupts are first enabled inside the scheduler, so the stack is still the one that waited. */
static void finish_record(struct irq_work *work)
{
	struct wplat_cpu *cpu = container_of(work, struct wplat_cpu, wait.work);
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_stack_plan plan = {};
	size_t stack_bytes = 0, python_bytes = 0;
	bool same_task = state->task == current;

	if (!state->task)
		return;
	if (same_task && (state->record.sample.header.flags & WPLAT_SAMPLE_CALL))
		wplat_object_search_finish(&state->search);
	state->task = NULL;
	wplat_cpu_enter(cpu);
	if (same_task && state->wants_stack)
		python_bytes = find_python(cpu);
	if (same_task && state->wants_stack)
		stack_bytes = wplat_stack_plan(&plan, NULL, cpu);
	write_record(cpu, &plan, stack_bytes, python_bytes);
	wplat_cpu_leave(cpu);
}

void wplat_wait_init(struct wplat_recording *rec)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct wplat_wait_state *state = &per_cpu_ptr(rec->cpus, number)->wait;

		state->work = IRQ_WORK_INIT_HARD(finish_record);
		wplat_object_search_init(&state->search);
	}
}

/* A futex is part of its site, since only a stack can tell what kind of lock it belongs to. */
static u32 site_of(const struct wplat_cpu *cpu, const struct wplat_sleep *sleep)
{
	const struct wplat_call *call = &cpu->wait.search.found.call;
	struct pt_regs *regs = task_pt_regs(cpu->task);
	u64 site = cpu->task->tgid;

	site = site * GOLDEN_RATIO_64 + instruction_pointer(regs);
	site = site * GOLDEN_RATIO_64 + user_stack_pointer(regs);
	site = site * GOLDEN_RATIO_64 + call->syscall;
	site = site * GOLDEN_RATIO_64 + call->object;
	site = site * GOLDEN_RATIO_64 + sleep->state;
	if (call->object == WPLAT_OBJECT_FUTEX)
		site = site * GOLDEN_RATIO_64 + call->id;
	return hash_64(site, 32) ?: 1;
}

/* Returns whether a part of the search has to wait for the switch to be done. */
static bool find_call(struct wplat_cpu *cpu, struct wplat_offcpu_state *offcpu,
		      const struct wplat_offcpu_interval *interval)
{
	struct wplat_thread *thread = container_of(offcpu, struct wplat_thread, offcpu);
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_record *header = &state->record.sample.header;
	struct wplat_sleeper sleeper = {
		.task = cpu->task,
		.sleep = interval->left ? &offcpu->sleep : NULL,
		.cause = wplat_recording_is_detailed(cpu->rec) ? thread->cause : NULL,
		.pid_ns = cpu->rec->pid_ns,
	};

	/* A new thread has not slept: its registers are a copy of its parent's. */
	if (!(cpu->task->nvcsw + cpu->task->nivcsw) ||
	    !wplat_object_search_begin(&state->search, &sleeper))
		return false;
	header->flags = WPLAT_SAMPLE_CALL;
	header->time = site_of(cpu, &offcpu->sleep);
	if (state->wants_stack && wplat_python_is_likely(thread))
		state->ration_later = true;
	else if (state->wants_stack)
		state->wants_stack = deserves_stack(cpu);
	return state->search.step != WPLAT_STEP_NONE;
}

static void fill_record(struct wplat_cpu *cpu, const struct wplat_offcpu_state *offcpu,
			const struct wplat_offcpu_interval *interval)
{
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_record_wait *record = &state->record;

	*record = (struct wplat_record_wait){
		.left = interval->left,
		.ready = interval->ready,
		.resumed = interval->resumed,
		.reason = interval->reason,
		.sample = { .pid = cpu->curr->pid,
			    .tid = cpu->curr->tid,
			    .cpu = smp_processor_id() },
	};
	if (interval->reason == WPLAT_REASON_TASK) {
		record->waker_tid = offcpu->waker_tid;
		memcpy(record->waker_comm, offcpu->waker_comm, WPLAT_COMM_LEN - 1);
	}
	for (struct wplat_account *account = cpu->curr; account; account = account->next)
		state->stamps[record->sample.nr_stamps++] =
			(struct wplat_stamp){ .account = account->id, .wall_ns = account->gap };
}

/* Writes it at once if it can, which spares the CPU an interrupt. */
static noinline void begin_record(struct wplat_cpu *cpu, struct wplat_offcpu_state *offcpu,
				  const struct wplat_offcpu_interval *interval)
{
	bool slept = interval->reason != WPLAT_REASON_RUNNABLE, unfinished = false;
	struct wplat_wait_state *state = &cpu->wait;
	struct wplat_recording *rec = cpu->rec;

	/* The probes are live a little before the start and after the stop. */
	if (!READ_ONCE(rec->scopes.began))
		return;
	/* The interrupt for the one before has not come yet, so that goes out as it is. */
	if (unlikely(state->task))
		write_record(cpu, NULL, 0, 0);
	state->task = NULL;
	if (interval->resumed - interval->ready >= WPLAT_LONG_DELAY_NS && interval->ready &&
	    wplat_recording_is_detailed(rec))
		wplat_delay_end(cpu, offcpu, interval->ready, interval->resumed);
	fill_record(cpu, offcpu, interval);
	state->wants_stack = slept && (rec->flags & WPLAT_F_KERNEL_STACK);
	state->ration_later = false;
	if (slept && (rec->flags & WPLAT_F_CALLS))
		unfinished = find_call(cpu, offcpu, interval);
	if (unfinished || state->wants_stack) {
		state->task = cpu->task;
		irq_work_queue(&state->work);
	} else {
		write_record(cpu, NULL, 0, 0);
	}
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
		begin_record(cpu, offcpu, &interval);
}
