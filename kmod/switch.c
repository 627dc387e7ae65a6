// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <wplat/waits.h>

#include "membership.h"
#include "recording.h"
#include "switch.h"
#include "wait.h"

static noinline void close_accounts(struct wplat_cpu *cpu, struct wplat_account *list)
{
	wplat_accounts_close(&cpu->rec->accounts, list);
	if (wplat_accounts_want_checkpoint(&cpu->rec->accounts))
		wplat_wakeup_send(&cpu->wake);
}

/* The current accounts must be settled first, so those are closed by set_curr(). */
static void drop_accounts(struct wplat_cpu *cpu, struct wplat_thread *thread)
{
	if (thread->accounts && thread->accounts == cpu->curr) {
		cpu->curr->orphaned = true;
		cpu->curr->plain_scope = NULL;
	} else {
		close_accounts(cpu, thread->accounts);
	}
	thread->accounts = NULL;
	WRITE_ONCE(thread->cgroup, NULL);
}

/* Gives @thread, which has none, an account in each of those scopes. Needs the recording's lock. */
static struct wplat_account *open_accounts(struct wplat_recording *rec, struct wplat_thread *thread,
					   struct task_struct *task,
					   const struct wplat_placement *placement)
{
	struct wplat_account *list =
		wplat_accounts_open(&rec->accounts, task, thread->comm, placement, NULL);

	for (struct wplat_account *account = list; account; account = account->next)
		account->offcpu = &thread->offcpu;
	thread->accounts = list;
	WRITE_ONCE(thread->cgroup, list ? placement->cgroup : NULL);
	return list;
}

/*
 * Opens the accounts of @task, a member that has just been made, so that its first switch needs no
 * lock. That is left to the switch if it could make a scope for a task that never runs in it.
 * Needs interrupts off.
 */
void wplat_switch_prepare(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_placement placement;
	struct wplat_thread *thread;

	if (!__this_cpu_read(rec->cpus->counting) || rec->target.split == WPLAT_SPLIT_PROCESS)
		return;
	raw_spin_lock(&rec->lock);
	thread = wplat_thread_find_or_add(&rec->threads, task);
	if (thread) {
		wplat_scopes_place(&rec->scopes, task, thread->follow, &placement);
		if (!placement.overflowed)
			open_accounts(rec, thread, task, &placement);
	}
	raw_spin_unlock(&rec->lock);
}

/* @task has none yet, or has been renamed or moved. Even with no account free it must count in n. */
static noinline struct wplat_account *reopen_accounts(struct wplat_cpu *cpu,
						      struct task_struct *task)
{
	struct wplat_recording *rec = cpu->rec;
	struct wplat_account *list = NULL;
	struct wplat_placement placement;
	struct wplat_thread *thread;

	if (!wplat_membership_has(rec, task))
		return NULL;
	raw_spin_lock(&rec->lock);
	thread = wplat_thread_find_or_add(&rec->threads, task);
	wplat_scopes_place(&rec->scopes, task, thread && thread->follow, &placement);
	if (placement.overflowed)
		wplat_recording_count_loss(rec, WPLAT_LOSS_SCOPE);
	if (thread) {
		drop_accounts(cpu, thread);
		list = open_accounts(rec, thread, task, &placement);
	}
	if (!list && placement.count) {
		wplat_recording_count_loss(rec, WPLAT_LOSS_ACCOUNT);
		list = wplat_accounts_open(&rec->accounts, task, task->comm, &placement,
					   cpu->spares[cpu->curr == cpu->spares[0]]);
	}
	raw_spin_unlock(&rec->lock);
	return list;
}

static noinline void note_first_run(struct wplat_recording *rec, struct wplat_account *list)
{
	u64 now = wplat_now();

	for (struct wplat_account *account = list; account; account = account->next) {
		WRITE_ONCE(account->opened, now);
		WRITE_ONCE(account->cpu, smp_processor_id());
	}
	if (list->id && !list->next && !(rec->flags & WPLAT_F_OFF_CPU) &&
	    !uid_valid(rec->target.uid))
		list->plain_scope = list->scope;
}

/* False if they are out of date. */
static __always_inline bool has_accounts(const struct wplat_thread *thread,
					 struct task_struct *task)
{
	return READ_ONCE(thread->cgroup) == wplat_task_cgroup(task);
}

/* For @task to run with. */
static struct wplat_account *accounts_of(struct wplat_cpu *cpu, struct task_struct *task)
{
	struct wplat_recording *rec = cpu->rec;
	struct wplat_thread *thread;
	struct wplat_account *list;

	if (!cpu->counting || !wplat_tgid_filter_has(&rec->tgid_filter, task))
		return NULL;
	if (wplat_target_excludes(&rec->target, task)) {
		WRITE_ONCE(cpu->excluded, task->pid);
		return NULL;
	}
	thread = wplat_thread_find(&rec->threads, task);
	list = thread && has_accounts(thread, task) ? thread->accounts : reopen_accounts(cpu, task);
	if (unlikely(list && !list->opened))
		note_first_run(rec, list);
	return list;
}

static struct wplat_account *account_in(struct wplat_account *list, const struct wplat_scope *scope)
{
	while (list && list->scope != scope)
		list = list->next;
	return list;
}

static __always_inline struct wplat_combiner *combiner_of(const struct wplat_cpu *cpu,
							  struct wplat_scope *scope)
{
	return (void *)scope->combiners + cpu->combiner_offset;
}

static void transition(struct wplat_cpu *cpu, struct wplat_scope *scope, int change,
		       struct wplat_reading *reading)
{
	wplat_combiner_transition(combiner_of(cpu, scope), &scope->ledger, wplat_ledger_now, change,
				  &cpu->request, reading);
}

/* A scope that the next thread is in too is only read, and its account there opens at once. */
static __always_inline void sched_out(struct wplat_cpu *cpu, struct wplat_account *outgoing,
				      struct wplat_account *incoming, struct wplat_reading *reading)
{
	for (struct wplat_account *account = outgoing; account; account = account->next) {
		struct wplat_account *successor = account_in(incoming, account->scope);

		transition(cpu, account->scope, successor ? 0 : -1, reading);
		wplat_accumulator_settle(&account->acc, &account->scope->ledger, reading);
		if (successor) {
			wplat_accumulator_open(&successor->acc, reading);
			successor->gap = 0;
		}
	}
}

/* Counts the next thread into the scopes that the previous one was not in. */
static __always_inline void sched_in(struct wplat_cpu *cpu, struct wplat_account *outgoing,
				     struct wplat_account *incoming, struct wplat_reading *reading)
{
	for (struct wplat_account *account = incoming; account; account = account->next) {
		if (account_in(outgoing, account->scope))
			continue;
		transition(cpu, account->scope, 1, reading);
		wplat_accumulator_open(&account->acc, reading);
		account->gap = reading->gap;
	}
}

/* Counts the current accounts out and @incoming in. Returns the time, or 0 if both are empty. */
static __always_inline u64 set_curr(struct wplat_cpu *cpu, struct task_struct *task,
				    struct wplat_account *incoming)
{
	struct wplat_account *outgoing = cpu->curr;
	struct wplat_reading reading = {};

	sched_out(cpu, outgoing, incoming, &reading);
	sched_in(cpu, outgoing, incoming, &reading);
	if (unlikely(outgoing && outgoing->orphaned))
		close_accounts(cpu, outgoing);
	/* Pairs with needs_settling(): if it finds no accounts, it sees all that was charged. */
	smp_store_release(&cpu->curr, incoming);
	cpu->task = task;
	return reading.now;
}

/* A thread runs on after its exit tracepoint, so its entry lasts until this, its last switch. */
static noinline void task_dead(struct wplat_cpu *cpu, struct task_struct *task)
{
	struct wplat_recording *rec = cpu->rec;
	struct wplat_thread *thread;

	wplat_scopes_thread_gone(&rec->scopes, task);
	thread = wplat_thread_disown(&rec->threads, task);
	if (thread) {
		drop_accounts(cpu, thread);
		wplat_thread_retire(&rec->threads, thread);
	}
}

/* @task is about to run without its own accounts, so what its entry says of its wait is spent. */
static void note_uncounted_run(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_thread *thread;

	if (!wplat_tgid_filter_has(&rec->tgid_filter, task))
		return;
	thread = wplat_thread_find(&rec->threads, task);
	if (thread)
		wplat_offcpu_clear(&thread->offcpu);
}

/* Any switch from the current task to ->task. It leaves the CPU, which the caller has entered. */
static noinline void switch_slow(struct wplat_cpu *cpu, unsigned int prev_state)
{
	struct task_struct *next = cpu->task;
	struct wplat_offcpu_state *leaving = cpu->curr ? cpu->curr->offcpu : NULL;
	u64 now;

	if (unlikely(prev_state == TASK_DEAD)) {
		task_dead(cpu, current);
		leaving = NULL;
	}
	now = set_curr(cpu, next, accounts_of(cpu, next));
	if (leaving)
		wplat_offcpu_begin(leaving, now, prev_state);
	if (cpu->curr && cpu->curr->offcpu)
		wplat_wait_end(cpu, cpu->curr->offcpu, now);
	else
		note_uncounted_run(cpu->rec, next);
	wplat_cpu_leave(cpu);
}

static __always_inline void switch_begin(struct wplat_cpu *cpu, struct task_struct *next)
{
	wplat_cpu_enter(cpu);
	cpu->task = next;
}

/*
 * A switch from a counted thread that lives on. If @next is in the same scope, as on a busy CPU,
 * it is done here as switch_slow() would do it. If there is any more to it, it goes there.
 */
static __always_inline void switch_fast(struct wplat_recording *rec, struct wplat_cpu *cpu,
					struct wplat_account *outgoing, struct task_struct *next,
					unsigned int prev_state, bool (*read_clock)(u64 *now))
{
	struct wplat_scope *scope = outgoing->plain_scope;
	struct wplat_thread *thread;
	u64 now;
	u32 seq;

	switch_begin(cpu, next);
	if (unlikely(!scope || !wplat_thread_try_find(&rec->threads, next, &thread) ||
		     !has_accounts(thread, next) || thread->accounts->plain_scope != scope ||
		     !thread->offcpu.left || !wplat_combiner_is_clear(combiner_of(cpu, scope))))
		goto slow;
	seq = wplat_ledger_read_begin(&scope->ledger);
	if (unlikely(!read_clock(&now) ||
		     !wplat_ledger_hand_over(&scope->ledger, seq, now, &outgoing->acc,
					     &thread->accounts->acc)))
		goto slow;
	WRITE_ONCE(cpu->curr, thread->accounts);
	wplat_waits_add_delay(&thread->accounts->waits,
			      wplat_offcpu_end_delay(&thread->offcpu, now));
	wplat_cpu_leave(cpu);
	/* No sample is taken until ->task is current, so no NMI writes this meanwhile. */
	wplat_offcpu_begin(outgoing->offcpu, now, prev_state);
	return;

slow:
	switch_slow(cpu, prev_state);
}

static __always_inline bool call_clock(u64 *now)
{
	*now = wplat_now();
	return true;
}

/* This is kept out of its caller, which has fewer registers to save if its calls all come last. */
static noinline void switch_calling_clock(struct wplat_cpu *cpu, unsigned int prev_state,
					  struct task_struct *next)
{
	switch_fast(cpu->rec, cpu, cpu->curr, next, prev_state, call_clock);
}

/* It has the probe's own parameters, so that the probe has only to jump here. */
static noinline notrace __noclone void switch_in_scope(struct wplat_recording *rec, bool preempt,
						       struct task_struct *prev,
						       struct task_struct *next,
						       unsigned int prev_state)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);
	struct wplat_account *outgoing = cpu->curr;

	if (preempt)
		prev_state = TASK_RUNNING;
	if (!outgoing || unlikely(prev_state == TASK_DEAD)) {
		switch_begin(cpu, next);
		switch_slow(cpu, prev_state);
	} else if (wplat_clock_has_copy()) {
		switch_fast(rec, cpu, outgoing, next, prev_state, wplat_clock_try_read);
	} else {
		switch_calling_clock(cpu, prev_state, next);
	}
}

/*
 * The sched_switch probe. It runs under the scheduler's lock, with interrupts off. Every switch on
 * the machine pays for it, so it does without a frame, and without even ftrace's no-op.
 */
notrace void wplat_switch_probe(void *data, bool preempt, struct task_struct *prev,
				struct task_struct *next, unsigned int prev_state)
{
	struct wplat_recording *rec = data;

	if (__this_cpu_read(rec->cpus->curr) || prev_state == TASK_DEAD ||
	    wplat_tgid_filter_has(&rec->tgid_filter, next))
		switch_in_scope(rec, preempt, prev, next, prev_state);
}

/* As if the current task had switched to itself: settles it, and asks again where it counts. */
static void refresh_curr(void *data)
{
	struct wplat_recording *rec = data;
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	wplat_cpu_enter(cpu);
	set_curr(cpu, current, accounts_of(cpu, current));
	wplat_cpu_leave(cpu);
}

static void kicked(void *data)
{
	struct wplat_cpu *cpu = data;

	/* Fully ordered, like the test_and_set_bit() that it pairs with: no change goes unseen. */
	test_and_clear_bit(0, &cpu->kicked);
	refresh_curr(cpu->rec);
}

void wplat_switch_init(struct wplat_recording *rec)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct wplat_cpu *cpu = per_cpu_ptr(rec->cpus, number);

		INIT_CSD(&cpu->kick, kicked, cpu);
	}
}

/* @task has been renamed or moved: has its CPU look again, in case it is running. */
void wplat_switch_recheck(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_cpu *cpu;
	unsigned int number;

	lockdep_assert_irqs_disabled();
	if (task == current) {
		refresh_curr(rec);
		return;
	}
	/*
	 * Pairs with the barrier in __schedule(): a CPU that is switching to the task either sees
	 * the change, or is the one that task_cpu() names and has the task on its queue.
	 */
	smp_mb();
	number = task_cpu(task);
	if (!READ_ONCE(task->on_rq) || !cpumask_test_cpu(number, &rec->target.cpus))
		return;
	cpu = per_cpu_ptr(rec->cpus, number);
	if (test_and_set_bit(0, &cpu->kicked))
		return;
	if (smp_call_function_single_async(number, &cpu->kick))
		clear_bit(0, &cpu->kicked);
}

/* Counts the current task in or out on this CPU. Needs interrupts off. */
void wplat_switch_set_counting(struct wplat_recording *rec, bool counting)
{
	this_cpu_ptr(rec->cpus)->counting = counting;
	refresh_curr(rec);
}

/* No tracepoint reports a change of user, so a thread that never switches is found this way. */
static bool runs_new_member(struct wplat_recording *rec, unsigned int number)
{
	pid_t excluded = READ_ONCE(per_cpu_ptr(rec->cpus, number)->excluded);
	struct task_struct *task;
	unsigned long irq;
	bool found;

	if (!uid_valid(rec->target.uid) || !excluded)
		return false;
	rcu_read_lock();
	local_irq_save(irq);
	task = pid_task(find_pid_ns(excluded, &init_pid_ns), PIDTYPE_PID);
	found = task && READ_ONCE(task->on_rq) && task_cpu(task) == number &&
		wplat_membership_has(rec, task);
	local_irq_restore(irq);
	rcu_read_unlock();
	return found;
}

/*
 * A CPU sets ->busy before it counts a thread in, and the ledger's lock orders that before the end
 * of the epoch. So once ->busy is seen clear, ->curr shows any thread that was counted in during
 * that epoch. One that is counted in later starts in the new one. A CPU that is busy is not waited
 * for: it is in the middle of our own work, so the interrupt disturbs nothing.
 */
static bool needs_settling(int number, void *data)
{
	struct wplat_recording *rec = data;
	struct wplat_cpu *cpu = per_cpu_ptr(rec->cpus, number);

	/* Pairs with wplat_cpu_leave(). */
	if (smp_load_acquire(&cpu->busy))
		return true;
	/* Pairs with set_curr(). */
	return smp_load_acquire(&cpu->curr) || runs_new_member(rec, number);
}

/*
 * Interrupts only the CPUs that are running a thread of some scope. A CPU counts only while it is
 * online, so there is no need to hold off hotplug.
 */
void wplat_switch_settle_cpus(struct wplat_recording *rec)
{
	on_each_cpu_cond_mask(needs_settling, refresh_curr, rec, true, &rec->target.cpus);
}
