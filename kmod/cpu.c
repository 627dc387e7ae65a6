// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>

#include "recording.h"

/* Seated accounts must be settled first, so those are closed by seat(). */
static void drop_accounts(struct wplat_cpu *cpu, struct wplat_thread *thread)
{
	if (thread->accounts && thread->accounts == cpu->seated) {
		cpu->seated->orphaned = true;
		cpu->seated->plain_scope = NULL;
	} else {
		wplat_accounts_close(cpu->rec, thread->accounts);
	}
	thread->accounts = NULL;
	WRITE_ONCE(thread->cgroup_id, 0);
}

/* @task is new, or has been renamed or moved. Even with no account free it must count in n. */
static noinline struct wplat_account *reopen_accounts(struct wplat_cpu *cpu,
						      struct task_struct *task)
{
	struct wplat_recording *rec = cpu->rec;
	struct wplat_account *list = NULL;
	struct wplat_placement placement;
	struct wplat_thread *thread;

	if (!wplat_thread_is_member(rec, task))
		return NULL;
	raw_spin_lock(&rec->lock);
	thread = wplat_thread_adopt(rec, task);
	wplat_scopes_place(rec, task, thread && thread->follow, &placement);
	if (thread) {
		drop_accounts(cpu, thread);
		list = wplat_accounts_open(rec, task, thread->comm, &placement, NULL);
	}
	if (list) {
		for (struct wplat_account *account = list; account; account = account->next)
			account->absence = &thread->absence;
		if (!list->next && !(rec->flags & WPLAT_F_OFF_CPU) && !uid_valid(rec->target.uid))
			list->plain_scope = list->scope;
		thread->accounts = list;
		WRITE_ONCE(thread->cgroup_id, list->cgroup_id);
	} else if (placement.count) {
		wplat_cpu_lose(rec, WPLAT_LOSS_ACCOUNT);
		list = wplat_accounts_open(rec, task, task->comm, &placement,
					   cpu->spares[cpu->seated == cpu->spares[0]]);
	}
	raw_spin_unlock(&rec->lock);
	return list;
}

/* NULL if it has none, or if they are out of date. */
static __always_inline struct wplat_account *open_accounts_of(struct wplat_recording *rec,
							      struct task_struct *task)
{
	struct wplat_thread *thread = wplat_thread_find(&rec->threads, task);

	if (likely(thread && READ_ONCE(thread->cgroup_id) == cgroup_id(wplat_task_cgroup(task))))
		return thread->accounts;
	return NULL;
}

static struct wplat_account *accounts_of(struct wplat_cpu *cpu, struct task_struct *task)
{
	struct wplat_recording *rec = cpu->rec;

	if (!cpu->counting || !wplat_roster_has(&rec->roster, task) ||
	    wplat_target_excludes(&rec->target, task))
		return NULL;
	return open_accounts_of(rec, task) ?: reopen_accounts(cpu, task);
}

static struct wplat_account *account_in(struct wplat_account *list, const struct wplat_scope *scope)
{
	while (list && list->scope != scope)
		list = list->next;
	return list;
}

static void step(struct wplat_cpu *cpu, struct wplat_scope *scope, int change,
		 struct wplat_reading *reading)
{
	wplat_funnel_step(scope->funnels + cpu->funnel, &scope->ledger, wplat_ledger_now, change,
			  &cpu->errand, reading);
}

/*
 * Counts @incoming in and the seated accounts out. A scope that has both is only read. Returns the
 * time, if there were any of either.
 */
static __always_inline u64 seat(struct wplat_cpu *cpu, struct task_struct *task,
				struct wplat_account *incoming)
{
	struct wplat_account *outgoing = cpu->seated, *account, *heir;
	struct wplat_reading reading = {};

	for (account = outgoing; account; account = account->next) {
		heir = account_in(incoming, account->scope);
		step(cpu, account->scope, heir ? 0 : -1, &reading);
		wplat_tab_settle(&account->tab, &account->scope->ledger, &reading);
		if (heir) {
			wplat_tab_open(&heir->tab, &reading);
			heir->gap = 0;
		}
	}
	for (account = incoming; account; account = account->next) {
		if (account_in(outgoing, account->scope))
			continue;
		step(cpu, account->scope, 1, &reading);
		wplat_tab_open(&account->tab, &reading);
		account->gap = reading.gap;
	}
	cpu->seated = incoming;
	cpu->task = task;
	if (unlikely(outgoing && outgoing->orphaned)) {
		raw_spin_lock(&cpu->rec->lock);
		wplat_accounts_close(cpu->rec, outgoing);
		raw_spin_unlock(&cpu->rec->lock);
	}
	return reading.now;
}

/* A thread runs on after its exit tracepoint, so its entry lasts until this, its last switch. */
static noinline void bury(struct wplat_cpu *cpu, struct task_struct *task)
{
	struct wplat_recording *rec = cpu->rec;
	struct wplat_thread *thread;

	wplat_scopes_thread_gone(rec, task);
	if (!wplat_thread_find(&rec->threads, task))
		return;
	raw_spin_lock(&rec->lock);
	thread = wplat_thread_find(&rec->threads, task);
	if (thread) {
		drop_accounts(cpu, thread);
		wplat_thread_remove(rec, thread);
	}
	raw_spin_unlock(&rec->lock);
}

static noinline void switch_accounts(struct wplat_cpu *cpu, struct task_struct *prev,
				     struct task_struct *next, unsigned int prev_state)
{
	struct wplat_absence *leaving = cpu->seated ? cpu->seated->absence : NULL;
	u64 now;

	if (unlikely(prev_state == TASK_DEAD)) {
		bury(cpu, prev);
		leaving = NULL;
	}
	now = seat(cpu, next, accounts_of(cpu, next));
	if (leaving)
		wplat_wait_begin(leaving, prev, now, prev_state == TASK_RUNNING);
	if (cpu->seated && cpu->seated->absence)
		wplat_wait_end(cpu, cpu->seated->absence, now);
}

/*
 * What switch_accounts() comes to when both threads are in one and the same scope, as they are on
 * a busy CPU. Returns false, with nothing changed, if there is any more to it.
 */
static __always_inline bool hand_over(struct wplat_recording *rec, struct wplat_cpu *cpu,
				      struct task_struct *prev, struct task_struct *next,
				      unsigned int prev_state)
{
	struct wplat_account *outgoing = cpu->seated, *incoming;
	struct wplat_reading reading;
	struct wplat_outcome outcome;
	struct wplat_scope *scope;

	if (!outgoing || !outgoing->plain_scope || prev_state == TASK_DEAD)
		return false;
	scope = outgoing->plain_scope;
	incoming = open_accounts_of(rec, next);
	if (!incoming || incoming->plain_scope != scope ||
	    !wplat_funnel_bypass(scope->funnels + cpu->funnel, &scope->ledger, wplat_now, 0,
				 &reading) ||
	    reading.epoch != outgoing->tab.epoch)
		return false;
	wplat_tab_charge(&outgoing->tab, reading.at);
	wplat_tab_open(&incoming->tab, &reading);
	cpu->seated = incoming;
	cpu->task = next;
	wplat_wait_begin(outgoing->absence, prev, reading.now, prev_state == TASK_RUNNING);
	outcome = wplat_absence_end(incoming->absence, next, reading.now);
	if (likely(outcome.ready && !wplat_scope_is_paused(scope)))
		wplat_waits_add_delay(&incoming->waits, reading.now - outcome.ready);
	return true;
}

/* It has the probe's own parameters, so that the probe has only to jump here. */
static noinline void switch_in_scope(struct wplat_recording *rec, bool preempt,
				     struct task_struct *prev, struct task_struct *next,
				     unsigned int prev_state)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	if (preempt)
		prev_state = TASK_RUNNING;
	wplat_cpu_enter(cpu);
	if (unlikely(!hand_over(rec, cpu, prev, next, prev_state)))
		switch_accounts(cpu, prev, next, prev_state);
	wplat_cpu_leave(cpu);
}

/*
 * The sched_switch probe. It runs under the scheduler's lock, with interrupts off. Every switch on
 * the machine pays for it, so it does without even ftrace's no-op.
 */
notrace void wplat_cpu_switch(void *data, bool preempt, struct task_struct *prev,
			      struct task_struct *next, unsigned int prev_state)
{
	struct wplat_recording *rec = data;

	if (__this_cpu_read(rec->cpus->seated) || prev_state == TASK_DEAD ||
	    wplat_roster_has(&rec->roster, next))
		switch_in_scope(rec, preempt, prev, next, prev_state);
}

/* As if the current task had switched to itself: settles it, and asks again where it counts. */
static void reseat(void *data)
{
	struct wplat_recording *rec = data;
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	wplat_cpu_enter(cpu);
	seat(cpu, current, accounts_of(cpu, current));
	wplat_cpu_leave(cpu);
}

static void kicked(void *data)
{
	struct wplat_cpu *cpu = data;

	/* Fully ordered, like the test_and_set_bit() that it pairs with: no change goes unseen. */
	test_and_clear_bit(0, &cpu->kicked);
	reseat(cpu->rec);
}

/* @task has been renamed or moved: has its CPU look again, in case it is running. */
void wplat_cpu_review(struct wplat_recording *rec, struct task_struct *task)
{
	struct wplat_cpu *cpu;
	unsigned int number;

	lockdep_assert_irqs_disabled();
	if (task == current) {
		reseat(rec);
		return;
	}
	/*
	 * Pairs with the barrier in __schedule(): a CPU that is switching to the task either sees
	 * the change, or is the one that task_cpu() names.
	 */
	smp_mb();
	number = task_cpu(task);
	cpu = per_cpu_ptr(rec->cpus, number);
	if (test_and_set_bit(0, &cpu->kicked))
		return;
	if (smp_call_function_single_async(number, &cpu->kick))
		clear_bit(0, &cpu->kicked);
}

/* Counts the current task in or out on this CPU. Needs interrupts off. */
void wplat_cpu_set_counting(struct wplat_recording *rec, bool counting)
{
	this_cpu_ptr(rec->cpus)->counting = counting;
	reseat(rec);
}

/* Holding off hotplug means that a CPU which gets no call has stopped counting. */
void wplat_cpus_settle(struct wplat_recording *rec)
{
	cpus_read_lock();
	on_each_cpu(reseat, rec, true);
	cpus_read_unlock();
}

/* Waits for the calls that probes and samplers left in flight. They can start no more. */
void wplat_cpus_quiesce(struct wplat_recording *rec)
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
		irq_work_sync(&per_cpu_ptr(rec->cpus, number)->wake);
	}
}

static void wake_reader(struct irq_work *work)
{
	wake_up_interruptible(&container_of(work, struct wplat_cpu, wake)->rec->readers);
}

/*
 * Deferred, because the caller may be an NMI or hold the scheduler's lock. On PREEMPT_RT a thread
 * does the work, and its own switches can lead back here, so each poll() gets one wake-up at most.
 * That thread is parked on a CPU that is going down, which leaves the wake-up to the others.
 */
void wplat_cpu_wake_reader(struct wplat_recording *rec)
{
	/* Pairs with device_poll(): it sees what we wrote, or we see that it has asked. */
	smp_mb();
	if (READ_ONCE(rec->wake_wanted) && cpu_active(smp_processor_id()) &&
	    xchg(&rec->wake_wanted, 0))
		irq_work_queue(&this_cpu_ptr(rec->cpus)->wake);
}

void wplat_cpu_lose(struct wplat_recording *rec, enum wplat_loss cause)
{
	this_cpu_inc(rec->cpus->losses[cause]);
}

/* Hands over the @size bytes at the ring's cursor. The padding is old ring data, so no secret. */
void wplat_cpu_publish(struct wplat_cpu *cpu, struct wplat_record *record, u16 type, u16 flags,
		       size_t size)
{
	size = ALIGN(size, 8);
	*record = (struct wplat_record){ size, type, flags, wplat_now() };
	wplat_nmi_provoke();
	wplat_ring_publish(&cpu->ring.writer, size);
	if (wplat_ring_wants_reader(&cpu->ring))
		wplat_cpu_wake_reader(cpu->rec);
}

int wplat_cpus_init(struct wplat_recording *rec, unsigned int ring_pages)
{
	unsigned int number;

	rec->cpus = alloc_percpu_gfp(struct wplat_cpu, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!rec->cpus)
		return -ENOMEM;
	for_each_possible_cpu(number) {
		struct wplat_cpu *cpu = per_cpu_ptr(rec->cpus, number);

		cpu->rec = rec;
		cpu->funnel = number / WPLAT_FUNNEL_CPUS;
		init_irq_work(&cpu->wake, wake_reader);
		wplat_wait_init(&cpu->wait);
		INIT_CSD(&cpu->kick, kicked, cpu);
		if (cpu_present(number) &&
		    wplat_ring_init(&cpu->ring, ring_pages, cpu_to_node(number)))
			return -ENOMEM;
	}
	return 0;
}

void wplat_cpus_deinit(struct wplat_recording *rec)
{
	unsigned int number;

	if (!rec->cpus)
		return;
	for_each_possible_cpu(number)
		wplat_ring_deinit(&per_cpu_ptr(rec->cpus, number)->ring);
	free_percpu(rec->cpus);
	rec->cpus = NULL;
}
